"""Changes, compaction and snapshots, through a real server."""

import asyncio
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import hopwave
import hopwave.aio
import live_soak
from history import History, bits
from mpi import emulated
from support import DEVICES, ENVIRONMENT, LONG, PYTHON, ROOT, Server, command, edges_of, refused

# A history restarts on each of its setups in turn: devices, and whether the host has the edges.
ROUTES = [[(devices, on_host) for on_host in (True, False) for devices in DEVICES]]
if "cpu" in DEVICES:
    gpus = [("cuda:0,1,2", False), ("cuda:0", True), ("cuda:0,1", True)]
    ROUTES.append(pytest.param(gpus, marks=pytest.mark.unsanitized))


def until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("seed", range(24 if LONG else 3))
@pytest.mark.parametrize("route", ROUTES, ids=["cpus", "gpus"][: len(ROUTES)])
def test_a_history_agrees_with_plain_lists_through_compactions_and_restarts(route, seed, tmp_path):
    history = before = None
    for devices, on_host in route:
        program = "hopwave-server" if devices in DEVICES else emulated("emulated_server")
        flags = ["--state-dir", tmp_path] + ["--small-query-edges", "0"] * (not on_host)
        with Server(*flags, devices=devices, program=program) as server:
            history = history or History(seed, server.client)
            graph = server.client.graph("live")
            assert before in (None, bits(graph))
            with graph.snapshot() as frozen:
                then = history.frozen()
                for step in range(12):
                    history.change(graph)
                    if step == 5:
                        history.check(graph)
                        before = bits(graph)
                        assert graph.compact().pending_changes == 0
                        assert bits(graph) == before
                then.check(frozen, rows=False)
            history.check(graph)
            history.check_beside_a_load(server.client, graph)
            before = bits(graph)


def test_a_condition_expires_a_window_and_leaves_the_later_parallel_edges(client):
    table = pd.DataFrame({"source": "a", "target": "b", "time": range(10)})
    graph = client.load("g", table, edge_columns=["time"], fresh=True)
    late = pd.DataFrame({"source": ["a"], "target": ["b"], "time": [0]})
    change = graph.change_edges(late, remove_where=[("time", "<", 7)])
    assert (change.removed, change.added, change.graph.pending_changes) == (7, 1, 8)
    times = graph.paths("a", "b", 1, columns=["time"]).path_columns["time"]
    assert [one.item() for one in times] == [7, 8, 9, 0]
    with refused("no condition"):
        graph.change_edges(remove_where=[])
    with pytest.raises(hopwave.NotFound, match='no column "day"'):
        graph.change_edges(late, remove_where=[("day", "<", 1)])
    assert graph.describe().version == change.graph.version


def test_after_a_compaction_no_file_holds_what_was_removed(tmp_path):
    def stored():
        return b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())

    secrets = [b"erased-one", b"erased-txn", b"erased-land", np.float64(1234.5678).tobytes()]
    table = pd.DataFrame(
        {"from": ["erased-one", "b"], "to": ["b", "c"], "txn": ["erased-txn", "t"]}
    )
    with Server("--state-dir", tmp_path) as server:
        graph = server.client.load("g", table, edge_columns=["txn"])
        graph.put_features("x", [1, 2, 1234.5678])
        graph.put_vertex_column("land", ["erased-land", "b"], ["erased-one", "b"])
        graph.put_vertex_set("s", ["erased-one", "c"])
        graph.remove_vertices("erased-one")
        assert all(secret in stored() for secret in secrets)
        graph.compact()
        assert not any(secret in stored() for secret in secrets)
        graph.change_edges([("erased-one", "c")], columns={"txn": ["u"]})
        assert graph.get_features("x").tolist() == [1, 2, 0]
        assert graph.get_vertex_set("s").tolist() == ["c"]


def test_a_removal_erases_a_member_that_only_a_set_remembers(tmp_path):
    with Server("--state-dir", tmp_path) as server:
        server.client.load("g", [("a", "b"), ("ghost", "a")]).put_vertex_set("s", ["ghost", "a"])
        graph = server.client.load("g", [("a", "b")])
        graph.remove_vertices(["ghost"])
        assert not any(b"ghost" in path.read_bytes() for path in tmp_path.rglob("*.set"))
        graph.change_edges([("ghost", "b")])
        assert graph.get_vertex_set("s").tolist() == ["a"]


def test_a_removal_with_a_misnamed_column_removes_nothing(client):
    table = pd.DataFrame({"source": "a", "target": "b", "txn": [1, 2, 3], "note": "x"})
    graph = client.load("g", table, edge_columns=["txn"], fresh=True)
    with refused("column 3 of the edges to remove"):
        graph.change_edges(remove=table[1:2].rename(columns={"txn": "txn_id"}))
    assert graph.change_edges(remove=table[1:2]).removed == 1
    assert graph.change_edges(remove=table[["source", "target"]]).removed == 2


@pytest.mark.parametrize("devices", DEVICES)
def test_what_format_4_stored_opens_on_any_devices(tmp_path, devices):
    shutil.copytree(ROOT / "tests/storage/fixtures/format-4", tmp_path / "state")
    with Server("--state-dir", tmp_path / "state", devices=devices) as server:
        graph = server.client.graph("payments")
        assert (graph.describe().version, graph.describe().pending_changes) == (6, 8)
        assert graph.vertices().tolist() == ["a", "c", "d", "e", "b"]
        assert edges_of(graph) == [("a", "e", 5), ("b", "a", 6), ("c", "d", 3)]
        found = graph.reach("b", "e", columns=["txn", "type"]).path_columns
        assert [found[name][0].tolist() for name in found] == [["t0", "t9"], ["wire", "cash"]]
        assert graph.get_features("x").tolist() == [1, 3, 0, 50, 0]
        assert graph.get_vertex_set("watched").tolist() == ["e"]
        assert graph.bfs("b", vertex_where=[("country", "<", "DE")]).reached == 2


def test_compaction_starts_by_itself_and_bounds_what_is_pending(tmp_path, random):
    edges = random.integers(5000, size=(40, 2, 5000))
    with Server("--state-dir", tmp_path) as server, ThreadPoolExecutor(4) as pool:
        graph = server.client.load("g", edges[0], num_vertices=5000)
        changes = list(pool.map(graph.change_edges, edges[1:]))
        assert sorted(change.graph.version for change in changes) == list(range(2, 41))
        assert max(change.graph.pending_changes for change in changes) <= 2**16 + 4 * 5000
        until(lambda: graph.describe().pending_changes <= 2**15)
        info = graph.describe()
        assert info.compactions >= 2 and abs(info.last_compaction_time - time.time()) < 600
        assert info.log_bytes == sum(path.stat().st_size for path in tmp_path.rglob("*.log"))
    with Server("--state-dir", tmp_path) as server:
        right = sorted(zip(*np.hstack(edges).tolist(), strict=True))
        assert edges_of(server.client.graph("g")) == right


def test_with_no_room_to_compact_the_server_says_so_and_goes_on_serving(random):
    edges = random.integers(1000, size=(2, 1_000_000))
    with Server("--memory-limit", "256M", devices="cpu") as server:
        graph = server.client.load("g", edges, edge_columns=dict.fromkeys("abc", edges[0]))
        used = server.client.describe().memory_used_bytes
        ballast = server.client.load("ballast", [(0, 1)])
        for part in range(((256 << 20) - used - (40 << 20)) >> 21):
            ballast.put_features(f"x{part}", np.zeros((2, 1 << 19), np.float16))
        some = edges[:, :5000]
        with pytest.raises(hopwave.ResourceExhausted, match="until it is compacted"):
            for _ in range(20):
                graph.change_edges(some, columns=dict.fromkeys("abc", some[0]))
        assert "--memory-limit" in graph.describe().compaction_error
        assert graph.change_edges(remove=some[:, :1]).removed > 0
        assert graph.bfs(0).reached == 1000
        ballast.unload()
        graph.change_edges(some, columns=dict.fromkeys("abc", some[0]))
        assert graph.describe().compaction_error == ""


def test_a_snapshot_only_reads_and_ends_with_its_block(any_client):
    graph = any_client.load("g", [(1, 2)], fresh=True)
    with graph.snapshot() as frozen:
        graph.remove_vertices([2])
        assert frozen.reach(1, 2).hops.tolist() == [1]
        for change in (
            lambda: frozen.change_edges([(1, 1)]),
            lambda: frozen.put_features("x", [1, 2]),
            lambda: frozen.put_vertex_set("s", [1]),
            lambda: frozen.remove_vertices([1]),
            frozen.compact,
            frozen.unload,
        ):
            with refused("only reads"):
                change()
    with pytest.raises(hopwave.NotFound, match="released"):
        frozen.describe()
    with refused("lease"), graph.snapshot(lease=1e6):
        pass


def test_a_lease_is_renewed_until_its_client_dies(any_client):
    any_client.load("g", [(1, 2)], fresh=True)
    script = """if True:
        import hopwave, sys, time
        with hopwave.connect(sys.argv[1]).graph("g").snapshot(lease=1) as frozen:
            time.sleep(1.5)
            print(frozen.name, frozen.describe().edges, flush=True)
            time.sleep(60)
    """
    words = [PYTHON, "-c", script, any_client._connection.address]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, env=ENVIRONMENT) as holder:
        name, edges = holder.stdout.readline().split()
        holder.kill()
    assert edges == "1"
    with pytest.raises(hopwave.NotFound, match="lease ran out"):
        for pause in (1.2, 3, 10):  # Each use starts the lease again.
            time.sleep(pause)
            hopwave.Graph(any_client, name).describe()


def test_a_batch_that_is_split_is_answered_by_one_version_beside_writes(any_client, monkeypatch):
    graph = any_client.load("g", [(0, 1)], fresh=True)
    monkeypatch.setattr(hopwave._batches, "REQUEST_ITEMS", 2)
    connection, call = any_client._connection, any_client._connection.exchange

    async def after_a_write(request, kind, *rest):
        if kind.__name__ in ("ReachResponse", "BfsBatchResponse"):
            graph.change_edges([(1, 0)])
        await call(request, kind, *rest)

    monkeypatch.setattr(connection, "exchange", after_a_write)
    assert graph.reach([1] * 5, 0).hops.tolist() == [-1] * 5
    assert len({result.version for result in graph.bfs_batch([0] * 5)}) == 1
    assert graph.describe().edges == 7


def test_asyncio_holds_a_snapshot_too(any_client):
    async def run():
        async with hopwave.aio.connect(any_client._connection.address) as client:
            graph = await client.load("g", [(1, 2)], fresh=True)
            async with graph.snapshot(lease=0.9) as frozen:
                await graph.remove_vertices([2])
                await asyncio.sleep(1.2)
                return (await frozen.describe()).edges, (await graph.compact()).edges

    assert asyncio.run(run()) == (1, 0)


def test_the_command_removes_by_condition_and_by_vertex_and_compacts(tmp_path):
    (tmp_path / "edges.csv").write_text("source,target,time\na,b,2024-01-01\nb,c,2024-06-01\n")
    (tmp_path / "gone.txt").write_text("c\nnobody\n")
    steps = [
        (["load", "g", tmp_path / "edges.csv", "--edge-column", "time"], "2 directed edges"),
        (["change-edges", "g", "--remove-where", "time<2024-03-01"], "Removed 1 edge,"),
        (["remove-vertices", "g", tmp_path / "gone.txt"], "1 vertex and 1 edge\n1 id matched no"),
        (["info", "g"], "Pending: 3 changes"),
        (["compact", "g"], "Compacted 1 time"),
    ]
    with Server() as server:
        for words, said in steps:
            assert said in command(*words, server=server)[1]


def test_a_short_soak_with_a_sliding_window():
    assert live_soak.soak(seconds=1.5, window=20).answers > 0
