"""The functions that search by hops or by weight, as their arguments say."""

from typing import Any

from hopwave._selections import Direction
from hopwave.networkx import _dijkstra, _searches
from hopwave.networkx._converted import BadArgument, Converted
from hopwave.networkx._functions import implements


def _check_method(method: Any) -> None:
    """`can_run` lets Bellman-Ford through only without a weight, when it means nothing."""
    if method not in ("dijkstra", "bellman-ford"):
        raise BadArgument


def _one_end(source: Any, target: Any) -> tuple[Any, Direction]:
    return (source, "out") if target is None else (target, "in")


@implements("meeting")
def shortest_path(
    G: Converted,
    source: Any = None,
    target: Any = None,
    weight: Any = None,
    method: Any = "dijkstra",
) -> Any:
    _check_method(method)
    if source is None and target is None:
        if weight is None:
            return _searches.all_pairs_shortest_path(G)
        return _dijkstra.all_pairs_dijkstra_path(G, weight=weight)
    if source is None or target is None:
        node, way = _one_end(source, target)
        if weight is None:
            return _searches.paths_from(G, node, None, way)
        return _dijkstra.Tree(G, [node], None, weight, way, with_paths=True).paths()
    if weight is None:
        return _searches.bidirectional_shortest_path(G, source, target)
    return _dijkstra.route_between(G, source, target, weight)[1]


@implements("meeting")
def shortest_path_length(
    G: Converted,
    source: Any = None,
    target: Any = None,
    weight: Any = None,
    method: Any = "dijkstra",
) -> Any:
    _check_method(method)
    if source is None and target is None:
        if weight is None:
            return _searches.all_pairs_shortest_path_length(G)
        return _dijkstra.all_pairs_dijkstra_path_length(G, weight=weight)
    if source is None or target is None:
        node, way = _one_end(source, target)
        if weight is None:
            return _searches.hops_from(G, node, None, way)
        return _dijkstra.Tree(G, [node], None, weight, way).lengths()
    if weight is None:
        return len(_searches.bidirectional_shortest_path(G, source, target)) - 1
    return _dijkstra.dijkstra_path_length(G, source, target, weight)


@implements("out")
def ego_graph(
    G: Converted,
    n: Any,
    radius: Any = 1,
    center: Any = True,
    undirected: Any = False,
    distance: Any = None,
) -> Any:
    if distance is None:
        found = _searches.search(G, n, radius, "both" if undirected else "out")
        nodes = G.numbering.nodes(found.vertices)
    else:
        nodes = _dijkstra.Tree(G, [n], radius, distance).nodes
    return G.original.subgraph(nodes if center else set(nodes) - {n}).copy()
