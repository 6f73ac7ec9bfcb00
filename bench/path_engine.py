"""Whole searches by cost and under a condition, timed in the engine and checked by SciPy."""

import argparse
import statistics
import subprocess
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse
from bfs_sides import verify_distances
from graph_set import Array, Graph
from scipy.sparse.csgraph import dijkstra
from served import gap_on, number_after, verify
from turns import Row, faster, longer

import hopwave

Options = argparse.Namespace
Random = np.random.Generator


def valued_edges(spec: str, file: Path, random: Random) -> tuple[Array, Array, Array]:
    """A generator's edges, each once, with values from 1 to 255 as GAP's weights are."""
    subprocess.run(
        ["hopwave", "generate", spec, f"--output={file}"], check=True, capture_output=True
    )
    a, b = pd.read_csv(file, sep=r"\s+", comment="#", header=None, dtype=np.int32).to_numpy().T
    size = int(max(a.max(), b.max())) + 1
    ends = np.minimum(a, b), np.maximum(a, b)
    once = scipy.sparse.csr_array((np.ones(len(a), bool), ends), (size, size)).tocoo()
    return once.row, once.col, random.integers(1, 256, once.nnz, np.int32)


def plain_graph(spec: str, file: Path, sources: Array, targets: Array, values: Array) -> Graph:
    size = int(targets.max()) + 1
    upper = scipy.sparse.csr_array((values, (sources, targets)), (size, size))
    return Graph(spec, False, file, upper.maximum(upper.T).astype(float))


def cheapest(client: hopwave.Client, folder: Path, options: Options, random: Random) -> list[Row]:
    file = folder / "graph.wel"
    sources, targets, costs = valued_edges(options.graph, file, random)
    served = client.load("g", (sources, targets), edge_columns={"cost": costs}, undirected=True)
    graph = plain_graph(options.graph, file, sources, targets, costs)
    if options.gap:
        import pyarrow.csv

        table = pyarrow.table([sources, targets, costs], names=["source", "target", "cost"])
        layout = pyarrow.csv.WriteOptions(include_header=False, delimiter=" ")
        pyarrow.csv.write_csv(table, file, layout)
        gap = gap_on(file, False, options.threads, options.gap)
    roots = graph.roots(options.rounds, random)
    served.cheapest(roots[0], "cost", max_cost=0)  # The first call surveys the column.
    times = defaultdict(list)
    for root in roots:
        right = dijkstra(graph.matrix, indices=root)
        found = served.cheapest(root, "cost")
        verify("count", len(found.costs), np.isfinite(right).sum())
        verify("costs", np.array_equal(found.costs, right[found.vertices]), True)
        times["Hopwave"].append(found.elapsed_ms)
        for delta in options.deltas if options.gap else []:
            printed, ms = gap("sssp", "-r", root, "-n", 1, "-d", delta)
            verify("count from GAP", number_after("SSSP Tree reaches", printed), len(found.costs))
            times[f"GAP, delta {delta}"] += ms
    medians = {side: statistics.median(each) for side, each in times.items()}
    peer = min(list(medians)[1:] or medians, key=medians.__getitem__)
    return [faster(f"cheapest, {options.graph}", medians["Hopwave"], peer, medians[peer])]


def conditions(client: hopwave.Client, folder: Path, options: Options, random: Random) -> list[Row]:
    file = folder / "graph.el"
    sources, targets, values = valued_edges(options.graph, file, random)
    half = values >= 128
    valued = client.load("g", (sources, targets), edge_columns={"x": values}, undirected=True)
    whole = client.load("whole", (sources, targets), undirected=True)
    part = client.load("part", (sources[half], targets[half]), undirected=True)
    all_edges = plain_graph(options.graph, file, sources, targets, values)
    some_edges = plain_graph(options.graph, file, sources[half], targets[half], values[half])
    cases = [
        ("a condition that half pass", [("x", ">=", 128)], "only those edges", part, some_edges),
        ("no condition, with a column", None, "no column", whole, all_edges),
    ]
    rows = []
    for work, where, beside, other, graph in cases:
        times = defaultdict(list)
        for root in graph.roots(options.rounds, random):
            right = graph.distances(root)
            for _ in range(3):
                for side, found in enumerate([valued.bfs(root, where=where), other.bfs(root)]):
                    verify_distances(work, found.vertices, found.distances, right)
                    times[side].append(found.elapsed_ms)
        ours, theirs = map(statistics.median, times.values())
        rows.append(longer(f"{work}, {options.graph}", ours, beside, theirs))
    return rows
