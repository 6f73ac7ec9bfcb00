"""Other libraries' graphs as plain arrays of edges."""

from collections.abc import Sized
from dataclasses import dataclass, field, replace
from typing import Any

from hopwave._arguments import is_a, refuse_given
from hopwave._ids import OutgoingIds
from hopwave._tables import Column, Table, from_dataframe
from hopwave._tensors import Array, as_numpy
from hopwave.errors import InvalidArgument
from hopwave.results import ColumnInfo


@dataclass(frozen=True)
class Given:
    """What a caller says about the edges, beside the data."""

    weights: Any = None
    types: Any = None
    vertex_count: int | None = None
    vertices: Any = None
    columns: dict[str, Column | None] = field(default_factory=dict)  # By role.


@dataclass(frozen=True)
class Edges:
    sources: OutgoingIds
    targets: OutgoingIds
    weights: Array | None
    types: list[str] | None
    vertex_count: int | None
    vertices: OutgoingIds | None
    undirected: bool = False
    format: str = "arrays"
    columns: list[ColumnInfo] = field(default_factory=list)
    parts: int = 1


@dataclass(frozen=True)
class Csr:
    offsets: Array
    neighbors: OutgoingIds
    weights: Array | None


def as_graph(data: Any, given: Given) -> Edges | Csr:
    """As `as_edges`, but leaves compressed sparse rows as they are."""
    if _is_sparse(data) and data.format == "csr":
        _refuse_columns(given)
        weights = _sparse_weights(data, given)
        neighbors = OutgoingIds(data.indices[: data.nnz], "indices")
        return Csr(data.indptr, neighbors, _as_weights(weights, len(neighbors)))
    return as_edges(data, given)


def as_edges(data: Any, given: Given) -> Edges:
    if is_a(data, "pandas", "DataFrame"):
        data = from_dataframe(data)
    if isinstance(data, Table):
        return _from_table(data, given)
    _refuse_columns(given)
    if _is_sparse(data):
        return _from_sparse(data.tocoo(), given)  # tocsr() would add parallel edges together.
    if is_a(data, "networkx", "Graph"):
        return _from_networkx(data, given)
    return _from_two_rows(data, given)


def _is_sparse(data: Any) -> bool:
    return is_a(data, "scipy.sparse", "spmatrix", "sparray")


def _refuse_columns(given: Given) -> None:
    columns = {f"{role}_column": column for role, column in given.columns.items()}
    refuse_given("unless the graph is a file or a table", **columns)


def _from_two_rows(data: Any, given: Given) -> Edges:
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
    return _from_columns(data[0], data[1], given)


def _from_columns(sources: Any, targets: Any, given: Given) -> Edges:
    starts, ends = OutgoingIds(sources, "sources"), OutgoingIds(targets, "targets")
    if len(starts) != len(ends):
        raise InvalidArgument(f"there are {len(starts)} sources but {len(ends)} targets")
    vertices = None
    if given.vertices is not None:
        refuse_given("beside a list of vertices", num_vertices=given.vertex_count)
        vertices = OutgoingIds(given.vertices, "vertices")
    weights, types = _as_weights(given.weights, len(starts)), _as_types(given.types, len(starts))
    return Edges(starts, ends, weights, types, given.vertex_count, vertices)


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
    if array.dtype.kind not in "biuf" or array.shape != (edge_count,):
        raise InvalidArgument(
            f"weights must be a real number for each of the {edge_count} edges, "
            f"not {array.dtype} of shape {array.shape}"
        )
    return array


def _sparse_weights(matrix: Any, given: Given) -> Any:
    refuse_given("to a sparse matrix, whose values are its weights", weights=given.weights)
    refuse_given("to a sparse matrix", types=given.types, vertices=given.vertices)
    size = matrix.shape[0]
    if matrix.shape != (size, size):
        raise InvalidArgument(f"an adjacency matrix must be square, not of shape {matrix.shape}")
    if given.vertex_count not in (None, size):
        raise InvalidArgument(
            f"num_vertices is {given.vertex_count}, but the matrix has {size} rows"
        )
    values = matrix.data[: matrix.nnz]
    return None if values.dtype == bool or (values == 1).all() else values


def _from_sparse(matrix: Any, given: Given) -> Edges:
    given = Given(_sparse_weights(matrix, given), vertex_count=matrix.shape[0])
    return replace(_from_columns(matrix.row, matrix.col, given), format="sparse")


def _from_table(table: Table, given: Given) -> Edges:
    chosen = dict(given.columns)
    values = {"weight": given.weights, "type": given.types}
    for role, value in values.items():
        if value is not None:
            refuse_given(f"beside {role}s", **{f"{role}_column": chosen.pop(role, None)})
        if isinstance(value, str):
            chosen[role] = value
    roles = table.choose(chosen)
    values |= {role: table.column(index) for role, index in roles.items()}
    given = replace(given, weights=values["weight"], types=values["type"])
    role_at = {index: role for role, index in roles.items()}
    return replace(
        _from_columns(values["source"], values["target"], given),
        format=table.format,
        columns=[ColumnInfo(name, role_at.get(index)) for index, name in enumerate(table.names)],
        parts=table.parts,
    )


def _from_networkx(graph: Any, given: Given) -> Edges:
    if len(set(map(str, graph))) < len(graph):
        raise InvalidArgument('the graph has nodes such as 7 and "7", which are one id to Hopwave')
    refuse_given("to a NetworkX graph, whose nodes are its vertices", vertices=given.vertices)
    if given.vertex_count is None:
        given = replace(given, vertices=list(graph))
    elif lost := [node for node in graph if node not in range(given.vertex_count)]:
        raise InvalidArgument(f"node {lost[0]!r} is not among the num_vertices from 0")

    edges = list(graph.edges(data=True))

    def attribute(name: Any, default: int | str) -> Any:
        if not isinstance(name, str):
            return name
        if not any(name in attributes for _, _, attributes in edges):
            raise InvalidArgument(f"no edge has an attribute named {name!r}")
        return [attributes.get(name, default) for _, _, attributes in edges]

    weights = given.weights
    if weights is None and any("weight" in attributes for _, _, attributes in edges):
        weights = "weight"
    given = replace(given, weights=attribute(weights, 1), types=attribute(given.types, ""))
    columns = _from_columns([edge[0] for edge in edges], [edge[1] for edge in edges], given)
    return replace(columns, undirected=not graph.is_directed(), format="networkx")
