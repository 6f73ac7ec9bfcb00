"""How a server starts: flags, environment and file, preloading, and --check-health."""

import json
import os
import signal
import subprocess

import pytest

from mpi import is_job
from operation import PATIENCE, Upload, Watched, eventually
from support import DEVICES, edges_of


def run(*flags, **variables):
    """For a server that is not to start. Gives its status and its complaint."""
    done = subprocess.run(
        ["hopwave-server", "--devices", "cpu", *map(str, flags)],
        env={**os.environ, "HOPWAVE_SERVER_LISTEN": "127.0.0.1:0", **variables},
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert done.stdout == ""
    return done.returncode, done.stderr


def memory_limit(*flags):
    with Watched(*flags) as server:
        return server.client.describe().memory_limit_bytes >> 20


def test_a_flag_wins_over_a_variable_and_that_over_the_file(tmp_path, monkeypatch):
    (tmp_path / "c").write_text('memory-limit = "300M"\n')
    monkeypatch.setenv("HOPWAVE_SERVER_CONFIG", str(tmp_path / "c"))
    monkeypatch.setenv("HOPWAVE_SERVER_MEMORY_LIMIT", "")
    assert memory_limit() == 300
    monkeypatch.setenv("HOPWAVE_SERVER_MEMORY_LIMIT", "400M")
    assert memory_limit() == 400
    assert memory_limit("--memory-limit", "500M") == 500


def test_a_config_file_is_read_as_an_editor_saves_it(tmp_path):
    state = tmp_path / "état, mine"
    lines = [f'\ufeffstate-dir = "{state}"', "", "# Limits", "  memory_limit='300M' # it's small"]
    (tmp_path / "c").write_bytes("\r\n".join(lines).encode())
    assert memory_limit("--config", tmp_path / "c") == 300
    assert state.is_dir()


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (b"colour = 1", 'the key "colour"'),
        (b"threads = 1\r\nmerge = auto\r\nthreads = 2", 'line 3: "threads" is set a second time'),
        (b"[server]\nthreads = 1", "line 1"),
        (b"state-dir", "line 1"),
        (b'state-dir = "my folder#2"', "line 1"),
        (b"threads = 0", "threads in "),
        ("threads = 1".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_mistake_in_a_config_file_is_named(tmp_path, text, complaint):
    (tmp_path / "c").write_bytes(text)
    status, said = run("--config", tmp_path / "c")
    assert status == 2
    assert complaint in said


def test_a_mistake_in_a_variable_is_named():
    status, said = run(HOPWAVE_SERVER_INSECURE="perhaps")
    assert status == 2
    assert "HOPWAVE_SERVER_INSECURE takes true or false" in said
    status, said = run(HOPWAVE_SERVER_TOKENS_FILE="tokens")
    assert status == 2
    assert '"HOPWAVE_SERVER_TOKENS_FILE" is not a setting' in said


def test_the_variables_of_a_kubernetes_service_are_no_mistake(monkeypatch):
    monkeypatch.setenv("HOPWAVE_SERVER_PORT", "tcp://127.0.0.1:1")
    monkeypatch.setenv("HOPWAVE_SERVER_METRICS_SERVICE_HOST", "127.0.0.1")
    assert memory_limit("--memory-limit", "300M") == 300


def test_a_token_in_the_wrong_place_is_not_repeated(tmp_path):
    token = "H5woAs0123456789abcdefg"
    (tmp_path / "tokens").write_text(f"admin {token}=\n")
    for flags, complaint in [
        ([f"--token={token}"], '"--token" is not a flag'),
        (["--token", token], '"--token" is not a flag'),
        ([token], "an argument is not a flag"),
        (["--config", tmp_path / "tokens"], "line 1"),
    ]:
        status, said = run(*flags)
        assert (status, complaint in said, token in said) == (2, True, False), said


def test_metrics_are_refused_on_ipv6_by_name():
    assert "takes an IPv4 address" in run("--metrics", "[::1]:0")[1]


def test_metrics_go_beyond_loopback_only_as_the_api_may():
    with Watched() as server:  # It has the port, so that these never do listen beyond loopback.
        everywhere = "0.0.0.0:" + server.address.split(":")[1]
        for insecure, status, complaint in [("false", 2, "--insecure"), ("1", 1, "in use")]:
            outcome = run("--metrics", everywhere, HOPWAVE_SERVER_INSECURE=insecure)
            assert outcome[0] == status
            assert complaint in outcome[1]


@pytest.fixture
def preload(tmp_path):
    """Gives the flags for a manifest of these graphs, saved as on Windows."""
    (tmp_path / "a.csv").write_text("when,payer,payee\n9,ann,bob\n")
    (tmp_path / "b.csv").write_text("when,payer,payee\n9,bob,cy\n")
    (tmp_path / "ids.txt").write_text("cy\nbob\nann\ndee\n")
    (tmp_path / "c.txt").write_text("1 2\n")

    def flags(*graphs):
        manifest = tmp_path / "graphs.json"
        manifest.write_text(json.dumps({"graphs": graphs}, indent=2), "utf-8-sig", newline="\r\n")
        return ["--data-dir", tmp_path, "--preload", manifest]

    return flags


def test_a_manifests_graphs_are_there_once_the_server_is_ready(preload):
    options = {"header": True, "source_column": "payee", "target_column": 2, "format": "csv"}
    people = {"name": "people", "files": ["a.csv", "b.csv"], "vertices": "ids.txt", **options}
    with Watched(*preload(people, {"name": "c", "files": ["c.txt"], "undirected": True})) as server:
        assert edges_of(server.client.graph("people")) == [("bob", "ann"), ("cy", "bob")]
        assert server.client.graph("people").vertices().tolist() == ["cy", "bob", "ann", "dee"]
        assert edges_of(server.client.graph("c")) == [(1, 2), (2, 1)]


def test_a_restart_keeps_what_clients_made_of_a_preloaded_graph(preload, tmp_path):
    graphs = [{"name": name, "files": ["c.txt"]} for name in ("changed", "unloaded")]
    flags = [*preload(*graphs), "--state-dir", tmp_path / "state"]
    with Watched(*flags) as server:
        server.client.graph("changed").change_edges(add=[[2], [3]])
        server.client.graph("unloaded").unload()
    with Watched(*flags) as server:
        assert edges_of(server.client.graph("changed")) == [(1, 2), (2, 3)]
        assert edges_of(server.client.graph("unloaded")) == [(1, 2)]
        assert [event["graph"] for event in server.events("preload_skipped")] == ["changed"]


def test_a_server_that_cannot_restore_a_manifests_graph_never_serves(preload, tmp_path):
    (tmp_path / "long.txt").write_text("".join(f"{i} {i + 1}\n" for i in range(50_000)))
    flags = [*preload({"name": "g", "files": ["long.txt"]}), "--state-dir", tmp_path / "state"]
    with Watched(*flags) as server:
        assert server.client.graph("g").describe().edges == 50_000
    status, said = run(*flags, "--memory-limit", "400K")
    assert status == 1
    assert "cannot restore g, which --preload names" in said


def test_a_manifests_repeated_key_is_refused(tmp_path):
    (tmp_path / "m").write_text('{"graphs": [{"name": "g", "files": ["a"], "files": ["b"]}]}')
    status, said = run("--data-dir", tmp_path, "--preload", tmp_path / "m")
    assert status == 2
    assert '"files" twice' in said


@pytest.mark.parametrize(
    ("second", "status", "complaint"),
    [
        ({"files": ["c.txt"], "directed": True}, 2, 'graph 2: "directed" is not a key'),
        ({"files": ["c.txt"], "undirected": "yes"}, 2, "true or false"),
        ({"files": "c.txt"}, 2, "a list of paths"),
        ({"files": []}, 2, "a name and files"),
        ({"files": ["c.txt"], "name": "g"}, 2, 'named "g" too'),
        ({"files": ["absent.txt"]}, 1, 'cannot preload h: cannot read "absent.txt"'),
        ({"files": ["../c.txt"]}, 1, "leads outside"),
    ],
)
def test_a_server_that_cannot_preload_never_serves(preload, second, status, complaint):
    outcome = run(*preload({"name": "g", "files": ["c.txt"]}, {"name": "h", **second}))
    assert outcome[0] == status
    assert complaint in outcome[1]


def test_a_server_is_not_ready_while_it_preloads_and_stops_without_finishing(preload, tmp_path):
    (tmp_path / "slow").write_text("1 2\n" + "#\n" * 5_000_000)
    listen = ["--listen", f"unix:{tmp_path}/socket"]
    flags = preload({"name": "g", "files": ["slow"] * 20_000})
    with Watched(*flags, *listen, ready=False) as server:
        assert server.metrics()["hopwave_ready"] == 0
        assert run("--check-health", *listen)[0] == 1
        server.process.terminate()
        assert server.wait() == is_job(DEVICES[0])  # To mpirun, a rank that just leaves has failed.
        assert server.process.stdout.read() == ""


def test_check_health_succeeds_only_while_the_server_serves():
    with Watched() as server:

        def check():
            everywhere = "0.0.0.0:" + server.address.split(":")[1]
            return run("--check-health", HOPWAVE_SERVER_LISTEN=everywhere)

        assert check() == (0, "")
        upload = Upload(server.channel)
        server.await_calls(1)
        server.process.send_signal(signal.SIGINT)
        eventually(lambda: server.events("stopping"))
        status, said = check()
        assert status == 1
        assert "NOT_SERVING" in said
        upload.finish()
        assert server.wait() == 0
        assert check()[0] == 1
