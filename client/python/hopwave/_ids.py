"""Users' vertex ids as the API's VertexIds, and back."""

import contextlib
import copy
import operator
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from hopwave._arguments import INT64, UINT32
from hopwave._tensors import Array, as_numpy
from hopwave.errors import InvalidArgument
from hopwave.v1 import ids_pb2

Vertices: TypeAlias = ArrayLike | Iterable[int | str]

# A string's tag and length on the wire, at most.
_TEXT_OVERHEAD = 6

_FEW = 32
_SHORT_TEXT = 256


class OutgoingIds:
    """One vertex or a run of them, in the smallest of the API's three forms that holds them."""

    def __init__(self, vertices: Vertices, name: str) -> None:
        if (few := _few_narrow(vertices)) is not None:
            self._ids, self.item_bytes = np.array(few, "<u4"), 4
            return
        ids = _as_array(vertices, name)
        if ids.dtype == object:
            ids = _from_objects(ids.tolist(), name)
        elif ids.dtype.kind in "UT":
            ids = ids.astype(object)
        elif ids.dtype.kind not in "iu" and ids.size:
            raise InvalidArgument(f"{name} must be integers or strings, not {ids.dtype}")
        self._ids = ids
        if not ids.size:
            self.item_bytes = 4
        elif ids.dtype == object:
            self.item_bytes = _longest_text(ids, name) + _TEXT_OVERHEAD
        else:
            least, greatest = int(ids.min()), int(ids.max())
            _check_range(greatest, name)
            self.item_bytes = 4 if least in UINT32 and greatest in UINT32 else 8

    def __len__(self) -> int:
        return len(self._ids)

    def repeated(self, count: int) -> "OutgoingIds":
        """This one vertex, so many times."""
        run = copy.copy(self)
        run._ids = np.broadcast_to(self._ids, count)
        return run

    def write(self, part: slice, message: ids_pb2.VertexIds) -> None:
        ids = self._ids[part]
        if ids.dtype == object:
            message.text.extend(ids.tolist())
        elif self.item_bytes == 4:
            message.uint32s = ids.astype("<u4", copy=False).tobytes()
        else:
            message.int64s = ids.astype("<i8", copy=False).tobytes()

    def as_text(self) -> list[str]:
        return list(map(str, self._ids.tolist()))

    def whole(self) -> ids_pb2.VertexIds:
        message = ids_pb2.VertexIds()
        self.write(slice(None), message)
        return message


def _few_narrow(vertices: Any) -> list[int] | None:
    """A short list of Python's own integers needs none of NumPy's checks."""
    few = [vertices] if type(vertices) is int else vertices
    if type(few) is not list or len(few) > _FEW:
        return None
    return few if all(type(one) is int and one in UINT32 for one in few) else None


def write_one(vertex: Any, message: ids_pb2.VertexIds) -> bool:
    """The quick way for one ordinary id. For anything else it does nothing, and returns False."""
    if type(vertex) is str and vertex.isascii() and len(vertex) <= _SHORT_TEXT:
        message.text.append(vertex)
    elif (type(vertex) is int or isinstance(vertex, np.integer)) and int(vertex) in INT64:
        message.int64s = int(vertex).to_bytes(8, "little", signed=True)
    else:
        return False
    return True


def is_one_vertex(vertices: object) -> bool:
    """As against a run of them, which may also have one."""
    is_run = isinstance(vertices, Iterable) and not isinstance(vertices, str | bytes)
    return bool(getattr(vertices, "ndim", is_run) == 0)


def _as_array(vertices: Any, name: str) -> Array:
    if hasattr(vertices, "__array__"):
        ids = np.atleast_1d(as_numpy(vertices, name))
    else:
        # Left to choose a dtype, NumPy would turn [1.5, "a"] into text and [True, 2] into integers.
        ids = np.fromiter([vertices] if is_one_vertex(vertices) else vertices, object)
    if ids.ndim != 1:
        raise InvalidArgument(f"{name} must be a flat list of vertices, not of shape {ids.shape}")
    return ids


def _from_objects(ids: list[Any], name: str) -> Array:
    """int64, or else strings, among which an integer is its decimal text."""
    if not set(map(type, ids)) <= {int, str}:
        ids = [_plain_id(vertex, name) for vertex in ids]
    if str in set(map(type, ids)):
        return np.array(list(map(str, ids)), object)
    _check_range(min(ids, default=0), name)
    _check_range(max(ids, default=0), name)
    return np.array(ids, np.int64)


def _plain_id(vertex: Any, name: str) -> int | str:
    if isinstance(vertex, str):
        return str(vertex)
    if not isinstance(vertex, bool | np.bool_):
        with contextlib.suppress(TypeError):
            return operator.index(vertex)
    raise InvalidArgument(f"{name} must be integers or strings, but one is {vertex!r}")


def _check_range(vertex: int, name: str) -> None:
    if vertex not in INT64:
        raise InvalidArgument(f"{vertex} in {name} does not fit an int64; give the ids as strings")


def _longest_text(ids: Array, name: str) -> int:
    try:
        return max(map(len, map(str.encode, ids)))
    except UnicodeEncodeError as error:
        raise InvalidArgument(f"{error.object!r} in {name} is not valid Unicode") from None


def decode_ids(message: ids_pb2.VertexIds) -> Array:
    """May be read-only, and of either integer width."""
    if message.text:
        return np.array(list(message.text), object)
    if narrow := message.uint32s:
        return np.frombuffer(narrow, "<u4")
    return np.frombuffer(message.int64s, "<i8")


def join_ids(pieces: list[Array]) -> Array:
    """int64, or str objects."""
    if len(pieces) == 1:
        return pieces[0] if pieces[0].dtype == object else pieces[0].astype(np.int64)
    return np.concatenate([np.empty(0, np.int64), *pieces])
