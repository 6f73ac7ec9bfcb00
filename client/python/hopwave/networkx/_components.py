"""Connected, weak and strong components. NetworkX checks the graph's direction before it calls."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from hopwave._tensors import Array
from hopwave.networkx._arrays import Arcs
from hopwave.networkx._converted import BadArgument, Converted
from hopwave.networkx._functions import implements
from hopwave.networkx._searches import search
from hopwave.traversal_results import Components

_MOST_WALKED = 4096  # The vertices of a strong component.


def _grouped(found: Components) -> Array:
    """The vertices, one component after another."""
    # NumPy sorts 16-bit keys by radix.
    labels = found.labels.astype(np.uint16) if len(found.sizes) <= 1 << 16 else found.labels
    return labels.argsort(kind="stable")


def _weak(G: Converted) -> Iterator[set[Any]]:
    if len(G.original):
        found = G.ask(lambda graph: graph.components())
        nodes = iter(G.numbering.nodes(_grouped(found)))
        for size in found.sizes.tolist():
            yield set(itertools.islice(nodes, size))


def _as_finished(arcs: Arcs, found: Components, grouped: Array, bounds: list[int]) -> Iterator[int]:
    """The strong components, in the order in which a depth-first search is done with them.

    Callers rely on each coming after those that it reaches. The search need not go through one that
    no arc leaves. It takes a large one whole too, and only then may depart from NetworkX's order.
    """
    narrow = found.labels.astype(np.uint32)
    owners = narrow.repeat(arcs.degrees)
    leaving = np.flatnonzero(owners != narrow.take(arcs.targets))
    leaving = leaving[owners[leaving].argsort(kind="stable")]
    ways_out, counts = (
        arcs.targets[leaving].data,
        np.bincount(owners[leaving], minlength=len(found.sizes)),
    )
    firsts = np.append(0, counts.cumsum()).data

    labels, targets = narrow.data, arcs.targets.data
    is_walked = ((counts > 0) & (found.sizes <= _MOST_WALKED)).data
    rows = np.append(0, arcs.degrees.cumsum()).data
    seen, entered = bytearray(len(narrow)), bytearray(len(found.sizes))
    is_seen: Callable[[int], int] = seen.__getitem__
    unseen = functools.partial(itertools.filterfalse, is_seen)

    # For each vertex on the way: the neighbours to come, and the component if it was its first.
    stack: list[tuple[Iterator[int], int | None]] = [(unseen(range(len(seen))), None)]
    while stack:
        for vertex in stack[-1][0]:
            seen[vertex], label = True, labels[vertex]
            if is_walked[label]:
                neighbors = unseen(targets[rows[vertex] : rows[vertex + 1]])
                stack.append((neighbors, None if entered[label] else label))
                entered[label] = True
                break
            if bounds[label + 1] - bounds[label] > 1:
                np.frombuffer(seen, bool)[grouped[bounds[label] : bounds[label + 1]]] = True
            if firsts[label] < firsts[label + 1]:
                stack.append((unseen(ways_out[firsts[label] : firsts[label + 1]]), label))
                break
            yield label
        else:
            if (finished := stack.pop()[1]) is not None:
                yield finished


def _count(G: Converted, strong: bool) -> int:
    if not len(G.original):
        return 0
    return len(G.ask(lambda graph: graph.components(strong=strong, labels=False)).sizes)


def _is_one(G: Converted, strong: bool) -> bool:
    if not len(G.original):
        raise BadArgument
    return _count(G, strong) == 1


@implements("whole")
def connected_components(G: Converted) -> Iterator[set[Any]]:
    return _weak(G)


@implements("whole")
def weakly_connected_components(G: Converted) -> Iterator[set[Any]]:
    return _weak(G)


@implements("whole")
def strongly_connected_components(G: Converted) -> Iterator[set[Any]]:
    if len(G.original):
        found = G.ask(lambda graph: graph.components(strong=True))
        grouped, bounds = _grouped(found), [0, *found.sizes.cumsum().tolist()]
        nodes = G.numbering.nodes(grouped)
        for label in _as_finished(G.arcs, found, grouped, bounds):
            yield set(nodes[bounds[label] : bounds[label + 1]])


@implements("whole")
def number_connected_components(G: Converted) -> int:
    return _count(G, strong=False)


@implements("whole")
def number_weakly_connected_components(G: Converted) -> int:
    return _count(G, strong=False)


@implements("whole")
def number_strongly_connected_components(G: Converted) -> int:
    return _count(G, strong=True)


@implements("out")
def is_connected(G: Converted) -> bool:
    return _is_one(G, strong=False)


@implements("whole")
def is_weakly_connected(G: Converted) -> bool:
    return _is_one(G, strong=False)


@implements("out")
def is_strongly_connected(G: Converted) -> bool:
    return _is_one(G, strong=True)


@implements("out")
def node_connected_component(G: Converted, n: Any) -> set[Any]:
    return set(G.numbering.nodes(search(G, n).vertices))
