"""The rows of a DataFrame or a Parquet table as edges. The server chooses the columns."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import numpy as np

from hopwave._arguments import integer, is_a, refuse_given
from hopwave._columns import Cells, as_cells
from hopwave._connection import Connection
from hopwave._edges import Column, Edges, Given, Run, as_run, with_vertices
from hopwave._streams import Reply
from hopwave._tables import Piece, Table
from hopwave._tensors import Array, as_numpy
from hopwave.errors import InvalidArgument
from hopwave.results import ROLE_NAMES, ColumnInfo
from hopwave.v1.loading_pb2 import ChooseColumnsRequest, ChooseColumnsResponse, ColumnNames

Ask = Callable[[ChooseColumnsRequest], ChooseColumnsResponse]


def asker(connection: Connection, time_left: Callable[[], float | None], **fixed: Any) -> Ask:
    """`fixed` are fields of the request. A refusal names Python's arguments, and not flags."""
    wait: Callable[..., Reply[ChooseColumnsResponse]] = connection.waiter()

    def ask(request: ChooseColumnsRequest) -> ChooseColumnsResponse:
        request.MergeFrom(ChooseColumnsRequest(**fixed))
        try:
            return wait(connection.call(request, ChooseColumnsResponse, time_left())).fields
        except InvalidArgument as error:
            message = str(error)
            if request.removes:
                message = message.replace("--type-column", "remove_types")
            flag = r"--(source|target|type|ignore)-(column|types)"
            raise InvalidArgument(re.sub(flag, r"\1_\2", message)) from None

    return ask


def from_table(table: Table, given: Given, ask: Ask) -> Edges:
    chosen, arrays = dict(given.columns), {}
    for role, value in {"weight": given.weights, "type": given.types}.items():
        if value is not None:
            refuse_given(f"beside {role}s", **{f"{role}_column": chosen.pop(role, None)})
        if isinstance(value, str):
            chosen[role] = value
        elif value is not None:
            arrays[role] = _beside(table, value, f"{role}s")

    names: dict[str, Any] = {
        role: _spelt(table, column) for role, column in chosen.items() if column is not None
    }
    reply = ask(
        ChooseColumnsRequest(
            names=[_valid(name) for name in table.names],
            first_row=[_valid(value[:64]) for value in table.first_row],
            chosen=ColumnNames(**names),
            ignore_weights="weight" in arrays,
            ignore_types="type" in arrays,
            edge_columns=[_spelt(table, column) for column in given.kept_names],
            all_edge_columns=given.keeps_all,
        )
    )
    roles = [ROLE_NAMES.get(role) for role in reply.roles]
    positions = {role: position for position, role in enumerate(roles) if role and role != "column"}
    kept: dict[str, int | Cells] = dict(zip(reply.kept_names, reply.kept_positions, strict=True))
    for name, values in given.kept_arrays.items():
        kept[name] = cells = as_cells(values, f"the column {name!r}")
        _check_aligned(table, values, cells.is_null.shape, f"the column {name!r}")
    direction = table.first_row[positions["direction"]] if "direction" in positions else ""
    rows = _Rows(
        table, positions, arrays, kept, {"", *reply.missing}, direction, given.skip_incomplete
    )
    edges = Edges(
        rows,
        table.rows,
        undirected=direction.lower() == "undirected",
        format=table.format,
        columns=list(map(ColumnInfo, table.names, roles)),
        parts=table.parts,
    )
    return with_vertices(edges, given)


def _valid(text: str) -> str:
    return text.encode(errors="replace").decode()


def _spelt(table: Table, column: Column) -> str:
    """The server takes digits for a position."""
    if not isinstance(column, str):
        return str(integer(column, "a column's position", range(1, len(table.names) + 1)))
    if column in table.names and (column.lstrip("-").isdigit() or not column):
        return str(table.names.index(column) + 1)
    if column.isdigit() or not column:
        raise InvalidArgument(f"no column is named {column!r}: there are {table.names}")
    return column


def _beside(table: Table, values: Any, name: str) -> Array:
    array = as_numpy(values, name) if hasattr(values, "__array__") else np.array(values, object)
    _check_aligned(table, values, array.shape, name)
    return array


def _check_aligned(table: Table, values: Any, shape: tuple[int, ...], name: str) -> None:
    if shape != (table.rows,):
        raise InvalidArgument(f"{name} must have an entry for each of the {table.rows} rows")
    labels = values.index if is_a(values, "pandas", "Series") else table.index
    if table.index is not None and not labels.equals(table.index):
        raise InvalidArgument(
            f"{name} has another index than the table; align the two, or pass its to_numpy()"
        )


@dataclass
class _Cursor:
    """Hands out a column's rows, in order."""

    rest: Cells

    def take(self, count: int) -> Cells:
        values, is_null = self.rest.values, self.rest.is_null
        filled = np.count_nonzero(~is_null[:count])
        self.rest = Cells(values[filled:], is_null[count:])
        return Cells(values[:filled], is_null[:count])


@dataclass
class _Rows:
    """Gives a table's runs of edges, as it reads them."""

    table: Table
    positions: dict[str, int]  # By role.
    arrays: dict[str, Array]  # Those that were given beside the table.
    kept: dict[str, int | Cells]  # The edges' columns: a position in the table, or else their rows.
    marks: set[str]  # The texts that stand for no value.
    direction: str
    skip_incomplete: bool

    def __iter__(self) -> Iterator[Run]:
        start = 0
        inside = {name: at for name, at in self.kept.items() if isinstance(at, int)}
        beside = {
            name: _Cursor(rows) for name, rows in self.kept.items() if isinstance(rows, Cells)
        }
        for piece in self.table.read([*self.positions.values(), *inside.values()]):
            cells = dict(zip(self.positions, piece.columns, strict=False))
            kept = dict(zip(inside, piece.columns[len(self.positions) :], strict=True))
            end = start + len(cells["source"].is_null)
            for role, array in self.arrays.items():
                part = array[start:end]
                is_null = np.equal(part, None) | (part != part)  # type: ignore[call-overload]
                cells[role] = Cells(part[~is_null], is_null)
            kept |= {name: rows.take(end - start) for name, rows in beside.items()}
            yield self._run_of(cells, kept, piece)
            start = end

    def _run_of(self, cells: dict[str, Cells], columns: dict[str, Cells], piece: Piece) -> Run:
        if "direction" in cells:
            self._check_direction(cells.pop("direction"))
        types = cells.pop("type", None)
        gaps = {role: self._gaps(column) for role, column in cells.items()}
        keep = ~np.logical_or.reduce(list(gaps.values()))
        if not (self.skip_incomplete or keep.all()):
            row = int(keep.argmin())
            role = next(role for role in gaps if gaps[role][row])
            raise InvalidArgument(f"{piece.place(row)}: {self._explain(role, cells[role], row)}")
        kept = {role: column.values[keep[~column.is_null]] for role, column in cells.items()}
        sources, targets = _whole(kept["source"]), _whole(kept["target"])
        given = Given(
            weights=_numbers(kept["weight"]) if "weight" in kept else None,
            edge_columns={name: rows.where(keep) for name, rows in columns.items()},
        )
        if types is not None:  # As in a file, an empty cell is the empty type.
            names = np.full(len(keep), "", object)
            names[~types.is_null] = _whole(types.values)
            given = replace(given, types=names[keep])
        return as_run(sources, targets, given)

    def _gaps(self, column: Cells) -> Array:
        gaps = column.is_null.copy()
        if column.values.dtype.kind in "OUT":
            marked = (isinstance(value, str) and value in self.marks for value in column.values)
            gaps[~column.is_null] = np.fromiter(marked, bool, len(column.values))
        return gaps

    def _explain(self, role: str, column: Cells, first_gap: int) -> str:
        what = f"the {role}"
        if role in self.positions:
            what += f" column {self.table.names[self.positions[role]]!r}"
        cause = f"{what} has no value; fill it in, or pass skip_incomplete=True"
        mark = None if column.is_null[first_gap] else column.values[first_gap]
        if mark and role != "weight":
            cause += f"; if {mark!r} is an id, give the two columns as a pair of arrays"
        return cause

    def _check_direction(self, column: Cells) -> None:
        found = {str(value).lower() for value in set(column.values)}
        if column.is_null.any() or found - {self.direction.lower()}:
            raise InvalidArgument(
                f"not every edge's Type is {self.direction!r}, and a graph is directed or "
                "undirected as a whole; list each undirected edge both ways round, or keep the "
                "column with type_column"
            )


def _whole(ids: Array) -> Array:
    """One gap makes pandas hold integers as floats, and databases export them as decimals."""
    if ids.dtype == object and not {float, Decimal}.isdisjoint(map(type, ids)):
        return np.array([_whole_object(one) for one in ids], object)
    if ids.dtype.kind != "f":
        return ids
    exact = (ids == np.floor(ids)) & (np.abs(ids) < 2 ** (np.finfo(ids.dtype).nmant + 1))
    if not exact.all():
        raise InvalidArgument(
            f"{ids[~exact][0]} is a float, which cannot hold an id or a type exactly; read the "
            'column as integers or text, as with dtype="Int64"'
        )
    return ids.astype(np.int64)


def _whole_object(one: Any) -> Any:
    if isinstance(one, float):
        return int(_whole(np.array([one]))[0])
    return int(one) if isinstance(one, Decimal) and one == one.to_integral_value() else one


def _numbers(weights: Array) -> Array:
    """A table that was read as text has its weights as text too."""
    if weights.dtype.kind not in "OUT":
        return weights
    try:
        return weights.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InvalidArgument(f"weights must be real numbers: {error}") from None
