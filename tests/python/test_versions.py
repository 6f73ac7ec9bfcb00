"""Refreshing a graph while it is being queried."""

import asyncio
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import hopwave
from support import DEVICES, LONG, Server, assert_same, edges_of, refused


def test_a_staged_version_is_named_by_its_number_until_it_serves(client):
    old = client.load("refreshed", [[0], [1]])
    staged = client.load("refreshed", [[0, 1], [1, 2]], stage=True)
    staged.put_features("x", [1.0, 2.0, 4.0])
    assert (staged.name, client.last_version) == ("refreshed@2", 2)
    assert staged.describe() in client.graphs(staged=True)
    assert (old.bfs(0).version, old.sample([1], [1]).version) == (1, 1)
    assert old.expand_frontier([1]).version == 1

    assert staged.activate().name == "refreshed"
    assert (old.aggregate("x").tolist(), client.last_version) == ([0, 1, 2], 2)
    with refused():
        client.load("refreshed", [[0], [5]], num_vertices=2)
    assert old.bfs(0).version == 2


def test_asyncio_stages_and_names_versions(any_client):
    async def refresh():
        async with hopwave.aio.connect(any_client.address) as client:
            staged = await client.load("awaited", [[0], [1]], stage=True)
            graph = await staged.activate()
            await graph.change_edges(add=[[1], [2]])
            return staged.report.graph.version, client.last_version, await graph.vertices()

    before, after, vertices = asyncio.run(refresh())
    assert (after - before, vertices.tolist()) == (1, [0, 1, 2])


def test_batches_match_a_multiset_of_edges(client, random):
    def some(count):
        ends = random.integers(0, 6, (2, count))
        table = {"src": ends[0], "dst": ends[1], "type": random.choice(["a", "b"], count)}
        return pd.DataFrame({**table, "weight": random.integers(1, 9, count)})

    start = some(30)
    graph, model = client.load("batched", start), Counter(start.itertuples(False, None))
    for step in range(6):
        add, remove = some(5), some(5).iloc[:, : 2 + step % 2]  # With types, every other time.
        keys = set(remove.itertuples(False, None))
        gone = Counter({e: n for e, n in model.items() if e[:2] in keys or e[:3] in keys})
        model = model - gone + Counter(add.itertuples(False, None))
        change = graph.change_edges(add, remove)
        assert (change.added, change.removed) == (5, gone.total())
        assert edges_of(graph) == sorted((s, t, w) for s, t, _, w in model.elements())
    with refused("weight"):
        graph.change_edges([[0], [1]], types=["a"])
    assert graph.describe() == change.graph


def test_a_batch_does_not_read_the_columns_that_it_ignores(client):
    table = pd.DataFrame({"src": [0], "dst": [1], "weight": ["heavy"], "type": [0.5]})
    graph = client.load("ignoring", table, ignore_weights=True, ignore_types=True)
    change = graph.change_edges(table.assign(dst=2), table, ignore_weights=True, ignore_types=True)
    assert (change.added, change.removed) == (1, 1)
    assert edges_of(graph) == [(0, 2)]


def test_the_estimate_bounds_what_a_load_keeps(client, random):
    before = client.describe().memory_used_bytes
    estimate = client.estimate(20_000, 200_000, weighted=True)
    edges = random.integers(0, 20_000, (2, 200_000))
    graph = client.load("estimated", edges, num_vertices=20_000, weights=np.ones(200_000))
    kept = sum(shard.bytes for shard in graph.describe().shards)
    assert kept <= estimate.device_bytes * len(graph.describe().shards) <= 2 * kept
    assert client.describe().memory_used_bytes - before <= estimate.resident_bytes
    assert estimate.fits and not estimate.refusal
    assert "TiB" in client.estimate(10**9, 10**12).refusal


@pytest.mark.unsanitized
@pytest.mark.parametrize("devices", DEVICES if LONG else DEVICES[:1])
def test_swaps_under_queries_fail_none_mix_none_and_leak_nothing(devices):
    swaps, size = (100, 400_000) if LONG else (20, 20_000)
    vertices = np.arange(size)

    def parents_in(version):
        return (vertices[1:] - 1) // (2 + version % 5)

    def swap(version):
        staged = server.client.load("g", [parents_in(version), vertices[1:]], stage=True)
        staged.put_features("x", vertices + version)
        assert staged.activate().report.graph.version == version

    def ask(stop):
        graph, seen = server.client.graph("g"), Counter()
        while not stop.is_set():
            search = graph.bfs(0, parents=True)
            assert search.reached == size
            assert_same(search.parents[1:], parents_in(search.version)[search.vertices[1:] - 1])
            sums, version = graph.aggregate("x"), server.client.last_version
            assert_same(sums[1:], parents_in(version) + version)
            seen.update([search.version, version])
        return seen

    def memory_after(versions):
        stop = threading.Event()
        with ThreadPoolExecutor() as pool:
            askers = [pool.submit(ask, stop) for _ in range(3)]
            try:
                for version in versions[:-1]:
                    swap(version)
            finally:
                stop.set()
        seen = sum((asker.result() for asker in askers), Counter())
        assert len(seen) > 1
        swap(versions[-1])  # With no query in flight, whose memory would count.
        time.sleep(0.6)  # The server hands freed memory back four times a second.
        memory = server.client.describe().memory_used_bytes, server.memory("VmRSS")
        print(f"{seen.total()} answers from {len(seen)} versions; budget and RSS: {memory}")
        return np.array(memory)

    with Server(devices=devices) as server:
        swap(1)
        tenth = memory_after(range(2, 12))
        assert (memory_after(range(12, swaps + 2)) <= 1.1 * tenth).all()
