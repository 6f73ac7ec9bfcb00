#!/usr/bin/env python3
"""Times batches of uniformly random pairs through gRPC, beside NetworKit's BidirectionalBFS.

It runs hopwave and hopwave-server from PATH. This process, with NetworKit in it, and the server are
all held to one core. The two sides take turns on the same fresh pairs, every hop count is compared,
and a time is the median of the trials. NetworKit gets a new object for each pair, since a reused
one gives wrong distances, and spends much of its time clearing that.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import networkit
import numpy as np

import hopwave


class Peer:
    """NetworKit on the smallest form of the graph: no unused ids, repeated edges or loops."""

    def __init__(self, file: Path) -> None:
        ends = np.loadtxt(file, dtype=np.uint32)
        used = np.zeros(int(ends.max()) + 1, dtype=bool)
        used[ends] = True
        self.ids = np.flatnonzero(used)
        ends = (np.cumsum(used) - 1).astype(np.uint32)[ends[ends[:, 0] != ends[:, 1]]]
        ends.sort(axis=1)
        keys = np.sort(ends[:, 0].astype(np.uint64) << np.uint64(32) | ends[:, 1])
        keys = keys[np.append(True, keys[1:] != keys[:-1])]
        self.graph = networkit.GraphFromCoo(np.divmod(keys, np.uint64(1 << 32)), n=len(self.ids))

    def distances(self, pairs: list[list[int]]) -> list[float]:
        # One object for all pairs would save clearing a byte a vertex each time. But in NetworKit
        # 11.3 run() keeps the last search's queues, and then gives wrong distances.
        search, graph = networkit.distance.BidirectionalBFS, self.graph
        return [
            search(graph, source, target, False).run().getDistance() for source, target in pairs
        ]


def compare(spec: str, options: argparse.Namespace) -> None:
    with hopwave.connect(devices="cpu", threads=1) as client:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "graph.el"
            generate = ["hopwave", "generate", spec, f"--seed={options.seed}", f"--output={file}"]
            subprocess.run(generate, check=True, capture_output=True)
            graph = client.load("bench", file, undirected=True)
            peer = Peer(file)

        random = np.random.default_rng(options.seed)
        times: list[tuple[float, float, float]] = []
        reachable = 0
        for _ in range(options.trials):
            positions = random.integers(len(peer.ids), size=(options.pairs, 2))
            sources, targets = np.ascontiguousarray(peer.ids[positions].T)
            pairs = positions.tolist()

            start = time.perf_counter()
            answer = graph.reach(sources, targets)
            middle = time.perf_counter()
            distances = peer.distances(pairs)
            times.append((middle - start, answer.elapsed_ms / 1e3, time.perf_counter() - middle))

            right = [int(hops) if hops < len(peer.ids) else -1 for hops in distances]
            if answer.hops.tolist() != right:
                raise SystemExit(f"WRONG on {spec}: the hop counts differ from NetworKit's")
            reachable += int(answer.reachable.sum())

    call, engine, theirs = (
        statistics.median(side) / options.pairs * 1e6 for side in zip(*times, strict=True)
    )
    print(
        f"{spec}: {options.trials * options.pairs} pairs verified, {reachable} reachable; "
        f"{call:.2f} us a pair ({engine:.2f} in the engine); "
        f"NetworKit {theirs:.2f} us, {theirs / call:.2f}x"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="+", help="kronecker:SCALE, uniform:SCALE or road:SIDE")
    parser.add_argument("--pairs", type=int, default=10_000, help="how many a batch")
    parser.add_argument("--trials", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1, help="chooses the graphs and the pairs")
    options = parser.parse_args()
    if min(options.pairs, options.trials) < 1:
        parser.error("--pairs and --trials must be at least 1")

    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # Later threads and children follow.
    networkit.setNumberOfThreads(1)
    networkit.setLogLevel("ERROR")  # It warns of each pair whose ends are equal.
    print(f"batches of {options.pairs} on one core, beside NetworKit {networkit.__version__}")
    for spec in options.graphs:
        compare(spec, options)


if __name__ == "__main__":
    main()
