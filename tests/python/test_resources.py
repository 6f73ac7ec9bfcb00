"""A server keeps to its limits and says when it lacks data, and a client outlasts an outage."""

import contextlib
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

import hopwave
from operation import NOT_SERVING, SERVING, Upload, Watched, ids, message_of
from support import LONG, Server, command

MIB = 1 << 20
ALLOWANCE = 128 * MIB  # As docs/operation.md states it.


@pytest.mark.unsanitized
def test_no_mix_of_large_calls_takes_a_server_far_past_its_limit(random):
    with Watched("--memory-limit", "256M", devices="cpu") as server:
        graph = server.client.load("g", random.integers(0, 100_000, (2, 200_000)))
        sources = random.choice(graph.vertices(), 700_000)
        watched = graph.put_vertex_set("s", graph.vertices()[::2])
        right = graph.reach_sets((source, watched) for source in sources[:500]).hops
        with ThreadPoolExecutor(12) as pool:
            for answer in pool.map(lambda _: graph.reach(sources, watched), range(12)):
                assert (answer.hops[:500] == right).all()

        pair = {"sources": {"ids": ids(1)}, "targets": {"sets": ["s"]}}
        requests = [
            ("ReachStream", {"graph": "g", "set_pairs": [pair] * 700_000}),
            ("Bfs", {"graph": "g", "sources": {"text": ["1"] * 5_000_000}}),
            ("Bfs", {"graph": "g", "sources": {"uint32s": bytes(16 * MIB - 64)}}),
        ]
        calls = []
        for rpc, fields in requests:
            request = message_of(rpc)(**fields).SerializeToString()
            calls += [
                server.channel.unary_stream(f"/hopwave.v1.Hopwave/{rpc}")(request)
                for _ in range(16)
            ]
        for call in calls:
            with contextlib.suppress(grpc.RpcError):
                list(call)
        assert grpc.StatusCode.RESOURCE_EXHAUSTED in {call.code() for call in calls}
        assert server.memory("VmHWM") < 256 * MIB + ALLOWANCE
        assert graph.reach(sources[:500], watched).hops.tolist() == right.tolist()


def test_writers_that_wait_for_a_lock_keep_no_one_out(tmp_path):
    with (
        Watched("--max-calls", 2, "--state-dir", tmp_path) as server,
        ThreadPoolExecutor(9) as pool,
    ):
        busy, other = (server.client.load(name, [(0, 1)]) for name in ("busy", "other"))
        other.put_features("x", [1, 2])
        # The next write to "busy" holds its lock until this pipe is opened, as on a stuck disk.
        os.mkfifo(pipe := tmp_path / "graphs/busy/3.set")
        stuck = pool.submit(busy.put_vertex_set, "s", [0])
        server.await_calls(running=1)
        writes = [pool.submit(busy.put_vertex_set, f"s{number}", [0]) for number in range(8)]
        server.await_calls(running=1, queued=8)
        assert other.get_features("x").tolist() == [1, 2]
        assert other.change_edges([(1, 2)]).added == 1
        pipe.read_bytes()
        assert sum(write.exception() is None for write in [stuck, *writes]) == 8


@pytest.mark.parametrize("remedy", ["load", "unload"])
def test_a_server_that_lacks_a_stored_graph_is_not_ready_until_that_is_settled(tmp_path, remedy):
    with Server("--state-dir", tmp_path, devices="cpu") as server:
        server.client.load("small", [(0, 1)])
        server.client.load("large", [(0, 1)], num_vertices=1_000_000)
    with Watched("--state-dir", tmp_path, "--memory-limit", "8M", devices="cpu") as server:
        assert (server.health(), server.metrics()["hopwave_ready"]) == (NOT_SERVING, 0)
        assert server.client.graph("small").reach(0, 1)
        if remedy == "load":
            server.client.load("large", [(0, 1)])
        else:
            assert command("unload", "large", server=server)[0] == 0
        assert (server.health(), server.metrics()["hopwave_ready"]) == (SERVING, 1)
        assert server.client.describe().set_aside == []


def test_a_client_calls_a_server_that_is_back_without_waiting_for_a_back_off(tmp_path):
    flags = ["--listen", f"unix:{tmp_path}/socket"]
    with hopwave.connect(flags[1]) as client:
        for _ in range(2):
            with pytest.raises(hopwave.Unavailable):
                client.graphs()
            with Watched(*flags):
                client._connection._link.opened -= 1
                assert client.graphs() == []


@pytest.mark.skipif(not LONG, reason="it waits for a minute")
def test_both_clients_give_up_on_a_frozen_server_and_not_on_a_long_call():
    flags = ["--max-calls", 1, "--client-timeout", 600]
    with Watched() as frozen, Watched(*flags) as slow, ThreadPoolExecutor(4) as pool:
        calls, blocker = {}, Upload(slow.channel, timeout=600)
        slow.await_calls(running=1)
        frozen.client.graphs()
        frozen.process.send_signal(signal.SIGSTOP)
        for server in (frozen, slow):
            calls[server] = (
                pool.submit(server.client.estimate, 1, 1, timeout=600),
                pool.submit(command, "estimate", "1", "1", server=server),
            )
        with pytest.raises(hopwave.Unavailable):
            calls[frozen][0].result(60)
        assert calls[frozen][1].result(15)[0] == 1
        with pytest.raises(TimeoutError):
            calls[slow][0].result(45)
        blocker.finish()
        assert calls[slow][0].result().fits and calls[slow][1].result()[0] == 0
