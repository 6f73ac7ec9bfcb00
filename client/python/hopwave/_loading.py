"""The messages of a LoadGraph call."""

import os
from collections.abc import Iterator
from typing import BinaryIO, Literal

from hopwave._arguments import choice
from hopwave._edges import Csr, Edges
from hopwave._streams import CHUNK_BYTES, chunks
from hopwave._tensors import Array
from hopwave.errors import InvalidArgument, NotFound
from hopwave.v1 import hopwave_pb2
from hopwave.v1.hopwave_pb2 import LoadGraphRequest, LoadHeader

Column = str | int
Format = Literal["edgelist", "csv", "mtx", "metis", "dimacs"]
_FORMATS = {
    None: hopwave_pb2.FILE_FORMAT_UNSPECIFIED,
    "edgelist": hopwave_pb2.FILE_FORMAT_EDGE_LIST,
    "csv": hopwave_pb2.FILE_FORMAT_EDGE_LIST,
    "mtx": hopwave_pb2.FILE_FORMAT_MATRIX_MARKET,
    "metis": hopwave_pb2.FILE_FORMAT_METIS,
    "dimacs": hopwave_pb2.FILE_FORMAT_DIMACS,
}


def file_requests(
    header: LoadHeader,
    path: str,
    format: Format | None,
    has_header: bool | None,
    columns: dict[str, Column | None],
) -> Iterator[LoadGraphRequest]:
    header.file.name = os.path.basename(path).encode(errors="replace").decode()
    header.file.format = choice(format, "format", _FORMATS)
    if has_header is not None:
        header.file.has_header = has_header
    for field, column in columns.items():
        if column is not None:
            setattr(header.file, field, str(column))
    with _open(path) as file:
        blocks = iter(lambda: file.read(CHUNK_BYTES), b"")
        pieces = (LoadGraphRequest(file=hopwave_pb2.FileChunk(data=block)) for block in blocks)
        yield from _framed(header, pieces)


def array_requests(header: LoadHeader, graph: Edges | Csr) -> Iterator[LoadGraphRequest]:
    if isinstance(graph, Csr):
        header.csr.vertex_count = len(graph.offsets) - 1
        return _framed(header, _csr_pieces(graph))
    header.edges.CopyFrom(hopwave_pb2.EdgeInput(vertex_count=graph.vertex_count))
    header.undirected |= graph.undirected
    return _framed(header, _edge_pieces(graph))


def _open(path: str) -> BinaryIO:
    try:
        return open(path, "rb")
    except OSError as error:
        kind = NotFound if isinstance(error, FileNotFoundError) else InvalidArgument
        raise kind(f"cannot read {path!r}: {error.strerror}") from error


def _framed(header: LoadHeader, pieces: Iterator[LoadGraphRequest]) -> Iterator[LoadGraphRequest]:
    """Puts the header in the first piece, and marks the last."""
    held = next(pieces, LoadGraphRequest())
    held.header.CopyFrom(header)
    for piece in pieces:
        yield held
        held = piece
    held.last = True
    yield held


def _edge_pieces(graph: Edges) -> Iterator[LoadGraphRequest]:
    edge_bytes = graph.sources.item_bytes + graph.targets.item_bytes + _weight_bytes(graph.weights)
    for part in chunks(len(graph.sources), edge_bytes):
        piece = LoadGraphRequest()
        graph.sources.write(part, piece.edges.sources)
        graph.targets.write(part, piece.edges.targets)
        piece.edges.weights = _encode_weights(graph.weights, part)
        yield piece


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
