#!/usr/bin/env python3
"""The NetworkX back end beside NetworkX, and beside the Python work that no back end can avoid.

It needs the package installed, for its entry points. The sides take turns, and each answer is
compared with NetworkX's.
"""

import argparse
import functools
import gc
import os
from collections.abc import Callable
from typing import Any

import networkx as nx
import numpy as np
from chosen_work import print_chosen
from served import serve, verify
from turns import Row, faster, in_turns, longer

Options = argparse.Namespace

# Each one's function, whether its graph is directed, and whether it takes a source.
QUERIES = {
    "descendants": (nx.descendants, True, True),
    "lengths": (nx.single_source_shortest_path_length, True, True),
    "dijkstra": (nx.single_source_dijkstra_path_length, True, True),
    "weak": (nx.weakly_connected_components, True, False),
    "strong": (nx.strongly_connected_components, True, False),
    "connected": (nx.connected_components, False, False),
}


@functools.lru_cache(maxsize=1)
def random_graph(directed: bool, nodes: int, edges: int, text: bool, seed: int) -> Any:
    random = np.random.default_rng(seed)
    names = np.array([f"n{i}" if text else i for i in range(nodes)], object)
    sources, targets = names[random.integers(nodes, size=(2, edges))].tolist()
    graph = nx.DiGraph() if directed else nx.Graph()
    graph.add_nodes_from(names.tolist())
    weights = random.integers(1, 100, edges).tolist()
    graph.add_weighted_edges_from(zip(sources, targets, weights, strict=True))
    gc.collect()  # Or the first side to allocate would pay for it.
    return graph


def builder(answer: Any, graph: Any) -> Callable[[], Any]:
    """Makes the answer again, from lists that are ready."""
    if isinstance(answer, dict):
        keys, values = list(answer), list(answer.values())
        return lambda: dict(zip(keys, values, strict=True))
    if isinstance(answer, set):
        members = [node for node in graph if node in answer]
        return lambda: set(members)
    position = {node: i for i, node in enumerate(graph)}
    groups = [sorted(group, key=position.__getitem__) for group in answer]
    return lambda: list(map(set, groups))


def query(work: str, graph: Any, options: Options) -> list[Row]:
    function, _, has_source = QUERIES[work]
    source = max(graph, key=lambda node: len(graph[node]))

    def ask(backend: str) -> Any:
        if has_source:
            return function(graph, source, backend=backend)
        return list(function(graph, backend=backend))

    def comparable(answer: Any) -> Any:
        return set(map(frozenset, answer)) if work == "strong" else answer

    right = ask("networkx")

    sides = {name: functools.partial(ask, name) for name in ("hopwave", "networkx")}
    ms = in_turns(
        {**sides, "result": builder(right, graph)},
        options.rounds,
        lambda side, answer: verify(
            f"{work} from {side}", comparable(answer) == comparable(right), True
        ),
    )
    return [
        faster(work, ms["hopwave"], "NetworkX", ms["networkx"]),
        longer(work, ms["hopwave"], "building the result", ms["result"]),
    ]


def conversion(graph: Any, weight: str | None, options: Options) -> Row:
    """Timed as a first call, whose search stays by its source."""
    source, target = next((u, v) for u, v in graph.edges if u != v)
    right = nx.shortest_path_length(graph, source, target, weight, backend="networkx")

    def convert() -> None:
        if weight is None:
            nx.single_source_shortest_path_length(graph, source, 1, backend="hopwave")
        else:
            nx.single_source_dijkstra_path_length(graph, source, 1, weight, backend="hopwave")

    def one_pass() -> None:
        for _ in graph.edges(data=weight or False):
            pass

    def check(side: str, _: None) -> None:
        if side == "hopwave":
            found = nx.shortest_path_length(graph, source, target, weight, backend="hopwave")
            verify("length after a conversion", found, right)
            graph.__networkx_cache__.clear()

    ms = in_turns({"hopwave": convert, "pass": one_pass}, options.rounds, check)
    work = f"converting a {type(graph).__name__}{' with weights' if weight else ''}"
    return longer(work, ms["hopwave"], "a pass over its edges", ms["pass"])


def measure(work: str, options: Options) -> list[Row]:
    if "hopwave" not in nx.config.backends:
        raise SystemExit("NetworkX does not find the back end: pip install ./client/python")
    directed = QUERIES[work][1] if work in QUERIES else work == "convert"
    graph = random_graph(directed, options.nodes, options.edges, options.text, options.seed)
    with serve(options.devices, options.threads) as server:
        os.environ["HOPWAVE_SERVER"] = server.address
        graph.__networkx_cache__.clear()
        if work in QUERIES:
            return query(work, graph, options)
        return [conversion(graph, weight, options) for weight in (None, "weight")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=500_000)
    parser.add_argument("--edges", type=int, default=5_000_000)
    parser.add_argument("--text", action="store_true", help="nodes are strings, not integers")
    parser.add_argument("--rounds", type=int, default=3)
    nx.config.warnings_to_ignore.add("cache")
    print_chosen(parser, ["convert", *QUERIES, "convert-undirected"], measure)


if __name__ == "__main__":
    main()
