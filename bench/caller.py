#!/usr/bin/env python3
"""Prints what a Python client on the server's host waits, beside peers and floors.

It runs hopwave and hopwave-server from PATH. It needs SciPy, PyTorch, and GAP's bfs and converter.
The sides take turns, and every answer is verified. A time is a median: of 15 rounds for tensors,
and for a search over the roots, each at its best of three, as GAP's is. The peers are set up as in
compare.py and tensors.py.

"One copy" is of a scatter's input, or of a search's 64-bit ids and distances. The bare call is the
quicker of a health check and DescribeServer, with nothing parsed. Each result is freed before the
next call, so its memory is used again.
"""

import argparse
import os
import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import bfs_sides
import grpc
import numpy as np
from graph_set import PUBLIC, UNREACHED, Array, make_graph
from served import serve, verify
from turns import Row, as_table, faster, in_turns, longer

import hopwave

TENSORS = ["scatter-add", "aggregate", "over-tcp", "beside-scatters"]
GRAPHS = ["kronecker:22", "uniform:22", "road:2000"]


def one_copy(threads: int) -> bfs_sides.Side:
    """Of as many ids and distances as a search returns, between arrays that are in memory."""

    def side(root: int, right: Array) -> dict[str, float]:
        arrays = np.ones((2, 2 * np.count_nonzero(right != UNREACHED)), np.int64)
        parts = [np.array_split(array, threads) for array in arrays]
        with ThreadPoolExecutor(threads) as pool:
            trials = bfs_sides.timed(lambda: list(pool.map(np.copyto, *parts)))
        return {"copy": min(ms for ms, _ in trials)}

    return side


def search(name: str, options: argparse.Namespace, random: np.random.Generator) -> list[Row]:
    """A root's time is the best of three, as GAP's is."""
    with (
        tempfile.TemporaryDirectory() as folder,
        serve("cpu", options.threads) as server,
        hopwave.connect(server.address) as client,
    ):
        graph = make_graph(name, options.data, Path(folder), random)
        served = client.load("g", graph.file, undirected=not graph.directed)
        sides = [bfs_sides.on_hopwave("ours", graph, served), one_copy(options.threads)]
        if options.gap:
            sides.append(bfs_sides.on_gap(graph, options.threads, options.gap))
        times = defaultdict(list)
        for root in graph.roots(options.rounds, random):
            right = graph.distances(root)
            for side in sides:
                for column, each in side(root, right).items():
                    times[column].append(each)
    ms = {column: statistics.median(each) for column, each in times.items()}
    work, call = f"distances, {name}", ms["ours, at the client"]
    rows = [faster(work, call, "GAP", ms["GAP"])] if options.gap else []
    rows.append(longer("the same" if rows else work, call, "the engine", ms["ours"]))
    return [*rows, longer("the same", call, "one copy, and the engine", ms["copy"] + ms["ours"])]


def small_calls(options: argparse.Namespace, random: np.random.Generator) -> list[Row]:
    with (
        tempfile.TemporaryDirectory() as folder,
        serve("cpu", options.threads) as server,
        hopwave.connect(server.address) as client,
        grpc.insecure_channel(server.address) as channel,
    ):
        graph = make_graph(options.small, options.data, Path(folder), random)
        served = client.load("g", graph.file, undirected=not graph.directed)
        x = random.integers(-4, 5, (graph.matrix.shape[0], 64)).astype(np.float32)
        served.put_features("x", x[served.vertices()])
        health: Any = channel.unary_unary("/grpc.health.v1.Health/Check")
        describe: Any = channel.unary_unary("/hopwave.v1.Hopwave/DescribeServer")

        def from_root(root: int) -> dict[str, float]:
            right = graph.distances(root)
            target = int(random.choice(np.flatnonzero(right > 0)))
            near = np.where(right <= 2, right, -1)
            row = graph.reverse[[target]].astype(bool) @ x
            sides: dict[str, Callable[[], Any]] = {
                "health": lambda: health(b""),
                "describe": lambda: describe(b""),
                "a single pair": lambda: served.reach(root, target),
                "a 2-hop search": lambda: served.bfs(root, 2),
                "a one-row aggregate": lambda: served.aggregate("x", [target]),
                "a whole search": lambda: served.bfs(root),
            }
            answers: dict[str, Any] = {}
            ms = in_turns(sides, 100, answers.__setitem__)
            verify("hops", answers["a single pair"].hops[0], right[target])
            verify("row", np.array_equal(answers["a one-row aggregate"], row), True)
            for side, distances in {"a 2-hop search": near, "a whole search": right}.items():
                found = answers[side]
                bfs_sides.verify_distances(side, found.vertices, found.distances, distances)
            return ms

        by_root = list(map(from_root, graph.roots(options.rounds, random)))
    ms = {side: statistics.median(each[side] for each in by_root) for side in by_root[0]}
    bare = min(ms.pop("health"), ms.pop("describe"))
    return [
        longer(f"{side} of {options.small}", each, "a bare grpcio call", bare)
        for side, each in ms.items()
    ]


def measure(work: str, options: argparse.Namespace) -> list[Row]:
    print(work, file=sys.stderr)
    random = np.random.default_rng(options.seed)
    if work == "small-calls":
        return small_calls(options, random)
    if work not in TENSORS:
        return search(work, options, random)
    import caller_tensors
    import tensors
    import torch

    tensors.keep_freed_memory()
    torch.set_num_threads(options.threads)
    rows: list[Row] = getattr(caller_tensors, work.replace("-", "_"))(options, random)
    return rows


def main() -> None:
    everything = [*TENSORS, "small-calls", *GRAPHS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", nargs="*", help=f"by default all of: {' '.join(everything)}")
    parser.add_argument("--gap", type=Path, help="the folder with GAP's bfs and converter")
    parser.add_argument("--data", type=Path, help="the folder of public graphs")
    parser.add_argument("--small", default="wiki-Vote", help="the graph for small calls")
    parser.add_argument("--edges", type=int, default=2_000_000, help="rows to be added")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=9, help="trials, or roots")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chosen = options.work or everything
    if "small-calls" in chosen and options.small in PUBLIC and not options.data:
        parser.error(f"{options.small} needs --data")
    print(as_table(row for work in chosen for row in measure(work, options)))


if __name__ == "__main__":
    main()
