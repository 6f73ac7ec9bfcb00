"""What changes cost a server with a state directory, and what they cost its other calls.

Each piece of work has a server of its own. Searches are checked against SciPy, and counts against
the edges that were sent.
"""

import argparse
import contextlib
import itertools
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse
from bfs_sides import verify_distances
from chosen_work import print_chosen
from graph_set import Array, Graph
from served import Server, serve, verify
from turns import Row, faster, in_turns, longer

import hopwave

Options = argparse.Namespace
Random = np.random.Generator


def generated(spec: str, seed: int, folder: Path) -> Array:
    file = folder / f"{spec}-{seed}.npy"
    if not file.exists():
        text = folder / "edges.txt"
        words = ["hopwave", "generate", spec, f"--seed={seed}", f"--output={text}"]
        subprocess.run(words, check=True, capture_output=True)
        np.save(file, pd.read_csv(text, sep=" ", comment="#", header=None, dtype=np.int32).T)
        text.unlink()
    edges: Array = np.load(file)
    return edges


def more_like(edges: Array, count: int, random: Random) -> Array:
    """Each end is that of some edge, so these meet the hubs as often as the graph's own do."""
    return np.stack([ends[random.integers(len(ends), size=count)] for ends in edges])


@contextlib.contextmanager
def stored(state: Path, options: Options) -> Iterator[tuple[Server, hopwave.Client]]:
    with (
        serve(options.devices, options.threads, "--state-dir", state) as server,
        hopwave.connect(server.address) as client,
    ):
        yield server, client


def load(client: hopwave.Client, name: str, edges: Array) -> hopwave.Graph:
    return client.load(name, edges, undirected=True, num_vertices=int(edges.max()) + 1)


def fill(state: Path, edges: Array, options: Options, *names: str) -> Path:
    """Gives a state directory the graph under each name, from one that is loaded only once."""
    loaded = options.folder / f"{options.graph}-{options.seed}"
    if not loaded.exists():
        with stored(loaded, options) as (_, client):
            load(client, "g", edges)
    for name in names or ["g"]:
        shutil.copytree(loaded / "graphs/g", state / "graphs" / name)
    os.sync()
    return state


def hubs(edges: Array, state: Path, options: Options, random: Random) -> list[Row]:
    sizes = {"large": edges, "small": generated(options.small, options.seed, options.folder)}
    with stored(fill(state, edges, options, "large"), options) as (_, client):
        load(client, "small", sizes["small"])

        def side(name: str) -> Iterator[hopwave.EdgeChange]:
            graph, count = client.graph(name), options.rounds * 40 + 1
            batches = [more_like(sizes[name], 100, random) for _ in range(count)]
            return map(graph.change_edges, batches)

        ms = in_turns(
            {name: side(name).__next__ for name in sizes},
            options.rounds * 40,
            lambda name, change: verify(f"count of {name}", change.added + change.repeats, 100),
        )
    return [longer(f"a batch of 100, {options.graph}", ms["large"], options.small, ms["small"])]


def one_edge(_: Array, state: Path, options: Options, random: Random) -> list[Row]:
    import kuzu

    accounts, count = options.transfers // 10, options.rounds * 100
    ends = (accounts * random.random((2, options.transfers + count + 1)) ** 2).astype(np.int64)
    database = kuzu.Database(state / "kuzu")
    peer = kuzu.Connection(database, num_threads=options.threads)
    peer.execute("CREATE NODE TABLE V(id INT64 PRIMARY KEY)")
    peer.execute("CREATE REL TABLE E(FROM V TO V)")
    for name, table in {"V": np.arange(accounts)[None], "E": ends[:, : options.transfers]}.items():
        pd.DataFrame(table.T).rename(columns=str).to_parquet(state / "table.parquet", index=False)
        peer.execute(f"COPY {name} FROM '{state}/table.parquet'")
    insert = peer.prepare("MATCH (a:V {id: $a}), (b:V {id: $b}) CREATE (a)-[:E]->(b)")
    with stored(state / "ours", options) as (_server, client):
        graph = client.load("g", ends[:, : options.transfers], num_vertices=accounts)
        ours, theirs = (iter(ends[:, options.transfers :].T.tolist()) for _ in range(2))
        sides = {
            "Hopwave": lambda: graph.change_edges([tuple(next(ours))]),
            "Kuzu": lambda: peer.execute(insert, dict(zip("ab", next(theirs), strict=True))),
        }
        ms = in_turns(sides, count, lambda _name, _answer: None)
        edges = peer.execute("MATCH ()-[e:E]->() RETURN count(e)").get_all()
        verify("edges", (graph.describe().edges, edges), (ends.shape[1], [[ends.shape[1]]]))
    return [faster(f"one edge, of {options.transfers:,}", ms["Hopwave"], "Kuzu", ms["Kuzu"])]


def sustained(edges: Array, state: Path, options: Options, random: Random) -> list[Row]:
    count = edges.shape[1] // 12_000
    batches = np.split(more_like(edges, count * 1000, random).T, count)
    fill(state, edges, options)
    with stored(state, options) as (_, client), ThreadPoolExecutor(options.writers) as pool:
        graph = client.graph("g")
        before, start = graph.describe().edges, time.perf_counter()
        added = sum(pool.map(lambda batch: graph.change_edges(batch.T).added, batches))
        seconds, info = time.perf_counter() - start, graph.describe()
    verify("edges", info.edges, before + added)
    work = f"batches of 1,000, {options.writers} writing, through {info.compactions} compactions"
    rate = f"{added / seconds:,.0f} edges a second"
    return [
        Row(
            work,
            1e3 * seconds / len(batches),
            "a compaction",
            1e3 * info.last_compaction_seconds,
            rate,
        )
    ]


def pending(edges: Array, state: Path, options: Options, random: Random) -> list[Row]:
    """Half of the changes are removals. Gives the mean over the roots of each one's median."""
    count = edges.shape[1] // 2000
    add, remove = (
        more_like(edges, count, random),
        edges[:, random.integers(edges.shape[1], size=count)],
    )
    names = "pending", "compacted"
    with stored(fill(state, edges, options, *names), options) as (_, client):
        graphs = [client.graph(name) for name in names]
        for graph, part in itertools.product(graphs, range(25)):
            graph.change_edges(remove=remove[:, part::25])
        for graph, part in itertools.product(graphs, range(25)):
            graph.change_edges(add[:, part::25])
        graphs[1].compact()

        def matrix(ends: Array) -> scipy.sparse.csr_array:
            size = int(edges.max()) + 1
            return scipy.sparse.csr_array((np.ones(ends.shape[1], bool), ends), (size, size))

        left = (matrix(edges) > matrix(np.hstack([remove, remove[::-1]]))) + matrix(add)
        plain = Graph(options.graph, False, state, (left + left.T).astype(float))
        times: list[list[float]] = [[], []]
        for root in plain.roots(3 * options.rounds, random):
            right = plain.distances(root)
            for _, side in itertools.product(range(5), range(2)):
                found = graphs[side].bfs(root)
                verify_distances("search", found.vertices, found.distances, right)
                times[side].append(found.elapsed_ms)
    ours, floor = np.median(np.reshape(times, (2, -1, 5)), axis=2).mean(axis=1)
    return [longer("a search with 0.1% pending, in the engine", ours, "compacted", floor)]


def write_steadily(address: str, batches: list[Array], pause: float) -> None:
    """For a process of its own, whose work holds up no reader's Python."""
    with hopwave.connect(address) as client, ThreadPoolExecutor(1) as pool:
        graph, start = client.graph("g"), time.perf_counter()
        for index, batch in enumerate(batches):
            time.sleep(max(0, start + index * pause - time.perf_counter()))
            graph.change_edges(batch)
            if index == len(batches) // 10:
                pool.submit(graph.compact)


def pairs(edges: Array, state: Path, options: Options, random: Random) -> list[Row]:
    """A compaction is asked for early on, since so few changes would take long to start one."""
    asked = itertools.cycle(random.integers(edges.max(), size=(50_000, 2)).tolist())
    seconds = 2 * options.rounds
    with (
        stored(fill(state, edges, options), options) as (server, client),
        ProcessPoolExecutor(1, get_context("spawn")) as pool,
    ):
        graph = client.graph("g")
        pool.submit(write_steadily, server.address, [], 0).result()

        def p99() -> float:
            waits, end = [], time.perf_counter() + seconds
            while (start := time.perf_counter()) < end:
                graph.reach(*next(asked))
                waits.append(time.perf_counter() - start)
            return 1e3 * float(np.percentile(waits, 99))

        idle = p99()
        batches = [more_like(edges, 10, random) for _ in range(100 * seconds)]
        writing = pool.submit(write_steadily, server.address, batches, 0.01)
        busy = p99()
        writing.result()
        verify("compactions", graph.describe().compactions, 1)
    return [longer("p99 of a pair, beside writes and a compaction", busy, "idle", idle)]


def longest_log(edges: Array, state: Path, options: Options, random: Random) -> list[Row]:
    """Writers wait from twice the backlog that starts a compaction, so that is the longest log."""
    for name in ("none", "longest"):
        fill(state / name, edges, options)
    # A folder in the place of the compaction's file makes each one fail.
    (state / "longest" / "compacting").mkdir()
    (state / "longest" / "compacting" / "obstacle").touch()
    with stored(state / "longest", options) as (_, client):
        graph, backlog = client.graph("g"), 0
        most = 2 * max(graph.describe().edges // 256, 1 << 15)
        while backlog <= most:
            info = graph.change_edges(more_like(edges, 1000, random)).graph
            backlog = info.pending_changes + 4 * (info.version - 1)

    def restart(name: str) -> float:
        with stored(state / name, options) as (server, client):
            verify(
                "version",
                client.graph("g").describe().version,
                1 if name == "none" else info.version,
            )
            return 1e3 * server.seconds_to_start

    times = [[restart(name) for name in ("longest", "none")] for _ in range(options.rounds)]
    longest, none = map(statistics.median, zip(*times, strict=True))
    return [longer(f"a restart with {info.pending_changes:,} in the log", longest, "none", none)]


def memory(edges: Array, state: Path, options: Options, random: Random) -> list[Row]:
    with stored(fill(state, edges, options), options) as (server, client):
        graph, own = client.graph("g"), server.memory("VmRSS")
        Path(f"/proc/{server.pid}/clear_refs").write_text("5", "utf-8")  # Resets the peak.
        while (info := graph.change_edges(more_like(edges, 1000, random)).graph).compactions == 0:
            if info.pending_changes > info.edges // 256:
                time.sleep(1)
        peak = server.memory("VmHWM")
    return [
        Row(
            "peak memory through a compaction, MiB",
            peak / 2**20,
            "the graph's",
            own / 2**20,
            f"{peak / own:.2f}x",
        )
    ]


WORK = {
    "hubs": hubs,
    "one-edge": one_edge,
    "sustained": sustained,
    "pending": pending,
    "pairs": pairs,
    "memory": memory,
    "longest-log": longest_log,
}


def measure(work: str, options: Options) -> list[Row]:
    print(work, file=sys.stderr)
    edges = generated(options.graph, options.seed, options.folder)
    with tempfile.TemporaryDirectory(dir=options.folder) as state:
        return WORK[work](edges, Path(state), options, np.random.default_rng(options.seed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, required=True, help="on the disk to be timed")
    parser.add_argument("--graph", default="kronecker:22")
    parser.add_argument("--small", default="kronecker:16", help="for hubs")
    parser.add_argument("--transfers", type=int, default=10_000_000, help="for one-edge")
    parser.add_argument("--writers", type=int, default=4, help="for sustained")
    parser.add_argument("--rounds", type=int, default=3)
    print_chosen(parser, WORK, measure)


if __name__ == "__main__":
    main()
