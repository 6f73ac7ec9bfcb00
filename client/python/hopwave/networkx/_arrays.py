"""A NetworkX graph's nodes, arcs and weights as arrays.

A node's number is its position in the graph. An arc is an entry of the adjacency, so parallel edges
make one arc, and an undirected edge makes two.
"""

import contextlib
import functools
import itertools
import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from hopwave._tensors import Array

# Python adds these as the server adds doubles, which hold every integer below _EXACT.
_INTEGERS = {int, bool, np.int64}
_FLOATS = {float, np.float64}
_EXACT = 2**53

# Integer nodes are numbered through a table, if it needs no more than so many entries for each.
_SPARSEST_TABLE = 8


class Numbering:
    def __init__(self, nodes: Iterable[Any]) -> None:
        self.listed = list(nodes)
        self._array = np.fromiter(self.listed, object, len(self.listed))
        if set(map(type, self.listed)) == {int}:
            with contextlib.suppress(OverflowError):
                self._array = self._array.astype(np.int64)
        self._is_integral = self._array.dtype != object
        self._is_identity = self._is_integral and np.array_equal(self._array, np.arange(len(self)))

    def __len__(self) -> int:
        return len(self.listed)

    @functools.cached_property
    def _numbers(self) -> dict[Any, int]:
        return dict(zip(self.listed, itertools.count()))

    def number(self, node: Any) -> int:
        """Of a node that the graph has."""
        return node if self._is_identity and type(node) is int else self._numbers[node]

    def nodes(self, numbers: Array) -> list[Any]:
        nodes: list[Any] = (numbers if self._is_identity else self._array.take(numbers)).tolist()
        return nodes

    def of_neighbors(self, rows: list[Any], count: int) -> Array:
        if self._is_integral:
            least = int(self._array.min())
            span = int(self._array.max()) - least + 1
            if span <= _SPARSEST_TABLE * len(self):
                # An edge may name its end by any equal object, even one that is no integer.
                with contextlib.suppress(TypeError):
                    ids = np.fromiter(itertools.chain.from_iterable(rows), np.int64, count)
                    if self._is_identity:
                        return ids.astype(np.uint32)
                    table = np.empty(span, np.uint32)
                    table[self._array - least] = np.arange(len(self))
                    return table.take(ids - least)
        neighbors = itertools.chain.from_iterable(rows)
        return np.fromiter(map(self._numbers.__getitem__, neighbors), np.uint32, count)


class Arcs:
    """Compressed rows, in the order in which NetworkX visits neighbours."""

    def __init__(self, graph: Any, numbering: Numbering) -> None:
        rows = _rows(graph, numbering)
        self.degrees = np.fromiter(map(len, rows), np.int64, len(rows))
        self._starts = self.degrees.cumsum() - self.degrees
        self.targets = numbering.of_neighbors(rows, int(self.degrees.sum()))

    def sources(self) -> Array:
        return np.arange(len(self.degrees), dtype=np.uint32).repeat(self.degrees)

    def row(self, vertex: int) -> Array:
        start = self._starts[vertex]
        return self.targets[start : start + self.degrees[vertex]]

    def rows(self, vertices: Array) -> Array:
        """End to end."""
        degrees = self.degrees[vertices]
        shifts = (self._starts[vertices] - degrees.cumsum() + degrees).repeat(degrees)
        places: Array = shifts + np.arange(len(shifts))
        return self.targets.take(places)


@dataclass(frozen=True)
class Weights:
    """What is known of an attribute's values."""

    kind: type | None  # Of every sum: int or float, or None if that depends on the path.
    are_integers: bool
    mean: float


def read_weights(graph: Any, numbering: Numbering, name: Any) -> tuple[Array, Weights]:
    """Each arc's least weight. Raises NotImplementedError unless the server's sums are Python's."""
    data: Iterator[Any] = _values(_rows(graph, numbering))
    counts = None
    if graph.is_multigraph():
        bundles = list(data)
        counts, data = np.fromiter(map(len, bundles), np.int64, len(bundles)), _values(bundles)
    values = [attributes.get(name, 1) for attributes in data]
    kinds = set(map(type, values))
    if others := kinds - _INTEGERS - _FLOATS:
        raise NotImplementedError(f"{name!r} has a value of type {others.pop().__name__}")
    try:
        costs = np.array(values, np.float64)
    except OverflowError:
        raise NotImplementedError(f"{name!r} has an integer that no float holds") from None
    with np.errstate(over="ignore", invalid="ignore"):
        total = float(costs.sum())
    if not (costs >= 0).all():
        raise NotImplementedError(f"{name!r} has a value that is negative or not a number")
    if total >= (_EXACT if kinds & _INTEGERS else np.inf):
        raise NotImplementedError(f"the sums of {name!r} are too large to be exact")
    kind = int if kinds <= {int, bool} else float if kinds == {float} else None
    weights = Weights(kind, kinds <= _INTEGERS, total / max(len(costs), 1))
    if counts is not None and len(counts):
        costs = np.minimum.reduceat(costs, counts.cumsum() - counts)
    return costs, weights


def _rows(graph: Any, numbering: Numbering) -> list[Any]:
    adjacency = graph._adj
    if list(adjacency) == numbering.listed:
        return list(adjacency.values())
    return [adjacency[node] for node in numbering.listed]


def _values(mappings: Iterable[Any]) -> Iterator[Any]:
    return itertools.chain.from_iterable(map(operator.methodcaller("values"), mappings))
