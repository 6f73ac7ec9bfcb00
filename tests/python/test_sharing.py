"""Memory that a client shares with a server on its host."""

import gc
import io
import os
import subprocess
import tarfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import hopwave
from mpi import emulated
from operation import Watched, eventually
from sharing import Sharer, regions_of
from support import DEVICES, ENVIRONMENT, PYTHON, ROOT, assert_same

ROWS = 40_000


@pytest.fixture(scope="module")
def server():
    with Sharer() as server:
        yield server


def is_shared(array):
    while isinstance(array, np.ndarray):
        array = array.base
    return type(array).__module__ == "hopwave._regions"


def ones(client, value=1, rows=ROWS):
    """A result that is large enough to be lent."""
    return client.gather(np.full(1, value, np.int64), 0, np.broadcast_to(0, rows))


def in_order(search):
    order = np.argsort(search.vertices)
    return search.vertices[order], search.distances[order]


def large_answers(client, graph):
    random = np.random.default_rng(0)
    src, index = random.random((ROWS, 5), np.float32), random.integers(ROWS // 2, size=ROWS)
    wide, sample = np.broadcast_to(index[:, None], src.shape), graph.sample(np.arange(ROWS), [2])
    return [
        client.scatter_add(src, index),
        *client.scatter(src.T, index, reduce="max", weight=src.T, return_arg=True),
        client.scatter_reduce(src, 0, wide, src[::-1], "mean"),
        client.gather(src, 0, wide),
        graph.get_features("x"),
        *graph.aggregate("x", norm="gcn", own_rows=True),
        graph.aggregate("x", np.arange(ROWS // 2)),
        sample.node,
        sample.row,
        graph.components().labels,
    ]


@pytest.mark.parametrize(
    "devices",
    [*DEVICES, *(pytest.param(d, marks=pytest.mark.unsanitized) for d in ["cuda:0", "cuda:0,1,2"])],
)
def test_large_answers_have_the_same_bits_as_over_tcp(devices, random):
    program = emulated("emulated_server") if devices not in DEVICES else "hopwave-server"
    with Sharer(devices=devices, program=program) as server:
        edges = random.integers(ROWS, size=(2, 3 * ROWS))
        near = server.local.load("g", edges, num_vertices=ROWS)
        near.put_features("x", random.random((ROWS, 4), np.float32))
        far = server.client.graph("g")
        both = large_answers(server.local, near), large_answers(server.client, far)
        for lent, sent in zip(*both, strict=True):
            assert is_shared(lent) and not is_shared(sent)
            assert (lent.dtype, lent.shape, lent.tobytes()) == (
                sent.dtype,
                sent.shape,
                sent.tobytes(),
            )

        roots = edges[0, :3]
        found = [near.bfs(roots[0], parents=True), *near.bfs_batch(roots[1:])]
        for root, search in zip(roots, found, strict=True):
            assert (
                is_shared(search.vertices)
                == is_shared(search.distances)
                == (search.reached > 32768)
            )
            assert_same(in_order(search), in_order(far.bfs(root)))
        steps = set(zip(found[0].parents[1:].tolist(), found[0].vertices[1:].tolist(), strict=True))
        assert is_shared(found[0].parents) and steps <= set(zip(*edges.tolist(), strict=True))

        most = found[0].reached - 5
        cut = near.bfs(roots[0], parents=True, max_results=most)
        assert cut.truncated and is_shared(cut.vertices) and len(cut.parents) == most
        assert_same([cut.distances], [found[0].distances[:most]])
        assert len(np.intersect1d(cut.vertices, found[0].vertices)) == most


@pytest.mark.parametrize("first", [-5, 2**40, "v"])
def test_a_large_search_keeps_ids_of_any_kind(server, first):
    leaves = (
        [f"v{i}" for i in range(ROWS)] if first == "v" else list(range(first + 1, first + ROWS))
    )
    found = server.local.load("star", ([first] * len(leaves), leaves)).bfs(first, parents=True)
    assert sorted(found.vertices[1:]) == sorted(leaves) and set(found.parents) == {first}
    assert found.distances.tolist() == [0] + [1] * len(leaves)


def test_only_a_unix_socket_shares_and_a_client_follows_a_restart(server, tmp_path):
    assert server.local.shares_memory and not server.client.shares_memory
    assert not is_shared(server.client.empty(1 << 20, np.float32))
    address = f"unix:{tmp_path}/socket"
    with hopwave.connect(address) as client:
        assert not client.shares_memory
        src = None
        for _ in range(2):
            with Watched("--listen", address):
                eventually(lambda: answers(client))
                assert client.shares_memory
                src = client.empty((ROWS, 2), np.int64) if src is None else src
                src[:] = 3
                assert_same(client.scatter_add(src, np.arange(ROWS)), src)


def answers(client):
    try:
        return client.describe()
    except hopwave.Unavailable:
        return None


def test_a_server_with_no_second_socket_is_sent_everything(tmp_path):
    (tmp_path / "socket.mem").write_text("in the way")
    with Watched("--listen", f"unix:{tmp_path}/socket") as server:
        assert not server.client.shares_memory and server.events("not_sharing")
        assert ones(server.client).sum() == ROWS
    assert (tmp_path / "socket.mem").read_text() == "in the way"


def test_an_empty_array_and_its_views_are_read_in_place_and_others_are_copied_to_one_region(server):
    with server.connect() as client:
        src = client.empty((2 * ROWS, 4), np.int64)
        gc.collect()
        before = regions_of().keys()
        for value, view in enumerate([src, src[ROWS:], src.T, src.view(np.int32)]):
            view[:] = value
            assert client.scatter(view, [0], 0 if len(view) > 4 else 1).sum() == value * view.size
            assert regions_of().keys() <= before
        for view in [src.copy(), src[::-1], src.byteswap().view(">i8")]:
            assert_same(client.scatter(view, [0], 0)[0], src.sum(0))
            assert len(regions_of().keys() - before) == 1


def test_results_are_the_callers_own_and_outlive_client_and_server():
    with hopwave.connect(devices="cpu") as client:
        descriptors = len(os.listdir("/proc/self/fd"))
        results = [ones(client, value) for value in range(300)]
        assert all(map(is_shared, results))
        assert len(os.listdir("/proc/self/fd")) < descriptors + 20
        view = results.pop()[5:]
        results[0] += 7
        src = client.empty(ROWS, np.int64)
        assert ones(client, -1).sum() == -ROWS
    src[:] = 1
    assert [result.sum() // ROWS for result in results] == [7, *range(1, 299)]
    assert set(view) == {299}


def test_a_result_that_is_dropped_is_written_again_whatever_its_owner_wrote_there(server):
    with server.connect() as client:
        used = set()
        for value in range(5):
            before = regions_of().keys()
            result = ones(client, value)
            used |= regions_of().keys() - before
            assert set(result) == {value}
            result[:] = -1
            del result
        assert len(used) == 1


def test_a_forked_child_keeps_its_own_copy_of_a_result(server):
    script = """
import os, sys, numpy as np, hopwave
client = hopwave.connect(sys.argv[1])
fill = lambda value: client.gather(np.full(1, value), 0, np.broadcast_to(0, 50_000))
dropped, written = fill(1), fill(2)
wait, go = os.pipe()
if os.fork() == 0:
    os.read(wait, 1)
    os.write(1, f"{set(dropped.tolist())} {set(written.tolist())}".encode())
    os._exit(0)
del dropped
written[:] = 3
later = [fill(4) for _ in range(3)]
os.write(go, b"x")
os.wait()
"""
    words = [PYTHON, "-c", script, f"unix:{server.path}"]
    assert subprocess.check_output(words, env=ENVIRONMENT, text=True, timeout=120) == "{1} {2}"


def test_held_results_count_against_the_limit_and_past_a_quarter_of_it_are_sent():
    with Sharer("--memory-limit", "64M", devices="cpu") as server:
        start = server.memory_used()
        results = [ones(server.local, rows=1 << 19) for _ in range(6)]
        assert list(map(is_shared, results)) == [True] * 4 + [False] * 2
        eventually(lambda: server.memory_used() == start + (16 << 20))
        results.clear()
        eventually(lambda: server.memory_used() == start)

        src = server.local.empty((1 << 20, 20), np.int32)
        src[:] = 1
        with pytest.raises(hopwave.ResourceExhausted, match="memory-limit"):
            server.local.scatter(src, [0], 0)
        assert server.local.scatter(src[:ROWS], [0], 0).sum() == 20 * ROWS


def test_what_fits_when_it_is_sent_also_fits_when_it_is_shared():
    with Sharer("--memory-limit", "64M", devices="cpu") as server:
        src = server.local.empty((14 << 10, 1 << 10), np.float32)
        src[:] = 1
        with ThreadPoolExecutor(4) as pool:
            sums = pool.map(lambda _: server.local.scatter(src[:2000], [0], 0).sum(), range(20))
            assert set(sums) == {2000 << 10}
        graph = server.local.load("g", [(0, 1)], num_vertices=10 << 10)
        assert (
            graph.put_features("x", np.ones((10 << 10, 1 << 10), np.float32)).shape[0] == 10 << 10
        )


def test_a_process_that_is_ending_or_has_few_descriptors_is_served(server):
    script = """
import atexit, resource, sys, numpy as np, hopwave
resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))
client = hopwave.connect(sys.argv[1])
held = [client.empty(1 << 16) for _ in range(200)]
atexit.register(lambda: print(client.scatter(np.ones((2, 1 << 20), int), [0], 0).sum()))
"""
    words = [PYTHON, "-c", script, f"unix:{server.path}"]
    assert int(subprocess.check_output(words, env=ENVIRONMENT, timeout=120)) == 2 << 20


def test_idle_regions_give_way_to_a_call_and_go_by_themselves():
    with Sharer("--memory-limit", "64M", devices="cpu") as server:
        src = np.ones((10 << 10, 1 << 10), np.float32)
        gc.collect()
        before = regions_of().keys()
        server.local.scatter(src, [0], 0)
        assert sum(server.regions().values()) == src.nbytes
        server.client.scatter(src, [0], 0)
        assert sum(server.regions().values()) == 0
        assert ones(server.local).any() and server.local.scatter(src, [0], 0).any()
        eventually(lambda: not server.regions() and regions_of().keys() <= before)


def test_a_client_of_the_first_release_gets_the_same_answers(server, tmp_path):
    released = subprocess.run(
        ["git", "archive", "dfd6eb7:client/python"], cwd=ROOT, capture_output=True
    )
    if released.returncode != 0:
        pytest.skip("this checkout lacks the project's history")
    with tarfile.open(fileobj=io.BytesIO(released.stdout)) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (tmp_path / member.name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / member.name).write_bytes(archive.extractfile(member).read())
    script = """
import sys, numpy as np, hopwave
with hopwave.connect(sys.argv[1]) as client:
    assert not hasattr(client, "empty")
    ids = np.arange(400_000)
    graph = client.load("old", np.stack([ids // 2, ids]))
    found = graph.bfs(0, parents=True)
    assert (found.parents == found.vertices // 2).all() and found.reached == len(ids)
    assert graph.reach(0, 5, paths=True).paths[0].tolist() == [0, 1, 2, 5]
    graph.put_features("x", ids)
    assert (graph.aggregate("x") == ids // 2).all() and (graph.sample(ids, [1]).node == ids).all()
    assert (client.scatter_add(ids[:, None], ids[::-1])[::-1, 0] == ids).all()
"""
    for address in [f"unix:{server.path}", server.address]:
        environment = ENVIRONMENT | {"PYTHONPATH": str(tmp_path)}
        subprocess.run([PYTHON, "-c", script, address], env=environment, check=True, timeout=120)
