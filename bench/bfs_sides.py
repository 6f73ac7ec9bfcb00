"""Hopwave's whole search, and its peers'. Each side times itself, and checks its answer."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np
from graph_set import UNREACHED, Array, Graph
from served import gap_on, number_after, verify

import hopwave

T = TypeVar("T")

TRIALS = 3
LONG_ENOUGH_MS = 500

# From a root and the right distances to the best of some times, in ms and by name.
Side = Callable[[int, Array], dict[str, float]]


def timed(call: Callable[[], T]) -> list[tuple[float, T]]:
    trials: list[tuple[float, T]] = []
    while len(trials) < TRIALS and (not trials or trials[0][0] < LONG_ENOUGH_MS):
        start = time.perf_counter()
        answer = call()
        trials.append(((time.perf_counter() - start) * 1e3, answer))
    return trials


def verify_distances(side: str, vertices: Array, distances: Array, right: Array) -> None:
    found = np.full(len(right), UNREACHED)
    found[vertices] = distances
    verify(f"count from {side}", len(vertices), np.count_nonzero(right != UNREACHED))
    verify(f"distances from {side}", np.count_nonzero(found != right), 0)


def verify_parents(graph: Graph, result: hopwave.BfsResult, right: Array) -> None:
    vertices, parents = result.vertices[1:], result.parents[1:]
    sound = (right[parents] + 1 == right[vertices]) & (graph.reverse[vertices, parents] != 0)
    verify("parents from Hopwave", np.count_nonzero(~sound), 0)


def on_hopwave(name: str, graph: Graph, served: hopwave.Graph, parents: bool = False) -> Side:
    def side(root: int, right: Array) -> dict[str, float]:
        engine, client = [], []
        for _ in range(TRIALS):
            start = time.perf_counter()
            result = served.bfs(root, parents=parents)
            client.append((time.perf_counter() - start) * 1e3)
            engine.append(result.elapsed_ms)
            verify_distances("Hopwave", result.vertices, result.distances, right)
            if parents:
                verify_parents(graph, result, right)
            del result  # As GAP frees each trial's.
        return {name: min(engine), f"{name}, at the client": min(client)}

    return side


def on_gap(graph: Graph, threads: int, folder: Path) -> Side:
    gap = gap_on(graph.file, graph.directed, threads, folder)

    def side(root: int, right: Array) -> dict[str, float]:
        printed, ms = gap("bfs", "-r", root, "-n", TRIALS)
        reached = np.count_nonzero(right != UNREACHED)
        verify("count from GAP", number_after("BFS Tree has", printed), reached)
        return {"GAP": min(ms)}

    return side


def on_graphblas(graph: Graph, threads: int) -> Side:
    import graphblas as gb

    gb.ss.config["nthreads"] = threads
    size = graph.matrix.shape[0]
    out, into = (
        gb.Matrix.from_csr(rows.indptr, rows.indices, True, ncols=size)
        for rows in (graph.matrix, graph.reverse)
    )
    any_pair = gb.semiring.any_pair[bool]
    most_to_push = size // 64

    def search(root: int) -> tuple[Array, Array]:
        depths, frontier = gb.Vector(np.int32, size), gb.Vector(bool, size)
        depths.ss.config["sparsity_control"] = "bitmap"
        frontier[root] = True
        depth = 0
        while frontier.nvals:
            depths(frontier.S) << depth
            pushes = frontier.nvals <= most_to_push
            step = frontier.vxm(out, any_pair) if pushes else into.mxv(frontier, any_pair)
            frontier(~depths.S, replace=True) << step
            depth += 1
        vertices, distances = depths.to_coo()
        return vertices, distances

    def side(root: int, right: Array) -> dict[str, float]:
        trials = timed(lambda: search(root))
        verify_distances("GraphBLAS", *trials[-1][1], right)
        return {"GraphBLAS": min(ms for ms, _ in trials)}

    return side


def on_networkit(graph: Graph, threads: int) -> Side:
    import networkit

    networkit.setNumberOfThreads(threads)
    sources, targets = (ends.astype(np.uint64) for ends in graph.matrix.nonzero())
    once = slice(None) if graph.directed else sources <= targets
    size = graph.matrix.shape[0]
    held = networkit.GraphFromCoo((sources[once], targets[once]), size, directed=graph.directed)

    def side(root: int, right: Array) -> dict[str, float]:
        trials = timed(lambda: networkit.distance.BFS(held, root, storePaths=False).run())
        distances = np.array(trials[-1][1].getDistances())
        reached = np.flatnonzero(distances < size)
        verify_distances("NetworKit", reached, distances[reached], right)
        return {"NetworKit": min(ms for ms, _ in trials)}

    return side


def on_cugraph(graph: Graph) -> Side:
    """Its time ends, as Hopwave's does, with the answer in host memory."""
    import cudf
    import cugraph

    sources, targets = graph.matrix.nonzero()
    held = cugraph.Graph(directed=graph.directed)
    edges = cudf.DataFrame({"source": sources, "destination": targets})
    held.from_cudf_edgelist(edges, source="source", destination="destination")

    def search(root: int) -> tuple[Array, Array]:
        found = cugraph.bfs(held, root, return_predecessors=False)
        return found["vertex"].to_numpy(), found["distance"].to_numpy()

    def side(root: int, right: Array) -> dict[str, float]:
        trials = timed(lambda: search(root))
        vertices, distances = trials[-1][1]
        reached = distances < np.iinfo(distances.dtype).max
        verify_distances("cuGraph", vertices[reached], distances[reached], right)
        return {"cuGraph": min(ms for ms, _ in trials)}

    return side


def on_scipy(graph: Graph) -> Side:
    """It is the source of the right answers, so every other side checks it."""
    return lambda root, _: {"SciPy": min(ms for ms, _ in timed(lambda: graph.search(root)))}
