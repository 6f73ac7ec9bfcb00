"""Paths that repeat no node.

NetworkX yields them one at a time, depth first, and there may be too many to list. So the server
finds how far each node is from the targets, and a walk in NetworkX's order takes only the arcs from
which a target is still in reach.
"""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from hopwave.networkx._converted import BadArgument, Converted
from hopwave.networkx._functions import implements
from hopwave.networkx._searches import Path, depth_limit

Edge = tuple[Any, ...]


@implements("meeting")
def all_simple_paths(G: Converted, source: Any, target: Any, cutoff: Any = None) -> Iterator[Path]:
    for edges in all_simple_edge_paths(G, source, target, cutoff):
        yield [source, *(edge[1] for edge in edges)]


@implements("meeting")
def all_simple_edge_paths(
    G: Converted, source: Any, target: Any, cutoff: Any = None
) -> Iterator[list[Edge]]:
    start = G.number(source)
    try:
        targets = {target} if target in G.original else set(target)
    except TypeError:
        raise BadArgument from None
    ends = {G.number(node) for node in targets if node in G.original}
    if cutoff is not None and cutoff < 0:
        return
    if start in ends:
        yield []
        ends.remove(start)
    depth = depth_limit(G, cutoff)
    if ends and depth != 0:
        yield from _walk(G, start, ends, depth or len(G.original))


def _walk(G: Converted, start: int, ends: set[int], depth: int) -> Iterator[list[Edge]]:
    near = G.ask(lambda graph: graph.bfs(list(ends), depth - 1, "in", avoid=[start]))
    hops_to_end = np.full(len(G.numbering), depth)
    hops_to_end[near.vertices] = near.distances
    nodes, adjacency, has_keys = G.numbering.listed, G.original._adj, G.is_multigraph()

    @functools.cache
    def steps(vertex: int, hops_left: int) -> list[tuple[int, Edge]]:
        row, u = G.arcs.row(vertex), nodes[vertex]
        useful = [(step, nodes[step]) for step in row[hops_to_end[row] < hops_left].tolist()]
        if has_keys:
            return [(step, (u, v, key)) for step, v in useful for key in adjacency[u][v]]
        return [(step, (u, v)) for step, v in useful]

    taken: dict[int, Edge] = {}  # By the vertex that each leads to, which is never `start`.
    choices = [iter(steps(start, depth))]
    while choices:
        for vertex, edge in choices[-1]:
            if vertex in taken:
                continue
            if vertex in ends:
                yield [*taken.values(), edge]
                if all(end == vertex or end in taken for end in ends):
                    continue
            taken[vertex] = edge
            choices.append(iter(steps(vertex, depth - len(taken))))
            break
        else:
            choices.pop()
            if taken:
                taken.popitem()
