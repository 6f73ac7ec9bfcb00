"""Paths of the least weight, and their lengths."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import networkx as nx
import numpy as np

from hopwave._selections import Direction
from hopwave.networkx._converted import COST, BadArgument, Converted
from hopwave.networkx._functions import implements
from hopwave.networkx._searches import Path

T = TypeVar("T")


class Tree:
    """The cheapest ways from some sources, or with "in" to them."""

    def __init__(
        self,
        G: Converted,
        sources: Any,
        cutoff: Any,
        weight: Any,
        way: Direction = "out",
        with_paths: bool = False,
    ) -> None:
        starts = _numbers(G, sources)
        self._graph, self._weight, self._is_reversed = G, weight, way == "in"
        self._sources = list(sources)
        self._kind = G.weights_of(weight).kind
        parents = with_paths or self._kind is None
        most = None if cutoff is None else max(float(cutoff), 0.0)
        found = G.ask(
            lambda graph: graph.cheapest(starts, COST, most, parents, direction=way), weight
        )
        # Below zero, a cutoff bars even the edges that weigh nothing.
        kept = np.isin(found.vertices, starts) if most == 0 and cutoff < 0 else slice(None)
        self.nodes = G.numbering.nodes(found.vertices[kept])
        self._costs = found.costs[kept]
        self._parents = G.numbering.nodes(found.parents[kept]) if parents else []

    def lengths(self) -> dict[Any, Any]:
        if self._kind is None:
            weigh = _weigher(self._graph, self._weight)
            if self._is_reversed:
                return self._grow(lambda _: 0, lambda sum_, u, v: sum_ + weigh(v, u))
            return self._grow(lambda _: 0, lambda sum_, u, v: sum_ + weigh(u, v))
        costs = self._costs.astype(np.int64) if self._kind is int else self._costs
        lengths = dict(zip(self.nodes, costs.tolist(), strict=True))
        lengths.update(dict.fromkeys(self._sources, 0))
        return lengths

    def paths(self) -> dict[Any, Path]:
        if self._is_reversed:
            return self._grow(lambda source: [source], lambda path, _, node: [node, *path])
        return self._grow(lambda source: [source], lambda path, _, node: [*path, node])

    def _grow(self, start: Callable[[Any], T], extend: Callable[[T, Any, Any], T]) -> dict[Any, T]:
        """A value for each node, from its parent's. At an equal cost the parent may come later."""
        parent_of = dict(zip(self.nodes, self._parents, strict=True))
        values = {source: start(source) for source in self._sources}
        for node in self.nodes:
            waiting = []
            while node not in values:
                waiting.append(node)
                node = parent_of[node]
            for child in reversed(waiting):
                values[child] = extend(values[node], node, child)
                node = child
        return values


def _numbers(G: Converted, sources: Any) -> list[int]:
    if not sources:
        raise BadArgument
    return [G.number(source) for source in sources]


def _weigher(G: Converted, weight: Any) -> Callable[[Any, Any], Any]:
    """Gives an arc's weight as the graph has it, so that sums have NetworkX's types."""
    adjacency = G.original._adj
    if G.is_multigraph():
        return lambda u, v: min(edge.get(weight, 1) for edge in adjacency[u][v].values())
    return lambda u, v: adjacency[u][v].get(weight, 1)


def _route(G: Converted, sources: Any, target: Any, weight: Any) -> tuple[Any, Path] | None:
    starts = _numbers(G, sources)
    if target in sources:
        return 0, [target]
    G.weights_of(weight)  # With weights that we decline, NetworkX may raise another error.
    if target not in G.original._node:
        return None
    ends = [(starts, G.number(target))]
    answer = G.ask(lambda graph: graph.reach_sets(ends, paths=True, cost=COST), weight)
    (numbers,) = answer.paths or [None]
    if numbers is None:
        return None
    path, length = G.numbering.nodes(numbers), 0
    # sum() makes up for rounding from Python 3.12 on, and NetworkX does not.
    for step in itertools.starmap(_weigher(G, weight), itertools.pairwise(path)):
        length += step
    return length, path


def route_between(G: Converted, source: Any, target: Any, weight: Any) -> tuple[Any, Path]:
    """With the errors of NetworkX's search from both ends."""
    _numbers(G, [source, target])
    if route := _route(G, [source], target, weight):
        return route
    raise nx.NetworkXNoPath(f"No path between {source} and {target}.")


@implements("meeting")
def bidirectional_dijkstra(
    G: Converted, source: Any, target: Any, weight: Any = "weight"
) -> tuple[Any, Path]:
    _numbers(G, [source, target])
    if not G.weights_of(weight).are_integers:
        raise NotImplementedError("how NetworkX rounds this length depends on where searches meet")
    return route_between(G, source, target, weight)


@implements("out")
def dijkstra_path(G: Converted, source: Any, target: Any, weight: Any = "weight") -> Any:
    return single_source_dijkstra(G, source, target, weight=weight)[1]


@implements("out")
def dijkstra_path_length(G: Converted, source: Any, target: Any, weight: Any = "weight") -> Any:
    if route := _route(G, [source], target, weight):
        return route[0]
    raise nx.NetworkXNoPath(f"Node {target} not reachable from {source}")


@implements("out")
def multi_source_dijkstra(
    G: Converted, sources: Any, target: Any = None, cutoff: Any = None, weight: Any = "weight"
) -> tuple[Any, Any]:
    if target is None:
        tree = Tree(G, sources, cutoff, weight, with_paths=True)
        return tree.lengths(), tree.paths()
    route = _route(G, sources, target, weight)
    if route and (cutoff is None or route[0] <= cutoff or target in sources):
        return route
    raise nx.NetworkXNoPath(f"No path to {target}.")


@implements("out")
def multi_source_dijkstra_path(
    G: Converted, sources: Any, cutoff: Any = None, weight: Any = "weight"
) -> dict[Any, Path]:
    return Tree(G, sources, cutoff, weight, with_paths=True).paths()


@implements("out")
def multi_source_dijkstra_path_length(
    G: Converted, sources: Any, cutoff: Any = None, weight: Any = "weight"
) -> dict[Any, Any]:
    return Tree(G, sources, cutoff, weight).lengths()


@implements("out")
def single_source_dijkstra(
    G: Converted, source: Any, target: Any = None, cutoff: Any = None, weight: Any = "weight"
) -> tuple[Any, Any]:
    return multi_source_dijkstra(G, {source}, target, cutoff, weight)


@implements("out")
def single_source_dijkstra_path(
    G: Converted, source: Any, cutoff: Any = None, weight: Any = "weight"
) -> dict[Any, Path]:
    return multi_source_dijkstra_path(G, {source}, cutoff, weight)


@implements("out")
def single_source_dijkstra_path_length(
    G: Converted, source: Any, cutoff: Any = None, weight: Any = "weight"
) -> dict[Any, Any]:
    return multi_source_dijkstra_path_length(G, {source}, cutoff, weight)


def _from_each(
    G: Converted, search: Callable[..., T], cutoff: Any, weight: Any
) -> Iterator[tuple[Any, T]]:
    if len(G.original):
        G.weights_of(weight)  # Once NetworkX has the generator, it is too late to decline.
    return ((node, search(G, node, cutoff=cutoff, weight=weight)) for node in G.original)


@implements("out")
def all_pairs_dijkstra(G: Converted, cutoff: Any = None, weight: Any = "weight") -> Iterator[Any]:
    return _from_each(G, single_source_dijkstra, cutoff, weight)


@implements("out")
def all_pairs_dijkstra_path(
    G: Converted, cutoff: Any = None, weight: Any = "weight"
) -> Iterator[Any]:
    return _from_each(G, single_source_dijkstra_path, cutoff, weight)


@implements("out")
def all_pairs_dijkstra_path_length(
    G: Converted, cutoff: Any = None, weight: Any = "weight"
) -> Iterator[Any]:
    return _from_each(G, single_source_dijkstra_path_length, cutoff, weight)
