"""Other libraries' graphs as plain arrays of edges."""

import re
from collections.abc import Sized
from dataclasses import dataclass
from typing import Any

from hopwave._arguments import is_a, refuse_given
from hopwave._ids import OutgoingIds
from hopwave._tensors import Array, as_numpy
from hopwave.errors import InvalidArgument

# As the server knows them in files. Where a table has several pairs, the earliest here counts.
_COLUMN_NAMES = [
    ("source", "target"),
    ("src", "dst"),
    ("from", "to"),
    ("fromnodeid", "tonodeid"),
    ("fromnode", "tonode"),
    ("fromid", "toid"),
    ("sourceid", "targetid"),
    ("sourcenode", "targetnode"),
    ("source", "destination"),
    ("src", "dest"),
    ("origin", "destination"),
    ("startid", "endid"),
    ("head", "tail"),
    ("node1", "node2"),
    ("id1", "id2"),
]


@dataclass(frozen=True)
class Edges:
    sources: OutgoingIds
    targets: OutgoingIds
    weights: Array | None
    vertex_count: int | None
    undirected: bool = False


@dataclass(frozen=True)
class Csr:
    offsets: Array
    neighbors: OutgoingIds
    weights: Array | None


def as_edges(data: Any, weights: Any, vertex_count: int | None) -> Edges | Csr:
    if is_a(data, "scipy.sparse", "spmatrix", "sparray"):
        refuse_given("to a sparse matrix, whose values are its weights", weights=weights)
        return _from_sparse(data, vertex_count)
    if is_a(data, "pandas", "DataFrame"):
        return _from_table(data, weights, vertex_count)
    if is_a(data, "networkx", "Graph"):
        return _from_networkx(data, weights, vertex_count)
    return _from_two_rows(data, weights, vertex_count)


def _from_two_rows(data: Any, weights: Any, vertex_count: int | None) -> Edges:
    if hasattr(data, "__array__"):
        data = as_numpy(data, "data")
        found, fits = f"an array of shape {data.shape}", data.ndim == 2 and len(data) == 2
    elif isinstance(data, list | tuple):
        found = f"a list of {len(data)} items that are not those two"
        fits = len(data) == 2 and all(isinstance(r, Sized) and not isinstance(r, str) for r in data)
    else:
        found, fits = f"a value of type {type(data).__name__}", False
    if not fits:
        raise InvalidArgument(
            "a graph is a path, a SciPy sparse matrix, a DataFrame, a NetworkX graph, or two rows, "
            f"of sources and of targets, as in a (2, E) array; not {found}"
        )
    return _from_columns(data[0], data[1], weights, vertex_count)


def _from_columns(
    sources: Any, targets: Any, weights: Any, vertex_count: int | None, undirected: bool = False
) -> Edges:
    starts, ends = OutgoingIds(sources, "sources"), OutgoingIds(targets, "targets")
    if len(starts) != len(ends):
        raise InvalidArgument(f"there are {len(starts)} sources but {len(ends)} targets")
    return Edges(starts, ends, _as_weights(weights, len(starts)), vertex_count, undirected)


def _as_weights(weights: Any, edge_count: int) -> Array | None:
    if weights is None:
        return None
    array = as_numpy(weights, "weights")
    if array.dtype.kind not in "biuf" or array.shape != (edge_count,):
        raise InvalidArgument(
            f"weights must be a real number for each of the {edge_count} edges, "
            f"not {array.dtype} of shape {array.shape}"
        )
    return array


def _from_sparse(matrix: Any, vertex_count: int | None) -> Edges | Csr:
    size = matrix.shape[0]
    if matrix.shape != (size, size):
        raise InvalidArgument(f"an adjacency matrix must be square, not of shape {matrix.shape}")
    if vertex_count not in (None, size):
        raise InvalidArgument(f"num_vertices is {vertex_count}, but the matrix has {size} rows")
    if matrix.format != "csr":
        matrix = matrix.tocoo()  # tocsr() would add parallel edges together.
    values = matrix.data[: matrix.nnz]
    weights = None if values.dtype == bool or (values == 1).all() else values
    if matrix.format == "coo":
        return _from_columns(matrix.row, matrix.col, weights, size)
    neighbors = OutgoingIds(matrix.indices[: matrix.nnz], "indices")
    return Csr(matrix.indptr, neighbors, _as_weights(weights, len(neighbors)))


def _from_table(table: Any, weights: Any, vertex_count: int | None) -> Edges:
    # "~from" is "from", and ":START_ID" is "startid".
    names = [re.sub(r"[\W_]", "", str(name)).lower() for name in table.columns]
    if len(names) < 2:
        raise InvalidArgument("a DataFrame needs a column of sources and one of targets")
    known = (map(names.index, pair) for pair in _COLUMN_NAMES if set(pair) <= set(names))
    source, target = next(known, (0, 1))
    if isinstance(weights, str):
        if weights not in table.columns:
            raise InvalidArgument(f"no column is named {weights!r}: there are {list(table)}")
        weights = table[weights]
    elif weights is None and "weight" in names:
        weights = table.iloc[:, names.index("weight")]
    return _from_columns(table.iloc[:, source], table.iloc[:, target], weights, vertex_count)


def _from_networkx(graph: Any, weights: Any, vertex_count: int | None) -> Edges:
    if len(set(map(str, graph))) < len(graph):
        raise InvalidArgument('the graph has nodes such as 7 and "7", which are one id to Hopwave')
    if vertex_count is None and all(vertex in graph for vertex in range(len(graph))):
        vertex_count = len(graph)
    declared = range(vertex_count or 0)
    for node, degree in graph.degree:
        if degree == 0 and node not in declared:
            raise InvalidArgument(
                f"node {node!r} has no edges and would be lost; remove such nodes, or number all "
                "from 0, as networkx.convert_node_labels_to_integers does"
            )

    edges = list(graph.edges(data=True))
    if weights is None and any("weight" in attributes for _, _, attributes in edges):
        weights = "weight"
    if isinstance(weights, str):
        if not any(weights in attributes for _, _, attributes in edges):
            raise InvalidArgument(f"no edge has an attribute named {weights!r}")
        weights = [attributes.get(weights, 1) for _, _, attributes in edges]
    sources, targets = [edge[0] for edge in edges], [edge[1] for edge in edges]
    return _from_columns(sources, targets, weights, vertex_count, not graph.is_directed())
