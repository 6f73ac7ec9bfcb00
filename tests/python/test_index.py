"""The reachability index at a real server: how it is asked for, shown, and used."""

import json
import re

import networkx as nx
import numpy as np
import pytest

import hopwave
from operation import Watched, eventually
from support import ROOT, Server, command


def citations(random, count):
    """Each vertex cites three of the twenty before it."""
    sources = np.repeat(np.arange(1, count), 3)
    return np.stack([sources, np.maximum(sources - random.integers(1, 21, len(sources)), 0)])


def test_the_manuals_recipe_gives_what_it_says(any_client, monkeypatch):
    monkeypatch.chdir(ROOT)
    code = (ROOT / "docs/dependencies.md").read_text().split("```")[1].removeprefix("python")
    checked, count = re.subn(r"^(\w.*)  # (\[.*)$", r"assert \1 == \2", code, flags=re.M)
    assert count == 4
    exec(checked, {"client": any_client})


def test_yes_or_no_alone_has_no_hops_and_no_paths(client):
    graph = client.load("small", [("a", "b"), ("b", "c"), ("c", "a"), ("d", "a"), ("c", "e")])
    assert graph.describe().index == hopwave.IndexInfo()
    for _ in ["without", "with"]:
        answer = graph.reach(["d", "e", "a", "x"], ["e", "a", "a", "a"], hops=False)
        assert answer.status.tolist() == ["reachable", "unreachable", "reachable", "unknown_vertex"]
        assert (answer.hops, answer.paths) == (None, None)
        assert graph.reach("e", "a", max_depth=2).status.tolist() == ["not_within_depth"]
        assert not graph.reach("d", "e", max_depth=3, hops=False)
        assert not graph.reach("d", "e", avoid=["b"], hops=False)
        assert graph.reach("e", "d", direction="in", hops=False)
        assert graph.reach("e", "d", direction="both").hops.tolist() == [3]
        assert graph.reach_sets([(["e", "d"], ["b"])], hops=False).hops is None
        assert graph.build_index().index.state == "ready"
    assert graph.describe().index.builds == 1
    with pytest.raises(hopwave.InvalidArgument, match="come with hops"):
        graph.reach("a", "b", paths=True, hops=False)


@pytest.mark.parametrize("seed", range(2))
def test_costs_times_and_all_paths_are_the_same_with_it_through_changes(client, seed):
    random = np.random.default_rng(seed)
    edges = np.concatenate([citations(random, 70), random.integers(70, size=(2, 2 * seed))], axis=1)
    columns = {"at": random.integers(1, 50, edges.shape[1])}
    graphs = [client.load(name, edges, edge_columns=columns) for name in ["bare", "indexed"]]
    graphs[1].build_index()
    pairs = random.integers(70, size=(2, 40))
    for _ in range(3):
        answers = []
        for graph in graphs:
            by_cost = graph.reach(*pairs, cost="at")
            in_time = graph.reach(*pairs, ordered_by="at", where=[("at", ">", 5)])
            listed = [graph.paths(*pair, 4).paths for pair in pairs.T[:8].tolist()]
            arrays = [by_cost.status, by_cost.costs, in_time.status, in_time.hops]
            arrays += [path for paths in listed for path in paths]
            answers.append([array.tolist() for array in arrays])
        assert answers[0] == answers[1]
        gone, added = edges[:, random.integers(200, size=3)], random.integers(70, size=(2, 1))
        for graph in graphs:
            graph.change_edges(add=added, columns={"at": [7]}, remove=gone)
    assert graphs[1].describe().index.settled > 40


def test_it_comes_by_itself_follows_changes_and_shows_in_metrics(random):
    count = 3000
    edges = citations(random, count)
    plain = nx.DiGraph(edges.T.tolist())
    pairs = random.integers(count, size=(2, 400))

    def check(graph):
        right = [nx.has_path(plain, *pair) for pair in pairs.T[:100].tolist()]
        assert graph.reach(*pairs, hops=False).reachable[:100].tolist() == right
        return graph.describe().index.state == "ready"

    with Watched() as server:
        graph = server.client.load("g", edges)
        eventually(lambda: check(graph))
        with graph.snapshot() as frozen:
            graph.change_edges(add=[(5, 2000), (9000, 1)])
            graph.reach(0, 1)
            assert check(frozen)
        plain.add_edges_from([(5, 2000), (9000, 1)])
        check(graph)
        graph.remove_vertices([9000])
        assert graph.compact().index.state == "none"  # It numbers the vertices anew.
        eventually(lambda: check(graph))

        index = graph.describe().index
        assert 0.5 < index.share_settled <= 1
        assert 0 < index.bytes <= 96 * count
        labels = '{graph="g",stage="active"}'
        shown = server.metrics()
        names = ["state", "bytes", "pairs_total", "settled_total"]
        values = [shown[f"hopwave_index_{name}{labels}"] for name in names]
        assert values == [2, index.bytes, index.pairs, index.settled]


def test_a_manual_server_builds_only_on_the_command(random, tmp_path):
    with Server("--index", "manual") as server:
        graph = server.client.load("g", citations(random, 3000))
        graph.reach(*random.integers(3000, size=(2, 3000)), hops=False)
        assert graph.describe().index.state == "none"
        assert "Index: ready" in command("build-index", "g", server=server)[1]

        def reach(*words):
            return command("reach", "g", *map(str, words), "--no-hops", server=server)[1]

        assert ": reachable\n" in reach(2999, 0)
        pairs, output = tmp_path / "pairs.txt", tmp_path / "answers.csv"
        pairs.write_text("0 2999\n2999 0\n")
        assert "Hops" not in reach("--pairs", pairs)
        assert "hops" not in json.loads(reach("--pairs", pairs, "--json"))["results"][0]
        reach("--pairs", pairs, "--output", output)
        assert output.read_text().split() == [
            "source,target,status",
            "0,2999,unreachable",
            "2999,0,reachable",
        ]


def test_an_older_snapshot_says_that_it_has_none(any_client):
    graph = any_client.load("held", [(0, 1), (1, 2), (2, 3)])
    with graph.snapshot() as frozen:
        graph.change_edges(add=[(3, 4)])
        graph.build_index()
        frozen.build_index()
        assert (frozen.describe().index.state, graph.describe().index.state) == ("none", "ready")


@pytest.mark.unsanitized
def test_one_that_came_by_itself_gives_way_to_a_load(random):
    def chain(count):
        return np.arange(1, count), np.arange(count - 1)

    with Server("--memory-limit", "64M", devices="cpu") as server:
        client = server.client
        graph = client.load("g", chain(100_000))
        most = max(n for n in range(10_000, 2_000_000, 10_000) if client.estimate(n, n).fits)
        graph.reach(*random.integers(100_000, size=(2, 300)), hops=False)
        eventually(lambda: graph.describe().index.state == "ready")
        assert not client.estimate(most, most).fits
        client.load("large", chain(most - 20_000))
        assert graph.describe().index.state == "none"
