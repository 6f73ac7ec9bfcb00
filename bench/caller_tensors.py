"""What a caller waits for a scatter-add and an aggregation, and what others wait beside them."""

import argparse
import multiprocessing
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import bare_stream
import numpy as np
import tensors
import torch
from graph_set import Array
from served import serve, verify
from turns import Row, faster, in_turns, longer

import hopwave

WIDTH = 64


def scatter_input(edges: int, random: np.random.Generator) -> tuple[Array, Array, int]:
    """`src`, `index`, and the rows of the result."""
    rows = edges // 10
    return tensors.values(edges, WIDTH, random), random.integers(rows, size=edges), rows


def checker(
    client: hopwave.Client, right: Array
) -> Callable[[str, Any], Mapping[str, float] | None]:
    def check(side: str, answer: Any) -> Mapping[str, float] | None:
        if not isinstance(answer, np.ndarray):
            time.sleep(0.03)  # PyTorch's threads spin on after a call, into the next side's time.
            return None
        verify(f"rows from {side}", np.array_equal(answer, right), True)
        assert client.last_timing is not None
        return {f"{side}, engine": client.last_timing.elapsed_ms}

    return check


def scatter_add(options: argparse.Namespace, random: np.random.Generator) -> list[Row]:
    src, index, rows = scatter_input(options.edges, random)
    peers = tensors.scatter_peers(torch.from_numpy(src), torch.from_numpy(index), rows)
    right = peers["index_add_"]().numpy().copy()
    with (
        serve("cpu", options.threads) as server,
        hopwave.connect(server.address) as client,
        ThreadPoolExecutor(options.threads) as pool,
    ):
        own_src, own_index = client.empty(src.shape, src.dtype), client.empty(index.shape, int)
        own_index[:] = index
        parts = [np.array_split(whole, options.threads) for whole in (own_src, src)]
        sides: dict[str, Callable[[], Any]] = {
            "copy": lambda: list(pool.map(np.copyto, *parts)),
            "ordinary": lambda: client.scatter_add(src, index, rows),
            "empty": lambda: client.scatter_add(own_src, own_index, rows),
        }
        ms = in_turns(sides | peers, options.rounds, checker(client, right))
    best = min(ms[peer] for peer in peers)
    floor = ms["copy"] + ms["ordinary, engine"]
    return [
        faster("scatter-add, ordinary arrays", ms["ordinary"], "PyTorch", best),
        longer("the same", ms["ordinary"], "one copy, and the engine", floor),
        faster("scatter-add, from `client.empty`", ms["empty"], "PyTorch", best),
        longer("the same", ms["empty"], "the engine", ms["empty, engine"]),
    ]


def aggregate(options: argparse.Namespace, random: np.random.Generator) -> list[Row]:
    rows = options.edges // 10
    x, edges = tensors.values(rows, WIDTH, random), random.integers(rows, size=(2, options.edges))
    peers = tensors.aggregate_peers(torch.from_numpy(edges), torch.from_numpy(x))
    right = peers["embedding_bag"]().numpy()
    with serve("cpu", options.threads) as server, hopwave.connect(server.address) as client:
        graph = client.load("g", edges, num_vertices=rows)
        graph.put_features("x", x)
        sides: dict[str, Callable[[], Any]] = {"ours": lambda: graph.aggregate("x")}
        ms = in_turns(sides | peers, options.rounds, checker(client, right))
    return [
        faster("whole-graph aggregate", ms["ours"], "`embedding_bag`", ms["embedding_bag"]),
        longer("the same", ms["ours"], "the engine", ms["ours, engine"]),
    ]


def over_tcp(options: argparse.Namespace, random: np.random.Generator) -> list[Row]:
    src, index, rows = scatter_input(options.edges, random)
    peers = tensors.scatter_peers(torch.from_numpy(src), torch.from_numpy(index), rows)
    right = peers["index_add_"]().numpy()
    with (
        serve("cpu", options.threads, tcp=True) as server,
        hopwave.connect(server.address) as client,
        bare_stream.streaming(src.nbytes + index.nbytes, right.nbytes) as bare,
    ):
        sides: dict[str, Callable[[], Any]] = {
            "ours": lambda: client.scatter_add(src, index, rows),
            "bare": bare,
        }
        ms = in_turns(sides, options.rounds, checker(client, right))
    return [longer("scatter-add over TCP", ms["ours"], "bare grpcio streams", ms["bare"])]


def keep_scattering(address: str, edges: int, begun: Any, stop: Any) -> None:
    src, index, rows = scatter_input(edges, np.random.default_rng(0))
    with hopwave.connect(address) as client:
        while not stop.is_set():
            client.scatter_add(src, index, rows)
            begun.set()


def beside_scatters(options: argparse.Namespace, random: np.random.Generator) -> list[Row]:
    """Another process sends one scatter-add after another."""
    length, spawning = 100, multiprocessing.get_context("spawn")
    with serve("cpu", options.threads) as server, hopwave.connect(server.address) as client:
        chain = client.load("chain", (range(length), range(1, length + 1)))
        chain.put_features("x", np.arange(length + 1.0))
        calls: dict[str, Callable[[int], Any]] = {
            "single pairs": lambda vertex: chain.reach(0, vertex).hops[0],
            "one-row reads": lambda vertex: chain.get_features("x", vertex)[0],
        }

        def p99(call: Callable[[int], Any]) -> float:
            times = []
            for vertex in random.integers(length, size=200 * options.rounds).tolist():
                start = time.perf_counter()
                verify("answer", call(vertex), vertex)
                times.append((time.perf_counter() - start) * 1e3)
            return float(np.percentile(times, 99))

        alone = {name: p99(call) for name, call in calls.items()}
        begun, stop = spawning.Event(), spawning.Event()
        arguments = server.address, options.edges, begun, stop
        other = spawning.Process(target=keep_scattering, args=arguments, daemon=True)
        other.start()
        verify("start of the scatters", begun.wait(120), True)
        beside = {name: p99(call) for name, call in calls.items()}
        stop.set()
        other.join()
        verify("status of the scatters", other.exitcode, 0)
    return [
        longer(f"p99 of {name}, beside scatter-adds", beside[name], "alone", alone[name])
        for name in calls
    ]
