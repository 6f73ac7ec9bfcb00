"""Metrics and the JSON log."""

import datetime
import re

import numpy as np
import pytest

import hopwave
from operation import SERVICE, Watched
from support import ROOT

MANUAL = (ROOT / "docs/operation.md").read_text()


@pytest.fixture(scope="module")
def server():
    with Watched("--small-query-edges", "0", "--log-level", "debug", devices="cpu:2") as server:
        yield server


def test_the_metrics_are_those_of_the_manual_for_every_rpc(server):
    server.client.load("any", [[0], [1]])
    metrics = server.metrics()
    served = {re.sub(r"(_bucket|_sum|_count)?({.*)?$", "", series) for series in metrics}
    assert served == set(re.findall(r"`(hopwave_\w+)`", MANUAL))
    for method in SERVICE.methods:
        assert f'hopwave_calls_total{{method="{method.name}"}}' in metrics
    assert metrics["hopwave_ready"] == 1


def test_the_metrics_count_calls_and_their_work(server):
    chain = server.client.load("chain", [np.arange(99), np.arange(1, 100)])
    before = server.metrics()
    results = [chain.bfs(source) for source in (0, 50)]
    with pytest.raises(hopwave.NotFound):
        chain.bfs(100)
    after = server.metrics()
    grown = {series: after[series] - before[series] for series in before}

    assert grown['hopwave_calls_total{method="Bfs"}'] == 3
    errors = {series: count for series, count in grown.items() if "errors" in series and count}
    assert errors == {'hopwave_call_errors_total{method="Bfs",code="NOT_FOUND"}': 1}
    assert grown['hopwave_call_run_seconds_bucket{method="Bfs",le="+Inf"}'] == 3
    in_engine = sum(result.elapsed_ms for result in results) / 1000
    assert grown['hopwave_call_run_seconds_sum{method="Bfs"}'] >= in_engine
    assert grown["hopwave_call_queue_seconds_count"] == 3
    assert grown["hopwave_call_queue_seconds_sum"] == 0
    assert grown["hopwave_edges_traversed_total"] == 99 + 49
    assert grown["hopwave_merge_bytes_total"] > 0
    used = [count for series, count in after.items() if "device_memory_used" in series]
    assert len(used) == 2
    assert min(used) > 0


def test_a_graphs_series_last_as_long_as_it_does(server):
    def versions():
        pattern = r'hopwave_graph_version{graph="passing",stage="(\w+)"}'
        found = ((re.fullmatch(pattern, series), n) for series, n in server.metrics().items())
        return {match[1]: version for match, version in found if match}

    graph = server.client.load("passing", [[0], [1]])
    staged = server.client.load("passing", [[0, 1], [1, 2]], stage=True)
    assert versions() == {"active": 1, "staged": 2}
    staged.activate()
    assert versions() == {"active": 2}
    assert server.metrics()['hopwave_graph_vertices{graph="passing",stage="active"}'] == 3
    graph.unload()
    assert not [series for series in server.metrics() if "passing" in series]


def test_the_log_has_fields_and_events_that_the_manual_lists(server):
    server.client.load("logged", [[0, 1], [1, 2]]).change_edges(add=[[2], [0]])
    loaded = server.events("loaded")[-1]
    assert [loaded[key] for key in ("graph", "version", "vertices", "edges")] == ["logged", 1, 3, 2]
    assert datetime.datetime.strptime(loaded["time"], "%Y-%m-%dT%H:%M:%S.%f%z").tzinfo
    assert server.events("call_finished")[-1]["method"] == "ChangeEdges"
    for entry in server.events():
        row = re.search(
            rf"^\|[^|]*`{entry['event']}`[^|]*\|(.*)\|$", MANUAL.split("## Logs")[1], re.M
        )
        assert list(entry) == ["time", "level", "event", "message", *re.findall(r"\w+", row[1])]


def test_users_text_stays_text_in_the_log(server):
    with pytest.raises(hopwave.NotFound) as refusal:
        server.client.graph('"}\n{"event":"fatal"} %v {} \x1b[2J\u2028é')
    failed = server.events("call_failed")[-1]
    assert (failed["code"], failed["cause"]) == ("NOT_FOUND", str(refusal.value))
    assert server.events("fatal") == []
    assert server.log().isascii()


def test_a_librarys_complaint_is_a_line_of_json_too(server):
    call = server.channel.unary_unary(f"/{SERVICE.full_name}/DescribeGraph")
    assert call.future(b"\x0a\x01\xff").exception()
    assert "UTF-8" in server.events("library")[-1]["message"]
