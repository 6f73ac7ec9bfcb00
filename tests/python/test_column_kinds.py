"""Where columns come from, and which kind each is given."""

from decimal import Decimal

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from stars import star, values_of
from support import assert_same, refused


def load_texts(client, folder, texts, **options):
    file = folder / "edges.csv"
    file.write_text(
        "source;target;c\n" + "".join(f"0;{i + 1};{text}\n" for i, text in enumerate(texts))
    )
    return client.load("g", file, edge_columns=["c"], **options)


def times(*texts):
    return np.array(texts, "M8[ns]")


def objects(*values):
    return np.array(values, object)


@pytest.mark.parametrize(
    ("texts", "right"),
    [
        (["1", "-9007199254740993", '"3"'], np.array([1, -9007199254740993, 3])),
        (["1", "", "NULL", "NA"], objects(1, None, None, None)),
        (["1", "2.5", "-1e3", "NaN", "inf"], np.array([1, 2.5, -1000, np.nan, np.inf])),
        (["1,250.50", "3"], np.array([1250.5, 3])),
        (["1.250,50", "0,125"], np.array([1250.5, 0.125])),
        (["+9007199254740993", "-1"], np.array([2**53 + 1, -1])),
        (["", ""], np.array([np.nan, np.nan])),
        (["9007199254740994", "9007199254740993.0", "0.5"], np.array([2**53 + 2, 2**53, 0.5])),
        (["TRUE", "false"], np.array([True, False])),
        (["007", "12"], objects("007", "12")),
        (["12345678901234567890", "1"], objects("12345678901234567890", "1")),
        (["US", "NA", ""], objects("US", "NA", None)),
        (["wire", "NA", '"NA"', '"a;b"'], objects("wire", None, "NA", "a;b")),
        (["2024-02-30", "2024-02-01"], objects("2024-02-30", "2024-02-01")),
        (
            [
                "2024-05-01",
                "2024/5/2 10:30",
                "2024-05-03T10:00:00.000000001+02:00",
                "2024-05-04 01:02:03Z",
                "2024-05-05 01:02:03 UTC",
                "",
            ],
            times(
                "2024-05-01",
                "2024-05-02T10:30",
                "2024-05-03T08:00:00.000000001",
                "2024-05-04T01:02:03",
                "2024-05-05T01:02:03",
                "NaT",
            ),
        ),
    ],
)
def test_a_files_column_has_the_kind_that_fits_all_its_values(any_client, tmp_path, texts, right):
    assert_same(values_of(load_texts(any_client, tmp_path, texts), "c", len(texts)), right)


def test_a_doubtful_column_is_refused_with_its_remedy(any_client, tmp_path):
    days = ["01/02/2024", "13/02/2024"]
    for texts, options, cause in [
        (days, {}, "time_format"),
        (days, {"time_format": "%m/%d/%Y"}, "fits all the values of no column"),
        (["1,250", "2"], {}, "may be decimal"),
        (["1.200"], {}, "may be decimal"),  # The file has semicolons.
        (
            ["9999-12-31", "2024-05-01"],
            {},
            'edges.csv": the time "9999-12-31" is outside the years',
        ),
        (["9007199254740993", "0.5"], {}, "would round its 9007199254740993"),
        (["0,5", "-9.007.199.254.740.993"], {}, "would round its -9007199254740993"),
        (["0.5", "9223372036854775807"], {}, "would round its 9223372036854775807"),
        (["2024-05-01;10:00"], {}, "more fields than the header"),
    ]:
        with refused(cause):
            load_texts(any_client, tmp_path, texts, **options)
    graph = load_texts(any_client, tmp_path, days, time_format="%d/%m/%Y")
    assert_same(values_of(graph, "c", 2), times("2024-02-01", "2024-02-13"))
    with refused('no header names a column "d"'):
        any_client.load("g", tmp_path / "edges.csv", edge_columns=["d"])


@pytest.mark.parametrize("kind", [int, np.int64, Decimal])
def test_an_integer_among_fractions_is_never_rounded(any_client, kind):
    with refused("would round its 9007199254740993"):
        any_client.load("g", star(2), edge_columns={"c": [kind(2**53 + 1), 0.5]})
    graph = any_client.load("g", star(2), edge_columns={"c": [kind(2**53 + 2), 0.5]})
    assert values_of(graph, "c", 2).tolist() == [2**53 + 2, 0.5]


def test_parts_may_order_their_columns_as_they_like_and_rows_need_no_header(any_client, tmp_path):
    parts = [tmp_path / "a.csv", tmp_path / "b.csv", tmp_path / "c.txt"]
    for part, text in zip(
        parts, ["src,dst,x,y\n0,1,5,p\n", "y,x,dst,src\nq,6.5,2,0\n", "0 1 7\n0 2 8\n"], strict=True
    ):
        part.write_text(text)
    graph = any_client.load("g", parts[:2], edge_columns="all")
    assert [column.role for column in graph.report.columns] == [
        "source",
        "target",
        "column",
        "column",
    ]
    assert (values_of(graph, "x", 2).tolist(), values_of(graph, "y", 2).tolist()) == (
        [5, 6.5],
        ["p", "q"],
    )
    assert values_of(any_client.load("g", parts[2], edge_columns=[3]), "3", 2).tolist() == [7, 8]


def test_every_source_gives_the_same_columns(client, tmp_path):
    paris = pd.to_datetime(["2024-05-01 02:00", None, "2024-05-03 02:00"]).tz_localize(
        "Europe/Paris"
    )
    frame = pd.DataFrame(star(3), columns=["source", "target"]).assign(
        n=pd.array([2**53 + 1, None, -1], "Int64"),
        x=[0.5, np.nan, -2],
        flag=pd.array([True, None, False], "boolean"),
        text=pd.Categorical(["é", None, "a"]),
        at=paris,
        price=[Decimal("1.50"), None, Decimal("2.25")],
    )
    right = {
        "n": objects(2**53 + 1, None, -1),
        "x": np.array([0.5, np.nan, -2]),
        "flag": objects(True, None, False),
        "text": objects("é", None, "a"),
        "at": times("2024-05-01", "NaT", "2024-05-03"),
        "price": np.array([1.5, np.nan, 2.25]),
    }
    frame.to_csv(tmp_path / "edges.csv", index=False)
    frame.to_parquet(tmp_path / "edges.parquet", row_group_size=2)
    lists = {name: frame[name].astype(object).tolist() for name in right}
    network = nx.DiGraph((0, i + 1, {name: lists[name][i] for name in right}) for i in range(3))
    for data, columns in [
        (frame, "all"),
        (frame[["source", "target"]], {name: frame[name] for name in right}),
        (tmp_path / "edges.csv", "all"),
        (tmp_path / "edges.parquet", list(right)),
        (network, "all"),
        (star(3), lists),
    ]:
        graph = client.load("g", data, edge_columns=columns)
        assert list(graph.describe().edge_columns.values()) == [
            "int64",
            "float64",
            "boolean",
            "text",
            "timestamp",
            "float64",
        ]
        for name, values in right.items():
            assert_same(values_of(graph, name, 3), values)
