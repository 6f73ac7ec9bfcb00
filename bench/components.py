#!/usr/bin/env python3
"""Times weak components beside the `cc` program of the GAP Benchmark Suite.

It runs hopwave and hopwave-server from PATH. The two sides have the same edges and threads, and
take turns. A side's time is the median, over the rounds, of its best of three trials. Our labels
are compared with SciPy's, and GAP must find as many components. The engine's time includes
numbering the components in public order, and GAP's the ids that are in no edge.
"""

import argparse
import os
import statistics
import tempfile
import time
from pathlib import Path

import figures
import numpy as np
from graph_set import Graph, make_graph
from scipy.sparse.csgraph import connected_components
from served import gap_on, number_after, verify

import hopwave

TRIALS = 3


def compare(graph: Graph, options: argparse.Namespace) -> list[str]:
    gap = gap_on(graph.file, graph.directed, options.threads, options.gap)
    count, right = connected_components(graph.matrix, connection="weak")
    rounds = []
    with hopwave.connect(devices=options.devices, threads=options.threads) as client:
        loaded = client.load("bench", graph.file, undirected=not graph.directed)
        # SciPy and GAP also count the numbers that are in no edge.
        labels = np.unique(right[loaded.vertices()], return_inverse=True)[1]
        for _ in range(options.rounds):
            engine, call = [], []
            for _ in range(TRIALS):
                start = time.perf_counter()
                found = loaded.components()
                call.append(1e3 * (time.perf_counter() - start))
                engine.append(found.elapsed_ms)
                verify("labels", np.array_equal(found.labels, labels), True)
            printed, theirs = gap("cc", "-n", TRIALS)
            verify("count from GAP", number_after("There are", printed), count)
            rounds.append((min(engine), min(call), min(theirs)))
    ours, waited, peer = (statistics.median(side) for side in zip(*rounds, strict=True))
    times = map(figures.time, (ours, waited, peer))
    return [graph.name, *times, figures.ratio(peer, ours), figures.ratio(peer, waited)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="+", help="named as for compare.py")
    parser.add_argument("--gap", type=Path, required=True, help="holds `cc` and `converter`")
    parser.add_argument("--data", type=Path, default=Path(), help="holds the public graphs")
    parser.add_argument("--devices", default="cpu")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    rows = []
    for name in options.graphs:
        with tempfile.TemporaryDirectory() as folder:
            graph = make_graph(name, options.data, Path(folder), np.random.default_rng(1))
            rows.append(compare(graph, options))
    print(figures.table(["Graph", "Engine", "Client", "GAP", "Ratio", "Ratio, client"], rows))


if __name__ == "__main__":
    main()
