"""What is particular to a server under mpirun. scripts/test also runs the other tests on one."""

import contextlib
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from scipy.sparse.csgraph import shortest_path

import hopwave
from mpi import PATIENCE, Job, built_for_tests
from operation import Watched
from support import Server, edges_of

# More than two chunks of edges, so that each of three processes holds some while they are read.
VERTICES, EDGES = 20_000, 1_100_000


@pytest.mark.parametrize("devices", ["mpi:2", "mpi:3", "tcp:3"])
def test_the_communicators_contract_holds(devices):
    settings = {"orte_allowed_exit_without_sync": 1}
    words = [built_for_tests("mpi_test"), "--gtest_color=no"]
    with Job(devices, words, settings=settings, stdout=subprocess.PIPE, text=True) as job:
        assert job.wait(PATIENCE) == 0
        assert job.stdout.read().count("[  PASSED  ] 7 tests.") == job.count


def distances(graph, source):
    result = graph.bfs(source)
    return dict(zip(result.vertices.tolist(), result.distances.tolist(), strict=True))


def right_distances(edges, source, names=None):
    matrix = scipy.sparse.csr_array((np.ones(edges.shape[1]), edges), (VERTICES, VERTICES))
    found = shortest_path(matrix, unweighted=True, indices=source)
    reached = np.flatnonzero(np.isfinite(found))
    ids = reached if names is None else names[reached]
    return dict(zip(ids.tolist(), found[reached].tolist(), strict=True))


@pytest.fixture(scope="module")
def three():
    with Server(devices="mpi:3") as server:
        yield server.client


@pytest.mark.parametrize("form", ["small ids", "scattered ids", "strings", "npy", "npz", "mtx"])
def test_a_graph_of_many_chunks_is_whole_in_every_form(three, form, tmp_path, random):
    pairs = np.unique(random.integers(VERTICES**2, size=EDGES))
    edges = np.array(np.divmod(random.permutation(pairs), VERTICES))
    weights = random.integers(1, 9, size=len(pairs)).astype(float)
    matrix = scipy.sparse.coo_array((weights, edges), (VERTICES, VERTICES))
    names, file = np.arange(VERTICES), tmp_path / f"g.{form}"
    if form == "npy":
        np.save(file, edges)
        weights = np.ones_like(weights)
    elif form == "npz":
        scipy.sparse.save_npz(file, matrix.tocsr(), compressed=False)
    elif form == "mtx":
        scipy.io.mmwrite(file, matrix)
        names += 1
    elif form == "scattered ids":
        names *= 10**13
    elif form == "strings":
        names = np.array([f"v{i:05}" for i in names])
    if file.exists():
        graph = three.load("g", file)
    else:
        graph = three.load(
            "g", names[edges], weights=weights, types=np.array(["a", "b"])[edges[0] % 2]
        )

    assert graph.describe().edges == len(pairs)
    assert distances(graph, names[7].item()) == right_distances(edges, 7, names)
    x = random.integers(100, size=VERTICES).astype(float)
    graph.put_features("x", x)
    assert np.array_equal(graph.aggregate("x"), np.bincount(edges[1], weights * x[edges[0]]))


def test_a_stored_graph_opens_under_any_number_of_ranks(tmp_path, random):
    edges, x = random.integers(300, size=(2, 2000)), random.integers(9, size=(300, 3))
    with Server("--state-dir", tmp_path, devices="cpu") as server:
        server.client.load("g", edges, num_vertices=300).put_features("x", x)
    expected = sorted(zip(*edges.tolist(), strict=True))
    for step, devices in enumerate(["mpi:3", "mpi:2", "mpi:1", "cpu:2"]):
        with Server("--state-dir", tmp_path, devices=devices) as server:
            graph = server.client.graph("g")
            assert edges_of(graph) == expected
            assert np.array_equal(graph.get_features("x"), x)
            graph.change_edges(add=[[step], [299]])
            expected = sorted([*expected, (step, 299)])


@contextlib.contextmanager
def with_a_limit_on_rank_2(limit, *flags):
    script = f'[ "$OMPI_COMM_WORLD_RANK" = 2 ] && set -- "$@" --memory-limit {limit}; exec "$@"'
    words = ["sh", "-c", script, "sh", "hopwave-server", "--mpi", "--devices", "cpu", *flags]
    with (
        Job("mpi:3", [*words, "--listen", "127.0.0.1:0"], stdout=subprocess.PIPE, text=True) as job,
        hopwave.connect(job.stdout.readline().split()[-1], timeout=PATIENCE) as client,
    ):
        yield client


def test_what_one_rank_has_no_room_for_is_refused_and_the_server_goes_on():
    with with_a_limit_on_rank_2("32M") as client:
        graph = client.load("g", [[0, 1], [1, 2]])
        rows = np.ones((3, 2**23), np.float32)
        for call in (
            lambda: client.scatter_add(rows, [0, 1, 0]),
            lambda: graph.put_features("x", rows),
            lambda: client.load("g", np.zeros((2, 12_000_000), np.int32)),
        ):
            with pytest.raises(hopwave.ResourceExhausted, match="rank 2: not enough host memory"):
                call()
            assert graph.bfs(0).reached == 3
        # Its shard alone would fit, but not beside its share of the edges as they are read.
        assert not client.estimate(vertices=1000, edges=6_000_000).fits
        assert client.estimate(vertices=1000, edges=2_000_000).fits


def test_a_full_rank_still_takes_an_update_of_long_rows():
    """The update is stored before the ranks have it, so none may decline it."""
    with with_a_limit_on_rank_2("64M") as client:
        graph = client.load("g", [[0, 1], [1, 2]])
        x = np.zeros((3, 1_500_000), np.float32)
        graph.put_features("x", x)
        with pytest.raises(hopwave.ResourceExhausted, match="rank 2"):
            for filler in range(100):
                graph.put_features(f"f{filler}", x[:, :250_000])
        x[[0, 2]] = 1
        graph.put_features("x", x[[0, 2]], vertices=[0, 2])
        assert np.array_equal(graph.get_features("x"), x)


def test_ranks_of_different_builds_are_refused(tmp_path):
    other = Path(shutil.copy(shutil.which("hopwave-server"), tmp_path))
    other.write_bytes(other.read_bytes() + b"!")
    script = '[ "$OMPI_COMM_WORLD_RANK" = 1 ] && exec "$0" "$@"; exec hopwave-server "$@"'
    words = ["sh", "-c", script, other, "--mpi", "--devices", "cpu", "--listen", "127.0.0.1:0"]
    with Job("mpi:2", words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as job:
        assert job.wait(PATIENCE) == 1
        assert "install one build on every host" in job.stdout.read()


def test_servers_that_mpirun_starts_without_the_flag_say_so():
    words = ["hopwave-server", "--devices", "cpu", "--listen", "127.0.0.1:0"]
    with Job("mpi:2", words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as job:
        assert "add --mpi" in job.stdout.readline()


def test_the_log_names_the_process_that_stops_the_job():
    with Watched(devices="mpi:2") as server:
        assert [event["pid"] for event in server.events("leading")] == [server.process.pid_of(0)]
        server.process.terminate()
        assert server.wait() == 0


def test_several_ranks_in_a_process_are_refused():
    words = ["hopwave-server", "--mpi", "--devices", "cpu:2", "--listen", "127.0.0.1:0"]
    with Job("mpi:2", words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as job:
        assert job.wait(PATIENCE) == 2
        assert "each process is one rank" in job.stdout.read()


FAULTS = {
    "killed": lambda job: job.send_signal(signal.SIGKILL, rank=2),
    "frozen": lambda job: job.send_signal(signal.SIGSTOP, rank=2),
    "cut off": lambda job: job.hosts.cut(2),
    "frozen leader": lambda job: job.send_signal(signal.SIGSTOP, rank=0),
}


@pytest.mark.parametrize(
    ("fault", "busy"), [*((fault, True) for fault in FAULTS), ("frozen", False)]
)
def test_a_lost_rank_ends_the_job_and_a_restart_serves_again(fault, busy, tmp_path, random):
    edges = random.integers(VERTICES, size=(2, 4 * VERTICES))
    right = right_distances(edges, 0)
    flags = ["--state-dir", tmp_path, "--stall-limit", 4]
    with Server(*flags, devices="tcp:3") as server, ThreadPoolExecutor() as pool:
        job = server.process
        graph = server.client.load("g", edges, num_vertices=VERTICES)
        graph.put_features("x", np.arange(VERTICES))
        before = job.hosts.bytes_from(2)
        assert distances(graph, 0) == right
        assert job.hosts.bytes_from(2) - before > len(right)

        def keep_searching():
            for _ in range(10_000):
                assert distances(graph, 0) == right

        calls = [pool.submit(keep_searching) for _ in range(2 * busy)]
        start = time.monotonic()
        FAULTS[fault](job)
        for call in calls:
            assert isinstance(call.exception(PATIENCE), hopwave.Unavailable)
        failed = time.monotonic() - start
        assert job.wait(PATIENCE) != 0
        for rank in range(3):
            job.await_end(rank)
        print(f"{fault}: calls failed in {failed:.1f} s, all in {time.monotonic() - start:.1f} s")
        with pytest.raises(hopwave.Unavailable):
            graph.bfs(0)
    with Server(*flags, devices="tcp:2") as server:
        graph = server.client.graph("g")
        assert distances(graph, 0) == right
        assert np.array_equal(graph.get_features("x"), np.arange(VERTICES))
