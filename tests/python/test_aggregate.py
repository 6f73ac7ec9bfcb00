"""Neighbour aggregation, against worked cases, SciPy and Cora's checksums."""

import json

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from numpy.testing import assert_allclose

import hopwave
from support import assert_same, reduce_edges, refused

SIZE = 200


def chain(client, **options):
    graph = client.load("chain", [[0, 1], [1, 2]], **options)
    graph.put_features("x", [1.0, 2, 4])
    return graph


@pytest.fixture
def adjacency(random):
    """With parallel edges, loops, a hub of over a thousand edges, and vertices with none."""
    sources = random.integers(SIZE, size=4000)
    targets = np.minimum(random.zipf(1.4, 4000), SIZE) - 1
    return sp.coo_array((random.uniform(0.5, 2, 4000), (sources, targets)), (SIZE, SIZE))


@pytest.fixture
def x(random):
    return random.normal(size=(SIZE, 7))


@pytest.fixture
def graph(client, adjacency, x):
    graph = client.load("random", adjacency)
    graph.put_features("x", x)
    return graph


def test_gcn_uses_the_in_degrees_of_the_whole_graph(client):
    assert_allclose(chain(client).aggregate("x", norm="gcn"), [1, 1.7071, 3], atol=1e-4)
    both_ways = chain(client, undirected=True)
    assert_allclose(both_ways.aggregate("x", [0], norm="gcn"), [1.3165], atol=1e-4)


def test_gcn_refuses_a_negative_degree_and_scales_by_zero_for_none(client):
    with refused("vertex 2 .* -1"):
        chain(client, weights=[1, -2]).aggregate("x", norm="gcn")
    assert chain(client, weights=[-1, 0]).aggregate("x", norm="gcn").tolist() == [1, 0, 4]


@pytest.mark.parametrize("reduce", ["sum", "mean", "min", "max"])
def test_no_edges_give_zeros(client, reduce):
    graph = client.load("bare", [[], []], num_vertices=4)
    graph.put_features("x", np.ones((4, 2)))
    assert_same(graph.aggregate("x", reduce=reduce), np.zeros((4, 2)))


@pytest.mark.parametrize("ignore_weights", [False, True])
@pytest.mark.parametrize("reduce", ["sum", "mean", "min", "max"])
def test_each_hop_reduces_the_last_over_in_edges(graph, adjacency, x, reduce, ignore_weights):
    weights = np.ones(adjacency.nnz) if ignore_weights else adjacency.data
    chosen, expected = [150, 0, 3, 0, SIZE - 1], x
    for hops in [1, 2, 3]:
        expected = reduce_edges(expected, adjacency.row, adjacency.col, weights, reduce, SIZE)
        options = {"reduce": reduce, "hops": hops, "ignore_weights": ignore_weights}
        assert_allclose(graph.aggregate("x", **options), expected, atol=1e-9)
        rows, own = graph.aggregate("x", chosen, own_rows=True, **options)
        assert_allclose(rows, expected[chosen], atol=1e-9)
        assert_same(own, x[chosen])


def test_hubs_over_more_features_than_a_cache_holds(client, random):
    size, width = 7000, 1040  # Several bands of rows for each of three ranks, and two strips.
    shares = np.array([[1], [0.6], [0.3], [0.1]])
    hubs, sources = np.nonzero(random.random((len(shares), size)) < shares)
    graph = client.load("hubs", [sources, hubs * 2000], num_vertices=size)
    x = random.integers(-4, 5, (size, width)).astype(np.float32)
    graph.put_features("x", x)
    expected = np.zeros_like(x)
    for hub in range(len(shares)):
        expected[hub * 2000] = x[sources[hubs == hub]].sum(axis=0)
    assert_same(graph.aggregate("x"), expected)


def test_gcn_keeps_each_vertexs_last_loop(graph, adjacency, x):
    is_loop = adjacency.row == adjacency.col
    loops = dict(zip(adjacency.row[is_loop], adjacency.data[is_loop], strict=True))
    dense = adjacency.toarray()
    np.fill_diagonal(dense, [loops.get(vertex, 1) for vertex in range(SIZE)])
    scale = dense.sum(axis=0) ** -0.5
    step = scale[:, None] * dense.T * scale
    assert_allclose(graph.aggregate("x", norm="gcn"), step @ x, atol=1e-12)
    assert_allclose(graph.aggregate("x", [9, 0], norm="gcn", hops=2), (step @ step @ x)[[9, 0]])


@pytest.mark.parametrize("form", ["arrays", "csr", "mtx"])
def test_weights_from_each_input_match_scipy(client, adjacency, x, form, tmp_path):
    if form == "arrays":
        graph = client.load("g", adjacency.coords, num_vertices=SIZE, weights=adjacency.data)
    elif form == "csr":
        graph = client.load("g", adjacency.tocsr())
    else:
        scipy.io.mmwrite(tmp_path / "g.mtx", adjacency)
        graph = client.load("g", tmp_path / "g.mtx")
    graph.put_features("x", x)
    assert_allclose(graph.aggregate("x"), adjacency.T @ x, atol=1e-10)


@pytest.mark.parametrize("name", ["netscience", "zenios", "bips98_606", "Ragusa16", "chesapeake"])
def test_a_public_matrix_multiplies_as_in_scipy(client, data, random, name):
    path = data / f"mtx/{name}.mtx"
    matrix, graph = scipy.io.mmread(path), client.load("public", path)
    x = random.random((matrix.shape[0], 3))
    graph.put_features("x", x)
    assert (abs(graph.aggregate("x") - matrix.T @ x) <= 1e-12 * (abs(matrix.T) @ x)).all()


def test_a_result_can_stay_on_the_server(graph, x):
    assert graph.aggregate("x", store_as="y") == hopwave.FeatureInfo("y", "float64", x.shape)
    assert_same(graph.get_features("y"), graph.aggregate("x"))
    graph.aggregate("y", store_as="y")
    assert_same(graph.get_features("y"), graph.aggregate("x", hops=2))


def test_results_have_the_same_bits_on_every_run(client, graph, x):
    graph.put_features("x", x.astype(np.float32))
    assert len({graph.aggregate("x", norm="gcn").tobytes() for _ in range(5)}) == 1
    assert client.last_timing.elapsed_ms > 0


def test_halves_accumulate_in_float32(client):
    star = client.load("star", (range(1000), [0] * 1000))
    star.put_features("x", np.full(1000, 100, np.float16))
    assert_same(star.aggregate("x", [0], "mean"), np.float16([100]))


def test_integer_features_take_neither_weights_nor_gcn(client):
    graph = client.load("integers", [[0, 1], [2, 2]], weights=[2, 3])
    graph.put_features("x", [-1, -2, 0])
    assert_same(graph.aggregate("x", reduce="mean", ignore_weights=True), np.array([0, 0, -2]))
    for options in [{}, {"norm": "gcn", "ignore_weights": True}]:
        with refused():
            graph.aggregate("x", **options)


@pytest.mark.parametrize(
    "options",
    [
        {"reduce": "mul"},
        {"reduce": "assign"},
        {"norm": "l2"},
        {"hops": 0},
        {"hops": 65},
        {"vertices": np.array([True, False, True])},
        {"store_as": ""},
        {"store_as": "not a name"},
        {"store_as": "y", "vertices": [0]},
        {"store_as": "y", "own_rows": True},
    ],
    ids=str,
)
def test_a_bad_aggregation_is_refused(any_client, options):
    graph = chain(any_client)
    with refused():
        graph.aggregate("x", **options)


def test_cora_matches_its_checksums(client, data):
    known = json.loads((data / "expected_gnn.json").read_text())
    with np.load(data / known["file"]) as file:
        adjacency, x = (
            sp.csr_array(tuple(file[f"{m}_{a}"] for a in ["data", "indices", "indptr"]))
            for m in ["adj", "attr"]
        )
    graph = client.load("cora", adjacency, undirected=True)
    assert graph.describe().arcs == known["arcs"]
    graph.put_features("x", x.toarray().astype(np.float64))
    rows, columns = np.arange(known["vertices"]) % 97 + 1, np.arange(known["features"]) % 89 + 1
    for name, sums in known["aggregations"].items():
        y = graph.aggregate("x", norm="gcn") if name == "gcn" else graph.aggregate("x", reduce=name)
        assert np.count_nonzero(y) == sums["nonzeros"]
        assert y.sum() == pytest.approx(sums["total"], rel=1e-10)
        assert (y * y).sum() == pytest.approx(sums["sum_of_squares"], rel=1e-10)
        assert rows @ y @ columns == pytest.approx(sums["weighted_total"], rel=1e-10)
        for row, total in sums["row_totals"].items():
            assert y[int(row)].sum() == pytest.approx(total, rel=1e-10)
    graph.unload()
