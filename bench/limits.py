"""Measures a server at its limits: memory, waiting writers, outages, and growth.

python bench/limits.py [memory] [starvation] [frozen] [outage] [sets] [unloads] [large-set]
"""

import contextlib
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from served import Server, serve, verify

import hopwave

MIB = 1 << 20
THREADS = len(os.sched_getaffinity(0))


@contextlib.contextmanager
def connected(*flags: object) -> Iterator[tuple[Server, hopwave.Client]]:
    with serve("cpu", THREADS, *flags) as server, hopwave.connect(server.address) as client:
        yield server, client


def seconds_for(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def random_edges(vertices: int, edges: int) -> np.typing.NDArray[np.int64]:
    return np.random.default_rng(1).integers(0, vertices, (2, edges))


def memory() -> None:
    for calls in (1, 12):
        with connected("--memory-limit", "256M") as (server, client):
            graph = client.load("g", random_edges(700_000, 1_400_000), num_vertices=700_000)
            sources = np.arange(700_000)
            watched = graph.put_vertex_set("s", sources[::100])
            right = graph.bfs(watched, direction="in").reached
            with ThreadPoolExecutor(calls) as pool:
                for answer in [pool.submit(graph.reach, sources, watched) for _ in range(calls)]:
                    verify("sources that reach the set", answer.result().reachable.sum(), right)
            print(f"{calls} x 700,000 vertices to a set: {server.memory('VmHWM') // MIB} MiB")


def starvation() -> None:
    with connected() as (_, client), ThreadPoolExecutor(64) as pool:
        busy = client.load("busy", random_edges(1_000_000, 10_000_000))
        other = client.load("other", [[0], [1]])
        other.put_features("x", [1, 2])
        writes = [pool.submit(busy.change_edges, [[0], [leaf]]) for leaf in range(64)]
        writes[0].result()
        waits = [seconds_for(lambda: other.get_features("x")) for _ in range(20)]
        verify("edges added", sum(write.result().added for write in writes), 64)
        print(f"a read beside 64 writers of another graph: at most {max(waits):.3f} s")


def frozen() -> None:
    with connected() as (server, client), ThreadPoolExecutor() as pool:

        def from_python() -> None:
            with contextlib.suppress(hopwave.Unavailable):
                client.graphs(timeout=120)

        def from_cpp() -> None:
            with contextlib.suppress(subprocess.CalledProcessError):
                server.call("load", "g", "/dev/urandom")

        client.graphs()
        os.kill(server.pid, signal.SIGSTOP)
        waits = [pool.submit(seconds_for, call) for call in (from_python, from_cpp)]
        python, cpp = (wait.result() for wait in waits)
        print(f"a frozen server is noticed after {python:.0f} s in Python, {cpp:.0f} s in C++")


def outage() -> None:
    with tempfile.TemporaryDirectory() as folder:
        address = f"unix:{folder}/socket"
        with hopwave.connect(address) as client:

            def call_until(end: float) -> None:
                while time.monotonic() < end:
                    with contextlib.suppress(hopwave.Unavailable):
                        client.graphs()
                        return
                    time.sleep(0.05)

            call_until(time.monotonic() + 120)
            command = ["hopwave-server", "--listen", address, "--log-level", "error"]
            with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
                verify("a start", bool(process.stdout and process.stdout.readline()), True)
                seconds = seconds_for(lambda: call_until(time.monotonic() + 180))
                process.kill()
    print(f"after an outage of 2 minutes, calls go on failing for {seconds:.2f} s")


def sets() -> None:
    for count in (500, 5000):
        with tempfile.TemporaryDirectory() as state, connected("--state-dir", state) as (_, client):
            graph, start = client.load("g", [[0], [1]]), time.perf_counter()
            for number in range(count):
                graph.put_vertex_set(f"s{number}", [0])
            print(f"{count} stored sets: {time.perf_counter() - start:.1f} s")
            verify("sets", len(graph.describe().vertex_sets), count)


def unloads() -> None:
    with tempfile.TemporaryDirectory() as state, connected("--state-dir", state) as (_, client):
        for number in range(10_000):
            client.load(f"g{number}", [[0], [1]]).unload()
        paths = list(Path(state).rglob("*"))
        size = sum(512 * path.stat().st_blocks for path in paths) / MIB
        print(f"10,000 unloaded graphs leave {len(paths)} files and folders, and {size:.1f} MiB")


def large_set() -> None:
    with connected() as (_, client):
        graph = client.load("g", random_edges(2_000_000, 8_000_000), num_vertices=2_000_000)
        goal = graph.bfs(0, max_depth=2).vertices[-1]
        others = np.setdiff1d(np.arange(2_000_000), graph.bfs(0, max_depth=2).vertices)
        stored = {n: graph.put_vertex_set(f"s{n}", [goal, *others[:n]]) for n in (1000, 1_000_000)}
        times: dict[int, list[float]] = {size: [] for size in stored}
        for _ in range(200):
            for size, targets in stored.items():
                answer = graph.reach(0, targets)
                verify("hops", answer.hops.tolist(), [2])
                times[size].append(1000 * answer.elapsed_ms)
        for size, samples in times.items():
            print(
                f"two hops to a set of {size:,}: {statistics.median(samples):.1f} us in the engine"
            )


if __name__ == "__main__":
    every = [memory, starvation, frozen, outage, sets, unloads, large_set]
    cases = {case.__name__.replace("_", "-"): case for case in every}
    for name in sys.argv[1:] or cases:
        cases[name]()
