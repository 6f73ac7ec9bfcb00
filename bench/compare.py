#!/usr/bin/env python3
"""Runs Hopwave on CPUs beside each peer that is installed or named, and prints Markdown tables.

It runs hopwave, hopwave-server and hopwave-bench from PATH. The sides take turns on the same work,
and every answer is verified. docs/performance.md explains the columns.
"""

import argparse
import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from importlib.util import find_spec
from pathlib import Path

import bfs_sides
import figures
import numpy as np
from graph_set import GENERATED, PUBLIC, UNREACHED, Graph, make_graph
from served import number_after, serve

import hopwave

OPERATIONS = ["scatter-add", "aggregate"]


def peers_for(graph: Graph, options: argparse.Namespace) -> list[bfs_sides.Side]:
    peers = [bfs_sides.on_scipy(graph)]
    if options.gap:
        peers.append(bfs_sides.on_gap(graph, options.threads, options.gap))
    if find_spec("graphblas"):
        peers.append(bfs_sides.on_graphblas(graph, options.threads))
    if find_spec("networkit"):
        peers.append(bfs_sides.on_networkit(graph, options.threads))
    return peers


def compare_searches(name: str, options: argparse.Namespace) -> figures.SearchRow:
    random = np.random.default_rng(options.seed)
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        graph = make_graph(name, options.data, folder, random)
        one, two = (stack.enter_context(serve(spec, options.threads)) for spec in ("cpu", "cpu:2"))
        empty = one.memory("VmRSS")
        on_one, on_two = (
            stack.enter_context(hopwave.connect(server.address)).load(
                "g", graph.file, undirected=not graph.directed, deduplicate=graph.directed
            )
            for server in (one, two)
        )
        sides = [
            bfs_sides.on_hopwave("distances", graph, on_one),
            bfs_sides.on_hopwave("parents", graph, on_one, parents=True),
            bfs_sides.on_hopwave("two ranks", graph, on_two),
            *peers_for(graph, options),
        ]
        roots = graph.roots(options.roots, random)
        resident = one.memory("VmRSS") - empty

        times, reached = defaultdict(list), []
        for root in roots:
            right = graph.distances(root)
            reached.append(int(np.count_nonzero(right != UNREACHED)))
            for side in sides:
                for column, ms in side(root, right).items():
                    times[column].append(ms)
        means = {column: statistics.fmean(each) for column, each in times.items()}
        arcs = on_one.describe().arcs
    return figures.SearchRow(name, arcs, resident, statistics.fmean(reached), means)


def compare_tensors(operation: str, threads: int) -> list[figures.TensorRow]:
    import tensors

    with contextlib.redirect_stdout(sys.stderr):
        cases = tensors.run(tensors.parse([operation, "--threads", str(threads)]))
    return [
        figures.TensorRow(case.name, case.bytes, case.ours.engine, case.ours.call, case.peer_ms)
        for case in cases
    ]


def measure_bandwidth(threads: int) -> float:
    command = ["hopwave-bench", "bandwidth", f"--threads={threads}"]
    return 1e9 * number_after("read", subprocess.check_output(command, text=True))


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "work",
        nargs="*",
        help=f"by default all of: {' '.join([*GENERATED, *PUBLIC, *OPERATIONS])}",
    )
    parser.add_argument("--gap", type=Path, help="the folder with GAP's bfs and converter")
    parser.add_argument("--data", type=Path, help="the folder of public graphs")
    parser.add_argument("--chart", type=Path, help="draws the searches' ratios, with matplotlib")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--roots", type=int, default=8)
    parser.add_argument("--seed", type=int, default=1, help="chooses the roots and the shuffle")
    options = parser.parse_args()
    if min(options.threads, options.roots) < 1:
        parser.error("--threads and --roots must be at least 1")
    if options.chart and not find_spec("matplotlib"):
        parser.error("--chart needs matplotlib")
    if not options.data and PUBLIC.keys() & options.work:
        parser.error("the public graphs need --data")
    if not options.work:
        options.work = [*GENERATED, *(PUBLIC if options.data else [])]
        options.work += OPERATIONS if find_spec("torch") else []
    return options


def main() -> None:
    options = parse()
    searches, tensors, bandwidth = [], {}, 0.0
    for name in options.work:
        print(name, file=sys.stderr)
        bandwidth = max(bandwidth, measure_bandwidth(options.threads))
        if name in OPERATIONS:
            tensors[name] = compare_tensors(name, options.threads)
        else:
            searches.append(compare_searches(name, options))
    tables = figures.search_tables(searches, bandwidth) if searches else []
    tables += [figures.tensor_table(name, rows, bandwidth) for name, rows in tensors.items()]
    heading = f"{options.threads} threads read {bandwidth / 1e9:.1f} GB/s. Times are in ms."
    print(heading, *tables, sep="\n\n")
    if searches and options.chart:
        figures.draw(searches, options.chart)


if __name__ == "__main__":
    main()
