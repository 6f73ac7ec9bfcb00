#!/usr/bin/env python3
"""Runs Hopwave beside each peer that is installed or named, and prints Markdown tables.

It runs hopwave, hopwave-server and hopwave-bench from PATH. It takes about 20 minutes, needs
SciPy, and adds each of python-graphblas, NetworKit and PyTorch that is installed.

The sides take turns, with the same edges, threads and random roots in the giant component. A root's
time is the best of its trials, or one trial if that takes half a second, and a figure is the mean
over the roots. The engine's time ends with the answer in host memory, in the user's ids. GAP times
itself. The GraphBLAS search is our own push-and-pull loop, not LAGraph's, and pays Python's cost at
each level.

Every distance is compared with SciPy's, and every parent is checked against the edges. GAP prints
no distances, so it must reach as many vertices.

Resident bytes are the server's growth through the load and one search that lists no vertices. The
share of bandwidth counts 25 bytes a reached vertex, the least that a search must move.
"""

import argparse
import contextlib
import os
import re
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
from graph_set import GENERATED, GENERATED_NAME, PUBLIC, UNREACHED, Graph, make_graph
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
    if options.gpu and find_spec("cugraph"):
        peers.append(bfs_sides.on_cugraph(graph))
    return peers


def compare_searches(name: str, options: argparse.Namespace) -> figures.SearchRow:
    random = np.random.default_rng(options.seed)
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        graph = make_graph(name, options.data, folder, random)
        specs = ["cuda:0"] if options.gpu else ["cpu", "cpu:2"]
        servers = [stack.enter_context(serve(spec, options.threads)) for spec in specs]
        empty = servers[0].memory("VmRSS")
        on_one, *on_two = (
            stack.enter_context(hopwave.connect(server.address)).load(
                "g", graph.file, undirected=not graph.directed, deduplicate=graph.directed
            )
            for server in servers
        )
        sides = [
            bfs_sides.on_hopwave("distances", graph, on_one),
            bfs_sides.on_hopwave("parents", graph, on_one, parents=True),
            *(bfs_sides.on_hopwave("two ranks", graph, served) for served in on_two),
            *peers_for(graph, options),
        ]
        roots = graph.roots(options.roots, random)
        on_one.bfs(roots[0], distances=False)  # A search's own memory counts, and a reply's not.
        resident = servers[0].memory("VmRSS") - empty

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


def compare_tensors(operation: str, options: argparse.Namespace) -> list[figures.TensorRow]:
    import tensors

    devices = "cuda:0" if options.gpu else "cpu"
    words = [operation, f"--threads={options.threads}", f"--devices={devices}"]
    with contextlib.redirect_stdout(sys.stderr):
        cases = tensors.run(tensors.parse(words))
    return [
        figures.TensorRow(case.name, case.bytes, case.ms, case.ours.call, case.peer_ms)
        for case in cases
    ]


def measure_bandwidth(options: argparse.Namespace) -> float:
    """In bytes a second. A GPU's is for the tensors' table alone, and is measured by PyTorch."""
    if options.gpu:
        import tensors

        return tensors.gpu_bandwidth()
    command = ["hopwave-bench", "bandwidth", f"--threads={options.threads}"]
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
    parser.add_argument("--gpu", action="store_true", help="use GPU 0, beside cuGraph and cuSPARSE")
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
    if options.gap and not all((options.gap / name).is_file() for name in ("bfs", "converter")):
        parser.error(f"--gap: {options.gap} lacks the programs bfs and converter")
    for name in options.work:
        if name not in (*PUBLIC, *OPERATIONS) and not re.fullmatch(GENERATED_NAME, name):
            parser.error(f"{name!r} is neither a graph nor an operation; see --help")
    if not options.work:
        options.work = [*GENERATED, *(PUBLIC if options.data else [])]
        options.work += OPERATIONS if find_spec("torch") else []
    return options


def main() -> None:
    options = parse()
    with serve("cuda:0" if options.gpu else "cpu", options.threads) as server:
        device = server.call("info")["devices"][0]["name"]
    searches, tensors, bandwidth = [], {}, 0.0
    for name in options.work:
        print(name, file=sys.stderr)
        if name in OPERATIONS or not options.gpu:
            bandwidth = max(bandwidth, measure_bandwidth(options))
        if name in OPERATIONS:
            tensors[name] = compare_tensors(name, options)
        else:
            searches.append(compare_searches(name, options))

    parts = [f"Hopwave is on the {device}, with --threads {options.threads}. Times are in ms."]
    parts.append("A ratio is the fastest peer's time over Hopwave's.")
    if options.gpu and searches and not find_spec("cugraph"):
        parts.append("cuGraph is not installed, so every search's peer is on the CPU.")
    if bandwidth:
        parts.append(f"Its memory is read at {bandwidth / 1e9:.1f} GB/s.")
    if searches:
        parts.append(figures.peer_table(searches))
    if searches and not options.gpu:
        parts.append(figures.cost_table(searches, bandwidth))
    timed = "Kernels" if options.gpu else "Engine"
    parts += [figures.tensor_table(name, rows, bandwidth, timed) for name, rows in tensors.items()]
    print(*parts, sep="\n\n")
    if searches and options.chart:
        figures.draw(searches, options.chart)


if __name__ == "__main__":
    main()
