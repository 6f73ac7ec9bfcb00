"""DataFrames and Parquet files, as columns that are read a piece at a time."""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from hopwave._arguments import open_file
from hopwave._columns import Cells, as_cells
from hopwave._tensors import Array
from hopwave.errors import FailedPrecondition, InvalidArgument

_ID_NAMES = ["id", "nodeid", "vertexid", "node", "vertex", "name"]


@dataclass(frozen=True)
class Piece:
    """Some rows of the chosen columns."""

    columns: list[Cells]
    place: Callable[[int], str]  # Names one of them, for a message.


@dataclass(frozen=True)
class Table:
    format: str
    names: list[str]
    first_row: list[str]
    rows: int
    read: Callable[[list[int]], Iterator[Piece]]  # Given the columns' positions.
    parts: int = 1
    index: Any = None  # A DataFrame's.

    def ids(self) -> Array:
        """The column of a vertex list."""
        plain = ["".join(filter(str.isalnum, name.lower())) for name in self.names]
        plain = [
            "id" if name.upper().partition("(")[0].endswith(":ID") else short
            for name, short in zip(self.names, plain, strict=True)
        ]
        index = next((plain.index(name) for name in _ID_NAMES if name in plain), 0)
        pieces = []
        for piece in self.read([index]):
            (cells,) = piece.columns
            if cells.is_null.any():
                where = piece.place(int(cells.is_null.argmax()))
                raise InvalidArgument(f"{where}: the column {self.names[index]!r} has no value")
            pieces.append(cells.values)
        return np.concatenate(pieces) if pieces else np.empty(0, np.int64)


def from_dataframe(frame: Any) -> Table:
    """The index's named levels are its last columns, as they are in Parquet."""
    for level, name in enumerate(frame.index.names):
        if name is not None and name not in frame.columns:
            frame = frame.copy(deep=False)
            frame[name] = frame.index.get_level_values(level)

    def read(positions: list[int]) -> Iterator[Piece]:
        cells = [as_cells(frame.iloc[:, position], "a column") for position in positions]
        yield Piece(cells, lambda row: f"row {row + 1} (index {frame.index[row]})")

    first_row = [str(value) for row in frame.iloc[:1].itertuples(index=False) for value in row]
    return Table(
        "dataframe", list(map(str, frame.columns)), first_row, len(frame), read, index=frame.index
    )


def is_parquet(path: str) -> bool:
    return path.lower().endswith((".parquet", ".pq")) or os.path.isdir(path)


class _Part:
    """A Parquet file. Folders above it that are named KEY=VALUE give it further columns."""

    def __init__(self, path: Path, top: Path) -> None:
        self.path = str(path)
        named = (folder.partition("=") for folder in path.parent.relative_to(top).parts)
        self.constants = {unquote(key): unquote(value) for key, has, value in named if has}
        with self.opened() as file:
            self.rows: int = file.metadata.num_rows
            # pandas stores an index that has no name as a column.
            self.fields = {
                field.name: field.type
                for field in file.schema_arrow
                if not field.name.startswith("__index_level_")
            }
        self.names = list(self.fields | self.constants)

    @contextlib.contextmanager
    def opened(self) -> Iterator[Any]:
        try:
            import pyarrow
            import pyarrow.parquet
        except ImportError:
            raise FailedPrecondition("reading Parquet needs pyarrow: pip install pyarrow") from None
        with open_file(self.path) as file:
            try:
                yield pyarrow.parquet.ParquetFile(file, page_checksum_verification=True)
            except (pyarrow.ArrowException, OSError) as error:
                raise InvalidArgument(
                    f"{self.path!r} is not a sound Parquet file: {error}"
                ) from None

    def first_row(self) -> list[str]:
        """Only a text can say anything about its column."""
        texts = [name for name, kind in self.fields.items() if "string" in str(kind)]
        with self.opened() as file:
            batch = next(file.iter_batches(1, columns=texts), None) if texts else None
        row = self.constants | (batch.to_pylist()[0] if batch else {})
        return [str(row.get(name, "")) for name in self.names]

    def read(self, positions: list[int]) -> Iterator[Piece]:
        names, start = [self.names[position] for position in positions], 1
        with self.opened() as file:
            for batch in file.iter_batches(columns=[name for name in self.fields if name in names]):

                def place(row: int, start: int = start) -> str:
                    return f"{self.path!r}, row {start + row}"

                yield Piece([self._cells(batch, name) for name in names], place)
                start += batch.num_rows

    def _cells(self, batch: Any, name: str) -> Cells:
        if name not in self.fields:
            is_null = np.full(batch.num_rows, self.constants[name] == "__HIVE_DEFAULT_PARTITION__")
            return Cells(np.full(np.sum(~is_null), self.constants[name], object), is_null)
        return as_cells(batch.column(name), name)


def _parts_at(top: Path) -> list[_Part]:
    if not top.is_dir():
        return [_Part(top, top.parent)]
    if (top / "_delta_log").exists() or (top / ".hoodie").exists():
        raise InvalidArgument(
            f"{str(top)!r} is a table with a log, which alone says which of its files count; "
            "read it into a DataFrame, or export it"
        )
    # Writers put their markers, checksums and unfinished files under such names.
    paths = [
        path
        for path in sorted(top.rglob("*"))
        if path.is_file() and not any(name[0] in "._" for name in path.relative_to(top).parts)
    ]
    remedy = "a directory must hold the parts of one Parquet table, and nothing else"
    if not paths:
        raise InvalidArgument(f"{str(top)!r} has no files; {remedy}")
    try:
        return [_Part(path, top) for path in paths]
    except InvalidArgument as error:
        raise InvalidArgument(f"{remedy}, but {error}") from None


def from_parquet(paths: Sequence[str]) -> Table:
    """Each path is a file, or a folder of them."""
    every = [part for path in paths for part in _parts_at(Path(path))]
    first, *others = parts = [part for part in every if part.rows] or every[:1]
    for other in others:
        # Joining them would convert values, and could turn the id "007" into 7.
        kinds = zip(first.fields.values(), other.fields.values(), strict=False)
        differ = any(len({_kind_of(a), _kind_of(b)} - {"null"}) > 1 for a, b in kinds)
        if other.names != first.names or differ:
            raise InvalidArgument(f"{other.path!r} has other columns or types than {first.path!r}")

    def read(positions: list[int]) -> Iterator[Piece]:
        for part in parts:
            yield from part.read(positions)

    rows = sum(part.rows for part in parts)
    return Table("parquet", first.names, first.first_row(), rows, read, len(every))


def _kind_of(arrow_type: Any) -> str:
    """A gap makes pandas save integers as floats, so numbers are of one kind."""
    name = str(arrow_type)
    if "string" in name:
        return "text"
    return "number" if name.startswith(("int", "uint", "float", "double", "decimal")) else name
