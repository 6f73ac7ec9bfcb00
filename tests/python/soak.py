"""Overloads a server with clients that query, load, give up and drop their connections.

Every answer is checked against SciPy or NumPy. scripts/soak runs this for five minutes, and
test_soak.py for a moment.
"""

import collections
import contextlib
import re
import statistics
import sys
import threading
import time
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from pathlib import Path

import numpy as np
import scipy.sparse
from scipy.sparse.csgraph import dijkstra

import hopwave
from operation import PATIENCE, Relay, Upload, Watched, ids, open_channel, start_call

CLIENTS = 64

# The server has places for half of them.
LIMITS = ["--max-calls", 8, "--max-queued-calls", CLIENTS // 2 - 8]

SOURCES = 16
WINDOW_SECONDS = 15
MOST_GROWTH = 0.10


class Known:
    """A graph, with the distances from its first few vertices."""

    def __init__(self, edges, vertices):
        self.edges, self.vertices = edges, vertices
        self.matrix = scipy.sparse.csr_array((np.ones(edges.shape[1]), edges), (vertices,) * 2)
        found = dijkstra(self.matrix, indices=range(SOURCES), unweighted=True)
        self.distances = np.where(np.isfinite(found), found, -1).astype(np.int64)

    def load(self, client, name, **options):
        return client.load(name, self.edges, num_vertices=self.vertices, **options)

    def gives(self, source, result, max_depth=None):
        expected = self.distances[source]
        if max_depth is not None:
            expected = np.where(expected <= max_depth, expected, -1)
        actual = np.full(self.vertices, -1)
        actual[result.vertices] = result.distances
        return len(result.vertices) == np.sum(expected >= 0) and np.array_equal(actual, expected)


class Workload:
    """The graphs, and the things that a client may do. Threads share it."""

    def __init__(self, server, vertices):
        random = np.random.default_rng(0)
        self.server = server
        self.wide, *self.variants = (
            Known(random.integers(size, size=(2, 8 * size)), size)
            for size in [vertices, *[vertices // 4] * 3]
        )
        # Its searches take the server long, and cost a client little.
        steps = np.arange(vertices - 20)
        self.deep = Known(np.hstack([[steps, steps + 1], [steps, steps + 20]]), vertices)
        self.features = random.integers(10, size=(vertices, 4)).astype(np.float32)
        self.sums = self.wide.matrix.T @ self.features
        self.variant_of_version = {}

        self.wide.load(server.client, "wide").put_features("x", self.features)
        self.deep.load(server.client, "deep")
        self.swap(server.client, random)

    def search(self, client, random):
        source = int(random.integers(SOURCES))
        depth = [None, 1, 2, 3][random.integers(4)]
        result = graph(client, "wide").bfs(source, max_depth=depth)
        assert self.wide.gives(source, result, depth)

    def search_deep(self, client, random, timeout=None):
        source = int(random.integers(SOURCES))
        result = graph(client, "deep").bfs(source, distances=False, timeout=timeout)
        distances = self.deep.distances[source]
        assert np.array_equal(result.level_sizes, np.bincount(distances[distances >= 0]))

    def search_batch(self, client, random):
        sources = random.integers(SOURCES, size=4)
        results = graph(client, "wide").bfs_batch(sources)
        assert all(self.wide.gives(*pair) for pair in zip(sources, results, strict=True))

    def reach(self, client, random):
        sources = random.integers(SOURCES, size=20)
        targets = random.integers(self.wide.vertices, size=20)
        result = graph(client, "wide").reach(sources, targets, paths=True)
        assert np.array_equal(result.hops, self.wide.distances[sources, targets])
        if (path := result.paths[0]) is not None and len(path) > 1:
            assert (path[0], path[-1]) == (sources[0], targets[0])
            assert self.wide.matrix[path[:-1], path[1:]].all()

    def aggregate(self, client, random):
        rows = random.integers(self.wide.vertices, size=200)
        assert np.array_equal(graph(client, "wide").aggregate("x", rows), self.sums[rows])

    def scatter(self, client, random):
        index = random.integers(50, size=1000)
        expected = np.zeros((50, 4), np.float32)
        np.add.at(expected, index, self.features[:1000])
        assert np.array_equal(client.scatter_add(self.features[:1000], index, 50), expected)

    def swap(self, client, random):
        variant = self.variants[random.integers(len(self.variants))]
        version = variant.load(client, "swapped").report.graph.version
        assert self.variant_of_version.setdefault(version, variant) is variant

    def search_swapped(self, client, random):
        source = int(random.integers(SOURCES))
        result = graph(client, "swapped").bfs(source)
        [variant] = [known for known in self.variants if known.gives(source, result)]
        assert self.variant_of_version.setdefault(result.version, variant) is variant

    def miss_deadline(self, client, random):
        with contextlib.suppress(hopwave.DeadlineExceeded):
            self.search_deep(client, random, timeout=random.uniform(0, 0.2))

    def cancel(self, client, random):
        with open_channel(self.server.address) as channel:
            if random.integers(2):
                call = Upload(channel, "never").call
            else:
                call = start_call(channel, "Bfs", [{"graph": "deep", "sources": ids(0)}])
            time.sleep(random.uniform(0, 0.2))
            call.cancel()

    def drop_connection(self, client, random):
        """At some point of the handshake, an upload or a reply."""
        action = [self.swap, self.search_batch][random.integers(2)]
        with (
            Relay(self.server, limit=int(2 ** random.uniform(4, 17))) as relay,
            hopwave.connect(relay.address, timeout=PATIENCE) as doomed,
            contextlib.suppress(hopwave.Unavailable),
        ):
            action(doomed, random)

    def actions(self):
        queries = [self.search, self.search_deep, self.reach, self.search_swapped]
        others = [self.search_batch, self.aggregate, self.scatter, self.swap]
        return [*queries * 3, *others, self.miss_deadline, self.cancel, self.drop_connection]


def graph(client, name):
    """Unlike `client.graph`, this makes no call."""
    return hopwave.Graph(client, name)


def keep_calling(workload, seed, stop, counts):
    random = np.random.default_rng(seed)
    actions = workload.actions()
    with hopwave.connect(workload.server.address, timeout=PATIENCE) as client:
        while not stop.is_set():
            action = actions[random.integers(len(actions))]
            try:
                action(client, random)
                counts[action.__name__] += 1
            except hopwave.ResourceExhausted as refusal:
                assert "overloaded" in str(refusal)
                counts["refused"] += 1
                stop.wait(random.uniform(0, 0.1))


def resident_bytes(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) * 1024


def soak(seconds, vertices):
    """Gives how often each thing was done, and the server's resident memory as (time, bytes)."""
    with Watched(*LIMITS, devices="cpu:2") as server, ThreadPoolExecutor(CLIENTS) as pool:
        empty = server.client.describe().memory_used_bytes
        workload = Workload(server, vertices)
        wanted = {"refused", *(action.__name__ for action in workload.actions())}
        stop = threading.Event()
        counts = [collections.Counter(dict.fromkeys(wanted, 0)) for _ in range(CLIENTS)]
        clients = [pool.submit(keep_calling, workload, i, stop, counts[i]) for i in range(CLIENTS)]
        memory = []
        start = time.monotonic()
        end = start + seconds
        try:
            # A slow build goes on until it has done everything.
            while time.monotonic() < end or set(sum(counts, collections.Counter())) != wanted:
                assert time.monotonic() < end + PATIENCE, sum(counts, collections.Counter())
                if wait(clients, 0.2, FIRST_EXCEPTION).done:
                    break
                memory.append((time.monotonic() - start, resident_bytes(server)))
                assert server.metrics()["hopwave_ready"] == 1
        finally:
            stop.set()
        for client in clients:
            client.result()

        server.await_calls(0)
        assert [loaded.name for loaded in server.client.graphs()] == ["deep", "swapped", "wide"]
        for name in ("deep", "swapped", "wide"):
            graph(server.client, name).unload()
        assert server.client.describe().memory_used_bytes == empty
        server.process.terminate()
        assert server.wait() == 0
        assert [event for event in server.events() if event["level"] == "error"] == []
        assert server.events("abandoned") == []
    return sum(counts, collections.Counter()), memory


def main(seconds):
    counts, memory = soak(seconds, vertices=40_000)
    for name, count in counts.most_common():
        print(f"{count:9} {name}")
    print("No answer was wrong.")
    # Calls come and go, so each figure is the median of a window.
    windows = range(seconds // WINDOW_SECONDS)
    medians = [
        statistics.median(size for at, size in memory if at // WINDOW_SECONDS == window) / 2**20
        for window in windows
    ]
    print(f"Resident MiB, by {WINDOW_SECONDS} s:", *(f"{median:.0f}" for median in medians))
    # The first minute fills gRPC's buffers for each connection, and the server's pools.
    settled = medians[60 // WINDOW_SECONDS - 1 :]
    if len(settled) < 2:
        print("The run was too short to judge the memory.")
        return
    growth = max(settled[1:]) / settled[0] - 1
    print(f"After the first minute, memory grew by {growth:.1%} at most.")
    if growth > MOST_GROWTH:
        sys.exit(f"That is more than {MOST_GROWTH:.0%}.")


if __name__ == "__main__":
    main(int(sys.argv[1]))
