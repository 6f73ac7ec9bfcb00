"""Samples and aggregations by type, condition, time and weight, and with guests."""

import collections
import contextlib

import numpy as np
import pytest
from scipy.stats import chisquare

import hopwave
from mpi import emulated
from support import DEVICES, LONG, Server, assert_same, command, reduce_edges, refused

COUNT, EDGES = 120, 1500
TYPES = np.array(["buys", "pays", "sees"])


@pytest.fixture(scope="module")
def everywhere():
    """A host thread reads the edges of the first, and the ranks list those of the others."""
    with contextlib.ExitStack() as stack:
        servers = [Server(shares=True), Server("--small-query-edges", "0", devices=DEVICES[-1])]
        if "cpu" in DEVICES:
            on_gpus = {"devices": "cuda:0,1,2", "program": emulated("emulated_server")}
            servers.append(Server("--small-query-edges", "0", **on_gpus))
        yield [stack.enter_context(server).client for server in servers]


class Shop:
    """Edges with hubs, loops and repeats. Each has its own `id`, by which a sample is checked."""

    def __init__(self, random, count=COUNT, edges=EDGES, first_id=0):
        self.ends = (random.random((2, edges)) ** 3 * count).astype(np.int64)
        self.types = random.choice(TYPES, edges)
        self.weights = random.integers(0, 4, edges) / 2
        self.columns = {
            "id": first_id + np.arange(edges),
            "at": random.integers(100, size=edges),
            "attr": random.random((edges, 3), np.float32),
        }

    def load(self, client, name="shop", **options):
        given = {"types": self.types, "weights": self.weights, "edge_columns": self.columns}
        return client.load(name, self.ends, num_vertices=COUNT, fresh=True, **given, **options)

    def as_guests(self):
        ends = {"new_edges": tuple(self.ends), "new_types": self.types}
        return ends | {"new_weights": self.weights, "new_columns": self.columns}

    def add_to(self, graph):
        graph.change_edges(self.ends, types=self.types, weights=self.weights, columns=self.columns)


def random_options(random, seeds):
    fanouts = random.choice([-1, 0, 2, 3, 40], (3, 2)).tolist()
    options = {
        "fanouts": dict(zip(TYPES[1:], fanouts[1:], strict=True))
        if random.random() < 0.5
        else fanouts[0],
        "direction": random.choice(["in", "in", "out", "both"]),
        "disjoint": random.random() < 0.3,
        "weighted": random.random() < 0.3,
    }
    if random.random() < 0.5:
        options |= {"time": "at", "until": random.integers(100, size=seeds)}
        options["latest"] = not options["weighted"] and random.random() < 0.5
    if random.random() < 0.3:
        options["where"] = [("id", ">=", 300)]
    if random.random() < 0.3:
        options["edge_types"] = ["buys", "pays"]
    return options


def check_sample(shop, sample, seeds, options):
    ids, time = sample.columns["id"], shop.columns["at"]
    assert_same(sample.node[sample.edge_index], shop.ends[:, ids])
    assert sample.types.tolist() == shop.types[ids].tolist()
    assert_same(sample.weights, shop.weights[ids])
    assert_same(sample.columns["attr"], shop.columns["attr"][ids])
    assert_same(sample.node[: len(seeds)], seeds)
    is_disjoint = options["disjoint"] or "until" in options
    assert (sample.batch is not None) == is_disjoint
    batch = sample.batch if is_disjoint else np.zeros_like(sample.node)
    assert len(set(zip(batch, sample.node, strict=True))) == len(sample.node)
    assert_same(batch[sample.row], batch[sample.col])

    allowed = np.isin(shop.types, options.get("edge_types", TYPES))
    allowed &= shop.columns["id"] >= (300 if "where" in options else 0)
    allowed &= (shop.weights > 0) | (not options["weighted"])
    fanouts = options["fanouts"]
    by_type = isinstance(fanouts, dict)
    rules = (
        [(shop.types == name, fanouts[name]) for name in fanouts] if by_type else [(True, fanouts)]
    )
    ends = {"in": [1], "out": [0], "both": [0, 1]}[options["direction"]]
    hop_of = np.repeat([0, 1, 2], sample.num_sampled_nodes)
    edge = 0  # Each node's edges come together, type by type.
    for node in np.flatnonzero(hop_of < 2):
        may = allowed & (shop.ends[ends] == sample.node[node]).any(axis=0)
        if "until" in options:
            may &= time <= options["until"][batch[node]]
        most = [min((may & kind).sum(), limits[hop_of[node]] % 10**6) for kind, limits in rules]
        own, edge = ids[edge : edge + sum(most)], edge + sum(most)
        assert may[own].all() and len(set(own)) == len(own)
        for (kind, _), count in zip(rules, most, strict=True):
            drawn = own[(may & kind)[own]]
            assert len(drawn) == count
            if options.get("latest") and count:
                assert sorted(time[drawn]) == sorted(time[may & kind])[-count:]
    assert edge == len(ids) == sum(sample.num_sampled_edges)


def assert_same_sample(one, other):
    for name in ["node", "row", "col", "weights", "types", "batch", "rows", "own_rows"]:
        assert_same(getattr(one, name), getattr(other, name))
    for name, values in (one.columns | one.fetched).items():
        assert_same(values, (other.columns | other.fetched)[name])


@pytest.mark.unsanitized
@pytest.mark.parametrize("seed", range(30 if LONG else 2))
def test_a_sample_keeps_every_rule_and_is_the_same_on_every_back_end(everywhere, seed):
    random = np.random.default_rng(seed)
    shop = Shop(random)
    graphs = [shop.load(client) for client in everywhere]
    for draw in range(12):
        seeds = random.permutation(30)[:4]
        options = random_options(random, len(seeds))
        first, *others = (
            graph.sample(seeds, seed=draw, columns=["id", "attr"], **options) for graph in graphs
        )
        check_sample(shop, first, seeds, options)
        for other in others:
            assert_same_sample(first, other)


@pytest.mark.parametrize("undirected", [False, True])
@pytest.mark.parametrize("seed", range(20 if LONG else 1))
def test_guests_give_the_bits_of_a_graph_that_has_them_and_leave_nothing(walker, seed, undirected):
    random = np.random.default_rng(seed)
    shop, more = Shop(random), Shop(random, COUNT + 30, 40, EDGES)
    more.ends[0, 0], more.ends[1, 1] = COUNT + 1, COUNT + 1
    graph, grown = (shop.load(walker, name, undirected=undirected) for name in ["shop", "grown"])
    x, rows = random.random((COUNT, 2), np.float32), ([COUNT + 1, 3], np.float32([[1, 2], [3, 4]]))
    for one in [graph, grown]:
        one.put_features("x", x)
    more.add_to(grown)
    grown.put_features("x", rows[1], rows[0])
    guests, before = more.as_guests() | {"new_rows": rows}, graph.describe()

    seeds = np.array([COUNT + 1, 0, 3, 50])
    for draw in range(8):
        options = random_options(random, len(seeds)) if draw else {"fanouts": [3, 3]}
        options |= {"columns": ["id", "attr"], "fetch": ["x"], "seed": draw}
        if options.get("direction", "in") == "in":
            options |= {"features": "x", "own_rows": True, "norm": [None, "gcn"][draw % 2]}
        assert_same_sample(graph.sample(seeds, **options, **guests), grown.sample(seeds, **options))
    for vertices in [seeds, None]:
        for options in [{}, {"norm": "gcn", "hops": 2}, {"reduce": "max", "edge_types": "pays"}]:
            found = graph.aggregate("x", vertices, **options, **guests)
            assert_same(found, grown.aggregate("x", vertices, **options))
    assert graph.describe() == before
    with pytest.raises(hopwave.NotFound):
        graph.aggregate("x", seeds)


def test_a_guest_that_repeats_an_edge_is_dropped_where_a_batch_would_drop_it(client):
    graph = client.load("friends", [("ann", "bob"), ("bob", "cy")], undirected=True, fresh=True)
    graph.put_features("x", [1.0, 2, 4])
    new = [("bob", "ann"), ("dee", "bob"), ("bob", "dee"), ("eve", "bob")]
    rows = graph.aggregate("x", ["bob", "dee"], new_edges=new, new_rows=(["dee"], [8.0]))
    assert rows.tolist() == [13, 2]
    assert sorted(graph.sample("dee", [-1, -1], new_edges=new).node) == [
        "ann",
        "bob",
        "cy",
        "dee",
        "eve",
    ]


def test_an_aggregation_through_a_filter_is_that_of_the_edges_that_pass(client, random):
    shop = Shop(random)
    graph, x = shop.load(client), random.random((COUNT, 3))
    graph.put_features("x", x)
    chosen = {"edge_types": ["pays", "sees"], "where": [("at", "<", 60)]}
    kept = (shop.types != "buys") & (shop.columns["at"] < 60)
    for reduce in ["sum", "mean", "min"]:
        right = reduce_edges(x, *shop.ends[:, kept], shop.weights[kept], reduce, COUNT)
        np.testing.assert_allclose(graph.aggregate("x", reduce=reduce, **chosen), right)
        np.testing.assert_allclose(graph.aggregate("x", [7, 0], reduce, **chosen), right[[7, 0]])
    part = client.load("part", shop.ends[:, kept], weights=shop.weights[kept], num_vertices=COUNT)
    part.put_features("x", x)
    graph.aggregate("x", norm="gcn", hops=2, store_as="h", **chosen)
    np.testing.assert_allclose(graph.get_features("h"), part.aggregate("x", norm="gcn", hops=2))
    assert 0 not in graph.sample([5], [-1, -1], avoid=[0]).node


@pytest.mark.parametrize("degree", [6, 50])
@pytest.mark.parametrize("weighted", [False, True])
def test_pairs_are_drawn_as_often_as_their_chances_say(any_client, degree, weighted):
    """Six edges may be drawn. A long row has others, which are too late."""
    weights = np.resize([1, 2, 3, 0.5, 4, 1.5], degree)
    star = [np.arange(1, degree + 1), np.zeros(degree, int)]
    graph = any_client.load("star", star, weights=weights, edge_columns={"at": np.arange(degree)})
    draws = 6000
    sample = graph.sample([0] * draws, [2], weighted=weighted, time="at", until=5)
    seen = collections.Counter(map(tuple, np.sort(sample.node[sample.row].reshape(-1, 2) - 1)))
    p = weights[:6] / weights[:6].sum() if weighted else np.full(6, 1 / 6)
    chances = {
        (a, b): p[a] * p[b] * (1 / (1 - p[a]) + 1 / (1 - p[b])) for b in range(6) for a in range(b)
    }
    assert seen.keys() == chances.keys()
    assert (
        chisquare([seen[pair] for pair in chances], draws * np.array([*chances.values()])).pvalue
        > 1e-4
    )


def test_times_and_columns_of_every_kind(any_client):
    days = np.array(["2024-01-01", "2024-02-01", "NaT"], "M8[ns]")
    columns = {
        "at": days,
        "memo": ["a", None, "c"],
        "cost": [0.5, 1.5, 2.5],
        "ok": [True, None, False],
    }
    graph = any_client.load("kinds", [[1, 2, 3], [0, 0, 0]], edge_columns=columns)
    whole = graph.sample([0], [-1], columns=list(columns))
    order = whole.node[whole.row] - 1
    for name, values in columns.items():
        assert whole.columns[name].tolist() == np.array(values)[order].tolist()

    def seen(**options):
        return sorted(graph.sample([0], [-1], **options).node[1:])

    assert seen(time="at", until=["2024-01-31"]) == seen(time="at", until=days[:1]) == [1]
    assert seen(time="cost", until=2) == seen(time="at", latest=True) == [1, 2]
    assert seen(time="cost", until=-np.inf) == []


def test_rows_of_a_column_outlast_batches_a_compaction_and_a_restart(tmp_path, random):
    shop, more = Shop(random), Shop(random, edges=30, first_id=EDGES)
    right = np.vstack([shop.columns["attr"], more.columns["attr"]])

    def check(graph):
        found = graph.sample(graph.vertices(), [-1], columns=["id", "attr"]).columns
        assert_same(found["attr"][found["id"].argsort()], right)

    with Server("--state-dir", tmp_path) as server:
        graph = shop.load(server.client)
        more.add_to(graph)
        check(graph)
        more.columns["attr"] = more.columns["attr"][:, :2]
        with refused("differ in length"):
            more.add_to(graph)
    for compacts in [True, False]:
        with Server("--state-dir", tmp_path, devices=DEVICES[-1]) as server:
            graph = server.client.graph("shop")
            check(graph)
            assert (graph.compact() if compacts else graph.describe()).edge_columns[
                "attr"
            ] == "rows"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"until": [1]}, "time names the column"),
        ({"time": "at"}, "time names the column"),
        ({"time": "at", "until": [1, 2]}, "1 seeds and 2 values"),
        ({"time": "at", "until": [float("nan")]}, "no value of until"),
        ({"time": "attr", "latest": True}, "a time is a number"),
        ({"time": "at", "latest": True, "weighted": True}, "exclude each other"),
        ({"weighted": "debt"}, "has the weight -1"),
        ({"fanouts": {"buys": [1], "pays": [1, 1]}}, "one type has 1 fan-outs"),
        ({"where": [("attr", ">", 0)]}, "takes no condition"),
        ({"direction": "out", "features": "x"}, "along in-edges"),
        ({"new_edges": ([1], [0])}, "1 new edges and 0 types"),
        ({"new_edges": (["ann"], [0])}, "whose ids are integers"),
        ({"new_types": ["buys"]}, "without new_edges"),
        ({"new_rows": ([1], [1.0])}, "which matrix"),
        ({"new_rows": ([1], [[1.0, 2]]), "fetch": "x"}, "do not fit"),
    ],
)
def test_what_makes_no_sense_is_refused_with_its_cause(any_client, options, cause):
    columns = {"at": [1, 2], "attr": np.ones((2, 2)), "debt": [-1, 1]}
    graph = any_client.load(
        "two", [[1, 2], [0, 0]], types=["buys", "pays"], weights=[1, 1], edge_columns=columns
    )
    graph.put_features("x", [1.0, 2, 3])
    with refused(cause):
        graph.sample([0], **{"fanouts": [1]} | options)


def test_the_command_aggregates_through_a_filter(any_client, tmp_path):
    graph = any_client.load("two", [[1, 2], [0, 0]], types=["buys", "pays"], fresh=True)
    graph.put_features("x", [1.0, 2, 4])
    words = ["aggregate", "two", "x", "--edge-type", "pays", "--output", tmp_path / "out.npy"]
    assert command(*words, server=any_client)[0] == 0
    assert np.load(tmp_path / "out.npy").tolist() == [4, 0, 0]
