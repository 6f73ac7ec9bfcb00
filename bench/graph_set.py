"""The graphs that searches are compared on, and the right answers for them."""

import functools
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray
from scipy.sparse.csgraph import breadth_first_order

Array = NDArray[Any]

UNREACHED = -1
GENERATED = [
    "kronecker:22",
    "uniform:22",
    "road:2000",
    "kronecker:21,directed",
    "uniform:21,directed",
    "road:2000,shuffled",
    "path:1000000",
]
GENERATED_NAME = r"(kronecker|uniform|road):[^,]+(,directed|,shuffled)?|path:[1-9]\d*"
# Each has its path in the data folder, its columns, and whether it is directed.
PUBLIC = {
    "email-Enron": ("snap/email-Enron.txt.gz", (0, 1), False),
    "facebook": ("snap/facebook_combined.txt", (0, 1), False),
    "wiki-Vote": ("snap/wiki-Vote.txt.gz", (0, 1), True),
    "WN18RR": ("kg/WN18RR-train.txt", (0, 2), True),
    "California": ("road/cal.cedge", (1, 2), False),
}


@dataclass
class Graph:
    name: str
    directed: bool
    file: Path  # An edge a line.
    matrix: Any  # In CSR, with a row for each number up to the greatest id.

    @functools.cached_property
    def reverse(self) -> Any:
        return self.matrix.T.tocsr() if self.directed else self.matrix

    def search(self, root: int) -> tuple[Array, Array]:
        """The reached vertices in order, and every vertex's parent."""
        order, parents = breadth_first_order(self.matrix, root)
        return order, parents

    def distances(self, root: int) -> Array:
        order, parents = self.search(root)
        places = np.empty(len(parents), np.int64)
        places[order] = np.arange(len(order))
        parents_places = places[parents[order[1:]]]  # They never fall.
        distances = np.full(len(parents), UNREACHED)
        begin, end, depth = 0, 1, 0
        while begin < end:
            distances[order[begin:end]] = depth
            begin, end, depth = end, 1 + int(np.searchsorted(parents_places, end)), depth + 1
        return distances

    def roots(self, count: int, random: np.random.Generator) -> list[int]:
        """Random vertices, each of which reaches half as much as the best of a sample."""
        senders = np.flatnonzero(np.diff(self.matrix.indptr))
        best = max(len(self.search(root)[0]) for root in random.choice(senders, 8))
        roots: list[int] = []
        while len(roots) < count:
            root = int(random.choice(senders))
            if 2 * len(self.search(root)[0]) >= best:
                roots.append(root)
        return roots


def make_graph(name: str, data: Path, folder: Path, random: np.random.Generator) -> Graph:
    """`name` is of PUBLIC, "path:EDGES", or a generator's, perhaps ",directed" or ",shuffled"."""
    file = folder / "graph.el"
    if name in PUBLIC:
        path, columns, directed = PUBLIC[name]
        ids = np.loadtxt(data / path, np.int64, usecols=columns)
        edges = np.unique(ids, return_inverse=True)[1].reshape(ids.shape)
        np.savetxt(file, edges, "%d")
    elif name.startswith("path:"):
        tails = np.arange(int(name.partition(":")[2]))
        edges, directed = np.column_stack([tails, tails + 1]), False
        np.savetxt(file, edges, "%d")
    else:
        spec, _, form = name.partition(",")
        directed = form == "directed"
        generate = ["hopwave", "generate", spec, f"--output={file}"]
        subprocess.run(generate, check=True, stdout=subprocess.DEVNULL)
        edges = np.loadtxt(file, np.int32)
        if form == "shuffled":
            edges = random.permutation(edges.max() + 1)[edges]
            np.savetxt(file, edges, "%d")

    size = int(edges.max()) + 1
    matrix = scipy.sparse.csr_array((np.ones(len(edges), bool), edges.T), (size, size))
    # SciPy's search would convert any other type of value, each time.
    return Graph(name, directed, file, (matrix if directed else matrix + matrix.T).astype(float))
