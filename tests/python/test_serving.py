"""Overload, clients that stall or vanish, and stopping."""

import time

import grpc
import numpy as np
import pytest

import hopwave
from operation import (
    NOT_SERVING,
    SERVING,
    Relay,
    Upload,
    Watched,
    eventually,
    ids,
    open_channel,
    start_call,
)

Status = grpc.StatusCode


def load_chain(server, length):
    return server.client.load("chain", [np.arange(length - 1), np.arange(1, length)])


def search_chain(channel):
    return start_call(channel, "Bfs", [{"graph": "chain", "sources": ids(0)}])


def failures(server):
    return [(event["method"], event["code"]) for event in server.events("call_failed")]


def test_calls_wait_their_turn_in_order_and_any_more_are_refused():
    with Watched("--max-calls", 1, "--max-queued-calls", 2) as server:
        uploads = []
        for waiting in range(3):
            uploads.append(Upload(server.channel))
            server.await_calls(1, waiting)
        with pytest.raises(hopwave.ResourceExhausted, match="overloaded"):
            server.client.describe()
        assert server.health() == SERVING
        assert [upload.finish().version for upload in uploads] == [1, 2, 3]
        metrics = server.metrics()
        refused = 'hopwave_call_errors_total{method="DescribeServer",code="RESOURCE_EXHAUSTED"}'
        assert metrics[refused] == 1
        assert metrics["hopwave_call_queue_seconds_sum"] > 0


def test_a_waiting_call_obeys_its_deadline_and_cancellation():
    with Watched("--max-calls", 1) as server:
        running = Upload(server.channel)
        server.await_calls(1)
        cancelled = Upload(server.channel)
        server.await_calls(1, 1)
        with pytest.raises(hopwave.DeadlineExceeded):
            server.client.load("late", [[0], [1]], timeout=0.2)
        cancelled.call.cancel()
        server.await_calls(1, 0)
        running.finish()
        assert [graph.name for graph in server.client.graphs()] == ["uploaded"]


def test_a_short_search_passes_the_queue_and_a_long_one_waits():
    # Ranks that merge at every level make the whole chain a long search.
    with Watched("--max-calls", 1, "--merge", "allreduce", devices="cpu:2") as server:
        chain = load_chain(server, 20_000)
        running = Upload(server.channel)
        server.await_calls(1)
        long = search_chain(server.channel)
        server.await_calls(1, 1)

        def passes():  # On a busy machine it may not be short every time.
            try:
                assert chain.reach(3, 8, timeout=2).hops == 5
                return chain.bfs(7, max_depth=2, timeout=2).vertices.tolist() == [7, 8, 9]
            except hopwave.DeadlineExceeded:
                return False

        eventually(passes)

        def devices_rest():
            before = server.metrics()["hopwave_collectives_total"]
            time.sleep(0.05)
            return server.metrics()["hopwave_collectives_total"] == before

        eventually(devices_rest)
        server.await_calls(1, 1)
        running.finish()
        assert sum(reply.summary.reached for reply in long) == 20_000


def test_stalled_clients_lose_their_places_and_the_version_that_they_pinned():
    with Watched("--client-timeout", 1) as server:
        empty = server.metrics()["hopwave_host_memory_used_bytes"]
        graph = server.client.load("wide", [[0], [1]], num_vertices=3_000_000)
        upload = Upload(server.channel)
        unread = start_call(server.channel, "ListVertices", [{"graph": "wide"}])
        next(unread)
        graph.unload()
        eventually(lambda: len(failures(server)) == 2)
        assert dict(failures(server)) == dict.fromkeys(
            ["LoadGraph", "ListVertices"], "DEADLINE_EXCEEDED"
        )
        assert upload.call.code() == Status.DEADLINE_EXCEEDED
        assert "--client-timeout" in upload.call.details()
        server.await_calls(0)
        assert server.metrics()["hopwave_host_memory_used_bytes"] == empty


def test_a_search_ends_when_its_client_vanishes():
    # Each level costs these ranks several context switches, so the chain would take a minute.
    with Watched("--client-timeout", 0.5, "--merge", "allreduce", devices="cpu:32") as server:
        load_chain(server, 300_000)
        with Relay(server) as relay, open_channel(relay.address) as channel:
            search = search_chain(channel)
            server.await_calls(1)
            relay.freeze()
            assert eventually(lambda: failures(server)) == [("Bfs", "CANCELLED")]
            assert not search.done()


def test_sigterm_lets_calls_finish_and_refuses_new_ones(tmp_path):
    with Watched("--max-calls", 1, "--state-dir", tmp_path, "--drain-timeout", 600) as server:
        running = Upload(server.channel, "running")
        server.await_calls(1)
        waiting = Upload(server.channel, "waiting")
        server.await_calls(1, 1)
        server.process.terminate()
        assert eventually(lambda: server.events("stopping"))[0]["calls"] == 2
        assert server.health() == NOT_SERVING
        assert server.metrics()["hopwave_ready"] == 0
        with pytest.raises(hopwave.Unavailable, match="stopping"):
            server.client.describe()
        assert [running.finish().name, waiting.finish().name] == ["running", "waiting"]
        assert server.wait() == 0
        assert server.events("abandoned") == []


@pytest.mark.parametrize(("timeout", "signals"), [(0.1, 1), (600, 2)])
def test_the_drain_ends_at_its_timeout_or_a_second_signal(timeout, signals):
    with Watched("--drain-timeout", timeout, "--client-timeout", 600) as server:
        upload = Upload(server.channel)
        server.await_calls(1)
        for _ in range(signals):
            server.process.terminate()
            eventually(lambda: server.events("stopping"))
        assert upload.call.code() == Status.UNAVAILABLE
        assert "--drain-timeout" in upload.call.details()
        assert server.wait() == 0
        assert server.events("abandoned") == []
