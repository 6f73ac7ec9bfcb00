"""Cuts a request's bulk data into messages, and joins a reply's."""

import functools
import operator
from collections.abc import Iterator, Mapping
from typing import Any, Generic, TypeVar

import numpy as np
from google.protobuf.message import Message

from hopwave._ids import OutgoingIds, decode_ids, join_ids
from hopwave._notes import Loans
from hopwave._tensors import Array, IncomingTensor, OutgoingTensor
from hopwave.errors import ResourceExhausted
from hopwave.v1 import memory_pb2, tensor_pb2

M = TypeVar("M", bound=Message)

CHUNK_BYTES = 1 << 20


def chunks(count: int, item_bytes: int, chunk_bytes: int = CHUNK_BYTES) -> Iterator[slice]:
    """Cuts a run of items into chunks. An empty run is one empty chunk."""
    step = max(1, chunk_bytes // item_bytes)
    return (slice(start, start + step) for start in range(0, max(1, count), step))


def fill(first: Message, bulk: Mapping[str, OutgoingTensor | OutgoingIds]) -> dict[str, Any]:
    """Has `first` describe the bulk fields, and hold those that fit. Returns the rest."""
    room, rest = CHUNK_BYTES, {}
    for name, field in bulk.items():
        part = getattr(first, name)
        if isinstance(field, OutgoingIds):
            part.SetInParent()  # An empty list of vertices is not an unset one, which means all.
            if (size := len(field) * field.item_bytes) <= room:
                field.write(slice(None), part)
        else:
            part.CopyFrom(field.description)
            if part.HasField("shared"):
                continue
            if (size := len(field)) <= room:
                part.data = bytes(field.packed())
        if size <= room:
            room -= size
        else:
            rest[name] = field
    return rest


def stream(first: Message, rest: Mapping[str, Any]) -> Iterator[Message | bytes]:
    """The messages of a request, given what `fill` left."""
    yield first
    for name, field in rest.items():
        if isinstance(field, OutgoingIds):
            for part in chunks(len(field), field.item_bytes):
                message = type(first)()
                field.write(part, getattr(message, name))
                yield message
        else:
            data, number = field.packed(), first.DESCRIPTOR.fields_by_name[name].number
            for part in chunks(len(data), 1):
                yield _bulk_header(number, len(data[part])) + data[part]


@functools.lru_cache(64)
def _bulk_header(field: int, size: int) -> bytes:
    """What comes before so many more bytes of a tensor. Protobuf would copy them three times."""
    inner = _delimited(tensor_pb2.Tensor.DATA_FIELD_NUMBER, size)
    return _delimited(field, len(inner) + size) + inner


def _delimited(field: int, size: int) -> bytes:
    encoded = bytearray()
    for number in (field << 3 | 2, size):
        while number > 0x7F:
            encoded.append(number & 0x7F | 0x80)
            number >>= 7
        encoded.append(number)
    return bytes(encoded)


@functools.cache
def _tensor_fields(kind: Any) -> dict[str, int]:
    tensor = tensor_pb2.Tensor.DESCRIPTOR
    return {f.name: f.number for f in kind.fields if f.message_type is tensor}


class Reply(Generic[M]):
    """A reply, as its messages come. `fields` is the first, and bulk fields are joined by name."""

    fields: M

    def __init__(self, kind: type[M], loans: Loans) -> None:
        self.messages: list[M] = []  # Without any tensor's later pieces.
        self._kind = kind
        self._loans = loans
        self._tensors: dict[str, IncomingTensor] = {}

    def take(self, raw: bytes) -> None:
        if not self.messages:
            self.add(self._kind.FromString(raw))
            return
        tensors = _tensor_fields(self._kind.DESCRIPTOR)
        for name, number in tensors.items():
            if raw.startswith(header := _bulk_header(number, CHUNK_BYTES)) and (
                len(raw) == len(header) + CHUNK_BYTES
            ):
                self._incoming(name).append(memoryview(raw)[len(header) :])
                return
        message = self._kind.FromString(raw)
        for name in filter(message.HasField, tensors):
            self._incoming(name).append(getattr(message, name).data)
            message.ClearField(name)
        if message.ByteSize():
            self.add(message)

    def add(self, message: M) -> None:
        if not self.messages:
            self.fields = message
        self.messages.append(message)

    def _incoming(self, name: str) -> IncomingTensor:
        if name not in self._tensors:
            description = getattr(self.fields, name)
            shared = self._lent(description.shared) if description.HasField("shared") else None
            self._tensors[name] = IncomingTensor(description, shared)
        return self._tensors[name]

    def _lent(self, lent: memory_pb2.SharedBytes) -> Array:
        mapping = self._loans.get(lent.region)
        if mapping is None:
            raise ResourceExhausted(
                "cannot map a result; this process may have too many files open"
            )
        return np.asarray(mapping)[: lent.size]

    def tensor(self, name: str) -> Array:
        return self._incoming(name).finish()

    def optional_tensor(self, name: str) -> Array | None:
        return self.tensor(name) if self.fields.HasField(name) else None

    def ids(self, name: str) -> Array:
        pieces = list(map(operator.attrgetter(name), self.messages))
        for piece in pieces:
            if piece.HasField("shared_int64s"):
                return self._lent(piece.shared_int64s).view("<i8")
        return join_ids(list(map(decode_ids, pieces)))

    def numbers(self, name: str, dtype: str) -> Array:
        return np.frombuffer(bytearray().join(map(operator.attrgetter(name), self.messages)), dtype)

    def shared_numbers(self, name: str) -> Array | None:
        """int64, if some message has that field."""
        for message in self.messages:
            if message.HasField(name):
                return self._lent(getattr(message, name)).view("<i8")
        return None
