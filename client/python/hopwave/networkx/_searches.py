"""Reachability, layers, and paths of the fewest edges."""

import math
from collections.abc import Iterator
from typing import Any

import networkx as nx
import numpy as np

from hopwave._selections import Direction
from hopwave._tensors import Array
from hopwave.networkx._converted import Converted
from hopwave.networkx._functions import implements
from hopwave.traversal_results import BfsResult

Path = list[Any]


def depth_limit(G: Converted, cutoff: Any) -> int | None:
    """NetworkX takes another step while it is short of the cutoff, so a fraction rounds up."""
    return None if cutoff is None or cutoff >= len(G.original) else math.ceil(max(cutoff, 0))


def search(
    G: Converted, node: Any, cutoff: Any = None, way: Direction = "out", parents: bool = False
) -> BfsResult:
    start, depth = G.number(node), depth_limit(G, cutoff)
    return G.ask(lambda graph: graph.bfs(start, depth, way, parents=parents))


def hops_from(G: Converted, node: Any, cutoff: Any, way: Direction) -> dict[Any, int]:
    found = search(G, node, cutoff, way)
    return dict(zip(G.numbering.nodes(found.vertices), found.distances.tolist(), strict=True))


def paths_from(G: Converted, node: Any, cutoff: Any, way: Direction) -> dict[Any, Path]:
    found = search(G, node, cutoff, way, parents=True)
    nodes, parents = G.numbering.nodes(found.vertices[1:]), G.numbering.nodes(found.parents[1:])
    paths = {node: [node]}
    for child, parent in zip(nodes, parents, strict=True):
        paths[child] = [child, *paths[parent]] if way == "in" else [*paths[parent], child]
    return paths


@implements("meeting")
def has_path(G: Converted, source: Any, target: Any) -> bool:
    ends = G.number(source), G.number(target)
    return bool(G.ask(lambda graph: graph.reach(*ends, hops=False)))


@implements("out")
def descendants(G: Converted, source: Any) -> set[Any]:
    return set(G.numbering.nodes(search(G, source).vertices[1:]))


@implements("in")
def ancestors(G: Converted, source: Any) -> set[Any]:
    return set(G.numbering.nodes(search(G, source, way="in").vertices[1:]))


@implements("out")
def descendants_at_distance(G: Converted, source: Any, distance: Any) -> set[Any]:
    found = search(G, source, distance)
    return set(G.numbering.nodes(found.vertices[found.distances == float(distance)]))


@implements("out")
def bfs_layers(G: Converted, sources: Any) -> Iterator[list[Any]]:
    if sources in G.original:
        sources = [sources]
    elif isinstance(sources, Iterator):
        sources = list(sources)
    first = list(set(sources))
    if not first or not all(node in G.original for node in first):
        # As BadArgument would, but the caller's iterator is used up.
        yield from nx.bfs_layers(G.original, sources, backend="networkx")
        return
    layer: Array = np.array([G.number(node) for node in first])
    yield first
    found = G.ask(lambda graph: graph.bfs(layer))
    # The server gives a layer in no set order. NetworkX's is that of the first arc into each node.
    first_arc = np.full(len(G.numbering), len(G.arcs.targets))
    for members in np.split(found.vertices, found.level_sizes.cumsum()[:-1])[1:]:
        if len(members) > 1:
            targets = G.arcs.rows(layer)
            np.minimum.at(first_arc, targets, np.arange(len(targets)))
            members = members[first_arc[members].argsort()]
        layer = members
        yield G.numbering.nodes(layer)


@implements("meeting")
def bidirectional_shortest_path(G: Converted, source: Any, target: Any) -> Path:
    ends = G.number(source), G.number(target)
    (path,) = G.ask(lambda graph: graph.reach(*ends, paths=True)).paths or [None]
    if path is None:
        raise nx.NetworkXNoPath(f"No path between {source} and {target}.")
    return G.numbering.nodes(path)


@implements("out")
def single_source_shortest_path_length(
    G: Converted, source: Any, cutoff: Any = None
) -> dict[Any, int]:
    return hops_from(G, source, cutoff, "out")


@implements("in")
def single_target_shortest_path_length(
    G: Converted, target: Any, cutoff: Any = None
) -> dict[Any, int]:
    return hops_from(G, target, cutoff, "in")


@implements("out")
def single_source_shortest_path(G: Converted, source: Any, cutoff: Any = None) -> dict[Any, Path]:
    return paths_from(G, source, cutoff, "out")


@implements("in")
def single_target_shortest_path(G: Converted, target: Any, cutoff: Any = None) -> dict[Any, Path]:
    return paths_from(G, target, cutoff, "in")


@implements("out")
def all_pairs_shortest_path_length(
    G: Converted, cutoff: Any = None
) -> Iterator[tuple[Any, dict[Any, int]]]:
    for node in G.original:
        yield node, hops_from(G, node, cutoff, "out")


@implements("out")
def all_pairs_shortest_path(
    G: Converted, cutoff: Any = None
) -> Iterator[tuple[Any, dict[Any, Path]]]:
    for node in G.original:
        yield node, paths_from(G, node, cutoff, "out")
