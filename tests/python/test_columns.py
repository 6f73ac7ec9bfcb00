"""Columns of edges and of vertices: conditions on them, and what keeps them."""

import datetime
import itertools
import shutil

import numpy as np
import pandas as pd
import pytest

import hopwave
from mpi import is_job
from path_oracle import OPERATORS
from stars import star, values_of
from support import DEVICES, ROOT, Server, assert_same, refused

NOON = datetime.datetime(2024, 5, 1, 12)
NUMBERS = [
    -np.inf,
    -(2**70),
    -(2**63),
    -1.5,
    -0.0,
    0,
    0.5,
    1,
    2**53,
    2**53 + 1,
    2.0**63,
    2**63 - 1,
    np.inf,
]


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        ([1 - 2**63, -2, -1, 0, 1, 2**53, 2**53 + 1, 2**63 - 1], NUMBERS),
        ([-np.inf, -1.5, -0.0, 5e-324, 1.0, 2.0**53, 2.0**53 + 2, 2.0**63, np.inf], NUMBERS),
        (["7", "B", "a", "ab", "é"], ["", "7", "a", "aa", "é", "ü"]),
        ([False, True], [False, True]),
        ([NOON, NOON + datetime.timedelta(microseconds=1)], [NOON, NOON.replace(hour=1)]),
    ],
)
def test_conditions_compare_as_python_does_and_a_missing_value_fails_them_all(
    any_client, stored, asked
):
    graph = any_client.load("g", star(len(stored) + 1), edge_columns={"c": [*stored, None]})
    lists = [[], asked[:1], asked[1::2], asked + asked]
    for operator, holds in OPERATORS.items():
        for value in lists if operator.endswith("in") else asked:
            found = graph.bfs(0, where=[("c", operator, value)]).vertices[1:]
            assert sorted(found) == [i + 1 for i, own in enumerate(stored) if holds(own, value)], (
                operator,
                value,
            )


def test_a_time_may_be_given_in_any_form(any_client):
    graph = any_client.load("g", star(1), edge_columns={"at": [NOON]})
    tokyo = pd.Timestamp("2024-05-01 21:00", tz="Asia/Tokyo")
    for time in [
        np.datetime64(NOON),
        "2024-05-01 12:00",
        "2024-05-01T14:00:00+02:00",
        tokyo,
        tokyo.to_pydatetime(),
    ]:
        assert graph.reach(0, 1, where=[("at", "==", time)])


@pytest.mark.parametrize("in_a_batch", [False, True])
@pytest.mark.parametrize(
    ("options", "right"),
    [
        ({"undirected": True}, [1, 1, 2, 3]),
        ({"deduplicate": True}, [1, 2]),
        ({"undirected": True, "deduplicate": True}, [1, 2, 3]),
    ],
)
def test_edges_that_differ_in_a_column_are_no_repeats(client, options, right, in_a_batch):
    edges, values = [(0, 1), (0, 1), (0, 1), (1, 0), (1, 0)], [1, 2, 1, 2, 3]
    if in_a_batch:
        graph = client.load("g", [(5, 6)], edge_columns={"c": [0]}, **options)
        graph.change_edges(edges, columns={"c": values})
    else:
        graph = client.load("g", edges, edge_columns={"c": values}, **options)
    assert sorted(itertools.chain(*graph.paths(0, 1, 1, columns=["c"]).path_columns["c"])) == right


def test_a_batch_brings_the_graphs_columns_or_changes_nothing(client):
    graph = client.load("g", star(2), edge_columns={"n": [1, 2], "s": ["m", "x"]})
    for columns, cause in [
        ({"n": [3]}, 'has the column "s"'),
        ({"n": [3], "s": ["a"], "t": [1]}, 'has no column "t"'),
        ({"n": [3.5], "s": ["a"]}, 'cannot hold the float64 value "3.5"'),
        ({"n": [3, 4], "s": ["a"]}, "2 values, for 1 edges"),
    ]:
        with refused(cause):
            graph.change_edges([(0, 3)], columns=columns)
    graph.change_edges(
        pd.DataFrame(
            {"s": ["a", "p"], "source": 0, "target": [3, 4], "n": [3.0, np.nan], "other": 1}
        )
    )
    graph.change_edges(remove=[(0, 1)], add=[(0, 1)], columns={"n": [None], "s": [None]})
    assert values_of(graph, "s", 4).tolist() == [None, "x", "a", "p"]
    assert values_of(graph, "n", 4).tolist() == [None, 2, 3, None]
    assert graph.bfs(0, where=[("s", ">", "b")]).reached == 3


@pytest.mark.parametrize("undirected", [False, True])
def test_a_removal_takes_only_the_edges_that_match_its_columns(client, random, undirected):
    def table(rows):
        ends = random.integers(4, size=(2, rows))
        texts = random.choice(np.array(["a", "b", None], object), rows)
        return pd.DataFrame(
            {"source": ends[0], "target": ends[1], "n": random.integers(3, size=rows), "s": texts}
        )

    def keys(edges, names):
        ends = map(sorted if undirected else list, zip(edges.source, edges.target, strict=True))
        values = edges[names].fillna("").to_numpy().tolist()
        return [(*pair, *own) for pair, own in zip(ends, values, strict=True)]

    for names in ([], ["s"], ["n"], ["s", "n"]):
        edges, doomed = table(80).assign(txn=range(80)), table(12)[["source", "target", *names]]
        doomed = doomed.replace({"b": "absent"}) if len(names) == 1 else doomed
        graph = client.load("g", edges, edge_columns="all", undirected=undirected)
        new = {"n": [0], "s": ["A"], "txn": [80]}  # Its text moves all the others.
        change = graph.change_edges([(0, 1)], doomed, columns=new)
        had, asked = keys(edges, names), keys(doomed, names)
        found = (graph.paths(a, b, 1, columns=["txn"]) for a in range(4) for b in range(4))
        left = {int(path[0]) for one in found for path in one.path_columns["txn"]}
        assert left == {80, *(txn for txn, key in enumerate(had) if key not in asked)}
        assert change.removed == 81 - len(left)
        assert change.missing == sum(key not in had for key in asked)


def test_text_is_not_ordered_as_if_it_were_times(any_client):
    for texts in (["31-Dec-2023", "02-Jan-2024"], ["2024-01-01 10:05", "2024-01-01 08:00"]):
        graph = any_client.load("g", star(2), edge_columns={"c": texts})
        with refused("not all written like"):
            graph.bfs(0, where=[("c", ">", "2024-01-01T09:30")])
    assert graph.bfs(0, where=[("c", ">", "2024-01-01 09:30")]).vertices.tolist() == [0, 1]


def passing(graph, *condition):
    return sorted(graph.bfs(0, vertex_where=[condition]).vertices[1:].tolist())


def test_a_vertex_column_is_put_whole_or_in_part_and_follows_its_vertices(client):
    graph = client.load("g", star(3), fresh=True)
    graph.put_vertex_column("tier", ["m", "m", "x", None])
    graph.put_vertex_column("tier", ["a"], [3])
    graph.put_vertex_column("risk", pd.Series([0.9, 0.1], index=[2, 1]))
    graph.put_vertex_column("risk", {3: 0})
    assert (passing(graph, "tier", "<", "n"), passing(graph, "risk", "<", 0.5)) == ([1, 3], [1, 3])
    with refused("2 values for 4 vertices"):
        graph.put_vertex_column("risk", [1, 2])
    with refused('cannot hold the text value "high"'):
        graph.put_vertex_column("risk", {1: "high"})

    graph.change_edges([(0, 9)])
    assert passing(graph, "risk", "!=", 5) == [1, 2, 3]
    graph = client.load("g", [(0, 3), (0, 2), (0, -1)], stage=True).activate()
    assert (passing(graph, "tier", "==", "x"), passing(graph, "risk", "<", 1)) == ([2], [2, 3])
    graph.drop_vertex_column("tier")
    assert graph.describe().vertex_columns == {"risk": "float64"}
    assert client.load("g", star(1), fresh=True).describe().vertex_columns == {}


def test_columns_come_back_after_a_restart_on_other_devices(tmp_path, random):
    count = 300_000  # More than a chunk, and than a block.
    columns = {
        "n": random.integers(-9, 9, count),
        "s": random.integers(1000, size=count).astype(str),
    }
    with Server("--state-dir", tmp_path, devices=DEVICES[-1]) as server:
        graph = server.client.load(
            "g", (np.zeros(count, int), np.arange(1, count + 1)), edge_columns=columns
        )
        graph.put_vertex_column("risk", {5: 1, 6: 9})
        graph.change_edges([(5, count + 1)], columns={"n": [99], "s": ["+"]})
        server.process.terminate()
        server.process.wait()
    with Server("--state-dir", tmp_path) as server:
        graph = server.client.graph("g")
        edges = graph.sample([0], [-1], direction="out", columns=["n"])
        assert_same(edges.columns["n"][np.argsort(edges.node[edges.col])], columns["n"])
        step = 499 if is_job(DEVICES[0]) else 1  # In a job, each pair takes a turn of every rank.
        paths = graph.reach(0, range(1, count + 1, step), columns=["n"])
        assert_same(np.concatenate(paths.path_columns["n"]), columns["n"][::step])
        assert graph.reach(0, count + 1, columns=["s"]).path_columns["s"][0].tolist() == [
            columns["s"][4],
            "+",
        ]
        assert passing(graph, "risk", "<", 5) == [5]


@pytest.mark.parametrize("devices", DEVICES)
def test_what_format_3_stored_opens_on_any_devices(tmp_path, devices):
    shutil.copytree(ROOT / "tests/storage/fixtures/format-3", tmp_path / "state")
    with Server("--state-dir", tmp_path / "state", devices=devices) as server:
        graph = server.client.graph("payments")
        right = {
            "type": ["wire", "card", "wire"],
            "weight": [5, 1, 7],
            "txn": ["t2", "Zoë", "t1"],
            "count": [2**53 + 1, -1, 0],
            "fee": [-0.5, 1.25, 3],
            "open": [True, False, True],
            "time": np.array(["1969-12-31", "2024-03-04T09:15", "2024-03-05"], "M8[ns]").tolist(),
        }
        found = graph.reach("a", "d", columns=list(right)).path_columns
        assert {name: values[0].tolist() for name, values in found.items()} == right
        assert graph.bfs("a", vertex_where=[("country", "!=", "FR")]).vertices.tolist() == [
            "a",
            "b",
        ]
        assert graph.bfs("b", vertex_where=[("risk", "<", 0.5)]).vertices.tolist() == ["b", "c"]


def test_an_estimate_counts_columns(any_client, random):
    edges = random.integers(1000, size=(2, 100_000))
    plain, wide = (
        any_client.load("g", edges, edge_columns=dict.fromkeys(names, edges[0])).describe()
        for names in ("", "ab")
    )
    without, with_two = (any_client.estimate(1000, 100_000, edge_columns=count) for count in (0, 2))
    more = sum(shard.bytes for shard in wide.shards) - sum(shard.bytes for shard in plain.shards)
    assert (with_two.device_bytes - without.device_bytes) * len(wide.shards) == pytest.approx(
        more, abs=100
    )


def test_a_server_that_would_pass_over_a_condition_is_not_asked(any_client, monkeypatch):
    graph = any_client.load("g", star(1), weights=[1])
    monkeypatch.setattr(any_client._connection, "knows_columns", False)
    call = type(any_client._connection).call

    async def as_of_old(*arguments):
        reply = await call(*arguments)
        reply.fields.ClearField("knows_columns")
        return reply

    monkeypatch.setattr(type(any_client._connection), "call", as_of_old)
    for options in [{"where": [("weight", ">", 5)]}, {"cost": "weight"}]:
        with pytest.raises(hopwave.Unimplemented, match="too old"):
            graph.reach(0, 1, **options)
