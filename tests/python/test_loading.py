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
    return lambda *args, **options: any_client.load("loaded", *args, fresh=True, **options)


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


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("dst_id,src_id,km", [(2, 1)]),
        ("Unnamed: 0,u,v", [(2, 3)]),
        ("to:END_ID(P),who:START_ID(P),Weight:float", [(2, 1, 3)]),
        ("#,from,to", [(2, 3)]),
        ("id,u,v", '"id", "u", "v"'),
        (":START_ID(A),:END_ID(B),km", "different id spaces"),
    ],
)
def test_a_dataframe_and_its_csv_file_are_read_alike(load, tmp_path, names, expected):
    table = pd.DataFrame([[1, 2, 3]], columns=names.split(","))
    table.to_csv(tmp_path / "edges.csv", index=False)
    for attempt in (lambda: load(table), lambda: load(tmp_path / "edges.csv", header=True)):
        if isinstance(expected, str):
            with pytest.raises(hopwave.InvalidArgument, match=expected):
                attempt()
        else:
            assert edges_of(attempt()) == expected


def test_a_marked_column_goes_before_a_property_of_the_same_name(load):
    table = pd.DataFrame({"from": [8], "type": ["no"], "~from": [1], "~to": [2], "~label": ["yes"]})
    graph = load(table)
    assert (edges_of(graph), graph.describe().edge_types) == ([(1, 2)], ["yes"])
    assert load(pd.DataFrame({"src": [1], "dst": [2], "label": [0.5]})).describe().edge_types == []


def test_a_networkx_graph_keeps_its_direction_and_weights(load):
    edges = [("a", "b", {"weight": 2, "km": 7}), ("b", "c", {})]
    assert edges_of(load(nx.DiGraph(edges))) == [("a", "b", 2), ("b", "c", 1)]
    assert edges_of(load(nx.DiGraph(edges), weights="km")) == [("a", "b", 7), ("b", "c", 1)]
    assert edges_of(load(nx.Graph([(5, 6)]))) == [(5, 6), (6, 5)]
    assert edges_of(load(nx.MultiDiGraph([(0, 1), (0, 1)]))) == [(0, 1), (0, 1)]


def test_networkx_nodes_are_the_vertices_in_their_own_order(load):
    source = nx.DiGraph()
    source.add_nodes_from(["z", "alone", "a"])
    source.add_edge("z", "a", kind="knows")
    graph = load(source, types="kind")
    assert graph.vertices().tolist() == list(source.nodes)
    assert graph.report.graph.edge_types == ["knows"]
    graph.put_features("x", [1.0, 2.0, 3.0])
    assert graph.aggregate("x").tolist() == [0, 0, 1]
    assert load(nx.empty_graph([2, 0, 1])).vertices().tolist() == [2, 0, 1]
    assert load(nx.empty_graph([1, 4]), num_vertices=6).describe().vertices == 6


def test_a_vertex_list_declares_the_vertices_and_the_order_of_their_rows(load, random):
    ids = random.permutation(300_000) * 3  # More than one chunk.
    graph = load([ids[:2], ids[1:3]], vertices=ids)
    assert_same(graph.vertices(), ids)
    graph.put_features("x", ids * 1.0)
    assert_same(graph.aggregate("x")[1:3], ids[:2] * 1.0)


def test_types_keep_parallel_edges_apart_across_chunks(load):
    names = [f"{edge // 1000:0200}" for edge in range(12_000)]
    graph = load(np.zeros((2, len(names)), int), types=names, deduplicate=True)
    assert graph.describe().edge_types == sorted(set(names))
    assert (graph.report.edges_read, graph.report.graph.edges) == (12_000, 12)
    assert load([[0], [1]], types=["a"], ignore_types=True).describe().edge_types == []


@pytest.mark.parametrize("form", ["dataframe", "parquet", "edgelist"])
def test_a_table_gives_the_same_graph_and_report_in_every_form(load, tmp_path, form):
    table = pd.DataFrame(
        {
            "note": ["x", "y", "z"],
            ":END_ID": ["007", "é", "é"],
            ":START_ID": ["7", "007", "é"],
            ":TYPE": pd.Categorical(["road", "rail", "road"]),
            "Weight": [0.5, 2, 3],
        }
    )
    data, vertices = table, ["é", "alone", "7", "007"]
    if form != "dataframe":
        suffix, write = (".csv", "to_csv") if form == "edgelist" else (".parquet", "to_parquet")
        frames = {"v": pd.DataFrame({"id": vertices}), "0": table[:1], "1": table[1:]}
        for name, frame in frames.items():
            getattr(frame, write)(tmp_path / (name + suffix), index=False)
        vertices, *data = (tmp_path / (name + suffix) for name in frames)
    graph = load(data, vertices=vertices)
    assert graph.vertices().tolist() == ["é", "alone", "7", "007"]
    assert edges_of(graph) == [("007", "é", 2), ("7", "007", 0.5), ("é", "é", 3)]
    report = graph.report
    assert (report.format, report.edges_read, report.vertex_list) == (form, 3, True)
    assert report.parts == (1 if form == "dataframe" else 2)
    assert (report.graph.loops, report.graph.edge_types) == (1, ["road", "rail"])
    assert [column.name for column in report.columns] == list(table)
    assert [c.role for c in report.columns] == [None, "target", "source", "type", "weight"]

    swapped = load(data, source_column=":END_ID", target_column=3, type_column="note")
    assert edges_of(swapped)[0] == ("007", "7", 0.5)
    assert swapped.describe().edge_types == ["x", "y", "z"]


def test_parquet_that_would_be_misread_is_refused(load, tmp_path):
    def saved(name, sources):
        pd.DataFrame({"src": sources, "dst": 1}).to_parquet(tmp_path / name)
        return tmp_path / name

    with refused("row 2: the source column 'src' has no value"):
        load(saved("gap.parquet", pd.array([1, None], "Int64")))
    with refused("b.parquet' has other columns or types"):
        load([saved("a.parquet", [7]), saved("b.parquet", ["007"])])
    (tmp_path / "cut").write_bytes(saved("whole.parquet", [1]).read_bytes()[:-9])
    with refused("cut' is not a sound Parquet file"):
        load(tmp_path / "cut", format="parquet")


def test_numpy_and_scipy_files_are_read_by_the_server(load, tmp_path):
    np.save(tmp_path / "e.npy", np.array([[5, 6], [6, 7], [7, 5]]))
    sp.save_npz(tmp_path / "e.npz", sp.csr_array(([2.5], ([0], [2])), shape=(3, 3)))
    assert edges_of(load(tmp_path / "e.npy")) == [(5, 6), (6, 7), (7, 5)]
    graph = load(tmp_path / "e.npz", format="npz")
    assert (graph.report.format, edges_of(graph)) == ("npz", [(0, 2, 2.5)])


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
        ([[0, 1], [1, 2], [2, 3]], {}, "two rows"),
        ([(0, 1, 5), (1, 2, 5)], {}, "list of edges"),
        ([(0, 1)], {"skip_incomplete": True}, "skip_incomplete"),
        ([(0, 1)], {"delimiter": ","}, "delimiter"),
        (["ab", ["c", "d"]], {}, "two rows"),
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
        ([[0], [1]], {"types": ["a", "b"]}, "types"),
        ([[0], [1]], {"types": "a"}, "types"),
        ([[0], [1]], {"types": [None]}, "types"),
        ([[0], [1]], {"type_column": 3}, "type_column"),
        ([[0], [1]], {"on_server": True}, "on_server"),
        ([[0], [5]], {"vertices": [0, 1]}, "5"),
        ([[0], [1]], {"vertices": [0, 1, 0]}, "0"),
        ([[0], [1]], {"vertices": [0, 1], "num_vertices": 2}, "num_vertices"),
        ([[0], [1]], {"vertices": "v.txt"}, "list of ids"),
        ("edges.txt", {"vertices": [0, 1]}, "path"),
        (
            pd.DataFrame({"a": [1], "b": [2]}),
            {"source_column": "b"},
            "both the source and the target",
        ),
        (nx.empty_graph([9]), {"num_vertices": 2}, "9"),
        ([[0], [1]], {"format": "mtx"}, "format"),
        ("edges.txt", {"num_vertices": 2}, "num_vertices"),
        (sp.eye(2, 3), {}, "square"),
        (sp.eye(2), {"num_vertices": 3}, "num_vertices"),
        (sp.eye(2), {"weights": [1, 2]}, "weights"),
        (sp.eye(2, format="csr") * 1j, {}, "real"),
        (pd.DataFrame({"a": [1]}), {}, "column"),
        (pd.DataFrame({"a": ["x", None], "b": ["y", "z"]}), {}, "row 2.*'a' has no value"),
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
