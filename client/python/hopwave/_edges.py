"""Other libraries' graphs as plain arrays of edges."""

import numbers
from collections.abc import Iterable, Iterator, Mapping, Set, Sized
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

import numpy as np

from hopwave._arguments import is_a, refuse_given, text
from hopwave._columns import OutgoingColumn, as_cells
from hopwave._ids import OutgoingIds
from hopwave._tensors import Array, as_numpy
from hopwave.errors import InvalidArgument
from hopwave.results import ColumnInfo

# A name, or a position from 1.
Column = str | int


@dataclass(frozen=True)
class Given:
    """What a caller says about the edges, beside the data."""

    weights: Any = None
    types: Any = None
    vertex_count: int | None = None
    vertices: Any = None
    columns: dict[str, Column | None] = field(default_factory=dict)  # By role.
    skip_incomplete: bool = False
    edge_columns: Any = None  # "all", a list of names, or arrays by name.

    @property
    def keeps_all(self) -> bool:
        return isinstance(self.edge_columns, str) and self.edge_columns == "all"

    @property
    def kept_arrays(self) -> Mapping[str, Any]:
        return self.edge_columns if isinstance(self.edge_columns, Mapping) else {}

    @property
    def kept_names(self) -> list[Column]:
        given = self.edge_columns
        if given is None or self.keeps_all or isinstance(given, Mapping):
            return []
        names = (
            list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        )
        if not all(isinstance(name, str | numbers.Integral) for name in names):
            raise InvalidArgument(
                'the columns to keep are "all", a list of names, or {name: array}'
            )
        return names


@dataclass(frozen=True)
class Run:
    """Consecutive edges."""

    sources: OutgoingIds
    targets: OutgoingIds
    weights: Array | None
    types: list[str] | None
    columns: list[OutgoingColumn]


@dataclass
class Edges:
    runs: Iterable[Run]  # A table's are read as they are asked for.
    rows: int
    vertex_count: int | None = None
    vertices: OutgoingIds | None = None
    undirected: bool = False
    format: str = "arrays"
    columns: list[ColumnInfo] = field(default_factory=list)  # Only a table has them.
    parts: int = 1
    sent: int = 0  # The rows but for those that were left out, once all have been read.


@dataclass(frozen=True)
class Csr:
    offsets: Array
    neighbors: OutgoingIds
    weights: Array | None


def as_graph(data: Any, given: Given) -> Edges | Csr:
    """As `as_edges`, but leaves compressed sparse rows as they are."""
    if _is_sparse(data) and data.format == "csr" and data.dtype != bool:
        _refuse_table_options(given)
        weights = _sparse_weights(data.data[: data.nnz], data.shape, given)
        neighbors = OutgoingIds(data.indices[: data.nnz], "indices")
        return Csr(data.indptr, neighbors, _as_weights(weights, len(neighbors)))
    return as_edges(data, given)


def as_edges(data: Any, given: Given) -> Edges:
    """From anything but a file or a table."""
    _refuse_table_options(given)
    if _is_sparse(data):
        return _from_sparse(data, given)
    if is_a(data, "networkx", "Graph"):
        return _from_networkx(data, given)
    sources, targets = _two_rows(data)
    return _from_columns(sources, targets, given)


def _is_sparse(data: Any) -> bool:
    return is_a(data, "scipy.sparse", "spmatrix", "sparray")


def _refuse_table_options(given: Given) -> None:
    columns = {f"{role}_column": column for role, column in given.columns.items()}
    skip = given.skip_incomplete or None
    refuse_given("unless the graph is a file or a table", **columns, skip_incomplete=skip)


def _two_rows(data: Any) -> Any:
    """The sources and the targets. What a list means never depends on its length."""
    if isinstance(data, Set | Iterator):
        data = list(data)
    if hasattr(data, "__array__"):
        data = as_numpy(data, "data")
        found, fits = f"an array of shape {data.shape}", data.ndim == 2 and len(data) == 2
    elif isinstance(data, list) and (not data or any(isinstance(item, tuple) for item in data)):
        if not all(isinstance(item, tuple) and len(item) == 2 for item in data):
            raise InvalidArgument(
                "a list of tuples is a list of edges, each of a source and a target; give weights "
                "and types apart, or two rows of sources and of targets as a tuple"
            )
        return [edge[0] for edge in data], [edge[1] for edge in data]
    elif isinstance(data, list | tuple):
        found = f"a {type(data).__name__} of {len(data)} items that are not those"
        fits = len(data) == 2 and all(isinstance(r, Sized) and not isinstance(r, str) for r in data)
    else:
        found, fits = f"a value of type {type(data).__name__}", False
    if not fits:
        raise InvalidArgument(
            "a graph is a path, a SciPy sparse matrix, a DataFrame, a NetworkX graph, a list of "
            f"(source, target) tuples, or two rows, of sources and of targets; not {found}"
        )
    return data


def _from_columns(sources: Any, targets: Any, given: Given) -> Edges:
    if given.kept_names or given.keeps_all:
        raise InvalidArgument("these edges have no columns to name; give them as {name: array}")
    run = as_run(sources, targets, given)
    return with_vertices(Edges([run], len(run.sources)), given)


def as_run(sources: Any, targets: Any, given: Given) -> Run:
    starts, ends = OutgoingIds(sources, "sources"), OutgoingIds(targets, "targets")
    if len(starts) != len(ends):
        raise InvalidArgument(f"there are {len(starts)} sources but {len(ends)} targets")
    weights, types = _as_weights(given.weights, len(starts)), _as_types(given.types, len(starts))
    columns = [
        OutgoingColumn(name, as_cells(values, f"the column {name!r}"))
        for name, values in given.kept_arrays.items()
    ]
    for column in columns:
        if len(column) != len(starts):
            raise InvalidArgument(
                f"the column {column.name!r} has {len(column)} values, for {len(starts)} edges"
            )
    return Run(starts, ends, weights, types, columns)


def with_vertices(edges: Edges, given: Given) -> Edges:
    if given.vertices is None:
        return replace(edges, vertex_count=given.vertex_count)
    refuse_given("beside a list of vertices", num_vertices=given.vertex_count)
    return replace(edges, vertices=OutgoingIds(given.vertices, "vertices"))


def _as_types(types: Any, edge_count: int) -> list[str] | None:
    if types is None:
        return None
    names = OutgoingIds(types, "types")  # Integers or strings, as ids are.
    if isinstance(types, str) or len(names) != edge_count:
        raise InvalidArgument(f"types must list a name for each of the {edge_count} edges")
    return names.as_text()


def _as_weights(weights: Any, edge_count: int) -> Array | None:
    if weights is None:
        return None
    array = as_numpy(weights, "weights")
    if array.dtype == object and all(isinstance(w, numbers.Real | Decimal) for w in array.flat):
        array = array.astype(np.float64)
    if array.dtype.kind not in "biuf" or array.shape != (edge_count,):
        raise InvalidArgument(
            f"weights must be a real number for each of the {edge_count} edges, "
            f"not {array.dtype} of shape {array.shape}"
        )
    return array


def _sparse_weights(values: Array, shape: tuple[int, ...], given: Given) -> Any:
    refuse_given("to a sparse matrix, whose values are its weights", weights=given.weights)
    refuse_given(
        "to a sparse matrix",
        types=given.types,
        vertices=given.vertices,
        edge_columns=given.edge_columns,
    )
    size = shape[0]
    if shape != (size, size):
        raise InvalidArgument(f"an adjacency matrix must be square, not of shape {shape}")
    if given.vertex_count not in (None, size):
        raise InvalidArgument(
            f"num_vertices is {given.vertex_count}, but the matrix has {size} rows"
        )
    return None if values.dtype == bool or (values == 1).all() else values


def _from_sparse(matrix: Any, given: Given) -> Edges:
    entries = matrix.tocoo()  # tocsr() would add parallel edges together.
    # Blocks and diagonals are filled up with zeros, which nothing tells from stored ones.
    has_filler = matrix.dtype == bool or matrix.format in ("bsr", "dia")
    kept = entries.data != 0 if has_filler else slice(None)
    weights = _sparse_weights(entries.data[kept], matrix.shape, given)
    given = Given(weights, vertex_count=matrix.shape[0])
    return replace(_from_columns(entries.row[kept], entries.col[kept], given), format="sparse")


def _from_networkx(graph: Any, given: Given) -> Edges:
    if len(set(map(str, graph))) < len(graph):
        raise InvalidArgument('the graph has nodes such as 7 and "7", which are one id to Hopwave')
    refuse_given("to a NetworkX graph, whose nodes are its vertices", vertices=given.vertices)
    if given.vertex_count is None:
        given = replace(given, vertices=list(graph))
    elif lost := [node for node in graph if node not in range(given.vertex_count)]:
        raise InvalidArgument(f"node {lost[0]!r} is not among the num_vertices from 0")

    edges = list(graph.edges(data=True))

    def attribute(name: Any, default: int | str | None) -> Any:
        if not isinstance(name, str):
            return name
        if not any(name in attributes for _, _, attributes in edges):
            raise InvalidArgument(f"no edge has an attribute named {name!r}")
        return [attributes.get(name, default) for _, _, attributes in edges]

    weights = given.weights
    if weights is None and any("weight" in attributes for _, _, attributes in edges):
        weights = "weight"
    names: list[Any] = given.kept_names
    if given.keeps_all:
        names = list(dict.fromkeys(name for _, _, attributes in edges for name in attributes))
        taken = [role for role in (weights, given.types) if isinstance(role, str)]
        names = [name for name in names if name not in taken]
    kept = {name: attribute(text(name, "an attribute's name"), None) for name in names}
    given = replace(given, edge_columns={**kept, **given.kept_arrays})
    given = replace(given, weights=attribute(weights, 1), types=attribute(given.types, ""))
    columns = _from_columns([edge[0] for edge in edges], [edge[1] for edge in edges], given)
    return replace(columns, undirected=not graph.is_directed(), format="networkx")
