"""A NetworkX graph, with its copies on the server."""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import networkx as nx

from hopwave._tensors import Array
from hopwave.errors import NotFound, ResourceExhausted
from hopwave.graph import Graph
from hopwave.networkx._arrays import Arcs, Numbering, Weights, read_weights
from hopwave.networkx._session import session

R = TypeVar("R")

COST = "cost"  # The column that holds the weights.
HOPS = object()  # In place of an attribute's name, which may be anything, even None.


class BadArgument(Exception):
    """The call is one that NetworkX refuses, and NetworkX is to say how."""


class _Copy:
    """The arcs and at most one attribute, on the server until this object is dropped."""

    def __init__(self, arcs: Arcs, is_directed: bool, costs: Array | None) -> None:
        sources, targets = arcs.sources(), arcs.targets
        if not is_directed:
            once = sources <= targets
            sources, targets = sources[once], targets[once]
            costs = None if costs is None else costs[once]
        self.session = session()
        self.graph = self.session.load(
            self,
            (sources, targets),
            undirected=not is_directed,
            num_vertices=len(arcs.degrees),
            edge_columns=None if costs is None else {COST: costs},
        )


class Converted:
    """What NetworkX caches, and passes to the back end's functions. Threads may share one."""

    __networkx_backend__ = "hopwave"

    def __init__(self, graph: Any) -> None:
        self.original = _twin(graph)
        self.weights: dict[Any, Weights] = {}
        self.refusals: dict[Any, str] = {}
        self._copies: dict[Any, _Copy] = {}
        self._loading = threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """A graph is pickled with its cache. None is a miss there, and needs no Hopwave to load."""
        return type(None), ()

    def is_directed(self) -> bool:
        return bool(self.original.is_directed())

    def is_multigraph(self) -> bool:
        return bool(self.original.is_multigraph())

    @functools.cached_property
    def numbering(self) -> Numbering:
        return Numbering(self.original)

    @functools.cached_property
    def arcs(self) -> Arcs:
        return Arcs(self.original, self.numbering)

    def number(self, node: Any) -> int:
        if node not in self.original:
            raise BadArgument
        return self.numbering.number(node)

    def current(self) -> "Converted":
        """Nothing clears a view's cache when the graph under it changes, so none is trusted."""
        return Converted(self.original) if is_view(self.original) else self

    def prepare(self, attributes: Iterable[Any]) -> None:
        """A refusal is left to the call: from here, NetworkX would hold it against others too."""
        if len(self.original) and not is_view(self.original):
            with contextlib.suppress(NotImplementedError):
                for weight in list(attributes) or [HOPS]:
                    self._copy(weight)

    def is_loaded(self, weight: Any) -> bool:
        return bool(self._copies) if weight is HOPS else weight in self._copies

    def weights_of(self, weight: Any) -> Weights:
        """Raises NotImplementedError if the server cannot add them."""
        self._copy(weight)
        return self.weights[weight]

    def ask(self, question: Callable[[Graph], R], weight: Any = HOPS) -> R:
        copy = self._copy(weight)
        try:
            return question(copy.graph)
        except NotFound:  # The server has restarted, or someone has unloaded the graph.
            with self._loading:
                self._copies = {name: one for name, one in self._copies.items() if one is not copy}
            copy = self._copy(weight)
            return question(copy.graph)

    def _copy(self, weight: Any) -> _Copy:
        with self._loading:
            if weight in self.refusals:
                raise NotImplementedError(self.refusals[weight])
            current = session()
            for name, copy in self._copies.items():
                if copy.session is current and (weight is HOPS or name == weight):
                    return copy
            costs = None if weight is HOPS else self._read(weight)
            try:
                copy = _Copy(self.arcs, self.is_directed(), costs)
            except ResourceExhausted as error:
                raise NotImplementedError(str(error)) from error
            self._copies.pop(HOPS, None)  # Any copy serves for hops.
            self._copies[weight] = copy
            return copy

    def _read(self, weight: Any) -> Array:
        try:
            costs, self.weights[weight] = read_weights(self.original, self.numbering, weight)
        except NotImplementedError as refusal:
            self.refusals[weight] = str(refusal)
            raise
        return costs


def is_view(graph: Any) -> bool:
    return hasattr(graph, "_graph") and nx.is_frozen(graph)


def is_cacheable(graph: Any) -> bool:
    has_cache = getattr(graph, "__networkx_cache__", None) is not None
    return bool(nx.config.cache_converted_graphs) and has_cache and not is_view(graph)


def cached(graph: Any) -> Converted | None:
    """NetworkX has a key for each choice of attributes, and one conversion serves them all."""
    if isinstance(graph, Converted):
        return graph
    if not is_cacheable(graph):
        return None
    entries = list(graph.__networkx_cache__.get("backends", {}).get("hopwave", {}).values())
    return next((entry for entry in entries if isinstance(entry, Converted)), None)


def _twin(graph: Any) -> Any:
    """Shares the graph's dictionaries, but not its cache or the views that point back to it.

    The cache holds the conversion. Were that to hold the graph, only the cycle collector could
    free the server's memory.
    """
    kind = type(graph)
    twin = object.__new__(kind)
    for name, value in vars(graph).items():
        if not isinstance(getattr(kind, name, None), functools.cached_property):
            vars(twin)[name] = value
    twin.__networkx_cache__ = None
    return twin
