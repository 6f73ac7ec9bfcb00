"""Edges and rows that exist for one call, as the API's message."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from hopwave._arguments import refuse_given, text
from hopwave._columns import OutgoingColumn, as_cells
from hopwave._ids import OutgoingIds, Vertices
from hopwave._tensors import OutgoingTensor, as_numpy, as_tensor
from hopwave.errors import InvalidArgument
from hopwave.v1 import features_pb2

NewRows: TypeAlias = tuple[Vertices, ArrayLike]

_ALL = slice(None)


def as_guests(
    message: features_pb2.Guests,
    edges: Any,
    types: Any,
    weights: ArrayLike | None,
    columns: Mapping[str, Any] | None,
    rows: Mapping[str, NewRows] | None,
) -> None:
    """Leaves `message` unset if nothing is given."""
    if edges is None:
        refuse_given("without new_edges", new_types=types, new_weights=weights, new_columns=columns)
    else:
        sources, targets = _ends(edges)
        OutgoingIds(sources, "the new edges' sources").write(_ALL, message.sources)
        OutgoingIds(targets, "the new edges' targets").write(_ALL, message.targets)
    if types is not None:
        message.types.extend(OutgoingIds(types, "new_types").as_text())
    if weights is not None:
        numbers = as_numpy(weights, "new_weights")
        if numbers.dtype.kind not in "iuf":
            raise InvalidArgument(f"new_weights must be numbers, not {numbers.dtype}")
        message.weights.extend(numbers.ravel().tolist())
    for name, values in (columns or {}).items():
        message.columns.append(
            OutgoingColumn(name, as_cells(values, f"the column {name!r}")).message(_ALL)
        )
    for name, given in (rows or {}).items():
        if not isinstance(given, tuple | list) or len(given) != 2:
            raise InvalidArgument("new_rows must be a pair: (vertices, rows)")
        new = message.rows.add(features=text(name, "a feature matrix's name"))
        OutgoingIds(given[0], "the new rows' vertices").write(_ALL, new.vertices)
        tensor = OutgoingTensor(as_tensor(given[1], "new_rows"))
        new.rows.CopyFrom(tensor.description)
        new.rows.data = bytes(tensor.packed())


def _ends(edges: Any) -> tuple[Any, Any]:
    """As a load reads them: a list of tuples is a list of edges."""
    if isinstance(edges, list) and all(
        isinstance(edge, tuple) and len(edge) == 2 for edge in edges
    ):
        return [edge[0] for edge in edges], [edge[1] for edge in edges]
    if not hasattr(edges, "__len__") or len(edges) != 2:
        raise InvalidArgument("new_edges must be (sources, targets), or a list of (source, target)")
    return edges[0], edges[1]
