"""Whether the back end can answer a call exactly, and whether it would be the quicker.

Each gives True, or else the reason why not, which NetworkX logs.
"""

import functools
import itertools
import math
import numbers
import os
import warnings
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import networkx as nx

from hopwave.errors import Error
from hopwave.networkx._converted import HOPS, Converted, cached, is_cacheable
from hopwave.networkx._functions import FUNCTIONS
from hopwave.networkx._session import session

# In arcs that NetworkX reads: the price of a round trip, the least search that is taken to spread
# over much of its graph, and the least graph that repays a conversion.
_CALL_ARCS = 3_000
_WIDE_ARCS = 30_000
_CONVERSION_ARCS = 200_000

_CLASSES = (nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph)
_READERS = {
    name: {getattr(kind, name, None) for kind in _CLASSES}
    for name in ("__getitem__", "__iter__", "adj", "succ", "pred", "neighbors", "predecessors")
}


class _Call:
    """A call's arguments, by their meaning. Raises TypeError if the function takes no such ones."""

    def __init__(self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
        bound = FUNCTIONS[name].signature.bind(*args, **kwargs)
        bound.apply_defaults()
        self.given = given = bound.arguments
        self.converted = cached(given["G"])
        self.graph = given["G"].original if isinstance(given["G"], Converted) else given["G"]
        self.cutoff = given.get("cutoff", given.get("radius", given.get("distance")))
        self.weight = given.get("distance") if name == "ego_graph" else given.get("weight")
        if self.weight is None and "dijkstra" not in name:
            self.weight = HOPS


def can_run(name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> bool | str:
    """It reads no edge. Weights that are unfit are declined by the first call that reads them."""
    if name not in FUNCTIONS:
        return "the back end lacks this function"
    try:
        call = _Call(name, args, kwargs)
        hash(call.weight)
    except TypeError as error:
        return str(error)
    if not _is_plain(call.graph):
        return "the graph's class has its own way to list neighbours"
    if call.cutoff is not None and not _is_float(call.cutoff):
        return "the limit is not a number that a float holds"
    if name == "descendants_at_distance" and call.cutoff is None:
        return "the distance is not a number"
    if call.weight is HOPS:
        return True
    if callable(call.weight):
        return "the server cannot call a function for each weight"
    if call.given.get("method") == "bellman-ford":
        return "the server has no Bellman-Ford search"
    if not isinstance(call.given.get("sources", ()), Collection):
        return "the sources are not a collection"
    if call.given.get("undirected") and call.graph.is_directed():
        return "NetworkX keeps only one of the weights of two opposite edges"
    return call.converted.refusals.get(call.weight, True) if call.converted else True


def _is_plain(graph: Any) -> bool:
    kind = type(graph)
    return kind in _CLASSES or (
        isinstance(graph, nx.Graph)
        and all(getattr(kind, name, None) in known for name, known in _READERS.items())
    )


def _is_float(value: Any) -> bool:
    try:
        return isinstance(value, numbers.Real) and bool(float(value) == value)
    except OverflowError:
        return False


def should_run(name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> bool | str:
    """For a call that `can_run` takes. It looks a little ahead, to see how far a search goes."""
    call = _Call(name, args, kwargs)
    is_loaded = call.converted is not None and call.converted.is_loaded(call.weight)
    if not is_loaded and not is_cacheable(call.graph):
        return "the graph would be converted for this call alone"
    least = _CALL_ARCS if is_loaded else _WIDE_ARCS
    if FUNCTIONS[name].extent != "whole" and (reason := _why_narrow(name, call, is_loaded, least)):
        return reason
    if not _has_arcs(call.graph, least if is_loaded else _CONVERSION_ARCS):
        return "the graph is small"
    return _has_server(os.environ.get("HOPWAVE_SERVER")) or "there is no server"


@functools.cache
def _has_server(_address: str | None) -> bool:
    """A program that names no back end goes on in NetworkX, and is told so once."""
    try:
        session().check()
    except Error as error:
        warnings.warn(f"NetworkX runs without Hopwave: {error}", RuntimeWarning, stacklevel=2)
        return False
    return True


def _why_narrow(name: str, call: _Call, is_loaded: bool, least: int) -> str | None:
    graph, given, extent = call.graph, call.given, FUNCTIONS[name].extent
    forward, backward = graph._adj, graph._pred if graph.is_directed() else graph._adj
    sources = _nodes(graph, given.get("sources", given.get("source", given.get("n"))))
    targets = _nodes(graph, given.get("target"))
    depth = math.inf if call.cutoff is None else call.cutoff
    if call.weight is not HOPS and call.cutoff is not None:
        if call.converted is None or not is_loaded:
            return "a search with a cutoff may read less than a conversion would"
        mean = call.converted.weights[call.weight].mean
        depth = depth / mean if mean else math.inf

    if name.startswith("all_simple"):  # NetworkX tries every way, and does not stop at a target.
        is_wide = _spreads(forward, sources, set(), depth, least)
    elif extent == "meeting" and sources and targets:
        if not is_loaded and call.weight is HOPS:
            return "searches from both ends read less than a conversion would"
        is_wide = _spreads(forward, sources, targets, depth, least // 2)
        is_wide = is_wide and _spreads(backward, targets, sources, depth, least // 2)
    elif extent == "in" or (targets and not sources):
        is_wide = _spreads(backward, sources or targets, set(), depth, least)
    else:
        if all(given.get(end) is None for end in ("source", "sources", "n", "target")):
            sources = set(itertools.islice(graph, 1))  # The first stands for them all.
        is_wide = _spreads(forward, sources, targets, depth, least)
    return None if is_wide else "the search reads few edges"


def _nodes(graph: Any, given: Any) -> set[Any]:
    """Of one node or several. An iterator is left unread."""
    if given in graph:
        return {given}
    return {node for node in given if node in graph} if isinstance(given, Collection) else set()


def _spreads(adjacency: Any, sources: set[Any], targets: set[Any], depth: Any, arcs: int) -> bool:
    """Whether a search reads so many arcs before it ends or finds a target."""
    seen, frontier = set(sources), sources
    while frontier and depth > 0 and targets.isdisjoint(frontier):
        rows = [adjacency[node] for node in frontier]
        arcs -= len(rows) + sum(map(len, rows))
        if arcs <= 0:
            return True
        frontier = set().union(*rows) - seen
        seen |= frontier
        depth -= 1
    return False


def _has_arcs(graph: Any, least: int) -> bool:
    """Nodes count too, as NetworkX pays for each."""
    return len(graph) >= least or len(graph) + sum(map(len, graph._adj.values())) >= least
