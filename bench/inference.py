"""Batches beside PyTorch Geometric's loader, and segments beside torch_scatter and PyTorch.

It needs pyg-lib and torch_scatter. Each batch is checked against the data that was loaded. The
sides of a segment sum pause between turns, since PyTorch's threads spin after a call.
"""

import argparse
import itertools
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import grpc
import numpy as np
import scipy.sparse
import torch
import torch_scatter
from chosen_work import print_chosen
from served import serve, verify
from torch_geometric.data import Data, HeteroData
from torch_geometric.loader import NeighborLoader
from turns import Row, faster, in_turns, longer

import hopwave
from hopwave import pyg

Options = argparse.Namespace

FANOUTS = [15, 10, 5]
SEEDS = 1024
EDGES = 6_000_000


def skewed(count: int, size: int) -> torch.Tensor:
    """The most popular hundredth has a tenth of them."""
    return torch.randperm(count)[(torch.rand(size) ** 2 * count).long()]


def homogeneous() -> Data:
    count = 400_000
    edge_index = torch.stack([skewed(count, EDGES), skewed(count, EDGES)])
    return Data(x=torch.randn(count, 100), y=torch.randint(47, [count]), edge_index=edge_index)


def heterogeneous() -> HeteroData:
    data, counts = HeteroData(), {"user": 300_000, "item": 100_000}
    data["user"].x, data["item"].x = (
        torch.randn(counts["user"], 32),
        torch.randn(counts["item"], 64),
    )
    for edge_type in [
        ("user", "buys", "item"),
        ("item", "bought", "user"),
        ("user", "pays", "user"),
    ]:
        data[edge_type].edge_index = torch.stack(
            [skewed(counts[end], EDGES // 3) for end in edge_type[::2]]
        )
        data[edge_type].time = torch.randint(10**6, [EDGES // 3])
    return data


def check(batch: Any, data: Any) -> None:
    for store in data.node_stores:
        own = batch if store._key is None else batch[store._key]
        verify("features", own.x.equal(store.x[own.n_id]), True)
    for store in data.edge_stores:
        own = batch if store._key is None else batch[store._key]
        ends = [batch] * 2 if store._key is None else [batch[end] for end in store._key[::2]]
        found = torch.stack(
            [end.n_id[nodes] for end, nodes in zip(ends, own.edge_index, strict=True)]
        )
        verify("edges", found.equal(store.edge_index[:, own.e_id]), True)
        if "time" in store:
            until = batch["user"].seed_time[ends[0].batch[own.edge_index[0]]]
            verify("times", bool((own.time <= until).all()), True)


def loaders(
    client: hopwave.Client, data: Any, batches: int, options: Options, **given: Any
) -> tuple[float, str, float]:
    """The time of a batch, in an epoch with no model, beside PyG's with its best workers."""
    given |= {"batch_size": SEEDS, "shuffle": True, "drop_last": True}
    sides = {"ours": pyg.NeighborLoader(pyg.load(client, "g", data), FANOUTS, **given)}
    for workers in [0, options.threads]:
        more = {"num_workers": workers, "persistent_workers": workers > 0}
        sides[f"PyG, {workers} workers"] = NeighborLoader(data, FANOUTS, **given, **more)

    def epoch(loader: Any) -> Any:
        for batch in itertools.chain.from_iterable([loader] * (batches // len(loader))):
            last = batch
        return last

    runs = {name: lambda one=loader: epoch(one) for name, loader in sides.items()}
    ms = in_turns(runs, options.rounds, lambda _name, batch: check(batch, data))
    ours, peer = ms.pop("ours"), min(ms, key=ms.__getitem__)
    return ours / batches, peer, ms[peer] / batches


def plain(client: hopwave.Client, options: Options) -> Iterator[Row]:
    seeds = torch.randperm(400_000)[: 24 * SEEDS]
    yield faster(
        "a batch, 6M edges", *loaders(client, homogeneous(), 24, options, input_nodes=seeds)
    )


def temporal(client: hopwave.Client, options: Options) -> Iterator[Row]:
    seeds = torch.randperm(300_000)[: 24 * SEEDS]
    given = {
        "input_nodes": ("user", seeds),
        "time_attr": "time",
        "input_time": torch.randint(10**6, seeds.shape),
    }
    yield faster(
        "three edge types, and times", *loaders(client, heterogeneous(), 24, options, **given)
    )


def cora(client: hopwave.Client, options: Options) -> Iterator[Row]:
    if options.data is None:
        raise SystemExit("give --data, the folder of public graphs")
    file = np.load(options.data / "gnn/cora.npz")
    cites, words = (
        scipy.sparse.csr_array(
            tuple(file[f"{name}_{part}"] for part in ["data", "indices", "indptr"])
        )
        for name in ["adj", "attr"]
    )
    edge_index = torch.from_numpy(np.stack((cites + cites.T).nonzero())).long()
    data = Data(
        torch.from_numpy(words.toarray()).float(),
        edge_index,
        y=torch.from_numpy(file["labels"]).long(),
    )
    yield longer("a batch of Cora", *loaders(client, data, 100, options))


def one_seed(client: hopwave.Client, options: Options) -> Iterator[Row]:
    data = homogeneous()
    graph, new = pyg.load(client, "g", data).graph, data.num_nodes
    neighbors, row = np.arange(12), np.ones((1, 100), np.float32)
    guests: dict[str, Any] = {"new_edges": (neighbors, np.full(12, new)), "new_rows": ([new], row)}
    x = np.vstack([data.x.numpy(), row])
    seeds = itertools.count()

    def check_rows(name: str, sample: Any) -> None:
        verify("rows", name != "ours" or np.array_equal(sample.fetched["x"], x[sample.node]), True)

    with grpc.insecure_channel(client.address) as channel:
        health: Any = channel.unary_unary("/grpc.health.v1.Health/Check")
        sides = {
            "ours": lambda: graph.sample([new], [10, 10], next(seeds), fetch=["x"], **guests),
            "bare": lambda: health(b""),
        }
        ms = in_turns(sides, 500 * options.rounds, check_rows)
    yield longer("one new seed, fan-outs 10, 10", ms["ours"], "a bare grpcio call", ms["bare"])


def segments(client: hopwave.Client, options: Options) -> Iterator[Row]:
    src = torch.from_numpy(client.empty((2_000_000, 64), np.float32)).normal_()
    inner = torch.randint(len(src), [199_999]).sort().values
    indptr = torch.cat([torch.tensor([0]), inner, torch.tensor([len(src)])])
    hopwave.torch.use(client)
    sides = {
        "ours": lambda: hopwave.torch.segment_sum_csr(src, indptr),
        "torch_scatter": lambda: torch_scatter.segment_sum_csr(src, indptr),
        "torch.segment_reduce": lambda: torch.segment_reduce(
            src, "sum", offsets=indptr, unsafe=True
        ),
    }
    right = sides["torch_scatter"]()

    def check_sums(_name: str, sums: torch.Tensor) -> None:
        verify("sums", sums.allclose(right, atol=1e-4), True)
        time.sleep(0.25)  # PyTorch's threads spin after that, on the next side's cores.

    ms = in_turns(sides, 3 * options.rounds, check_sums)
    ours, peer = ms.pop("ours"), min(ms, key=ms.__getitem__)
    yield faster("segment_sum_csr, 2M x 64", ours, peer, ms[peer])


WORK = {
    "plain": plain,
    "temporal": temporal,
    "cora": cora,
    "one-seed": one_seed,
    "segments": segments,
}


def measure(work: str, options: Options) -> list[Row]:
    torch.manual_seed(options.seed)
    torch.set_num_threads(options.threads)
    with (
        serve(options.devices, options.threads) as server,
        hopwave.connect(server.address) as client,
    ):
        return list(WORK[work](client, options))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder of public graphs")
    parser.add_argument("--rounds", type=int, default=3)
    print_chosen(parser, WORK, measure)


if __name__ == "__main__":
    main()
