"""Slides a window of transfers over a graph, with several writers and readers at once.

Each batch goes into a plain list under the version that it made, so every answer can be checked
against SciPy for the version that gave it. `scripts/soak --live` runs this for 20 minutes, and
test_live.py for a moment.
"""

import itertools
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

import numpy as np
import scipy.sparse
from scipy.sparse.csgraph import dijkstra

from support import Server

BATCH = 500
WRITERS = READERS = 2
ACCOUNTS = 20_000
MOST_GROWTH = 0.15


class Window:
    """Each tick adds a batch. Some also expire old ones, or erase accounts that never return."""

    def __init__(self, graph, ticks):
        self.graph, self.ticks = graph, ticks
        self.clock = itertools.count(1)
        self.changed = threading.Condition()
        self.by_version = {1: None}  # Its tick, and what it expired and erased.
        self.answers = 0

    def write(self, random):
        tick = next(self.clock)
        edges = (ACCOUNTS * random.random((2, BATCH)) ** 2).astype(np.int64)
        edges[1, -1] = ACCOUNTS + tick
        expires = tick - self.ticks if tick % 8 == 0 else None
        change = self.graph.change_edges(
            edges,
            columns={"tick": np.full(BATCH, tick), "txn": [f"{tick}-{i}" for i in range(BATCH)]},
            remove_where=None if expires is None else [("tick", "<", expires)],
        )
        self.note(change.graph.version, ("add", tick, edges, expires))
        if tick % 32 == 0 and tick > 64:
            gone = ACCOUNTS + np.arange(tick - 64, tick - 32)
            self.note(self.graph.remove_vertices(gone).graph.version, ("erase", gone))

    def note(self, version, change):
        with self.changed:
            self.by_version[version] = change
            self.by_version.pop(version - 20 * self.ticks, None)
            self.changed.notify_all()

    def edges_of(self, version):
        """Reads back from that version, until all that is older has expired."""
        parts, least, erased = [np.zeros((2, 0), np.int64)], 0, []
        for one in range(version, max(version - 3 * self.ticks, 1), -1):
            with self.changed:
                assert self.changed.wait_for(lambda one=one: one in self.by_version, 60)
                kind, *change = self.by_version[one]
            if kind == "erase":
                erased.append(change[0])
                continue
            tick, edges, expires = change
            if tick >= least:
                is_erased = any(gone[0] <= edges[1, -1] <= gone[-1] for gone in erased)
                parts.append(edges[:, :-1] if is_erased else edges)
            least = max(least, expires or 0)
        return np.hstack(parts)

    def read(self, random):
        source, targets = int(random.integers(50)), random.integers(ACCOUNTS, size=50)
        with self.graph.snapshot() as frozen:
            info, search = frozen.describe(), frozen.bfs(source)
            hops = frozen.reach(source, targets).hops
        edges = self.edges_of(info.version)
        size = max(ACCOUNTS, edges.max(initial=0) + 1)
        matrix = scipy.sparse.csr_array((np.ones(edges.shape[1]), edges), (size, size))
        right = np.nan_to_num(dijkstra(matrix, indices=source, unweighted=True), posinf=-1)
        assert info.edges == edges.shape[1] and search.reached == np.sum(right >= 0)
        assert np.array_equal(search.distances, right[search.vertices])
        assert np.array_equal(hops, right[targets])
        self.answers += 1


def disk_use(folder):
    sizes = subprocess.run(["du", "-sb", folder], capture_output=True, text=True).stdout
    return int(sizes.split()[0])


def soak(seconds, window):
    with (
        tempfile.TemporaryDirectory() as folder,
        Server("--state-dir", folder, "--log-level", "warning") as server,
        ThreadPoolExecutor(WRITERS + READERS) as pool,
    ):
        empty = np.zeros((2, 0), np.int64)
        state = Window(server.client.load("g", empty, num_vertices=ACCOUNTS), window)
        end = time.monotonic() + seconds

        def repeat(act, seed):
            random = np.random.default_rng(seed)
            while time.monotonic() < end:
                act(random)

        acts = [state.write] * WRITERS + [state.read] * READERS
        running = [pool.submit(repeat, act, seed) for seed, act in enumerate(acts)]
        state.memory, state.disk = [], []
        while not wait(running, 0.5, FIRST_EXCEPTION).done:
            state.memory.append(server.memory("VmRSS"))
            state.disk.append(disk_use(folder))
        end = 0
        for one in running:
            one.result()
        state.info = state.graph.describe()
    return state


def main(seconds):
    state = soak(seconds, window=1000)
    print(
        f"{state.info.version} versions, {state.info.compactions} compactions, "
        f"{state.answers} snapshots checked, {state.info.edges} edges at the end"
    )
    for name, sizes in (("memory", state.memory), ("disk", state.disk)):
        quarters = [statistics.median(part) / 2**20 for part in np.array_split(sizes, 4)]
        print(f"{name}, MiB, by quarter: {' '.join(f'{size:.0f}' for size in quarters)}")
        if quarters[3] > quarters[1] * (1 + MOST_GROWTH):
            sys.exit(f"the {name} in use has grown")


if __name__ == "__main__":
    main(float(sys.argv[1]))
