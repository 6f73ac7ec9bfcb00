"""Small cases of each kind of path, their refusals, large graphs, and the public tables."""

import csv
import json
import subprocess

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from scipy.sparse.csgraph import dijkstra

import hopwave
from support import assert_same, refused


def load(client, text, undirected=False):
    """After an edge's colon is its `value`, or its type."""
    edges = [edge.replace(">", ":").split(":") for edge in text.split()]
    ends, last = (
        [tuple(edge[:2]) for edge in edges],
        [edge[2] if len(edge) > 2 else "0" for edge in edges],
    )
    if all(value.lstrip("-").isdigit() for value in last):
        return client.load("small", ends, undirected, edge_columns={"value": list(map(int, last))})
    return client.load("small", ends, undirected, types=last)


def listed(arrays):
    return [array.tolist() for array in arrays]


ORDERED = {"ordered_by": "value"}
ACCESS = "u>g:member g>h:member h>f:owner f>d:parent u>z:parent"


@pytest.mark.parametrize(
    ("edges", "source", "options", "right"),
    [
        ("a>b:5 b>c:3", "a", ORDERED, {"a": 0, "b": 1}),
        ("a>b:5 b>c:5", "a", ORDERED, {"a": 0, "b": 1}),
        ("a>b:5 b>c:5", "a", ORDERED | {"strict": False}, {"a": 0, "b": 1, "c": 2}),
        ("a>b:9 a>x:1 x>b:2 b>c:3", "a", ORDERED, {"a": 0, "b": 1, "x": 1, "c": 3}),
        ("a>b:1 b>c:2 d>b:7", "c", ORDERED | {"direction": "in"}, {"c": 0, "b": 1, "a": 2}),
        ("a>b:5 b>d:7 b>e:7", "a", ORDERED, {"a": 0, "b": 1, "d": 2, "e": 2}),
        (
            f"a>b:{1 - 2**63} b>c:{2**63 - 1} c>d:{2**63 - 1}",
            "a",
            ORDERED,
            {"a": 0, "b": 1, "c": 2},
        ),
        (ACCESS, "u", {"pattern": "member*/owner/parent*"}, {"f": 3, "d": 4}),
        (
            ACCESS,
            "d",
            {"pattern": "member*/owner/parent*", "direction": "in"},
            {"h": 2, "g": 3, "u": 4},
        ),
        (ACCESS, "z", {"pattern": "owner"}, {}),
        ("a>b:k b>a:k", "a", {"pattern": "k+"}, {"b": 1, "a": 2}),
        ("a>b:k b>a:k", "a", {"pattern": "k*"}, {"a": 0, "b": 1}),
        ("a>b:k b>a:k", "a", {"pattern": "k/k/k"}, {"b": 3}),
        ("a>b:k b>a:k", "a", {"pattern": "/".join(["k"] * 63)}, {"b": 63}),
        ("a>m:acted b>m:acted", "a", {"pattern": "acted/^acted"}, {"a": 2, "b": 2}),
        ("a>c:p b>c:p c>d:p", "c", {"pattern": "(^p)?"}, {"c": 0, "a": 1, "b": 1}),
        ('a>b:x/"y b>c:é', "a", {"pattern": r' "x/\"y" / é '}, {"c": 2}),
        (
            "a>b:1 b>c:1 c>d:1 a>d:9 b>e:9",
            "a",
            {"where": [("value", "<", 5)]},
            {"a": 0, "b": 1, "c": 2, "d": 3},
        ),
        (f"a>b:{2**53} a>c:{2**53 + 1}", "a", {"where": [("value", ">", 2**53)]}, {"a": 0, "c": 1}),
    ],
)
def test_searches_and_pairs_give_the_small_cases(walker, edges, source, options, right):
    graph = load(walker, edges)
    found = graph.bfs(source, **options)
    assert dict(zip(found.vertices, found.distances.tolist(), strict=True)) == right
    assert graph.reach(source, graph.vertices(), **options).hops.tolist() == [
        right.get(v, -1) for v in graph.vertices()
    ]


def test_an_ordered_path_names_the_one_of_two_parallel_edges_that_it_takes(walker):
    answer = load(walker, "a>b:9 a>b:1 b>c:3").reach("a", "c", columns=["value"], **ORDERED)
    assert (listed(answer.paths), listed(answer.path_columns["value"])) == (
        [["a", "b", "c"]],
        [[1, 3]],
    )


def test_costs_give_the_small_cases(walker):
    answer = load(walker, "a>b:10 a>c:1 c>b:2").reach(
        ["a", "b", "?"], ["b", "a", "a"], cost="value"
    )
    assert (answer.costs.tolist(), answer.hops.tolist()) == ([3, np.inf, np.inf], [2, -1, -1])
    assert answer.status.tolist() == ["reachable", "unreachable", "unknown_vertex"]
    assert load(walker, "a>b:7 a>b:2", undirected=True).reach("b", "a", cost="value").costs == [2]
    assert load(walker, "a>b:0 b>a:0").cheapest("a", "value").costs.tolist() == [0, 0]
    graph = load(walker, "s>a:2 a>t:3 s>t:6")
    assert ["".join(graph.cheapest("s", "value", most).vertices) for most in (4, 5)] == [
        "sa",
        "sat",
    ]
    assert load(walker, "s>a:1 a>b:1 b>t:4 s>c:5 c>t:1").reach("s", "t", cost="value").hops == [2]


def test_cycles_give_the_small_cases(walker):
    cycles = load(walker, "a>b b>b b>c b>c", undirected=True).paths("b", "b", 2)
    assert listed(cycles.paths) == [["b", "b"], ["b", "c", "b"], ["b", "c", "b"]]
    graph = load(walker, "a>b a>b b>a a>a")
    assert listed(graph.paths("a", "a", 2).paths) == [["a", "a"], ["a", "b", "a"], ["a", "b", "a"]]
    assert graph.paths("a", "b", 0).paths == [] and len(graph.paths("a", "b", 2**32 - 1).paths) == 2
    back = load(walker, "a>m:acted b>m:acted").paths("a", "b", 2, pattern="acted/^acted")
    assert listed(back.paths) == [["a", "m", "b"]]


def test_sets_may_stand_at_either_end(walker):
    graph = walker.load(
        "fan", [(0, 1), *((1, leaf) for leaf in range(2, 60))], weights=[5, *range(58)]
    )
    leaves = graph.put_vertex_set("leaves", range(2, 60))
    assert listed(graph.reach(0, leaves, True, ordered_by="weight").paths)[0][2] >= 8
    assert graph.reach(leaves, [0, 5], direction="in", cost="weight").costs.tolist() == [5, 0]
    answer = graph.reach_sets([([0, 99], [2, 3]), ([0], [3, 50])], ordered_by="weight")
    assert (answer.hops.tolist(), answer.unknown_ids) == ([-1, 2], 1)


def test_what_is_unsound_is_refused_with_its_name_or_position(any_client):
    graph = any_client.load(
        "g",
        [("a", "b"), ("b", "c")],
        types=["k", "k"],
        edge_columns={"n": [1, -2], "gap": [None, 1], "s": ["x", "y"]},
    )
    for pattern, position in {
        "k/": 3,
        "(k": 3,
        "k)": 2,
        "k k": 3,
        "k**": 3,
        "!k": 1,
        'é/"k': 3,
    }.items():
        with refused(f"at character {position};"):
            graph.bfs("a", pattern=pattern)
    for options, cause in [
        ({"pattern": "|".join(["k"] * 64)}, "over 63 names"),
        ({"pattern": "(" * 2000}, "over 64 brackets"),
        ({"pattern": "k" * 5000}, "the limit is 4096"),
        ({"pattern": ""}, "pattern is empty"),
        ({"pattern": "k", "ordered_by": "n"}, "exclude each other"),
        ({"pattern": "k", "parents": True}, "no parents"),
        ({"ordered_by": "s"}, '"s" is text'),
        ({"strict": False}, "without ordered_by"),
        ({"where": [("n", "==", "1")]}, '"n" is int64'),
        ({"where": [("s", "<", 3)]}, '"s" is text, with values such as "x"'),
        ({"where": [("n", "==", None)]}, "missing value"),
        ({"where": [("s", "in", "xy")]}, "takes a list"),
        ({"where": ("n", ">", 1)}, "list of conditions"),
        ({"where": [("n", "~", 1)]}, "operator"),
        ({"where": [("n", "in", range(1025))]}, "limits are 32 and 1024"),
    ]:
        with refused(cause):
            graph.bfs("a", **options)
    for options, cause in [
        ({"pattern": "k/q"}, 'character 3 .* no edge type "q"'),
        ({"where": [("amount", ">", 1)]}, 'no column "amount", only "n", "gap", "s", "type"'),
        ({"vertex_where": [("risk", ">", 1)]}, 'no vertex column "risk"'),
        ({"cost": "weight"}, 'no column "weight"'),
    ]:
        with pytest.raises(hopwave.NotFound, match=cause):
            graph.reach("a", "b", **options)
    for options, cause in [
        ({"cost": "n"}, 'from "b" to "c" has -2'),
        ({"cost": "gap"}, 'from "a" to "b" has no value'),
        ({"cost": "s"}, "a cost is a number"),
        ({"cost": "n", "max_depth": 2}, "max_depth"),
    ]:
        with refused(cause):
            graph.reach("a", "b", **options)
    assert graph.reach("a", "b", cost="n", where=[("n", ">=", 0)]).costs == [1]


def test_a_deadline_ends_a_list_that_would_never_end(walker):
    clique = nx.complete_graph(30, nx.DiGraph)
    graph = walker.load("clique", clique, types=["k"] * 869 + ["rare"])
    with pytest.raises(hopwave.DeadlineExceeded):
        graph.paths(0, 1, 29, pattern="k+/rare/rare", timeout=0.2)
    assert graph.paths(0, 1, 29, pattern="k+/rare/rare", max_edges=10**5).truncated


@pytest.mark.parametrize("spread", [1, 40])
def test_a_large_graph_agrees_with_scipy_in_many_jobs_and_messages(walker, random, spread):
    count = 150_000 if spread == 1 else 300
    ends = np.unique(random.integers(count, size=(2, 2 * count)), axis=1)
    weights = random.random(ends.shape[1]) ** spread
    graph = walker.load(
        "large", ends, num_vertices=count, weights=weights, edge_columns={"half": weights / 2}
    )
    source = int(np.bincount(ends[0]).argmax())
    right = dijkstra(
        scipy.sparse.csr_array((weights, ends.astype(np.int32)), (count, count)), indices=source
    )
    found = graph.cheapest(source)
    assert_same(found.costs, np.sort(right[np.isfinite(right)]))
    assert_same(right[found.vertices], found.costs)
    kept = walker.load("kept", ends[:, weights < 0.8], num_vertices=count)
    assert_same(
        graph.bfs(source, where=[("half", "<", 0.4)]).level_sizes, kept.bfs(source).level_sizes
    )
    graph.unload()


@pytest.mark.parametrize(
    ("file", "separator", "names", "least"),
    [
        ("finbench-transfers.csv", "|", ["fromId", "toId", "createTime", "amount"], 1000),
        ("CollegeMsg.txt", " ", ["Source", "Destination", "Timestamp", "Timestamp"], 1_085_000_000),
    ],
)
def test_the_public_tables_agree_with_one_pass_in_time_order(
    any_client, data, file, separator, names, least
):
    path = data / "tables" / file
    rows = (
        pd.read_csv(path, sep=separator, quoting=csv.QUOTE_NONE)[names]
        .astype(object)
        .to_numpy()
        .tolist()
    )
    rows = sorted((row for row in rows if row[3] >= least), key=lambda row: row[2])
    graph = any_client.load(
        "public", path, source_column=names[0], target_column=names[1], edge_columns=names[2:]
    )
    rules = {"ordered_by": names[2], "where": [(names[3], ">=", least)]}
    for source in [row[0] for row in rows[:: len(rows) // 8]]:
        arrival = {source: -1}
        for tail, head, time, _ in rows:
            if arrival.get(tail, time) < time:
                arrival.setdefault(head, time)
        assert set(graph.bfs(source, **rules).vertices.tolist()) == set(arrival)
        returns = any(
            head == source and arrival.get(tail, time) < time for tail, head, time, _ in rows
        )
        cycles = graph.paths(source, source, 4, 50, [names[2]], **rules)
        assert returns or not cycles.paths
        assert all((np.diff(times) > 0).all() for times in cycles.path_columns[names[2]])


def test_the_cheapest_air_routes_are_those_of_networkx(data):
    path = data / "csv/air-routes-latest-edges.csv"
    routes = pd.read_csv(path).query("`~label` == 'route'")
    theirs = nx.from_pandas_edgelist(routes, "~from", "~to", "dist:int", nx.DiGraph)
    found = json.loads(
        run("cheapest", path, "--source", "3", "--cost", "dist", "--edge-type", "route", "--json")
    )
    right = nx.single_source_dijkstra_path_length(theirs, 3, weight="dist:int")
    assert dict(zip(found["ids"], found["costs"], strict=True)) == right


def run(*words, status=0):
    done = subprocess.run(
        ["hopwave", *words, "--devices", "cpu"], capture_output=True, text=True, timeout=120
    )
    assert done.returncode == status, done.stderr
    return done.stdout or done.stderr


def test_the_command_keeps_the_columns_that_it_names_and_writes_their_values(tmp_path):
    file, output = tmp_path / "pays.csv", tmp_path / "out.csv"
    file.write_text(
        "from,to,weight,hop,paid at\na,b,4,=1+1,2024-05-01\na,b,1,,2024-05-03\n"
        "b,c,2,x,2024-05-02 10:00\n"
    )
    timely = ["--ordered-by", "paid at", "--column", "hop", "--column", "paid at"]
    assert 'a -[hop="=1+1" "paid at"=2024-05-01T00:00:00Z]-> b' in run(
        "reach", file, "a", "c", *timely
    )
    assert "in 2 hops, at a cost of 3" in run("reach", file, "a", "c", "--cost", "weight")
    run(
        "paths",
        file,
        "a",
        "c",
        "--max-depth",
        "2",
        "--column",
        "hop",
        "--where",
        "weight in (4, 2)",
        "--output",
        output,
    )
    assert list(csv.reader(output.read_text().splitlines())) == [
        ["path", "hop", "source", "target", "edge_hop"],
        ["1", "1", "a", "b", "'=1+1"],
        ["1", "2", "b", "c", "x"],
    ]
    answer = json.loads(
        run("paths", file, "a", "b", "--max-depth", "1", "--column", "hop", "--json")
    )
    assert [path["columns"] for path in answer["paths"]] == [{"hop": ["=1+1"]}, {"hop": [None]}]
    run(
        "cheapest",
        file,
        "--source",
        "a",
        "--parents",
        "--where",
        "paid at < 2024-05-03",
        "--output",
        output,
    )
    assert output.read_text() == "vertex,cost,parent\na,0,a\nb,4,a\nc,6,b\n"
    within = ("cheapest", file, "--source", "a", "--where", "paid at < 2024-05-03", "--max-cost")
    assert json.loads(run(*within, "5.5", "--json"))["ids"] == ["a", "b"]
    for bad in ("nan", "-1", "cheap"):
        assert "from 0 up" in run(*within, bad, status=2)
    assert "at character 13" in run(
        "bfs", file, "--source", "a", "--where", "hop==x and y<2", status=2
    )
    assert '"hop" is text' in run("bfs", file, "--source", "a", "--where", "hop>=1000", status=1)
