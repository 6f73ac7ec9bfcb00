"""The compose files, the Dockerfile's commands and the monitoring of deploy/."""

import json
import math
import re
import subprocess
import time
from pathlib import Path

import pytest
import yaml

from containers import DEPLOY, PLAIN, TIMEOUT, Container, compose, image_command, published
from credentials import Authority
from namespaces import Network
from support import ENVIRONMENT, PYTHON, ROOT

UNPACKED = ROOT / "build/unpacked/usr/bin"  # Where scripts/test puts Prometheus.
DASHBOARD = json.loads((DEPLOY / "grafana/dashboards/hopwave.json").read_text())
SEARCH = ("bfs", "payments", "--source", "acct-106")
LEVELS = [1, 2, 2, 2, 1, 5, 1]


@pytest.fixture
def network():
    with Network() as network:
        yield network


@pytest.fixture(scope="module")
def config():
    return compose()


def levels(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["level_sizes"]


@pytest.mark.parametrize("overrides", [(), ("gpu",), ("tls",), ("gpu", "tls")], ids=str)
def test_only_a_server_with_access_control_is_published_beyond_loopback(overrides):
    services = compose(*overrides)["services"]
    exposed = {
        name
        for name, service in services.items()
        for address, _ in published(service)
        if address != "127.0.0.1"
    }
    assert exposed == ({"hopwave"} if "tls" in overrides else set())
    server = services["hopwave"]
    assert ("--insecure" in server["command"]) == ("tls" not in overrides)
    assert server["healthcheck"]["test"][1:] == image_command(server, "HEALTHCHECK")


def test_the_server_comes_up_unprepared_and_keeps_its_state(network, config, tmp_path):
    server = Container(network, config, tmp_path)
    assert not server.healthy()
    server.start()
    assert server.healthy()
    assert levels(server.hopwave(*SEARCH)) == LEVELS
    assert server.hopwave("load", "second", "payments.csv", "--on-server").returncode == 0

    server.process.terminate()
    assert server.process.wait(TIMEOUT) == 0
    assert not server.healthy()
    server.start()
    assert levels(server.hopwave("bfs", "second", "--source", "shell-1")) == [1, 1]


def test_the_inference_container_shares_memory_through_the_volume_alone(network, config, tmp_path):
    server, inference = Container(network, config, tmp_path), config["services"]["inference"]
    server.start()
    assert f"\nUSER {inference['user']}\n" in (ROOT / "Dockerfile").read_text()
    with Network() as apart:
        done = apart.run(PYTHON, *server.command_of(inference)[1:], env=ENVIRONMENT)
    assert "sharing memory with the server: True" in done.stdout and "GraphSAGE" in done.stdout


def test_the_explorer_answers_at_the_port_that_is_published(network, config, tmp_path):
    server, service = Container(network, config, tmp_path), config["services"]["explorer"]
    server.start()
    explorer = network.start(*service["entrypoint"], *server.command_of(service), env=PLAIN)
    url = explorer.stdout.readline().split()[-1]
    assert url.startswith("http://{}:{}/?token=".format(*published(service)[0]))
    fetch = "import sys, urllib.request as r; r.build_opener(r.ProxyHandler({})).open(sys.argv[1])"
    assert network.run(PYTHON, "-c", fetch, url).returncode == 0


def test_compose_waits_out_a_drain_and_restarts_a_failed_server(config):
    usage = subprocess.check_output(["hopwave-server", "--help"], text=True)
    drain = int(re.search(r"--drain-timeout.*?default: (\d+)", usage, re.S)[1])
    server = config["services"]["hopwave"]
    assert int(server["stop_grace_period"].removesuffix("s")) > drain + 5
    assert server["restart"] == "unless-stopped"


def test_the_gpu_server_does_not_fall_back_on_cpus(network, tmp_path):
    server = Container(network, compose("gpu"), tmp_path, CUDA_VISIBLE_DEVICES="")
    done = network.run(*server.command, env=server.environment)
    assert done.returncode != 0
    assert "CUDA" in done.stderr


def test_the_tls_override_needs_tls_and_a_token(network, tmp_path):
    made = Authority(tmp_path)
    server = Container(network, compose("tls", HOPWAVE_SECRETS=str(made.folder)), tmp_path)
    server.start()
    assert server.healthy()
    over_tls = (*SEARCH, "--tls-ca", made / "ca.pem")
    assert levels(server.hopwave(*over_tls, "--token-file", made / "reader.token")) == LEVELS
    assert "token" in server.hopwave(*over_tls).stderr
    assert server.hopwave(*SEARCH).returncode == 1


def test_grafana_is_pointed_at_prometheus_and_the_dashboard(config):
    grafana = config["services"]["grafana"]
    mounts = {mount["target"]: Path(mount["source"]) for mount in grafana["volumes"]}
    sources, dashboards = (
        mounts[f"/etc/grafana/provisioning/{kind}"] for kind in ("datasources", "dashboards")
    )
    (source,) = yaml.safe_load((sources / "prometheus.yaml").read_text())["datasources"]
    ((_, port),) = published(config["services"]["prometheus"])
    assert source["url"] == f"http://prometheus:{port}"
    assert {panel["datasource"]["uid"] for panel in DASHBOARD["panels"]} == {source["uid"]}

    (provider,) = yaml.safe_load((dashboards / "provider.yaml").read_text())["providers"]
    home = Path(grafana["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"])
    assert str(home.parent) == provider["options"]["path"]
    assert json.loads((mounts[str(home.parent)] / home.name).read_text()) == DASHBOARD


# Runs beside Prometheus, and prints the values of each query.
ASK = """
import json, sys, urllib.parse, urllib.request
ask = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
for query in sys.argv[1:]:
    with ask("http://127.0.0.1:9090/api/v1/query?query=" + urllib.parse.quote(query)) as reply:
        print(*(series["value"][1] for series in json.load(reply)["data"]["result"]))
"""


def start_prometheus(network, config, folder):
    """With deploy's own settings, but for a shorter interval and the address of `hopwave`."""
    mounts = {m["target"]: m["source"] for m in config["services"]["prometheus"]["volumes"]}
    text = Path(mounts["/etc/prometheus/prometheus.yml"]).read_text()
    settings = yaml.safe_load(text.replace('"hopwave:', '"127.0.0.1:'))
    settings["global"]["scrape_interval"] = "250ms"
    (folder / "prometheus.yml").write_text(yaml.safe_dump(settings))
    environment = {"PATH": f"{UNPACKED}:{PLAIN['PATH']}"}
    words = ["prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=samples"]
    prometheus = network.start(*words, cwd=folder, env=environment, stderr=subprocess.STDOUT)
    assert any("Server is ready" in line for line in prometheus.stdout)


def test_prometheus_scrapes_the_server_and_each_dashboard_query_has_data(network, config, tmp_path):
    # Two ranks that run every search, so that there are merges to count.
    ranks = {"HOPWAVE_SERVER_DEVICES": "cpu:2", "HOPWAVE_SERVER_SMALL_QUERY_EDGES": "0"}
    server = Container(network, config, tmp_path, **ranks)
    server.start()
    start_prometheus(network, config, tmp_path)
    queries = [
        target["expr"].replace("$__rate_interval", "1m")
        for panel in DASHBOARD["panels"]
        for target in panel["targets"]
    ]

    def without_data():
        done = network.run(PYTHON, "-c", ASK, *queries, env=PLAIN)
        assert done.returncode == 0, done.stderr
        for query, line in zip(queries, done.stdout.splitlines(), strict=True):
            values = [value for value in map(float, line.split()) if math.isfinite(value)]
            at_rest = query in ("hopwave_calls_running", "hopwave_calls_queued")
            if not (values if at_rest else any(values)):
                yield query

    deadline = time.monotonic() + TIMEOUT
    while missing := list(without_data()):
        assert time.monotonic() < deadline, missing
        assert levels(server.hopwave(*SEARCH)) == LEVELS
        assert server.hopwave("info", "absent").returncode == 1
