#!/usr/bin/env python3
"""Times scatter-add and the fused aggregate beside PyTorch, and verifies every answer.

It starts hopwave-server from PATH. Hopwave and PyTorch take turns on the same arrays, and a time is
the best of the trials. The engine's runs from the whole request to the result in host memory.

PyTorch's scatter is the better of index_add_ and scatter_add_, into a result that is already
allocated. embedding_bag is given sorted edges, as Hopwave has a loaded graph, and malloc is set to
keep freed memory, without which page faults can double its time. The power law is Zipf's, over
shuffled rows. An aggregate's targets follow the index, and its sources are uniform.

The share of bandwidth counts the rows that are added and the result, against a read in the same
run. It can pass 100% where some rows are in the cache. On a GPU, set `--through empty` beside
scripts/pinned_copy.py.
"""

import argparse
import ctypes
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from served import serve

Array = NDArray[Any]
Peers = dict[str, Callable[[], torch.Tensor]]


@dataclass
class Times:
    """In milliseconds."""

    kernels: float
    engine: float
    call: float


@dataclass
class Case:
    name: str
    bytes: int  # Of the rows that are added, and of the result.
    ours: Times
    ms: float  # The one of those that the peers are set beside.
    peer_ms: float  # The best peer's.

    @property
    def ratio(self) -> float:
        return self.peer_ms / self.ms


Call = Callable[[], tuple[Array, Times]]


class ThroughPython:
    def __init__(self, address: str, in_place: bool) -> None:
        import hopwave

        self.in_place = in_place
        self.client = hopwave.connect(address)

    def timed(self, call: Callable[[], Array]) -> tuple[Array, Times]:
        start = time.perf_counter()
        out = call()
        seconds = time.perf_counter() - start
        timing = self.client.last_timing
        assert timing is not None
        return out, Times(timing.kernel_ms, timing.elapsed_ms, seconds * 1e3)

    def scatter_add(self, src: Array, index: Array, rows: int) -> Call:
        given = self.client.empty(src.shape, src.dtype) if self.in_place else src
        given[:] = src
        return lambda: self.timed(lambda: self.client.scatter_add(given, index, rows))

    def aggregate(self, edges: Array, x: Array) -> Call:
        graph = self.client.load("bench", edges, num_vertices=len(x))
        graph.put_features("x", x)
        return lambda: self.timed(lambda: graph.aggregate("x"))


class ThroughCommand:
    """For a host with no grpcio."""

    def __init__(self, address: str, folder: Path) -> None:
        self.address = address
        self.folder = folder

    def run(self, *arguments: object) -> Any:
        command = ["hopwave", *map(str, arguments), "--server", self.address, "--json"]
        return json.loads(subprocess.check_output(command, cwd=self.folder))

    def timed(self, *arguments: object) -> tuple[Array, Times]:
        report = self.run(*arguments, "--output", "out.npy")
        times = Times(report["kernel_ms"], report["elapsed_ms"], report["call_ms"])
        return np.load(self.folder / "out.npy"), times

    def scatter_add(self, src: Array, index: Array, rows: int) -> Call:
        np.save(self.folder / "src.npy", src)
        np.save(self.folder / "index.npy", index)
        return lambda: self.timed("scatter-add", "src.npy", "index.npy", "--dim-size", rows)

    def aggregate(self, edges: Array, x: Array) -> Call:
        with (self.folder / "graph.mtx").open("w") as file:
            print("%%MatrixMarket matrix coordinate pattern general", file=file)
            print(len(x), len(x), edges.shape[1], file=file)
            file.writelines(map("{} {}\n".format, *(edges + 1).tolist()))
        self.run("load", "bench", "graph.mtx")
        np.save(self.folder / "x.npy", x)
        return lambda: self.timed("aggregate", "bench", "x.npy")


def values(rows: int, width: int, random: np.random.Generator) -> Array:
    """Small whole numbers, whose sums are exact in any order."""
    return random.integers(-4, 5, size=(rows, width), dtype=np.int8).astype(np.float32)


def make_index(kind: str, count: int, rows: int, random: np.random.Generator) -> Array:
    if kind == "uniform":
        return random.integers(rows, size=count)
    if kind == "one-row":
        return np.zeros(count, dtype=np.int64)
    shares = 1 / np.arange(1, rows + 1)  # Zipf's law, over shuffled rows.
    return random.choice(random.permutation(rows), size=count, p=shares / shares.sum())


def scatter_peers(src: torch.Tensor, index: torch.Tensor, rows: int) -> Peers:
    out = src.new_empty(rows, src.shape[1])
    wide = index[:, None].expand_as(src)

    def deterministic() -> torch.Tensor:
        torch.use_deterministic_algorithms(True)
        out.zero_().index_add_(0, index, src)
        torch.use_deterministic_algorithms(False)
        return out

    peers: Peers = {
        "index_add_": lambda: out.zero_().index_add_(0, index, src),
        "scatter_add_": lambda: out.zero_().scatter_add_(0, wide, src),
    }
    return peers | {"deterministic": deterministic} if src.is_cuda else peers


def keep_freed_memory() -> None:
    """Otherwise embedding_bag may spend half its time on the page faults of a fresh result."""
    trim_threshold, mmap_max = -1, -4  # From glibc's malloc.h.
    libc = ctypes.CDLL(None)
    libc.mallopt(trim_threshold, 2**31 - 1)
    libc.mallopt(mmap_max, 0)


def aggregate_peers(edges: torch.Tensor, x: torch.Tensor) -> Peers:
    sources = edges[0][edges[1].argsort()]
    ends = edges[1].bincount(minlength=len(x)).cumsum(0)
    offsets = torch.cat([ends.new_zeros(1), ends])
    bag = torch.nn.functional.embedding_bag
    peers: Peers = {"embedding_bag": lambda: bag(sources, x, offsets[:-1], mode="sum")}
    if x.is_cuda:
        ones = x.new_ones(edges.shape[1])
        matrix = torch.sparse_coo_tensor(edges.flip(0), ones, (len(x), len(x))).to_sparse_csr()
        peers["cuSPARSE"] = lambda: matrix @ x
    return peers


def race(name: str, size: int, ours: Call, peers: Peers, trials: int, on_gpu: bool) -> Case:
    """Prints the case's row too."""
    finish = torch.cuda.synchronize if on_gpu else lambda: None
    own_times = []
    peer_times = dict.fromkeys(peers, float("inf"))
    for _ in range(trials):
        out, times = ours()
        own_times.append(astuple(times))
        for peer, call in peers.items():
            finish()
            start = time.perf_counter()
            right = call()
            finish()
            peer_times[peer] = min(peer_times[peer], (time.perf_counter() - start) * 1e3)
            if not np.array_equal(out, right.cpu().numpy()):
                raise SystemExit(f"{name}: Hopwave and {peer} disagree")

    best = Times(*np.min(own_times, axis=0))
    # PyTorch's tensors are on the GPU already, so there only kernels can be compared.
    case = Case(name, size, best, best.kernels if on_gpu else best.engine, min(peer_times.values()))
    others = ", ".join(f"{peer} {ms:.3f}" for peer, ms in peer_times.items())
    own = f"kernels {best.kernels:.3f}, engine {best.engine:.2f}, call {best.call:.2f}"
    print(f"{name:<28} {case.ratio:5.2f}x  {own}; {others}", flush=True)
    return case


def gpu_bandwidth() -> float:
    """In bytes a second: the best of some sums of 2 GiB."""
    numbers = torch.ones(1 << 29, device="cuda")
    seconds = []
    for _ in range(7):
        start = time.perf_counter()
        numbers.sum().item()
        seconds.append(time.perf_counter() - start)
    return float(numbers.nbytes / min(seconds))


def run_case(
    client: ThroughPython | ThroughCommand, options: argparse.Namespace, width: int, kind: str
) -> Case:
    on_gpu = options.devices.startswith("cuda")
    random = np.random.default_rng(options.seed)
    index = make_index(kind, options.edges, options.rows, random)

    def tensor(array: Array) -> torch.Tensor:
        return torch.from_numpy(array).to("cuda" if on_gpu else "cpu")

    if options.operation == "scatter-add":
        src = values(options.edges, width, random)
        ours = client.scatter_add(src, index, options.rows)
        peers = scatter_peers(tensor(src), tensor(index), options.rows)
    else:
        edges = np.stack([random.integers(options.rows, size=options.edges), index])
        x = values(options.rows, width, random)
        ours = client.aggregate(edges, x)
        peers = aggregate_peers(tensor(edges), tensor(x))
    size = 4 * width * (options.edges + options.rows)
    return race(f"width {width}, {kind}", size, ours, peers, options.trials, on_gpu)


def parse(words: list[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("operation", choices=["scatter-add", "aggregate"])
    parser.add_argument("--devices", default="cpu", help="as for hopwave-server")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--through", choices=["python", "empty", "command"], default="python")
    parser.add_argument("--edges", type=int, default=2_000_000, help="rows to be added")
    parser.add_argument("--rows", type=int, default=200_000, help="rows of the result")
    parser.add_argument("--widths", type=int, nargs="+", default=[64, 128])
    kinds = ["uniform", "power-law", "one-row"]
    parser.add_argument("--indices", choices=kinds, nargs="+", default=kinds[:2])
    parser.add_argument("--trials", type=int, default=7)
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args(words)


def run(options: argparse.Namespace) -> list[Case]:
    keep_freed_memory()
    torch.set_num_threads(options.threads)
    print(f"PyTorch {torch.__version__}, {options.threads} threads, {options.devices}; in ms")
    with (
        tempfile.TemporaryDirectory() as folder,
        serve(options.devices, options.threads) as server,
    ):
        client = (
            ThroughCommand(server.address, Path(folder))
            if options.through == "command"
            else ThroughPython(server.address, in_place=options.through == "empty")
        )
        return [
            run_case(client, options, width, kind)
            for width in options.widths
            for kind in options.indices
        ]


def main() -> None:
    mean = statistics.geometric_mean(case.ratio for case in run(parse()))
    print(f"geometric mean {mean:.2f}x the best of PyTorch")


if __name__ == "__main__":
    main()
