"""A device that fails or hangs, on the server of tests/service/emulated_server.cc."""

import grpc
import pytest

import hopwave
from mpi import emulated
from operation import NOT_SERVING, SERVING, Upload, Watched


@pytest.fixture
def start(tmp_path):
    program = emulated("emulated_server")
    flags = ["--state-dir", tmp_path, "--small-query-edges", 0]
    return lambda *more: Watched(*flags, *more, program=program, devices="cuda:0,1,2")


def arm(server, fault):
    print(fault, file=server.process.stdin, flush=True)
    assert server.process.stdout.readline() == f"{fault}\n"


@pytest.mark.parametrize(
    ("fault", "flags", "cause"),
    [
        ("fail-launch", [], "launch"),
        ("stall-collective", ["--stall-limit", 2], "stalled"),
        ("hang-rank", ["--stall-limit", 2], "stalled"),
    ],
)
def test_a_fatal_fault_fails_every_call_and_a_restart_serves_again(start, fault, flags, cause):
    with start(*flags) as server:
        graph = server.client.load("g", [[0, 1], [1, 2]])
        graph.change_edges(add=[[2], [3]])
        assert graph.bfs(0).reached == 4
        health = server.watch_health()
        assert next(health) == SERVING
        bystander = Upload(server.channel)
        server.await_calls(1)

        arm(server, fault)
        with pytest.raises(hopwave.Unavailable, match=f"devices have failed.*{cause}"):
            graph.bfs(0)
        assert bystander.call.code() == grpc.StatusCode.UNAVAILABLE
        assert cause in bystander.call.details()
        assert next(health) == NOT_SERVING
        health.cancel()
        assert server.wait() == 1
        assert cause in server.events("fatal")[0]["cause"]
        assert bool(server.events("abandoned")) == (fault == "hang-rank")
    with start() as server:
        assert server.client.graph("g").bfs(0).distances.tolist() == [0, 1, 2, 3]
