"""Files, DataFrames and Parquet follow one set of rules: the right graph, or a refusal."""

import csv
import io
import random as plain_random
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import hopwave
from support import LONG, command, edges_of, refused


@pytest.fixture
def load(any_client):
    return lambda *args, **options: any_client.load("table", *args, fresh=True, **options)


@pytest.fixture(params=["file", "dataframe", "parquet"])
def load_text(request, load, tmp_path):
    """Loads a CSV text that has a header, as a file or as what pandas reads from it."""

    def load_text(text, **options):
        text = text.replace(" / ", "\n") + "\n"
        if request.param == "file":
            (tmp_path / "edges.csv").write_text(text)
            return load(tmp_path / "edges.csv", header=True, **options)
        frame = pd.read_csv(io.StringIO(text))
        if request.param == "dataframe":
            return load(frame, **options)
        frame.to_parquet(tmp_path / "edges.parquet")
        return load(tmp_path / "edges.parquet", **options)

    return load_text


@pytest.mark.parametrize(
    ("text", "options", "edges"),
    [
        (
            "payer,payee / Ann Lee,Bob Ray / Bob Ray,Cy Fox",
            {},
            [("Ann Lee", "Bob Ray"), ("Bob Ray", "Cy Fox")],
        ),
        ("a,b,weight / 1,2,5", {}, [(1, 2, 5)]),
        ("source,target,from,to / 1,2,2020,2021", {}, [(1, 2)]),
        ("from,to,start,end / 1,2,2020,2021", {}, [(1, 2)]),
        ("to_account,from_account / 2,1", {}, [(1, 2)]),
        ("ts,payer,payee / 9,1,2", {"source_column": "payer", "target_column": 3}, [(1, 2)]),
        ("Source,Target,Type / 1,2,Undirected", {}, [(1, 2), (2, 1)]),
        ("Source,Target,Type / 1,2,Undirected", {"ignore_types": True}, [(1, 2), (2, 1)]),
        ("~from,~to,dist:int / 1,2,7", {"weight_column": "dist"}, [(1, 2, 7)]),
        (
            "a,b,weight / 1,2,5 / 1,2,7",
            {"undirected": True},
            [(1, 2, 5), (1, 2, 7), (2, 1, 5), (2, 1, 7)],
        ),
        ("a,b,weight / 1,2,5 / 2,1,5", {"undirected": True}, [(1, 2, 5), (2, 1, 5)]),
    ],
)
def test_a_table_gives_the_graph_that_it_holds(load_text, text, options, edges):
    graph = load_text(text, **options)
    assert (edges_of(graph), graph.report.graph.edge_types) == (edges, [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ts,payer,payee / 9,1,2", '"ts", "payer", "payee"'),
        ("source,target / 3,NULL / NULL,4", "(line 2|row 1).*skip.incomplete"),
        (r"source,target / ann,\N / \N,bob", "(line 2|row 1).*skip.incomplete"),
        ("source,target / 1,2 / 2,3 / Total,2", "Total.*totals"),
        ("source,target / 1,2 / 2,3 / Total,2 / Average,1", "Total.*totals"),
        ("source,target / ann,bob / source,target / bob,cy", "header is repeated"),
        ("from_account,to_account,from,to / 1,2,2020,2021", "more than one pair"),
        ("sender,receiver,from,to / 1,2,2020,2021", "more than one pair"),
        ("source,fromId,toId,target / web,1,2,0", "more than one pair"),
        ("source,target,weight / 1,2,nan", "(line 2|row 1).*weight"),
        ("Source,Target,Type / 1,2,Directed / 2,3,Undirected", "as a whole"),
        ("source,target / 3,x / 3.0,y / z,3", "formatted number"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(load_text, text, cause):
    with refused(cause):
        load_text(text)


def test_rows_with_gaps_are_left_out_and_counted_when_that_is_asked(load_text):
    text = "source,target,weight,type / 1,2,5,x / 2,,1,x / NA,3,1,x / 3,4,,x / 4,5,6,"
    graph = load_text(text, skip_incomplete=True)
    assert edges_of(graph) == [(1, 2, 5), (4, 5, 6)]
    report = graph.report
    assert (report.edges_read, report.incomplete_rows, report.graph.edge_types) == (2, 3, ["x", ""])


def test_floats_are_ids_only_where_they_are_exact(load):
    with refused("cannot hold an id"):
        load(pd.DataFrame({"src": [2.0**53 + 2, None], "dst": 1}), skip_incomplete=True)


def test_decimals_are_weights_and_ids(load, tmp_path):
    frame = pd.DataFrame({"src": [Decimal(1)], "dst": [2], "weight": [Decimal("0.25")]})
    frame.to_parquet(tmp_path / "edges.parquet")
    for data in (frame, tmp_path / "edges.parquet", frame.astype(str)):
        assert edges_of(load(data)) == [(1, 2, 0.25)]
    assert edges_of(load([(1, 2)], weights=[Decimal("0.5")])) == [(1, 2, 0.5)]


def test_a_folder_of_parquet_parts_is_one_table(load, tmp_path):
    frame = pd.DataFrame({"src": [1, 2, 3], "dst": [2, 3, 4], "type": ["a", "b", "a"]})
    frame.iloc[[2, 0, 1]].to_parquet(tmp_path / "edges", partition_cols=["type"])
    (tmp_path / "edges/_SUCCESS").touch()
    graph = load(tmp_path / "edges")
    assert (edges_of(graph), graph.report.parts) == ([(1, 2), (2, 3), (3, 4)], 2)
    assert graph.bfs(1, edge_types="a").vertices.tolist() == [1, 2]
    (tmp_path / "edges/_delta_log").mkdir()
    with refused("table with a log"):
        load(tmp_path / "edges")


@pytest.mark.parametrize("count", range(5))
def test_a_list_of_tuples_is_a_list_of_edges_whatever_its_length(load, count):
    edges = [(2 * i + 1, 2 * i + 2) for i in range(count)]
    assert edges_of(load(edges)) == edges
    graph = load([*edges, (1, 3), (2, 4)])
    assert graph.change_edges(remove=edges).removed == count
    assert edges_of(graph) == [(1, 3), (2, 4)]


def test_padding_and_a_stored_false_are_no_edges(load, tmp_path):
    matrix = sp.csr_array(([2.0, 3.0], ([0, 2], [1, 3])), shape=(4, 4))
    for padded in (matrix.tobsr((2, 2)), matrix.todia()):
        assert edges_of(load(padded)) == [(0, 1, 2), (2, 3, 3)]
    truths = sp.csr_array(([True, False], ([0, 2], [1, 3])), shape=(4, 4))
    for form in ("csr", "csc", "coo"):
        sp.save_npz(tmp_path / "edges.npz", truths.asformat(form))
        assert edges_of(load(truths.asformat(form))) == [(0, 1)]
        assert edges_of(load(tmp_path / "edges.npz")) == [(0, 1)]


def test_a_nan_weight_is_refused_however_it_comes(load, tmp_path):
    matrix = sp.csr_array(([np.nan], ([0], [1])), shape=(2, 2))
    sp.save_npz(tmp_path / "edges.npz", matrix)
    graph = load([(0, 1)], weights=[1])
    for attempt in (
        lambda: load(matrix),
        lambda: load(tmp_path / "edges.npz"),
        lambda: load([(0, 1)], weights=[np.nan]),
        lambda: graph.change_edges([(0, 1)], weights=[np.nan]),
    ):
        with refused("NaN"):
            attempt()


def test_a_batch_has_the_columns_that_its_graph_was_loaded_from(load, any_client, tmp_path):
    frame = pd.DataFrame({"ts": [7, 8, 9], "b": 2, "a": 1, "kind": ["pays", "owns", "knows"]})
    load(frame, source_column="a", target_column="b", types="kind")
    graph = any_client.graph("table")
    assert graph.change_edges(remove=frame[:1]).removed == 1
    frame[1:2].to_csv(tmp_path / "gone.csv", index=False)
    assert (
        command(
            "change-edges",
            "table",
            "--remove",
            tmp_path / "gone.csv",
            "--header",
            server=any_client,
        )[0]
        == 0
    )
    assert graph.bfs(1, subgraph="traversed").subgraph.types.tolist() == ["knows"]
    with refused("remove_types.*ignore_types"):
        graph.change_edges(remove=frame.rename(columns={"kind": "sort"}))


@pytest.mark.parametrize("side", ["add", "remove"])
def test_a_batch_never_changes_the_kind_of_the_ids(load, side):
    graph = load([(1, 3)])
    with refused('"3.0"'):
        graph.change_edges(**{side: [("1", "3.0")]})
    with refused("integers"):
        graph.change_edges([(1, "ann")])
    assert edges_of(graph) == [(1, 3)]


def test_our_own_csv_is_safe_in_a_spreadsheet_and_reads_back_as_it_was(load, any_client, tmp_path):
    ids = ["@ann", "@bob", "'@ann", "=1+1", "-x", "-", "NA", "3.0", "3", "a|b", "#c"]
    graph = load((ids[:-1], ids[1:]), types=["+t"] * (len(ids) - 1))
    edges, path = edges_of(graph), tmp_path / "edges.csv"
    words = ["bfs", "table", "--source", "@ann", "--subgraph", "induced", "--edge-output", path]
    assert command(*words, server=any_client)[0] == 0
    cells = {cell for row in csv.reader(path.read_text().splitlines()) for cell in row}
    assert not any(cell.startswith(("@", "=", "+", "-x")) for cell in cells)
    assert edges_of(any_client.load("copy", path)) == edges
    assert command("change-edges", "table", "--remove", path, server=any_client)[0] == 0
    assert edges_of(graph) == []

    path.write_text("source,target\n'@bob,3\n")  # As a spreadsheet saves it again.
    status, complaint = command("change-edges", "table", "--remove", path, server=any_client)
    assert (status, "apostrophe" in complaint) == (1, True)


@pytest.mark.parametrize(
    ("name", "separator", "ends", "known"),
    [
        ("finbench-transfers.csv", "|", ("fromId", "toId"), True),
        ("amlsim-tx.csv", ",", ("ACCOUNT_ID", "COUNTER_PARTY_ACCOUNT_NUM"), False),
        ("CollegeMsg.txt", " ", ("Source", "Destination"), True),
        ("string_interactions.tsv", "\t", ("#node1", "node2"), True),
    ],
)
def test_published_tables_give_the_edges_that_pandas_reads(
    load, data, name, separator, ends, known
):
    path = data / "tables" / name
    frame = pd.read_csv(path, sep=separator, dtype=str)
    right = sorted(zip(frame[ends[0]], frame[ends[1]], strict=True))
    chosen = {"source_column": ends[0], "target_column": ends[1]}
    for table, options in [(path, {}), (path, {"header": True}), (frame, {})]:
        for choice in [chosen, {}] if known else [chosen]:
            found = edges_of(load(table, **options, **choice))
            assert sorted((str(a), str(b)) for a, b in found) == right
        if not known:
            with refused("header|TXN_ID"):
                load(table, **options)


NAMES = [
    ("source", "target"),
    ("~from", "~to"),
    ("from_account", "to_account"),
    ("Payer Name", "Payee Name"),
    ("u", "v"),
]
IDS = {
    "integers": lambda random: random.randrange(-3, 30),
    "words": lambda random: random.choice(["ann", "bob", "cy", "007", "from", "to", "é"]),
    "names": lambda random: random.choice(["Ann Lee", "Bob Ray", "Cy Fox", "Di", "Gate 4"]),
    "marks": lambda random: random.choice(["Lee, Ann", "a;b", "a|b", 'say "x"', "12", "x"]),
}


def random_table(random):
    """A frame, its edges, and the options that a user who knows them would pass."""
    draw, rows = IDS[random.choice(list(IDS))], random.randint(1, 12)
    source, target = random.choice(NAMES)
    columns = {name: [draw(random) for _ in range(rows)] for name in (source, target)}
    edges = [columns[source], columns[target]]
    if random.random() < 0.3:
        edges.append(columns.setdefault("weight", [random.randint(1, 9) / 4 for _ in range(rows)]))
    extras = {"ts": lambda: random.randrange(10**9), "note": lambda: IDS["marks"](random)}
    for name in random.sample(list(extras), random.choice([0, 0, 1, 2])):
        columns[name] = [extras[name]() for _ in range(rows)]
    order = random.sample(list(columns), len(columns))
    chosen = {"source_column": source, "target_column": target} if random.random() < 0.3 else {}
    if source == "u" and not chosen:  # Nothing but their order tells these apart.
        first, second = sorted(map(order.index, "uv"))
        order[first], order[second] = "uv"
    edges = sorted((str(a), str(b), *rest) for a, b, *rest in zip(*edges, strict=True))
    return pd.DataFrame(columns)[order], edges, chosen


def test_a_random_table_in_any_spelling_is_its_graph_or_is_refused_with_a_remedy(load, tmp_path):
    path, outcomes = tmp_path / "edges.csv", {"loaded": 0, "refused": 0}
    for seed in range(20_000 if LONG else 400):
        random = plain_random.Random(seed)
        frame, edges, chosen = random_table(random)
        separator = random.choice(",,;\t| ")
        frame.to_csv(
            path,
            sep=separator,
            index=separator != " " and random.random() < 0.2,
            quoting=random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
            lineterminator=random.choice(["\n", "\r\n"]),
        )
        header = random.choice([{}, {"header": True}, {"header": True, "delimiter": separator}])
        for table, options in [(frame, chosen), (path, chosen | header)]:
            try:
                found = edges_of(load(table, **options))
            except hopwave.InvalidArgument as refusal:
                remedies = ["source_column", "--source-column", "-header", "--delimiter", "move "]
                assert any(words in str(refusal) for words in remedies), seed
                outcomes["refused"] += 1
            else:
                assert sorted((str(a), str(b), *rest) for a, b, *rest in found) == edges, seed
                outcomes["loaded"] += 1
    assert outcomes["loaded"] > 2 * outcomes["refused"] > 0


def test_ends_in_a_dataframes_index_are_its_columns(load):
    frame = pd.DataFrame({"source": [1, 2], "target": [2, 3], "total": [5, 6], "n": [9, 9]})
    assert edges_of(load(frame.set_index(["source", "target"]))) == [(1, 2), (2, 3)]
    with refused('"v", "ts", "u"'):
        load(pd.DataFrame({"u": [1], "v": [2], "ts": [9]}).set_index("u"))


def test_a_series_beside_a_table_must_have_its_index(load):
    frame = pd.DataFrame({"source": [1, 2], "target": [2, 3], "amount": [5, 7]})
    assert edges_of(load(frame, weights=frame.amount)) == [(1, 2, 5), (2, 3, 7)]
    with refused("another index"):
        load(frame[::-1], weights=frame.amount)


def test_a_batch_with_no_names_is_refused_where_the_graphs_ends_stood_elsewhere(load_text):
    graph = load_text("ts,from,to / 100,1,2")
    with refused("columns 2 and 3"):
        graph.change_edges(pd.DataFrame([[103, 4, 5]]))
    graph.change_edges(pd.DataFrame([[4, 5]]))
    assert edges_of(graph) == [(1, 2), (4, 5)]
    with refused("columns 2 and 1"):
        load_text("to,from / 2,1").change_edges(pd.DataFrame([[4, 3]]))


def test_a_watchlist_is_not_read_from_a_column_that_has_no_vertex(any_client, load, tmp_path):
    graph = load([(1, 3), (3, 5)])
    path = tmp_path / "watched.csv"
    path.write_text("account_id,name\n5,Ann\n3,Bob\n")
    assert 'such as "Ann"' in command("put-set", "table", "s", path, server=any_client)[1]
    path.write_text("account_id,reason\n9,fraud\n3,fraud\n")
    assert command("put-set", "table", "s", path, server=any_client)[0] == 0
    assert graph.get_vertex_set("s").tolist() == [3]
