"""The directed graphs that the reachability index is timed on, and pairs of their vertices."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
from changes import generated
from graph_set import Array

Random = np.random.Generator

VERTICES = 1_000_000
DEGREE = 5
LAYER = 10_000
# Each has its path in the data folder, the separator, and the columns of its ends.
PUBLIC = {
    "wiki-Vote": ("snap/wiki-Vote.txt.gz", r"\s+", [0, 1]),
    "WN18RR": ("kg/WN18RR-train.txt", "\t", [0, 2]),
    "Cora": ("gnn/cora.cites", "\t", [1, 0]),
    "CollegeMsg": ("tables/CollegeMsg.txt", " ", [0, 1]),
    "foodweb": ("konect/foodweb-baydry.konect", r"\s+", [0, 1]),
}


def random_dag(count: int, random: Random) -> Array:
    ends = random.integers(VERTICES, size=(2, count))
    return np.stack([ends.max(axis=0), ends.min(axis=0)])


def deep_dag(count: int, random: Random) -> Array:
    """Nine citations in ten go back about a thousand, and the tenth anywhere."""
    sources = random.permutation(DEGREE * VERTICES)[:count] // DEGREE
    recent = sources - random.geometric(1 / 1000, count)
    anywhere = (sources * random.random(count)).astype(np.int64)
    return np.stack(
        [sources, np.where((random.random(count) < 0.9) & (recent >= 0), recent, anywhere)]
    )


def layered_dag(count: int, random: Random) -> Array:
    sources = random.integers(LAYER, VERTICES, count)
    return np.stack([sources, (sources // LAYER - 1) * LAYER + random.integers(LAYER, size=count)])


DAGS = {"random": random_dag, "deep": deep_dag, "layered": layered_dag}
KRONECKER = "kronecker:21"


@dataclass
class Directed:
    name: str
    edges: Array  # Between the ids from 0, none of which is unused.
    more: Callable[[int], Array]  # Draws further edges of the same kind.

    @functools.cached_property
    def matrix(self) -> Any:
        size = int(self.edges.max()) + 1
        return scipy.sparse.csr_array((np.ones(self.edges.shape[1]), self.edges), (size, size))

    def random_pairs(self, count: int, random: Random) -> Array:
        return random.integers(self.matrix.shape[0], size=(2, count))

    def reachable_pairs(self, count: int, random: Random) -> Array:
        """The ends of random walks, of 1 to 64 steps unless they come to a dead end."""
        starts, degrees = self.matrix.indptr, np.diff(self.matrix.indptr)
        sources = random.choice(np.flatnonzero(degrees), count)
        targets, lengths = sources.copy(), random.integers(1, 65, count)
        for step in range(64):
            going = np.flatnonzero((step < lengths) & (degrees[targets] > 0))
            at = targets[going]
            targets[going] = self.matrix.indices[starts[at] + random.integers(degrees[at])]
        return np.stack([sources, targets])


def make_directed(name: str, data: Path, folder: Path, random: Random) -> Directed:
    """The ids are shuffled."""
    if name in DAGS:
        edges = DAGS[name](DEGREE * VERTICES, random)
    elif name in PUBLIC:
        path, separator, columns = PUBLIC[name]
        comment = "%" if path.startswith("konect") else "#"
        edges = pd.read_csv(data / path, sep=separator, comment=comment, header=None)[columns]
        edges = pd.factorize(edges.to_numpy().T.ravel())[0].reshape(2, -1)
    else:
        edges = generated(name, 1, folder)
    used = np.flatnonzero(np.bincount(edges.ravel()))
    ids = np.full(used[-1] + 1, -1, np.int32)
    ids[used] = random.permutation(len(used))

    def more(count: int) -> Array:
        if name in DAGS:
            drawn = ids[np.minimum(DAGS[name](count, random), used[-1])]
        else:
            drawn = ids[[ends[random.integers(len(ends), size=count)] for ends in edges]]
        known: Array = drawn[:, drawn.min(axis=0) >= 0]
        return known

    return Directed(name, ids[edges], more)
