"""The reachability index beside BFL and beside a search, and strong components beside SciPy.

BFL or a search checks every answer, and each round has new pairs. Build BFL with -O3 -march=native,
K=5 and D=1600. It is given the condensed graph, and its clock leaves out reading a pair's labels.
"""

import argparse
import contextlib
import functools
import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import scipy.sparse
from chosen_work import print_chosen
from directed_set import DAGS, KRONECKER, PUBLIC, Directed, Random, make_directed
from graph_set import Array
from scipy.sparse.csgraph import connected_components
from served import Server, number_after, serve, verify
from turns import Row, faster, in_turns, longer

import hopwave

Options = argparse.Namespace


@contextlib.contextmanager
def twins(
    plain: Directed, options: Options, threads: int = 1, index: str = "manual"
) -> Iterator[tuple[hopwave.Graph, hopwave.Graph]]:
    """The graph with an index, and without."""
    with (
        serve(options.devices, threads, "--index", index) as server,
        hopwave.connect(server.address) as client,
    ):
        indexed, bare = (client.load(name, plain.edges) for name in ["indexed", "bare"])
        indexed.build_index()
        yield indexed, bare


def draw(plain: Directed, graph: hopwave.Graph, kind: str, count: int, random: Random) -> Array:
    if kind == "random":
        return plain.random_pairs(count, random)
    pairs = plain.random_pairs(4 * count, random)
    misses = pairs[:, ~graph.reach(*pairs, hops=False).reachable][:, : count // 2]
    both = np.hstack([misses, plain.reachable_pairs(misses.shape[1], random)])
    return random.permutation(both, axis=1)


def write_rows(file: Path, *columns: Array) -> Path:
    table = pa.table({str(i): column for i, column in enumerate(columns)})
    pyarrow.csv.write_csv(
        table, file, pyarrow.csv.WriteOptions(include_header=False, delimiter=" ")
    )
    return file


def write_condensed(plain: Directed, file: Path) -> Array:
    """In the form that BFL reads. Returns each vertex's component."""
    count, labels = connected_components(plain.matrix, connection="strong")
    ends = labels[plain.edges]
    ends = ends[:, ends[0] != ends[1]]
    dag = scipy.sparse.csr_array((np.ones(ends.shape[1], bool), ends), (count, count))
    names = dag.indices.astype(str).tolist()
    rows = (" ".join(names[dag.indptr[i] : dag.indptr[i + 1]]) for i in range(count))
    lines = (f"{i}: {row} #\n" if row else f"{i}: #\n" for i, row in enumerate(rows))
    file.write_text(f"graph_for_greach\n{count}\n" + "".join(lines), "utf-8")
    return np.asarray(labels)


def beside_bfl(plain: Directed, options: Options, folder: Path, random: Random) -> Iterator[Row]:
    if options.bfl is None:
        raise SystemExit("give --bfl, the path of a build of BFL")
    most = resource.getrlimit(resource.RLIMIT_STACK)[1]
    resource.setrlimit(resource.RLIMIT_STACK, (most, most))  # It recurses.
    labels = write_condensed(plain, folder / "dag")
    with twins(plain, options) as (graph, _):
        for kind in ["random", "half-reachable"]:
            times = []
            for _round in range(options.rounds):
                pairs = draw(plain, graph, kind, options.pairs, random)
                ours = graph.reach(*pairs, hops=False)
                asked = write_rows(folder / "pairs", *labels[pairs], ours.reachable.astype(int))
                # It fails at an answer that is not its own.
                said = subprocess.check_output([options.bfl, folder / "dag", asked], text=True)
                each = 1e6 / pairs.shape[1]
                times.append([each * ours.elapsed_ms, each * number_after("query time:", said)])
            ms, theirs = np.median(times, axis=0)
            yield faster(f"{plain.name}, a million {kind} pairs, engine", ms, "BFL", theirs)


def beside_search(
    plain: Directed, options: Options, _folder: Path, random: Random, hops: bool
) -> Iterator[Row]:
    with twins(plain, options) as (indexed, bare):
        for kind in ["random", "half-reachable"] if hops else ["random"]:
            trial = bare.reach(*draw(plain, indexed, kind, 50, random))
            count = int(np.clip(50 * 1000 / trial.elapsed_ms, 200, options.pairs))
            times = []
            for turn in range(2 * options.rounds):
                pairs = draw(plain, indexed, kind, count, random)
                answers, ms = {}, {}
                for graph in [indexed, bare][:: 1 if turn % 2 else -1]:
                    start = time.perf_counter()
                    answer = graph.reach(*pairs, hops=hops or graph is bare)
                    ms[graph] = (time.perf_counter() - start) * 1e6 / pairs.shape[1]
                    answers[graph] = answer.hops if hops else answer.reachable
                verify("answers", np.array_equal(answers[indexed], answers[bare]), True)
                times.append([ms[indexed], ms[bare]])
            ours, theirs = np.median(times, axis=0)
            work = f"{plain.name}, 1,000 {kind} pairs, {'hops' if hops else 'yes or no'}"
            yield faster(work, ours, "no index", theirs)


def building(plain: Directed, options: Options, folder: Path, _random: Random) -> Iterator[Row]:
    file = write_rows(folder / "edges.txt", *plain.edges)
    infos = []

    def build(server: Server) -> None:
        infos.append(server.call("build-index", "g"))

    with serve(options.devices, options.threads) as server:
        sides = {"load": lambda: server.load(file), "build": lambda: build(server)}
        ms = in_turns(sides, options.rounds, lambda _name, _answer: None)
    verify("builds", [info["index"]["builds"] for info in infos], [1] * len(infos))
    each = infos[0]["index"]["bytes"] / infos[0]["vertices"]
    work = f"{plain.name}, building {each:.0f} bytes a vertex"
    yield longer(work, ms["build"], "loading text", ms["load"])


def changing(plain: Directed, options: Options, _folder: Path, random: Random) -> Iterator[Row]:
    """Every 10 ms a batch adds one edge and removes another. The mean counts every stall."""
    count = 100 * options.seconds + 1000
    added, gone = plain.more(count), random.permutation(plain.edges, axis=1)[:, :count]
    stop = threading.Event()

    def write(graph: hopwave.Graph) -> int:
        start, done = time.perf_counter(), 0
        while not stop.wait(start + done / 100 - time.perf_counter()):
            graph.change_edges(add=added[:, [done]], remove=gone[:, [done]])
            done += 1
        return done

    with twins(plain, options, index="auto") as (live, still), ThreadPoolExecutor(1) as pool:
        still.build_index()
        writer = pool.submit(write, live)
        times: dict[hopwave.Graph, list[float]] = {live: [], still: []}
        end = time.perf_counter() + options.seconds
        while time.perf_counter() < end:
            for graph, each in times.items():
                pairs = plain.random_pairs(options.pairs, random)
                start = time.perf_counter()
                graph.reach(*pairs, hops=False)
                each.append((time.perf_counter() - start) * 1e9 / options.pairs)
        stop.set()
        print(f"{writer.result()} batches, {live.describe().index}", file=sys.stderr)
        pairs = plain.random_pairs(1000, random)
        searched = live.reach(*pairs, max_edges=2**62)  # A budget turns pruning off.
        same = np.array_equal(live.reach(*pairs, hops=False).status, searched.status)
        verify("answers", same, True)
    ms, floor = (statistics.mean(times[graph]) for graph in [live, still])
    yield longer(f"{plain.name}, a million pairs as it changes", ms, "still", floor)


def strong(plain: Directed, options: Options, _folder: Path, _random: Random) -> Iterator[Row]:
    theirs = connected_components(plain.matrix, connection="strong")[1]
    right = np.argsort(np.argsort(np.unique(theirs, return_index=True)[1]))[theirs]

    def check(name: str, found: hopwave.Components) -> None:
        verify("components", name == "SciPy" or np.array_equal(found.labels, right), True)

    with (
        serve(options.devices, options.threads) as server,
        hopwave.connect(server.address) as client,
    ):
        graph = client.load("g", plain.edges)
        sides = {
            "ours": lambda: graph.components(strong=True),
            "SciPy": lambda: connected_components(plain.matrix, connection="strong"),
        }
        ms = in_turns(sides, options.rounds, check)
    yield faster(f"{plain.name}, strong components", ms["ours"], "SciPy", ms["SciPy"])


WORK: dict[str, Callable[[Directed, Options, Path, Random], Iterator[Row]]] = {
    "bfl": beside_bfl,
    "client": functools.partial(beside_search, hops=False),
    "hops": functools.partial(beside_search, hops=True),
    "build": building,
    "changing": changing,
    "strong": strong,
}


def measure(work: str, options: Options) -> list[Row]:
    rows: list[Row] = []
    for name in options.graph or [*DAGS, KRONECKER, *PUBLIC]:
        print(work, name, file=sys.stderr)
        random = np.random.default_rng(options.seed)
        plain = make_directed(name, options.data, options.folder, random)
        with tempfile.TemporaryDirectory(dir=options.folder) as folder:
            rows += WORK[work](plain, options, Path(folder), random)
    if work == "bfl":
        ms = statistics.geometric_mean(row.ms for row in rows)
        theirs = statistics.geometric_mean(row.beside_ms for row in rows)
        rows.append(faster("geometric mean", ms, "BFL", theirs))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, required=True, help="for generated graphs")
    parser.add_argument("--data", type=Path, required=True, help="the folder of public graphs")
    parser.add_argument("--bfl", type=Path, help="the path of its program")
    parser.add_argument("--graph", action="append", help="by default all; repeat it for several")
    parser.add_argument("--pairs", type=int, default=50_000, help="in a batch")
    parser.add_argument("--seconds", type=int, default=30, help="for changing")
    parser.add_argument("--rounds", type=int, default=3)
    print_chosen(parser, WORK, measure)


if __name__ == "__main__":
    main()
