"""Checks on small arguments, whose refusals name the argument as protobuf's would not."""

import operator
import sys
from collections.abc import Mapping
from typing import Any, BinaryIO, Literal, TypeVar

from hopwave.errors import InvalidArgument, NotFound
from hopwave.v1 import tensor_pb2

T = TypeVar("T")

INT64 = range(-(2**63), 2**63)
UINT32 = range(2**32)
UINT64 = range(2**64)

Reduce = Literal["sum", "add", "mean", "mul", "prod", "min", "amin", "max", "amax", "assign"]
REDUCTIONS = {
    "sum": tensor_pb2.REDUCE_SUM,
    "add": tensor_pb2.REDUCE_SUM,
    "mean": tensor_pb2.REDUCE_MEAN,
    "mul": tensor_pb2.REDUCE_MUL,
    "prod": tensor_pb2.REDUCE_MUL,
    "min": tensor_pb2.REDUCE_MIN,
    "amin": tensor_pb2.REDUCE_MIN,
    "max": tensor_pb2.REDUCE_MAX,
    "amax": tensor_pb2.REDUCE_MAX,
    "assign": tensor_pb2.REDUCE_ASSIGN,
}


def integer(value: Any, name: str, allowed: range = INT64) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise InvalidArgument(f"{name} must be an integer, not {value!r}") from None
    if number not in allowed:
        raise InvalidArgument(f"{name} must be from {allowed[0]} to {allowed[-1]}, not {number}")
    return number


def optional_integer(value: Any, name: str, allowed: range = INT64) -> int | None:
    return None if value is None else integer(value, name, allowed)


def text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise InvalidArgument(f"{name} must be a string, not of type {type(value).__name__}")
    return value


def choice(value: object, name: str, choices: Mapping[Any, T]) -> T:
    try:
        return choices[value]
    except (KeyError, TypeError):
        known = ", ".join(map(repr, choices))
        raise InvalidArgument(f"{name} must be one of {known}, not {value!r}") from None


def refuse_given(reason: str, **arguments: object) -> None:
    """Refuses any of the arguments that is not None, since it would have no effect."""
    for name, value in arguments.items():
        if value is not None:
            raise InvalidArgument(f"{name} does not apply {reason}")


def open_file(path: str) -> BinaryIO:
    try:
        return open(path, "rb")
    except OSError as error:
        kind = NotFound if isinstance(error, FileNotFoundError) else InvalidArgument
        raise kind(f"cannot read {path!r}: {error.strerror}") from error


def is_a(value: object, module: str, *classes: str) -> bool:
    """isinstance, with no import: a library that is not loaded cannot have made the value."""
    loaded = sys.modules.get(module)
    return any(isinstance(value, getattr(loaded, name, ())) for name in classes)
