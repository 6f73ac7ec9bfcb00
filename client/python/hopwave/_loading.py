"""The messages of a LoadGraph or ChangeEdges call."""

import itertools
import os
from collections.abc import Iterator
from typing import Any, Literal, TypeVar

import numpy as np

from hopwave._arguments import choice, is_a, open_file, refuse_given, text
from hopwave._edges import Csr, Edges, Given, Run
from hopwave._streams import CHUNK_BYTES, chunks
from hopwave._tables import Table, from_dataframe, from_parquet, is_parquet
from hopwave._tensors import Array
from hopwave.errors import InvalidArgument
from hopwave.results import FORMAT_NAMES
from hopwave.v1.loading_pb2 import (
    FILE_FORMAT_EDGE_LIST,
    FILE_FORMAT_UNSPECIFIED,
    ChangeEdgesHeader,
    ChangeEdgesRequest,
    ColumnNames,
    EdgeChunk,
    EdgeInput,
    FileChunk,
    FileFormat,
    LoadGraphRequest,
    LoadHeader,
)

Request = TypeVar("Request", LoadGraphRequest, ChangeEdgesRequest)

Format = Literal["edgelist", "csv", "mtx", "metis", "dimacs", "npy", "npz", "graphml", "parquet"]
_FORMATS: dict[str | None, FileFormat] = {
    None: FILE_FORMAT_UNSPECIFIED,
    "csv": FILE_FORMAT_EDGE_LIST,
    **{name: number for number, name in FORMAT_NAMES.items()},
}
_ENDS = ("source", "target")


def as_paths(data: Any) -> list[str]:
    """Empty unless `data` is a path or a list of them."""
    items = data if isinstance(data, list | tuple) else [data]
    if all(isinstance(item, str | os.PathLike) for item in items):
        return list(map(os.fsdecode, items))
    return []


def names_parquet(paths: list[str], format: Format | None) -> bool:
    return format == "parquet" or (format is None and is_parquet(paths[0]))


def as_table(data: Any, format: Format | None = None) -> Table | None:
    """None unless `data` is a DataFrame, or the paths of Parquet files."""
    if is_a(data, "pandas", "DataFrame"):
        return from_dataframe(data)
    paths = as_paths(data)
    return from_parquet(paths) if paths and names_parquet(paths, format) else None


def file_requests(
    header: LoadHeader,
    paths: list[str],
    given: Given,
    format: Format | None,
    has_header: bool | None,
    delimiter: str | None,
    time_format: str | None,
    on_server: bool,
) -> Iterator[LoadGraphRequest]:
    refuse_given(
        "to a file", num_vertices=given.vertex_count, weights=given.weights, types=given.types
    )

    def name(path: str) -> str:
        return (path if on_server else os.path.basename(path)).encode(errors="replace").decode()

    header.file.parts.extend(map(name, paths))
    if given.vertices is not None:
        if not isinstance(given.vertices, str | os.PathLike):
            raise InvalidArgument("for a graph in files, vertices is the path of a vertex list")
        paths = [os.fsdecode(given.vertices), *paths]
        header.file.vertex_list = name(paths[0])
    header.file.on_server = on_server
    header.file.format = choice(format, "format", _FORMATS)
    header.file.skip_incomplete = given.skip_incomplete
    if delimiter is not None:
        if not text(delimiter, "delimiter").isascii() or not delimiter:
            raise InvalidArgument(f"delimiter must be one ASCII character, not {delimiter!r}")
        header.file.delimiter = delimiter
    if given.kept_arrays:
        raise InvalidArgument('for a file, edge_columns is a list of names, or "all"')
    header.file.edge_columns.extend(map(str, given.kept_names))
    header.file.all_edge_columns = given.keeps_all
    if time_format is not None:
        header.file.time_format = text(time_format, "time_format")
    if has_header is not None:
        header.file.has_header = has_header
    for role, column in given.columns.items():
        if column is not None:
            setattr(header.file, f"{role}_column", str(column))
    return _announced(header, _file_pieces([] if on_server else paths))


def array_requests(header: LoadHeader, graph: Edges | Csr) -> Iterator[LoadGraphRequest]:
    if isinstance(graph, Csr):
        header.csr.vertex_count = len(graph.offsets) - 1
        return _framed(LoadGraphRequest(header=header), _csr_pieces(graph))
    header.edges.CopyFrom(
        EdgeInput(vertex_count=graph.vertex_count, lists_vertices=graph.vertices is not None)
    )
    header.undirected |= graph.undirected
    edges = (LoadGraphRequest(edges=chunk) for chunk in _edge_chunks(graph))
    pieces = itertools.chain(_vertex_pieces(graph), edges)
    if not graph.columns:
        return _framed(LoadGraphRequest(header=header), pieces)
    roles = ColumnNames.DESCRIPTOR.fields_by_name
    for column in graph.columns:
        if column.role and column.role in roles:
            setattr(header.edges.table, column.role, column.name)
    header.edges.table.end_positions.extend(map([one.role for one in graph.columns].index, _ENDS))
    return _announced(header, pieces)


def batch_requests(
    header: ChangeEdgesHeader, remove: Edges | None, add: Edges | None
) -> Iterator[ChangeEdgesRequest]:
    pieces = itertools.chain(
        (ChangeEdgesRequest(remove=chunk) for chunk in (_edge_chunks(remove) if remove else ())),
        (ChangeEdgesRequest(add=chunk) for chunk in (_edge_chunks(add) if add else ())),
    )
    return _framed(ChangeEdgesRequest(header=header), pieces)


def _announced(
    header: LoadHeader, pieces: Iterator[LoadGraphRequest]
) -> Iterator[LoadGraphRequest]:
    """Sends the header before anything is read: from then on, the load keeps what is written."""
    yield LoadGraphRequest(header=header)
    yield from pieces
    yield LoadGraphRequest(last=True)


def _framed(header: Request, pieces: Iterator[Request]) -> Iterator[Request]:
    """Puts the header in the first piece, and marks the last."""
    held = next(pieces, type(header)())
    held.MergeFrom(header)
    for piece in pieces:
        yield held
        held = piece
    held.last = True
    yield held


def _file_pieces(paths: list[str]) -> Iterator[LoadGraphRequest]:
    for number, path in enumerate(paths):
        if number > 0:
            yield LoadGraphRequest(file=FileChunk(end_of_file=True))
        with open_file(path) as file:
            while block := file.read(CHUNK_BYTES):
                yield LoadGraphRequest(file=FileChunk(data=block))


def _vertex_pieces(graph: Edges) -> Iterator[LoadGraphRequest]:
    if graph.vertices is not None:
        for part in chunks(len(graph.vertices), graph.vertices.item_bytes):
            piece = LoadGraphRequest()
            graph.vertices.write(part, piece.vertices)
            yield piece


def _edge_chunks(graph: Edges) -> Iterator[EdgeChunk]:
    for run in graph.runs:
        yield from _run_chunks(run)
        graph.sent += len(run.sources)


def _run_chunks(run: Run) -> Iterator[EdgeChunk]:
    edge_bytes = run.sources.item_bytes + run.targets.item_bytes + _weight_bytes(run.weights)
    edge_bytes += sum(column.item_bytes for column in run.columns)
    if run.types:  # At worst each has a name of its own.
        edge_bytes += 8 + max(len(name.encode()) for name in set(run.types))
    for part in chunks(len(run.sources), edge_bytes):
        chunk = EdgeChunk(weights=_encode_weights(run.weights, part))
        run.sources.write(part, chunk.sources)
        run.targets.write(part, chunk.targets)
        chunk.columns.extend(column.message(part) for column in run.columns)
        if run.types:
            numbers: dict[str, int] = {}
            types = (numbers.setdefault(name, len(numbers)) for name in run.types[part])
            chunk.types = np.fromiter(types, "<u4").tobytes()
            chunk.type_names.extend(numbers)
        yield chunk


def _csr_pieces(graph: Csr) -> Iterator[LoadGraphRequest]:
    piece = LoadGraphRequest()
    for part in chunks(len(graph.offsets), 8):
        piece.csr.offsets = graph.offsets[part].astype("<u8").tobytes()
        if part.stop < len(graph.offsets):
            yield piece
            piece = LoadGraphRequest()
    # The first neighbours share a message with the last offsets, so a small graph needs only one.
    edge_bytes = graph.neighbors.item_bytes + _weight_bytes(graph.weights)
    for part in chunks(len(graph.neighbors), edge_bytes):
        graph.neighbors.write(part, piece.csr.neighbors)
        piece.csr.weights = _encode_weights(graph.weights, part)
        yield piece
        piece = LoadGraphRequest()


def _weight_bytes(weights: Array | None) -> int:
    return 0 if weights is None else 8


def _encode_weights(weights: Array | None, part: slice) -> bytes:
    return b"" if weights is None else weights[part].astype("<f8", copy=False).tobytes()
