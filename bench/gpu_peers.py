#!/usr/bin/env python3
"""Times Gunrock, BLEST or cuGraph beside Hopwave, on one graph and the same roots.

Hopwave is timed before and after the peer, and its time is the mean of the two. A root's time is
the best of its trials. A peer's clock stops with its distances still on the GPU. It needs
hopwave-bench on PATH. Every peer's answers are checked, Gunrock's for the last root only.

As published (commit 9be20d9), BLEST reads only graphs that it downloads. Pass a program with its
flags and output that instead calls Benchmark::run on a Matrix whose `filename` is -d, -g and ".mtx"
joined, `sourceFile` the same with ".txt", `undirected` whether the file is symmetric, and `binary`
true.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

UNREACHED = 2**31 - 1  # The distance that Gunrock and cuGraph give such a vertex.
BLEST_SEARCH = re.compile(
    r"Source: (\d+) - Number of levels processed: (\d+) - Total visited: (\d+)"
    r" - Time took: (\S+) ms\."
)


@dataclass
class Search:
    """One that hopwave-bench has verified and timed."""

    root: int
    level_sizes: list[int]
    ms: dict[str, float]  # By result.


@dataclass
class Matrix:
    path: Path
    symmetric: bool
    vertices: int
    header_lines: int


@dataclass
class PeerTimes:
    name: str
    ms: list[float]  # One for each search that it was given.
    verified: str


def run(*words: object) -> str:
    """Passes the output on as it comes, indented so that it stands apart from the result."""
    command = [str(word) for word in words]
    lines = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, errors="replace") as child:
        assert child.stdout is not None
        for line in child.stdout:
            print(f"  {line.rstrip()}", flush=True)
            lines.append(line)
    if child.returncode != 0:
        sys.exit(f"{command[0]} ended with status {child.returncode}")
    return "".join(lines)


def read_header(path: Path) -> Matrix:
    with path.open() as file:
        symmetric = file.readline().split()[-1] == "symmetric"
        number, sizes = next(each for each in enumerate(file, 2) if not each[1].startswith("%"))
    return Matrix(path, symmetric, int(sizes.split()[0]), number)


def on_hopwave(options: argparse.Namespace, folder: Path) -> list[Search]:
    run(
        *("hopwave-bench", "bfs", options.graph, *(["--undirected"] if options.undirected else [])),
        *("--devices", options.devices, "--result", "levels,distances", "--save", folder),
        *("--roots", options.roots, "--trials", options.trials),
    )
    saved = json.loads((folder / "searches.json").read_text())
    return [Search(each["root"], each["level_sizes"], each["ms"]) for each in saved]


def on_gunrock(program: Path, matrix: Matrix, searches: list[Search]) -> PeerTimes:
    """It prints only its last search, and of that only 40 distances, but exports every time."""
    roots = [search.root for search in searches]
    metrics = matrix.path.with_name("gunrock.json")
    output = run(
        *(program, "--market", matrix.path, "--src", ",".join(map(str, roots)), "--validate"),
        *("--export_metrics", "--json_dir", metrics.parent, "--json_file", metrics.name),
    )
    errors = re.search(r"Number of errors : (\d+)", output)
    head = re.search(r"GPU distances\[:\d+\] = ([-\d ]+)", output)
    if not (errors and head and metrics.exists()):
        sys.exit(f"{program} does not answer as the bfs example of Gunrock 2 does")
    exported = json.loads(metrics.read_text())
    if exported["srcs"] != roots or exported["num_vertices"] != matrix.vertices:
        sys.exit("Gunrock searched another graph, or from other roots")
    if int(errors[1]) != 0:
        sys.exit(f"WRONG: {errors[1]} of Gunrock's distances differ from its own CPU search's")
    sizes = Counter(dict(enumerate(searches[-1].level_sizes)))
    sizes[UNREACHED] = matrix.vertices - sizes.total()
    if not Counter(map(int, head[1].split())) <= sizes:
        sys.exit(f"WRONG: Gunrock's distances from {roots[-1]} do not fit the level sizes")
    return PeerTimes("Gunrock", exported["process_times"], "the last root, by its own CPU search")


def on_blest(program: Path, matrix: Matrix, searches: list[Search]) -> PeerTimes:
    roots = [search.root for search in searches]
    matrix.path.with_suffix(".txt").write_text("".join(f"{root}\n" for root in roots))
    # It joins the folder and the name with nothing between. -j and -w are as its authors advise.
    output = run(
        program, "-d", f"{matrix.path.parent}/", "-g", matrix.path.stem, "-j", 1, "-w", 65536
    )
    found = BLEST_SEARCH.findall(output)
    if [int(root) for root, *_ in found] != roots:
        sys.exit(f"{program} did not search from the given roots; it must read local files")
    for search, (_, levels, reached, _) in zip(searches, found, strict=True):
        right = len(search.level_sizes), sum(search.level_sizes)
        if (int(levels), int(reached)) != right:
            sys.exit(
                f"WRONG: from {search.root} BLEST has {levels} levels and {reached} vertices,"
                f" and Hopwave {right[0]} and {right[1]}"
            )
    times = [float(ms) for *_, ms in found]
    return PeerTimes("BLEST", times, "every root's counts of levels and of vertices")


def on_cugraph(matrix: Matrix, searches: list[Search]) -> PeerTimes:
    import cudf
    import cugraph
    import numpy as np

    columns = ["source", "destination"]
    edges = cudf.read_csv(
        str(matrix.path), sep=" ", skiprows=matrix.header_lines, names=columns, dtype="int32"
    )
    graph = cugraph.Graph(directed=not matrix.symmetric)
    graph.from_cudf_edgelist(edges, source="source", destination="destination")
    times = []
    for search in searches:
        start = time.perf_counter()
        found = cugraph.bfs(graph, search.root + 1, return_predecessors=False)
        times.append((time.perf_counter() - start) * 1e3)
        distances = found["distance"].to_numpy()
        if np.bincount(distances[distances < UNREACHED]).tolist() != search.level_sizes:
            sys.exit(f"WRONG: cuGraph's level sizes from {search.root} differ from Hopwave's")
    return PeerTimes("cuGraph", times, "every root's level sizes")


def report(peer: PeerTimes, trials: int, before: list[Search], after: list[Search]) -> None:
    theirs = statistics.mean(min(peer.ms[i : i + trials]) for i in range(0, len(peer.ms), trials))
    print(f"{peer.name}, {len(before)} roots: {theirs:.3f} ms a search; verified: {peer.verified}")
    for result, words in (("levels", "level sizes"), ("distances", "distances in host memory")):
        first, last = (statistics.mean(s.ms[result] for s in side) for side in (before, after))
        ours = (first + last) / 2
        print(
            f"Hopwave, {words}: {ours:.3f} ms ({first:.3f} before, {last:.3f} after);"
            f" {peer.name} takes {theirs / ours:.2f}x as long"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", help="as for hopwave-bench")
    parser.add_argument("--undirected", action="store_true", help="load the file undirected")
    parser.add_argument("--devices", default="cuda:0", help="Hopwave's; a peer takes GPU 0")
    parser.add_argument("--roots", type=int, default=8)
    parser.add_argument("--trials", type=int, default=3)
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("--gunrock", type=Path, metavar="PATH", help="Gunrock's bfs program")
    which.add_argument("--blest", type=Path, metavar="PATH", help="BLEST, reading local files")
    which.add_argument("--cugraph", action="store_true", help="the installed package")
    options = parser.parse_args()

    if options.gunrock:
        on_peer = partial(on_gunrock, options.gunrock.resolve())
    elif options.blest:
        on_peer = partial(on_blest, options.blest.resolve())
    else:
        on_peer = partial(on_cugraph)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        before = on_hopwave(options, folder)
        repeated = [search for search in before for _ in range(options.trials)]
        peer = on_peer(read_header(folder / "graph.mtx"), repeated)
        after = on_hopwave(options, folder)
    report(peer, options.trials, before, after)


if __name__ == "__main__":
    try:
        main()
    except (OSError, ImportError) as error:
        sys.exit(str(error))
