"""Columns of values, from the arrays that users hold to the API's messages, and back."""

import datetime
import numbers
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from hopwave._arguments import is_a, text
from hopwave._tensors import DTYPES, Array, as_numpy, as_tensor
from hopwave.errors import InvalidArgument
from hopwave.v1 import columns_pb2
from hopwave.v1.columns_pb2 import (
    COLUMN_KIND_BOOLEAN,
    COLUMN_KIND_FLOAT64,
    COLUMN_KIND_INT64,
    COLUMN_KIND_ROWS,
    COLUMN_KIND_TEXT,
    COLUMN_KIND_TIMESTAMP,
    ColumnKind,
)

KIND_NAMES = {
    number: name.removeprefix("COLUMN_KIND_").lower() for name, number in ColumnKind.items()
}

_MISSING = np.iinfo(np.int64).min
_GREATEST = np.iinfo(np.int64).max

# A string's tag and length on the wire, at most.
_TEXT_OVERHEAD = 6

TIMES = (datetime.date, np.datetime64)


@dataclass(frozen=True)
class Cells:
    """Some rows of one column."""

    values: Array  # Of the rows that have one.
    is_null: Array

    def where(self, keep: Array) -> "Cells":
        return Cells(self.values[keep[~self.is_null]], self.is_null[keep])


def as_cells(given: Any, name: str) -> Cells:
    """From an array of any library, or a list."""
    if isinstance(given, Cells):
        return given
    if is_a(given, "pandas", "Series", "Index"):
        filled = given.dropna()
        if getattr(given.dtype, "tz", None) is not None:
            filled = filled.array.tz_convert(None)
        return Cells(np.asarray(filled), np.asarray(given.isna()))
    if is_a(given, "pyarrow", "Array", "ChunkedArray"):
        is_null = given.is_null(nan_is_null=True).to_numpy(zero_copy_only=False)
        return Cells(given.filter(~is_null).to_numpy(zero_copy_only=False), is_null)
    if is_a(given, "pandas.api.extensions", "ExtensionArray"):
        return Cells(np.asarray(given.dropna()), np.asarray(given.isna()))
    if isinstance(given, np.ndarray):
        array = given
    elif hasattr(given, "__array__"):
        array = as_numpy(given, name)
    elif isinstance(given, Iterable) and not isinstance(given, str | bytes | set | dict):
        array = np.fromiter(given, object)
    else:
        raise InvalidArgument(f"{name} must be an array or a list, not {type(given).__name__}")
    if array.ndim == 2 and array.shape[1]:
        is_null = np.asarray(np.ma.getmaskarray(array).all(axis=1))
        return Cells(np.asarray(array)[~is_null] if is_null.any() else np.asarray(array), is_null)
    if array.ndim != 1:
        raise InvalidArgument(
            f"{name} must have a value or a row for each, not the shape {array.shape}"
        )
    is_null = np.ma.getmaskarray(array)
    if array.dtype.kind in "OT":
        is_null = is_null | np.fromiter(map(_is_null, np.asarray(array)), bool, len(array))
    return Cells(np.asarray(array)[~is_null], is_null)


def _is_null(value: Any) -> bool:
    if value is None or type(value).__name__ == "NAType":
        return True
    return isinstance(value, (numbers.Number, *TIMES)) and bool(value != value)


class OutgoingColumn:
    """Values of one kind, in which a missing one has its mark."""

    def __init__(self, name: str, cells: Cells) -> None:
        self.name = text(name, "a column's name")
        self._kind, values = _typed(cells.values, f"the column {name!r}")
        self.item_bytes = 8
        if self._kind == COLUMN_KIND_ROWS:
            self._dtype = DTYPES[values.dtype.name]
            self._values = np.full(len(cells.is_null), b"", object)
            row_bytes = values.shape[1] * values.itemsize
            self.item_bytes = _TEXT_OVERHEAD + row_bytes
            values = values.view(f"V{row_bytes}").ravel().astype(object)
        elif self._kind == COLUMN_KIND_TEXT:
            self._values = np.full(len(cells.is_null), "", object)
            self.item_bytes = _TEXT_OVERHEAD + _longest(values, name)
        elif self._kind == COLUMN_KIND_FLOAT64:
            self._values = np.full(len(cells.is_null), np.nan, "<f8")
        else:
            self._values = np.full(len(cells.is_null), _MISSING, "<i8")
        self._values[~cells.is_null] = values

    def __len__(self) -> int:
        return len(self._values)

    def message(self, part: slice) -> columns_pb2.ColumnValues:
        values = self._values[part]
        if self._kind == COLUMN_KIND_ROWS:
            return columns_pb2.ColumnValues(
                name=self.name, kind=self._kind, rows=values.tolist(), row_dtype=self._dtype
            )
        if self._kind == COLUMN_KIND_TEXT:
            return columns_pb2.ColumnValues(name=self.name, kind=self._kind, text=values.tolist())
        return columns_pb2.ColumnValues(name=self.name, kind=self._kind, numbers=values.tobytes())


def _longest(texts: Array, name: str) -> int:
    try:
        return max(map(len, map(str.encode, set(texts))), default=0)
    except UnicodeEncodeError as error:
        raise InvalidArgument(f"{error.object!r} in {name!r} is not valid Unicode") from None


def _typed(values: Array, what: str) -> tuple[ColumnKind, Array]:
    if values.ndim == 2:
        rows = as_tensor(values, what).stored
        return COLUMN_KIND_ROWS, np.ascontiguousarray(rows, rows.dtype.newbyteorder("<"))
    if values.dtype == object:
        return _typed_objects(values, what)
    kind = values.dtype.kind
    if kind in "UT":
        return COLUMN_KIND_TEXT, values.astype(object)
    if kind == "b":
        return COLUMN_KIND_BOOLEAN, values
    if kind == "f":
        return COLUMN_KIND_FLOAT64, values
    if kind == "M":
        return COLUMN_KIND_TIMESTAMP, _as_nanoseconds(values, what)
    if kind in "iu":
        return COLUMN_KIND_INT64, _as_integers(values, what)
    raise InvalidArgument(
        f"{what} must hold numbers, Booleans, strings or timestamps, not {values.dtype}"
    )


def _typed_objects(values: Array, what: str) -> tuple[ColumnKind, Array]:
    kinds = set(map(type, values))

    def all_are(*classes: Any) -> bool:
        return all(issubclass(kind, classes) for kind in kinds)

    if all_are(str):
        return COLUMN_KIND_TEXT if kinds else COLUMN_KIND_FLOAT64, values
    if all_are(bool, np.bool_):
        return COLUMN_KIND_BOOLEAN, values
    if all_are(*TIMES):
        return COLUMN_KIND_TIMESTAMP, np.array([nanoseconds(time, what) for time in values])
    if all_are(numbers.Real, Decimal) and bool not in kinds:
        if all(map(_is_whole, values)):
            return COLUMN_KIND_INT64, _as_integers(values, what)
        for one in values:
            if _is_whole(one) and float(one) != int(one):
                raise InvalidArgument(
                    f"{what} has fractions, and a float64 would round its {one};"
                    " split the column, or give that as a float"
                )
        return COLUMN_KIND_FLOAT64, values.astype(np.float64)
    found = " and ".join(sorted(kind.__name__ for kind in kinds))
    raise InvalidArgument(
        f"{what} must hold one of numbers, Booleans, strings or timestamps, not {found}"
    )


def _is_whole(number: Any) -> bool:
    if isinstance(number, Decimal):  # Databases export their integers as decimals with no places.
        return number.as_tuple().exponent == 0
    return isinstance(number, numbers.Integral)


def _as_integers(values: Array, what: str) -> Array:
    for extreme in (int(values.min()), int(values.max())) if len(values) else ():
        if not _MISSING < extreme <= _GREATEST:
            raise InvalidArgument(f"{extreme} does not fit {what}; give it as text or as floats")
    return values.astype(np.int64, copy=False)


def _as_nanoseconds(times: Array, what: str) -> Array:
    known = times[~np.isnat(times)]
    for extreme in (known.min(), known.max()) if len(known) else ():
        if not 1678 <= extreme.astype("M8[Y]").astype(np.int64) + 1970 <= 2261:
            raise InvalidArgument(f"{extreme} in {what} is outside the years 1678 to 2261")
    return times.astype("M8[ns]").view(np.int64)


def nanoseconds(time: Any, what: str) -> int:
    """Since 1970. A time with no zone is in UTC."""
    if is_a(time, "pandas", "Timestamp"):
        time = time.to_datetime64()
    elif isinstance(time, datetime.datetime) and time.tzinfo is not None:
        time = time.astimezone(datetime.timezone.utc).replace(tzinfo=None)
    return int(_as_nanoseconds(np.array([np.datetime64(time)]), what)[0])


def join_columns(pieces: Iterable[columns_pb2.ColumnValues]) -> dict[str, Array]:
    """Integers or Booleans among which some are missing come as objects, with None for those."""
    by_name: dict[str, list[columns_pb2.ColumnValues]] = {}
    for piece in pieces:
        by_name.setdefault(piece.name, []).append(piece)
    return {name: _join(own) for name, own in by_name.items()}


def _join(pieces: list[columns_pb2.ColumnValues]) -> Array:
    kind = pieces[0].kind
    if kind == COLUMN_KIND_TEXT:
        return np.array([one or None for piece in pieces for one in piece.text], object)
    raw = bytearray().join(piece.numbers for piece in pieces)
    return from_numbers(np.frombuffer(raw, "<i8"), kind)


def from_numbers(integers: Array, kind: ColumnKind) -> Array:
    """From the bits of a column that has 8 bytes a value."""
    if kind in (COLUMN_KIND_FLOAT64, COLUMN_KIND_TIMESTAMP):
        return integers.view("<f8" if kind == COLUMN_KIND_FLOAT64 else "<M8[ns]")
    values = integers.astype(bool) if kind == COLUMN_KIND_BOOLEAN else integers
    if (missing := integers == _MISSING).any():
        values = values.astype(object)
        values[missing] = None
    return values
