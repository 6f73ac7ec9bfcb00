"""Users' arrays as the API's tensors, and back."""

import functools
import math
import numbers
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import ArrayLike, NDArray

from hopwave._arguments import is_a
from hopwave.errors import Internal, InvalidArgument
from hopwave.v1 import tensor_pb2

Array: TypeAlias = NDArray[Any]

DTYPES = {
    "float32": tensor_pb2.DTYPE_FLOAT32,
    "float64": tensor_pb2.DTYPE_FLOAT64,
    "float16": tensor_pb2.DTYPE_FLOAT16,
    "bfloat16": tensor_pb2.DTYPE_BFLOAT16,
    "int32": tensor_pb2.DTYPE_INT32,
    "int64": tensor_pb2.DTYPE_INT64,
}
DTYPE_NAMES = {code: name for name, code in DTYPES.items()}


@functools.cache
def _storage(dtype: str) -> np.dtype[Any]:
    """NumPy has no bfloat16, so an integer holds its bits."""
    return np.dtype(np.dtype("int16" if dtype == "bfloat16" else dtype).newbyteorder("<").str)


@dataclass(frozen=True)
class Tensor:
    """An array of one of the API's dtypes, which may share the user's memory."""

    dtype: str
    stored: Array

    @property
    def is_float(self) -> bool:
        return "float" in self.dtype

    def numpy(self) -> Array:
        """The values. bfloat16 is widened to float32, which is exact."""
        if self.dtype != "bfloat16":
            return self.stored
        bits = self.stored.astype(np.int32)
        bits <<= 16
        return bits.view(np.float32)

    def to(self, dtype: str) -> "Tensor":
        if dtype == self.dtype:
            return self
        with np.errstate(over="ignore"):
            if dtype != "bfloat16":
                return Tensor(dtype, self.numpy().astype(dtype))
            values = self.numpy().astype(np.float32)
        bits = values.view(np.int32).astype(np.int64)
        nearest_even = (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16
        return Tensor(dtype, np.where(np.isnan(values), 0x7FC0, nearest_even).astype(np.int16))


def as_numpy(value: Any, name: str) -> Array:
    """The values of any array or nested list, of any dtype, with no copy where none is needed."""
    if _is_bfloat16(value):
        return as_tensor(value, name).numpy()
    try:
        if is_a(value, "torch", "Tensor"):
            value = value.numpy(force=True)
        return np.asarray(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InvalidArgument(f"{name} cannot be read as an array: {error}") from error


def as_tensor(value: Any, name: str) -> Tensor:
    if _is_bfloat16(value):
        bits = value.detach().view(sys.modules["torch"].int16)
        return Tensor("bfloat16", as_numpy(bits, name))
    array = as_numpy(value, name)
    if array.dtype.name not in DTYPES:
        found = f"type {type(value).__name__}" if array.dtype == object else f"dtype {array.dtype}"
        raise InvalidArgument(
            f"{name} must be a dense array of one of {', '.join(DTYPES)}, but has {found}"
        )
    return Tensor(array.dtype.name, array)


def as_index(value: ArrayLike) -> Tensor:
    index = as_tensor(value, "index")
    # NumPy takes an empty list for floats.
    return index.to("int64") if isinstance(value, list | tuple) and not index.stored.size else index


def _is_bfloat16(value: Any) -> bool:
    return is_a(value, "torch", "Tensor") and value.dtype == sys.modules["torch"].bfloat16


def as_fill(number: Any, dtype: str) -> Tensor:
    """A Python number as a scalar of this dtype. As in PyTorch, it must not overflow."""
    if "int" in dtype:
        fits = np.iinfo(dtype).min <= number <= np.iinfo(dtype).max
        fill = Tensor(dtype, np.array(int(number) if fits else 0, dtype))
    else:
        fill = as_tensor(float(number), "src").to(dtype)
        fits = bool(np.isfinite(fill.numpy())) == math.isfinite(number)
    if not fits:
        raise InvalidArgument(f"src is {number}, which does not fit the input's {dtype}")
    return fill


def as_factors(src: ArrayLike, weight: ArrayLike) -> tuple[Tensor, Tensor | None]:
    """Both in the dtype that PyTorch gives `src * weight`, or else that product alone."""
    factors = as_tensor(src, "src"), as_tensor(weight, "weight")

    # A float outranks an integer. Then an array outranks a scalar, and that a Python number.
    def rank(tensor: Tensor, given: object) -> tuple[bool, bool, bool, int]:
        has_dtype = not isinstance(given, numbers.Real)
        return tensor.is_float, tensor.stored.ndim > 0, has_dtype, tensor.stored.itemsize

    ranks = rank(factors[0], src), rank(factors[1], weight)
    is_float, _, has_dtype, _ = max(ranks)
    dtype = factors[ranks.index(max(ranks))].dtype
    mixed_halves = ranks[0] == ranks[1] and factors[0].dtype != factors[1].dtype
    if mixed_halves or (is_float and not has_dtype):
        dtype = "float32"
    if _storage(dtype).itemsize == 2 and factors[1].stored.ndim == 0:
        # PyTorch does not round a scalar to a half type, in which it might not even fit.
        with np.errstate(all="ignore"):
            product = np.asarray(factors[0].to("float32").stored * factors[1].to("float32").stored)
        return Tensor("float32", product).to(dtype), None
    return factors[0].to(dtype), factors[1].to(dtype)


class OutgoingTensor:
    """A tensor's bytes: those under it if that is no more to send, and otherwise its elements'."""

    def __init__(self, tensor: Tensor) -> None:
        array = tensor.stored
        self.dtype = _storage(tensor.dtype)
        self.description = tensor_pb2.Tensor(dtype=DTYPES[tensor.dtype], shape=array.shape)
        if array.dtype == self.dtype and (strides := _useful_strides(array)):
            self.description.strides.extend(strides)
            array = as_strided(array, [_span(array, strides)], [array.itemsize], writeable=False)
        self.array = array  # Packed, and in that dtype, it is the bytes.

    def __len__(self) -> int:
        return self.array.nbytes

    @property
    def lies_packed(self) -> bool:
        flags = self.array.flags
        return flags.c_contiguous and flags.aligned and self.array.dtype == self.dtype

    def packed(self) -> memoryview:
        return np.ascontiguousarray(self.array, self.dtype).reshape(-1).view(np.uint8).data


def _span(array: Array, strides: list[int]) -> int:
    return 1 + sum((size - 1) * stride for size, stride in zip(array.shape, strides, strict=True))


def _useful_strides(array: Array) -> list[int] | None:
    """In elements, or None where packing is as good or is the only way."""
    if array.flags.c_contiguous:
        return None
    steps = [step if size > 1 else 0 for size, step in zip(array.shape, array.strides, strict=True)]
    if any(step < 0 or step % array.itemsize for step in steps):
        return None
    strides = [step // array.itemsize for step in steps]
    return strides if _span(array, strides) <= array.size else None


def part_of(block: Array, offset: int, dtype: tensor_pb2.DType, shape: Iterable[int]) -> Tensor:
    """A view of some of a block's bytes."""
    name = DTYPE_NAMES[dtype]
    return Tensor(name, np.ndarray(tuple(shape), _storage(name), block, offset))


class IncomingTensor:
    """A result that is in shared memory, or is allocated whole and filled as its pieces arrive."""

    def __init__(self, description: tensor_pb2.Tensor, shared: Array | None) -> None:
        dtype, shape = DTYPE_NAMES[description.dtype], tuple(description.shape)
        stored = np.ndarray(shape, _storage(dtype), shared)
        self._tensor = Tensor(dtype, stored)
        is_whole = shared is not None or not stored.size
        self._unfilled = memoryview(b"") if is_whole else stored.data.cast("B")
        self.append(description.data)

    def append(self, data: bytes | memoryview) -> None:
        if len(data) > len(self._unfilled):
            raise Internal("the server sent more data than its tensor's shape holds")
        if data:
            self._unfilled[: len(data)] = data
            self._unfilled = self._unfilled[len(data) :]

    def finish(self) -> Array:
        if len(self._unfilled):
            raise Internal("the server sent less data than its tensor's shape holds")
        return self._tensor.numpy()
