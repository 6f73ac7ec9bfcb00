"""Each kind of input gives the graph that it holds."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import hopwave
from support import assert_same, edges_of, refused


@pytest.fixture
def load(any_client):
    return lambda *args, **options: any_client.load("loaded", *args, **options)


@pytest.mark.parametrize(
    "data",
    [
        [[500, 700], [700, 9]],
        (np.array([500, 700], ">u2"), pd.Series([700, 9])),
        np.array([[500, 700], [700, 9]], np.int32).T,
        [["500", 700], [np.int16(700), "9"]],
    ],
)
def test_two_rows_are_sources_and_targets(load, data):
    graph = load(data)
    assert_same(graph.vertices(), np.array([9, 500, 700]))
    assert edges_of(graph) == [(500, 700), (700, 9)]


def test_ids_come_back_as_given(load):
    assert_same(load([[-(2**63)], [2**63 - 1]]).vertices(), np.array([-(2**63), 2**63 - 1]))
    assert_same(load(np.array([["007"], ["é"]])).vertices(), np.array(["007", "é"], object))
    assert_same(load([[], []]).vertices(), np.array([], np.int64))


def test_the_options_reach_the_server(load):
    edges, weights = [[0, 0, 1], [1, 1, 1]], [2, 3, 4]
    assert edges_of(load(edges, weights=weights)) == [(0, 1, 2), (0, 1, 3), (1, 1, 4)]
    assert edges_of(load(edges, weights=weights, deduplicate=True)) == [(0, 1, 2), (1, 1, 4)]
    assert not load(edges, weights=weights, ignore_weights=True).describe().weighted
    info = load(edges, True, 5).describe()
    assert (info.vertices, info.edges, info.arcs, info.loops, info.undirected) == (5, 2, 3, 1, True)
    assert sum(shard.vertices for shard in info.shards) == 5


def test_a_graph_is_listed_until_it_is_unloaded(any_client):
    info = any_client.load("brief", [[0], [1]]).describe()
    assert info in any_client.graphs()
    any_client.graph("brief").unload()
    assert info not in any_client.graphs()
    with pytest.raises(hopwave.NotFound, match="brief"):
        any_client.graph("brief")


@pytest.mark.parametrize("form", ["coo", "csr", "csc", "lil", "dok", "dia"])
@pytest.mark.parametrize("kind", [sp.coo_array, sp.coo_matrix])
def test_a_sparse_matrix_declares_its_vertices_and_has_its_values_as_weights(load, kind, form):
    matrix = kind(([0.5, 3], ([0, 2], [1, 0])), shape=(4, 4)).asformat(form)
    graph = load(matrix)
    assert graph.describe().vertices == 4
    assert edges_of(graph) == [(0, 1, 0.5), (2, 0, 3)]
    assert edges_of(load(matrix.astype(bool))) == [(0, 1), (2, 0)]
    assert edges_of(load(matrix.astype(bool).astype(float))) == [(0, 1), (2, 0)]


def test_a_sparse_matrix_keeps_stored_zeros_and_repeats(load):
    matrix = sp.coo_array(([0, 2, 3], ([0, 1, 1], [1, 0, 0])))
    assert edges_of(load(matrix)) == [(0, 1, 0), (1, 0, 2), (1, 0, 3)]


def test_a_dataframe_has_known_columns_or_else_the_first_two(load):
    table = pd.DataFrame({"km": [7], "~To": ["b"], "~FROM": ["a"], "Weight": [0.5]})
    assert edges_of(load(table)) == [("a", "b", 0.5)]
    assert edges_of(load(table, weights="km")) == [("a", "b", 7)]
    assert edges_of(load(table.astype({"~To": "category"}), weights=[2])) == [("a", "b", 2)]
    assert edges_of(load(pd.DataFrame([[3, 4, 5]], dtype="Int64"))) == [(3, 4)]


def test_a_networkx_graph_keeps_its_direction_and_weights(load):
    edges = [("a", "b", {"weight": 2, "km": 7}), ("b", "c", {})]
    assert edges_of(load(nx.DiGraph(edges))) == [("a", "b", 2), ("b", "c", 1)]
    assert edges_of(load(nx.DiGraph(edges), weights="km")) == [("a", "b", 7), ("b", "c", 1)]
    assert edges_of(load(nx.Graph([(5, 6)]))) == [(5, 6), (6, 5)]
    assert edges_of(load(nx.MultiDiGraph([(0, 1), (0, 1)]))) == [(0, 1), (0, 1)]


def test_isolated_networkx_nodes_are_kept_or_refused(load):
    assert load(nx.empty_graph(3)).describe().vertices == 3
    assert load(nx.empty_graph([1, 4]), num_vertices=6).describe().vertices == 6
    with refused("'alone' has no edges"):
        load(nx.Graph({"a": ["b"], "alone": []}))


def test_a_file_is_read_as_asked(load, tmp_path):
    path = tmp_path / "edges.txt"
    path.write_text("a b\nb c\n")
    assert edges_of(load(path, header=False)) == [("a", "b"), ("b", "c")]
    assert edges_of(load(str(path), header=True, format="edgelist")) == [("b", "c")]
    with refused("edges.txt"):
        load(path, format="mtx")
    with pytest.raises(hopwave.NotFound, match="absent"):
        load(tmp_path / "absent")
    with refused("directory"):
        load(tmp_path)


@pytest.mark.parametrize("form", ["arrays", "csr", "text", "file"])
def test_a_graph_of_many_chunks_arrives_whole(load, tmp_path, form):
    size = 200_000
    sources = np.arange(size)
    targets, weights = (sources * 7 + 1) % size, sources + 0.5
    if form == "file":
        lines = "".join(map("{} {} {}\n".format, sources + 1, targets + 1, weights))
        banner = f"%%MatrixMarket matrix coordinate real general\n{size} {size} {size}\n"
        (tmp_path / "large.mtx").write_text(banner + lines)
        graph = load(tmp_path / "large.mtx")
    elif form == "csr":
        graph = load(sp.csr_array((weights, (sources, targets))))
    else:
        edges = np.stack([sources, targets])
        graph = load(np.char.mod("v%06d", edges) if form == "text" else edges, weights=weights)
    graph.put_features("x", sources * 1.0)
    assert_same(graph.aggregate("x", graph.vertices()[targets]), sources * weights)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (np.zeros((3, 2), int), {}, r"shape \(3, 2\)"),
        ([(0, 1), (1, 2), (2, 3)], {}, "two rows"),
        (["ab", "cd"], {}, "two rows"),
        ({0: 1}, {}, "dict"),
        ([[0, 1], [1]], {}, "2 sources but 1 targets"),
        (np.zeros((2, 2)), {}, "float64"),
        ([[True], [1]], {}, "True"),
        ([[1.5, "a"], [1, 2]], {}, "1.5"),
        ([[2**63], [1]], {}, "int64"),
        (np.array([[2**63], [1]], np.uint64), {}, "int64"),
        ([["\ud800"], ["a"]], {}, "Unicode"),
        ([[0], [1]], {"weights": [1, 2]}, "weights"),
        ([[0], [1]], {"num_vertices": -1}, "num_vertices"),
        ([[0], [5]], {"num_vertices": 2}, "5"),
        ([[0], [1]], {"format": "mtx"}, "format"),
        ("edges.txt", {"num_vertices": 2}, "num_vertices"),
        (sp.eye(2, 3), {}, "square"),
        (sp.eye(2), {"num_vertices": 3}, "num_vertices"),
        (sp.eye(2), {"weights": [1, 2]}, "weights"),
        (sp.eye(2, format="csr") * 1j, {}, "real"),
        (pd.DataFrame({"a": [1]}), {}, "column"),
        (pd.DataFrame({"a": ["x", None], "b": ["y", "z"]}), {}, "sources"),
        (pd.DataFrame({"a": [1], "b": [2]}), {"weights": "km"}, "km"),
        (nx.Graph([(7, "7")]), {}, "one id"),
        (nx.grid_2d_graph(2, 2), {}, "integers or strings"),
        (nx.path_graph(2), {"weights": "km"}, "km"),
    ],
)
def test_what_would_be_misread_is_refused(load, data, options, message):
    with refused(message):
        load(data, **options)


def test_a_files_format_and_columns_can_be_chosen(any_client, tmp_path):
    path = tmp_path / "edges.txt"
    path.write_text("n,payee,sum,payer\n0,bo,2.5,ann\n")
    columns = {"source_column": "payer", "target_column": 2, "weight_column": "sum"}
    assert edges_of(any_client.load("g", path, format="csv", **columns)) == [("ann", "bo", 2.5)]
    path.write_text("2 1\n2\n1\n")
    assert edges_of(any_client.load("g", path, format="metis")) == [(1, 2), (2, 1)]
    path.write_text("p sp 2 1\na 2 1 7\n")
    assert edges_of(any_client.load("g", path, format="dimacs")) == [(2, 1, 7)]
