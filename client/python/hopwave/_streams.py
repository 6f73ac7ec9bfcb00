"""Cuts a request's bulk data into messages, and joins a reply's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

import numpy as np
from google.protobuf.message import Message

from hopwave._ids import OutgoingIds, decode_ids, join_ids
from hopwave._tensors import Array, IncomingTensor, OutgoingTensor, Tensor
from hopwave.v1 import ids_pb2, search_pb2, tensor_pb2

M = TypeVar("M", bound=Message)

CHUNK_BYTES = 1 << 20


def chunks(count: int, item_bytes: int, chunk_bytes: int = CHUNK_BYTES) -> Iterator[slice]:
    """Cuts a run of items into chunks. An empty run is one empty chunk."""
    step = max(1, chunk_bytes // item_bytes)
    return (slice(start, start + step) for start in range(0, max(1, count), step))


def stream(first: M, **bulk: Tensor | OutgoingIds | None) -> Iterator[M]:
    """The messages of a request: `first` describes all the bulk fields, and each is filled up."""
    fields = {
        name: OutgoingTensor(value) if isinstance(value, Tensor) else value
        for name, value in bulk.items()
        if value is not None
    }
    for name, field in fields.items():
        field.describe(getattr(first, name))

    message, room = first, CHUNK_BYTES
    for name, field in fields.items():
        sent = 0
        while sent < len(field):
            if room < min(field.item_bytes, CHUNK_BYTES):
                yield message
                message, room = type(first)(), CHUNK_BYTES
            count = min(len(field) - sent, max(1, room // field.item_bytes))
            field.write(slice(sent, sent + count), getattr(message, name))
            sent += count
            room -= count * field.item_bytes
    yield message


class Reply(Generic[M]):
    """A whole reply. Bulk fields are joined by name, and the others are merged into `fields`."""

    def __init__(self, kind: type[M], messages: Iterable[M]) -> None:
        self.fields = kind()
        self._tensors: dict[str, IncomingTensor] = {}
        self._ids: dict[str, list[Array]] = defaultdict(list)
        self._bytes: dict[str, bytearray] = defaultdict(bytearray)
        for message in messages:
            for field, value in message.ListFields():
                if self._take(field.name, value):
                    message.ClearField(field.name)
            self.fields.MergeFrom(message)

    def _take(self, name: str, value: object) -> bool:
        if isinstance(value, tensor_pb2.Tensor):
            if name not in self._tensors:
                self._tensors[name] = IncomingTensor(value)
            self._tensors[name].append(value.data)
        elif isinstance(value, ids_pb2.VertexIds):
            self._ids[name].append(decode_ids(value))
        elif isinstance(value, search_pb2.SubgraphEdges):
            for field, column in value.ListFields():
                self._take(f"{name}.{field.name}", column)
        elif isinstance(value, bytes):
            self._bytes[name] += value
        else:
            return False
        return True

    def tensor(self, name: str) -> Array:
        return self._tensors[name].finish()

    def optional_tensor(self, name: str) -> Array | None:
        return self.tensor(name) if name in self._tensors else None

    def ids(self, name: str) -> Array:
        return join_ids(self._ids[name])

    def numbers(self, name: str, dtype: str) -> Array:
        return np.frombuffer(self._bytes[name], dtype)
