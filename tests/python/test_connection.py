"""Addresses, private servers, timeouts and failures, whatever the call."""

import os
import select
import signal
import socket
import struct
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import hopwave
from hopwave._connection import finish
from hopwave.v1 import features_pb2
from support import ENVIRONMENT, PYTHON, refused


def folder_of(address):
    return Path(address.removeprefix("unix:")).parent


def server_process(address):
    """The id of the process that listens there."""
    with socket.socket(socket.AF_UNIX) as probe:
        probe.connect(address.removeprefix("unix:"))
        return struct.unpack("3i", probe.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0]


def watch(address):
    """A function that says whether the server there ends within half a minute."""
    descriptor = os.pidfd_open(server_process(address))

    def ends():
        with os.fdopen(descriptor) as process:
            return bool(select.select([process], [], [], 30)[0])

    return ends


def test_a_private_server_takes_its_flags_and_ends_with_its_client():
    with hopwave.connect(devices="cpu:2", threads=2, memory_limit="256M") as client:
        info = client.describe()
        assert [device.backend for device in info.devices] == ["cpu", "cpu"]
        assert info.memory_limit_bytes == 256 << 20
        ends = watch(client.address)
    assert ends()
    assert not folder_of(client.address).exists()
    client.close()
    with pytest.raises(hopwave.FailedPrecondition, match="closed"):
        client.describe()


def test_a_private_server_ends_when_python_is_killed_though_a_forked_child_lives():
    script = """
import os, sys, hopwave
client = hopwave.connect(devices="cpu")
if os.fork() == 0:
    try:
        client.describe()
    except hopwave.FailedPrecondition:
        print(client.address, flush=True)
sys.stdin.read()
os._exit(0)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([PYTHON, "-c", script], env=ENVIRONMENT, text=True, **pipes) as python:
        ends = watch(python.stdout.readline().strip())
        python.kill()
        assert ends()


def test_a_graph_keeps_its_private_server_until_it_is_dropped():
    client = hopwave.connect(devices="cpu")
    graph, ends = client.load("g", [[0], [1]]), watch(client.address)
    del client
    assert graph.bfs(0).reached == 2
    del graph
    assert ends()


def test_a_crash_is_reported_by_the_next_call_and_by_close():
    client = hopwave.connect(devices="cpu")
    ends = watch(client.address)
    os.kill(server_process(client.address), signal.SIGKILL)
    assert ends()
    with pytest.raises(hopwave.Unavailable):
        client.describe()
    with pytest.raises(hopwave.Unavailable, match="status 137"):
        client.close()
    assert not folder_of(client.address).exists()


def test_a_private_server_that_cannot_start_says_why(monkeypatch, tmp_path):
    with refused("abacus"):
        hopwave.connect(devices="abacus")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(hopwave.Unavailable, match="PATH"):
        hopwave.connect()


def test_a_server_on_a_port_is_reached_past_an_http_proxy(monkeypatch):
    command = ["hopwave-server", "--listen", "127.0.0.1:0", "--devices", "cpu"]
    with socket.socket() as deaf, subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("grpc_proxy", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        monkeypatch.setenv("no_grpc_proxy", "")
        try:
            with hopwave.connect(server.stdout.readline().split()[-1].decode()) as client:
                assert client.graphs() == []
        finally:
            server.terminate()


@pytest.mark.parametrize(
    "address", ["", "localhost", "http://localhost:1", "dns:///localhost:1", "localhost:65536", 1]
)
def test_a_malformed_address_is_refused(address):
    with refused("address"):
        hopwave.connect(address)


def test_a_running_server_takes_no_flags(any_client):
    with refused("devices"):
        hopwave.connect(any_client.address, devices="cpu")


def test_an_absent_server_is_unavailable(tmp_path):
    with hopwave.connect(f"unix:{tmp_path}/none") as client, pytest.raises(hopwave.Unavailable):
        client.graphs()


def test_small_and_large_calls_time_out(silent):
    with hopwave.connect(f"unix:{silent.getsockname()}", timeout=0.05) as client:
        with pytest.raises(hopwave.DeadlineExceeded):
            client.describe()
        with pytest.raises(hopwave.DeadlineExceeded):
            client.gather(np.zeros(1 << 20), 0, [0])


def test_a_calls_timeout_overrides_the_clients(any_client):
    with hopwave.connect(any_client.address, timeout=0) as client:
        assert client.describe(timeout=float("inf")).devices
        for timeout in [-1, float("nan"), "1"]:
            with refused("timeout"):
                client.describe(timeout=timeout)


def test_a_refusal_during_a_large_upload_keeps_its_reason(any_client):
    with refused("name"):
        any_client.load("not a name", np.zeros((2, 4 << 20), np.int32))


def test_an_exception_among_the_requests_is_raised_and_nothing_is_written(any_client, caplog):
    graph = any_client.load("interrupted", [[0], [1]])

    def requests():
        first = features_pb2.PutFeaturesRequest(graph=graph.name, features="x")
        first.rows.MergeFrom(type(first.rows)(dtype="DTYPE_INT32", shape=[2], data=bytes(8)))
        yield from [first, features_pb2.PutFeaturesRequest()]
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        finish(any_client._connection.call(requests(), features_pb2.PutFeaturesResponse, None))
    assert graph.describe().features == {}
    assert not caplog.records


def test_threads_share_a_client_but_not_its_last_timing(any_client):
    all_called = threading.Barrier(4, timeout=60)

    def work(value):
        assert any_client.last_timing is None
        assert any_client.scatter([value, 1], [0, 0]).tolist() == [value + 1]
        timing = any_client.last_timing
        all_called.wait()
        assert any_client.last_timing is timing
        assert 0 <= timing.kernel_ms <= timing.elapsed_ms > 0

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
