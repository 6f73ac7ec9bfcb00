#!/usr/bin/env python3
"""Times loads from text and restarts, through hopwave-server and hopwave from PATH.

Every load has a fresh server, the sides take turns, and every graph is verified. A time is the
median of the trials, with the files in the page cache. It is taken at the command, with the upload
and the renumbering. A virtual machine can take seconds over the first touch of idle memory, so a
large load's time may vary twofold.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from served import number_after, serve, verify

MIB = 1 << 20


def first_id(file: Path) -> str:
    with file.open(encoding="utf-8") as lines:
        return next(lines).split()[0]


def medians(times: dict[str, list[float]]) -> dict[str, float]:
    for name, seconds in times.items():
        spread = f"{min(seconds):.2f} to {max(seconds):.2f}"
        print(f"{name:28} {statistics.median(seconds):6.2f} s  ({spread})")
    return {name: statistics.median(seconds) for name, seconds in times.items()}


def run_gap(options: argparse.Namespace) -> tuple[str, float]:
    """Its output, and its time to be ready, which its own "Build Time" leaves the sort out of."""
    command = [options.gap / "bfs", "-f", options.file, "-r", first_id(options.file), "-n1", "-a"]
    start = time.perf_counter()
    output, seconds = "", 0.0
    with subprocess.Popen(
        command + ["-s"] * options.undirected,
        stdout=subprocess.PIPE,
        text=True,
        env={**os.environ, "OMP_NUM_THREADS": str(options.threads)},
    ) as process:
        for line in process.stdout or []:
            output += line
            if line.startswith("Graph has"):
                seconds = time.perf_counter() - start
    return output, seconds


def against_gap(options: argparse.Namespace) -> None:
    times = defaultdict(list)
    peak = 0
    for _ in range(options.trials):
        output, seconds = run_gap(options)
        times["GAP"].append(seconds)
        with serve(options.devices, options.threads) as server:
            # GAP always drops repeats, and loops too.
            flag = "--undirected" if options.undirected else "--deduplicate"
            graph, seconds = server.load(options.file, flag)
            times["Hopwave"].append(seconds)
            peak = max(peak, server.memory("VmHWM"))
            reached = server.call("bfs", "g", "--source", first_id(options.file))["reached"]
        verify("edges", graph["edges"] - graph["loops"], number_after("nodes and", output))
        verify("reached", reached, number_after("BFS Tree has", output))
    median = medians(times)
    shards = sum(shard["bytes"] for shard in graph["shard_sizes"])
    print(f"Hopwave is {median['GAP'] / median['Hopwave']:.2f}x as fast")
    print(
        f"its peak of {peak // MIB} MiB is {peak / shards:.2f}x its {shards // MIB} MiB of shards"
    )


def write_uniform(file: Path, edges: int, prefix: bytes) -> int:
    """Writes random edges, 16 to a vertex, with `prefix` before each id. Returns the vertices."""
    random = np.random.default_rng(0)
    seen = np.zeros(edges // 16, dtype=bool)
    powers = 10 ** np.arange(len(str(len(seen))), dtype=np.uint32)[::-1]
    with file.open("wb") as out:
        for done in range(0, edges, MIB):
            ids = random.integers(len(seen), size=(2 * min(MIB, edges - done), 1), dtype=np.uint32)
            seen[ids] = True
            text = np.empty((len(ids), len(prefix) + len(powers) + 1), dtype=np.uint8)
            text[:, : len(prefix)] = list(prefix)
            is_digit = (ids >= powers) | (powers == 1)
            text[:, len(prefix) : -1] = (ids // powers % 10 + ord("0")) * is_digit
            text[0::2, -1], text[1::2, -1] = b" \n"
            out.write(text.tobytes().replace(b"\0", b""))
        os.fsync(out.fileno())
    return int(seen.sum())


def scaling(options: argparse.Namespace) -> None:
    sizes = (options.edges, 10 * options.edges)
    for kind in options.ids:
        times = defaultdict(list)
        with tempfile.TemporaryDirectory() as folder:
            files = {edges: Path(folder) / f"{edges}.el" for edges in sizes}
            prefix = b"user" if kind == "string" else b""
            vertices = {edges: write_uniform(files[edges], edges, prefix) for edges in sizes}
            for edges in sizes * options.trials:
                with serve(options.devices, options.threads) as server:
                    graph, seconds = server.load(files[edges], "--no-header")
                verify("size", (graph["vertices"], graph["edges"]), (vertices[edges], edges))
                times[f"{edges} edges, {kind} ids"].append(seconds)
        small, large = medians(times).values()
        print(f"ten times the edges take {large / small:.1f}x as long")


def restart(options: argparse.Namespace) -> None:
    flags = ["--undirected"] * options.undirected
    search = ("bfs", "g", "--source", first_id(options.file))
    times = defaultdict(list)
    with tempfile.TemporaryDirectory() as state:
        with serve(options.devices, options.threads, "--state-dir", state) as server:
            times["text load, stored"].append(server.load(options.file, *flags)[1])
        for _ in range(options.trials):
            with serve(options.devices, options.threads) as server:
                graph, seconds = server.load(options.file, *flags)
                times["text load"].append(seconds)
                right = (graph["edges"], server.call(*search)["level_sizes"])
            with serve(options.devices, options.threads, "--state-dir", state) as server:
                times["restart"].append(server.seconds_to_start)
                found = server.call(*search)
            verify("edges and levels", (found["edges"], found["level_sizes"]), right)
    median = medians(times)
    print(f"a restart is {median['text load'] / median['restart']:.1f}x as fast as the text load")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)

    def add(name: str, run: Any, summary: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary)
        command.set_defaults(run=run)
        command.add_argument("--devices", default="cpu", help="as for hopwave-server")
        command.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
        command.add_argument("--trials", type=int, default=3)
        return command

    gap = add("gap", against_gap, "a load beside GAP's reader and builder, and its peak memory")
    gap.add_argument("--gap", type=Path, required=True, help="the folder with GAP's programs")
    for command in (gap, add("restart", restart, "a restart beside the text load")):
        command.add_argument("file", type=Path, help="an .el file, as hopwave generate writes")
        command.add_argument("--undirected", action="store_true")
    scale = add("scaling", scaling, "a load beside one of ten times the edges")
    scale.add_argument("--edges", type=int, default=5_000_000)
    kinds = ["integer", "string"]
    scale.add_argument("--ids", choices=kinds, nargs="+", default=kinds)

    options = parser.parse_args()
    print(f"{options.threads} threads, {options.devices}, {options.trials} trials")
    options.run(options)


if __name__ == "__main__":
    main()
