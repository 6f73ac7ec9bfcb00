"""Nothing that was acknowledged goes unless a call asks for that."""

import contextlib
import itertools
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import pandas as pd
import pytest

import hopwave
from hopwave import VertexSet
from operation import Upload, Watched, ids, start_call
from support import DEVICES, LONG, Server, command, edges_of, refused


@pytest.fixture
def graph(client):
    graph = client.load("kept", [("a", "b"), ("b", "c")], fresh=True)
    graph.put_features("x", [1.0, 2.0, 3.0])
    graph.put_vertex_set("blocked", ["a", "b"])
    yield graph
    graph.unload()


def rows_of(graph, name="x"):
    return dict(zip(graph.vertices(), graph.get_features(name), strict=True))


def test_a_reload_keeps_features_and_sets_by_id_unless_it_is_fresh(client, graph):
    client.load("kept", [("c", "b")], vertices=["c", "b"])
    assert rows_of(graph) == {"b": 2, "c": 3}
    assert graph.get_vertex_set("blocked").tolist() == ["b"]
    graph.change_edges([("c", "a")])
    assert graph.get_vertex_set("blocked").tolist() == ["b", "a"]
    info = client.load("kept", [("a", "b")], fresh=True).describe()
    assert (info.features, info.vertex_sets) == ({}, {})


def test_a_missing_row_is_never_read_and_can_be_put(client, graph):
    client.load("kept", [("a", "b"), ("b", "new"), ("late", "c")])
    assert graph.describe().features["x"].missing_rows == 2
    assert graph.aggregate("x", ["b", "new"]).tolist() == [1, 2]
    for read in (
        lambda: graph.get_features("x"),
        lambda: graph.get_features("x", ["new"]),
        lambda: graph.aggregate("x"),
        lambda: graph.aggregate("x", store_as="y"),
        lambda: graph.aggregate("x", ["c"]),
        lambda: graph.aggregate("x", ["new"], norm="gcn"),
        lambda: graph.aggregate("x", ["new"], own_rows=True),
        lambda: graph.sample(["c"], [-1], features="x"),
    ):
        with pytest.raises(hopwave.FailedPrecondition, match="missing 2 rows"):
            read()
    assert graph.put_features("x", [7.0], ["late"]).missing_rows == 1
    assert graph.aggregate("x").tolist() == [0, 1, 7, 0, 2]  # No edge leaves "new".
    assert graph.put_features("x", np.zeros(5)).missing_rows == 0


def test_activation_keeps_what_the_staged_version_was_not_given(client, graph):
    staged = client.load("kept", [("b", "c")], stage=True)
    staged.put_features("x", [5.0, 6.0])
    graph.put_features("y", [7.0, 8.0, 9.0])
    staged.activate()
    assert (rows_of(graph), rows_of(graph, "y")) == ({"b": 5, "c": 6}, {"b": 8, "c": 9})

    staged = client.load("kept", [("b", "c")], stage=True, fresh=True)
    graph.put_vertex_set("later", ["c"])
    info = staged.activate().describe()
    assert (info.features, info.vertex_sets) == ({}, {"later": 1})


def test_activation_undoes_a_batch_only_by_force(client, graph):
    staged = client.load("kept", [("a", "b"), ("b", "c")], stage=True)
    graph.change_edges(remove=[("a", "b")])
    with pytest.raises(hopwave.FailedPrecondition, match="force"):
        staged.activate()
    assert command("activate", "kept", server=client)[0] == 1
    assert edges_of(graph) == [("b", "c")]
    assert len(edges_of(staged.activate(force=True))) == 2

    client.load("kept", [("a", "c")], stage=True)
    graph.change_edges([("c", "a")])
    assert command("activate", "kept", "--force", server=client)[0] == 0
    assert edges_of(graph) == [("a", "c")]


def test_writes_that_come_during_a_load_are_in_its_version():
    with Watched() as server:
        graph = server.client.load("uploaded", [(0, 1), (1, 2)])
        upload = Upload(server.channel)
        server.await_calls(running=1)
        graph.put_features("x", [1.0, 2.0, 3.0])
        graph.change_edges(add=[(1, 5)], remove=[(0, 1)])
        graph.put_vertex_set("s", [5])
        upload.finish()
        assert (edges_of(graph), rows_of(graph)) == ([(1, 5)], {0: 1, 1: 2, 5: 0})
        assert graph.get_vertex_set("s").tolist() == [5]


def test_a_load_that_would_lose_a_batch_is_refused(any_client, tmp_path):
    graph = any_client.load("piped", [(0, 1)])
    os.mkfifo(tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        load = pool.submit(any_client.load, "piped", tmp_path / "pipe")
        with open(tmp_path / "pipe", "w") as pipe:
            pipe.write("source,target,weight\n" + "0,1,5\n" * 3_000_000)  # More than is buffered.
            graph.change_edges([(1, 2)])
        with pytest.raises(hopwave.FailedPrecondition, match="would have been lost"):
            load.result()
    assert edges_of(graph) == [(0, 1), (1, 2)]


def test_rows_go_by_a_dataframes_index_and_a_first_put_may_name_them(graph):
    frame = pd.DataFrame({"f": [3.0, 1.0, 2.0]}, index=["c", "a", "b"])
    graph.put_features("x", frame)
    graph.put_features("y", frame["f"].to_numpy(), frame.index)
    graph.put_features("y", frame["f"][:1] * 2)
    assert graph.get_features("x").tolist() == [[1], [2], [3]]
    assert graph.get_features("y").tolist() == [1, 2, 6]
    with pytest.raises(hopwave.NotFound, match="lack 1 of its 3"):
        graph.put_features("z", frame[:2])
    with refused("different vertices"):
        graph.put_features("x", frame, graph.vertices())


@pytest.mark.parametrize(
    ("value", "dtype"),
    [
        (2**31, "int32"),
        (-3e9, "int32"),
        (np.nan, "int64"),
        (2.0**63, "int64"),
        (1e5, "float16"),
        (1e39, "bfloat16"),
    ],
)
def test_a_value_that_its_dtype_cannot_hold_is_refused(graph, value, dtype):
    with refused(f"does not fit {dtype}"):
        graph.put_features("x", [1, value, 2], dtype=dtype)


def test_the_name_of_a_set_is_not_taken_for_a_vertex_that_the_graph_lacks(client, graph):
    for attempt in (
        lambda: graph.reach("a", "c", avoid="blocked"),
        lambda: graph.bfs("a", avoid=["nobody", "blocked"]),
        lambda: graph.bfs_batch(["a"], avoid="blocked"),
        lambda: graph.bfs("blocked"),
        lambda: graph.reach_sets([("a", "blocked")]),
    ):
        with refused("VertexSet"):
            attempt()
    assert (
        "--avoid-set" in command("reach", "kept", "a", "c", "--avoid", "blocked", server=client)[1]
    )


def test_a_watchlist_may_have_ids_that_the_graph_lacks(client, graph, tmp_path):
    stored = graph.put_vertex_set("watched", ["nobody", "c", "nobody", "else"])
    assert (stored, stored.size, stored.unknown_ids) == (VertexSet("watched"), 1, 2)
    assert graph.reach(["a", "nobody"], stored).status.tolist() == ["reachable", "unknown_vertex"]
    answer = graph.reach_sets([(["a", "nobody"], ["else", "c"]), ("nobody", "c")])
    assert (answer.hops.tolist(), answer.unknown_ids) == ([2, -1], 3)

    (tmp_path / "list.csv").write_text("nobody\nc\n")
    assert "lacks 1 id" in command("put-set", "kept", "s", tmp_path / "list.csv", server=client)[1]
    words = ["reach", "kept", "--targets", tmp_path / "list.csv", "--source"]
    assert (command(*words, "a", server=client)[0], command(*words, "typo", server=client)[0]) == (
        0,
        1,
    )


class Racers:
    """Each write is its own vertex, set or row, so the last state shows whether any was lost.

    A load lists the edges that were acknowledged when it began, as a nightly export would.
    """

    ROWS = 8

    def __init__(self):
        self.numbers = itertools.count(100)
        self.edges, self.sets, self.rows = set(), set(), dict.fromkeys(range(self.ROWS), 0)
        self.exporting = threading.Lock()

    def base(self):
        return [(0, vertex) for vertex in range(self.ROWS)] + [
            (1, leaf) for leaf in set(self.edges)
        ]

    def add_edge(self, graph, random):
        leaf = next(self.numbers)
        with self.exporting:
            graph.change_edges([(1, leaf)])
            self.edges.add(leaf)

    def put_set(self, graph, random):
        number = next(self.numbers)
        graph.put_vertex_set(f"s{number}", [number % self.ROWS])
        self.sets.add(number)

    def put_row(self, graph, random):
        vertex, value = int(random.integers(self.ROWS)), next(self.numbers)
        graph.put_features("x", [value], [vertex])
        self.rows[vertex] = value

    def reload(self, server, random):
        stage = bool(random.integers(2))

        def requests():
            yield {"header": {"graph": "raced", "edges": {}, "stage": stage}}
            # These are more than the window holds, so the server has begun when they have gone.
            yield from [{"edges": {"type_names": ["x" * 200] * 5000}}] * 12
            with self.exporting:
                sources, targets = zip(*self.base(), strict=True)
            yield {"edges": {"sources": ids(*sources), "targets": ids(*targets)}, "last": True}

        next(start_call(server.channel, "LoadGraph", requests()))
        if stage:
            with contextlib.suppress(hopwave.FailedPrecondition):
                server.client.graph("raced@staged").activate()

    def check(self, graph):
        assert self.edges <= {target for source, target in edges_of(graph) if source == 1}
        for number in self.sets:
            assert graph.get_vertex_set(f"s{number}").tolist() == [number % self.ROWS]
        # A write that a kill cut off may have taken effect, and is then the later one.
        assert (graph.get_features("x", list(self.rows)) >= list(self.rows.values())).all()


def test_seeded_races_of_loads_activations_batches_and_puts_lose_nothing_under_kills(tmp_path):
    racers = Racers()
    with Server("--state-dir", tmp_path) as server:
        server.client.load("raced", racers.base()).put_features("x", [0] * Racers.ROWS)

    for seed, devices in zip(range(100 if LONG else 5), itertools.cycle(DEVICES)):
        with (
            Watched("--state-dir", tmp_path, devices=devices) as server,
            ThreadPoolExecutor(4) as pool,
        ):
            graph = server.client.graph("raced")
            racers.check(graph)

            def race(write, target, number, server=server, seed=seed):
                random = np.random.default_rng([seed, number])
                with contextlib.suppress(hopwave.Unavailable, grpc.RpcError):
                    for turn in itertools.count(-int(random.integers(2, 6))):
                        if turn == 0 and number == 0:
                            threading.Timer(random.exponential(0.01), server.process.kill).start()
                        write(target, random)

            writes = [(racers.reload, server)]
            writes += [
                (write, graph) for write in (racers.add_edge, racers.put_set, racers.put_row)
            ]
            for done in [pool.submit(race, *write, number) for number, write in enumerate(writes)]:
                done.result()
    with Server("--state-dir", tmp_path) as server:
        racers.check(server.client.graph("raced"))
        assert racers.edges and racers.sets and server.client.last_version > len(racers.edges) + 5
