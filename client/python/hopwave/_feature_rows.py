"""The rows that `put_features` is given, and whose they are."""

from typing import Any

import numpy as np

from hopwave._arguments import choice, is_a
from hopwave._ids import OutgoingIds, Vertices
from hopwave._tensors import DTYPE_NAMES, DTYPES, Tensor, as_tensor
from hopwave.errors import InvalidArgument


def as_rows(
    matrix: Any, vertices: Vertices | None, dtype: str | None
) -> tuple[Tensor, OutgoingIds | None]:
    """With no vertices, the rows are in public order."""
    rows = as_tensor(matrix, "matrix")
    if dtype is not None:
        rows = _converted(rows, DTYPE_NAMES[choice(dtype, "dtype", DTYPES)])
    return rows, whose_rows(matrix, vertices)


def whose_rows(matrix: Any, vertices: Vertices | None) -> OutgoingIds | None:
    named = None if vertices is None else OutgoingIds(vertices, "vertices")
    if not is_a(matrix, "pandas", "DataFrame", "Series") or _is_default(matrix.index):
        return named
    indexed = matrix.index
    if named is None:
        return OutgoingIds(indexed, "the index, which names the rows' vertices,")
    # An index that is left over from a filter says nothing about the vertices.
    ours, theirs = named.as_text(), list(map(str, indexed))
    if ours != theirs and (indexed.name is not None or set(ours) == set(theirs)):
        raise InvalidArgument(
            "the index and `vertices` give the rows to different vertices; leave `vertices` out, "
            "or pass the matrix's to_numpy()"
        )
    return named


def _is_default(index: Any) -> bool:
    is_range = is_a(index, "pandas", "RangeIndex") and (index.start, index.step) == (0, 1)
    return is_range and index.name is None


def _converted(rows: Tensor, dtype: str) -> Tensor:
    """A value may be rounded, but must not wrap around or become infinite."""
    values = rows.numpy()
    with np.errstate(all="ignore"):
        converted = rows.to(dtype)
        if converted.is_float:
            lost = np.isinf(converted.numpy()) & np.isfinite(values)
        else:
            lost = converted.stored != (np.trunc(values) if rows.is_float else values)
    if lost.any():
        raise InvalidArgument(
            f"the matrix has the value {values[lost][0]}, which does not fit {dtype}"
        )
    return converted
