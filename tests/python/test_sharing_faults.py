"""A client that misuses shared memory, or dies in a call, spoils only its own answer."""

import contextlib
import ctypes
import os
import signal
import struct
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import pytest

import hopwave
from operation import PATIENCE, eventually
from sharing import ByHand, Sharer, shared
from support import ENVIRONMENT, LONG, PYTHON, assert_same, endless_scatter

ROWS = 60_000
FIRST_ROW = {"dtype": "DTYPE_INT32", "shape": [1], "data": bytes(4)}


@pytest.fixture(scope="module")
def server():
    with Sharer() as server:
        yield server


def outcome(call):
    try:
        return b"".join(reply.out.data for reply in call)
    except grpc.RpcError as error:
        return error.code().name


def test_only_a_sealed_memory_file_of_the_callers_own_is_read(server, tmp_path):
    with ByHand(server.path) as own, ByHand(server.path) as other:

        def read(region, size=8, offset=0, by=own, **options):
            src = shared("INT32", [1, 2], region, size, offset)
            return outcome(by.scatter_add(src, FIRST_ROW, **options))

        own.region(1, 16)[1][:] = b"0123456789abcdef"
        assert (read(1), read(1, offset=8)) == (b"01234567", b"89abcdef")
        for size, offset in [(8, 12), (8, 2), (4, 0), (12, 0), (8, 2**64 - 4), (2**64 - 4, 8)]:
            assert read(1, size, offset) in ("INVALID_ARGUMENT", "RESOURCE_EXHAUSTED")
        assert read(1, by=other) == read(1, key=(1, 2)) == "FAILED_PRECONDITION"

        own.region(2, 16, seals=0)
        (tmp_path / "plain").write_bytes(bytes(16))
        with (tmp_path / "plain").open("r+b") as plain:
            own.offer(3, plain.fileno())
        own.notes.send(struct.pack("<3Q", 3, 1, 0))
        assert [read(region) for region in (1, 2, 3, 4)] == ["FAILED_PRECONDITION"] * 4


def test_nothing_is_mapped_for_a_client_with_no_credentials(tmp_path):
    (tmp_path / "tokens").write_text(f"admin {'a' * 32}\n")
    with Sharer("--token-file", tmp_path / "tokens") as server, ByHand(server.path) as stranger:
        stranger.region(1, 16)
        src = shared("INT32", [1, 2], 1, 8)
        assert outcome(stranger.scatter_add(src, FIRST_ROW)) == "UNAUTHENTICATED"
        with hopwave.connect(f"unix:{server.path}", token="a" * 32) as admin:
            assert admin.scatter(np.ones(1 << 16), [0]) == 1 << 16
            assert len(server.regions()) == 1


def overwrite(server, random):
    """Turns the index between sound and wild, and frees the values' pages, during calls."""
    with ByHand(server.path) as client:
        values, _ = client.region(1, 64 * ROWS)
        index = np.frombuffer(client.region(2, 8 * ROWS)[1], np.int64)
        sound, wild = random.integers(100, size=ROWS), random.integers(-(2**62), 2**62, ROWS)
        tensors = shared("FLOAT32", [ROWS, 16], 1, 64 * ROWS), shared("INT64", [ROWS], 2, 8 * ROWS)
        for _ in range(8):
            index[:] = sound
            call = client.scatter_add(*tensors, dim_size=100)
            for _ in range(random.integers(40)):
                index[:] = wild if random.random() < 0.3 else sound
                punch_hole, whole = 3, ctypes.c_long(64 * ROWS)
                assert ctypes.CDLL(None).fallocate(values, punch_hole, ctypes.c_long(0), whole) == 0
            assert outcome(call) in ("INVALID_ARGUMENT", bytes(6400))


def hang_up(server, random):
    """Takes its regions away, and closes its second socket, while the server reads them."""
    with ByHand(server.path) as client:
        client.region(1, 64 * ROWS)
        index = {"dtype": "DTYPE_INT32", "shape": [ROWS], "data": bytes(4 * ROWS)}
        call = client.scatter_add(shared("FLOAT32", [ROWS, 16], 1, 64 * ROWS), index)
        for _ in range(random.integers(4)):
            server.client.describe()
        client.notes.send(random.choice([struct.pack("<3Q", 3, 1, 0), b"nonsense"]))
        client.notes.close()
        assert outcome(call) in ("FAILED_PRECONDITION", bytes(64))


def cancel(server, random):
    """The calls after one that was cut off are right."""
    with server.connect() as client:
        for value in range(6):
            src = np.full((ROWS, 16), value, np.float32)
            with contextlib.suppress(hopwave.DeadlineExceeded):
                timeout = 0.02 * random.random() ** 3
                assert_same(client.scatter_add(src, np.arange(ROWS), timeout=timeout), src)
        assert_same(client.scatter_add(src, np.arange(ROWS)), src)


BUSY = """
import os, sys, numpy as np, hopwave
client = hopwave.connect(sys.argv[1])
src = client.empty((60_000, 16), np.float32)
held = [client.scatter_add(src, np.arange(len(src)))]
if sys.argv[2] == "True" and os.fork() == 0:
    sys.stdin.read()
    os._exit(0)
while True:
    print(flush=True)
    held[1:] = [client.scatter_add(src, np.arange(len(src))), client.graph("tree").bfs(0)]
"""


def kill(server, random, fork=False):
    words = [PYTHON, "-c", BUSY, f"unix:{server.path}", str(fork)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(words, env=ENVIRONMENT, **pipes) as busy:
        for _ in range(1 + random.integers(4)):
            assert busy.stdout.readline()
        for _ in range(random.integers(20)):
            server.client.describe()
        busy.kill()
        assert busy.wait() == -signal.SIGKILL


def fork_and_kill(server, random):
    kill(server, random, fork=True)


@pytest.mark.parametrize("seed", range(20 if LONG else 1))
def test_after_seeded_mishaps_others_were_answered_rightly_and_nothing_is_left(server, seed):
    random, ids = np.random.default_rng(seed), np.arange(ROWS)
    server.client.load("spare", [(0, 1)]).unload()  # That frees what is kept for later calls.
    memory, descriptors, stop = server.memory_used(), server.descriptors(), threading.Event()
    tree = server.client.load("tree", np.stack([ids // 8, ids]))
    depths = np.bincount(tree.bfs(0).distances)

    def bystander():
        with server.connect() as client:
            calls = 0
            while not stop.is_set():
                calls += 1
                src = np.full((ROWS, 8), calls)
                assert_same(client.scatter_add(src, ids), src)
                found = client.graph("tree").bfs(0)
                assert_same(np.sort(found.vertices), ids)
                assert_same(np.bincount(found.distances), depths)
            return calls

    with ThreadPoolExecutor(1) as pool:
        calls = pool.submit(bystander)
        try:
            for mishap in random.permutation(
                [overwrite, hang_up, cancel] * 3 + [kill, fork_and_kill]
            ):
                mishap(server, random)
        finally:
            stop.set()
        assert calls.result(PATIENCE) > 0
    server.await_calls(running=0)
    eventually(lambda: not server.regions() and server.descriptors() <= descriptors)
    tree.unload()  # With it go the workspaces of as many searches as ran at once.
    server.client.load("spare", [(0, 1)]).unload()
    eventually(lambda: server.memory_used() == memory)
    assert not [name for name in os.listdir("/dev/shm") if "hopwave" in name]


@pytest.mark.parametrize("transport", ["local", "client"])
def test_an_endless_scatter_lets_others_pass_and_stops_when_its_caller_does(server, transport):
    graph = server.client.load("pair", [(0, 1)])
    graph.put_features("x", [1.0, 2.0])
    address, failures = getattr(server, transport).address, len(server.events("call_failed"))
    with ThreadPoolExecutor(1) as pool, hopwave.connect(address) as patient:
        busy = server.metrics()["hopwave_device_busy_seconds_total"]
        endless = pool.submit(patient.scatter_add, *endless_scatter())
        eventually(lambda: server.metrics()["hopwave_device_busy_seconds_total"] > busy + 0.3)
        assert graph.get_features("x", [1]) == 2 and graph.aggregate("x", [1]) == 1
        assert not endless.done()
    assert isinstance(endless.exception(), hopwave.Cancelled)
    server.await_calls(running=0)
    assert eventually(lambda: server.events("call_failed")[failures:])[0]["code"] == "CANCELLED"
