"""Conditions on columns, as pyarrow writes them, to the API's messages."""

import math
import numbers
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np

from hopwave._arguments import INT64, choice, text
from hopwave._columns import TIMES, nanoseconds
from hopwave.errors import InvalidArgument
from hopwave.v1 import columns_pb2
from hopwave.v1.columns_pb2 import ColumnValue

# Each is (column, operator, value), and all must hold.
Conditions: TypeAlias = Iterable[tuple[str, str, Any]]

_COMPARISONS = {
    "==": columns_pb2.COMPARISON_EQUAL,
    "=": columns_pb2.COMPARISON_EQUAL,
    "!=": columns_pb2.COMPARISON_NOT_EQUAL,
    "<": columns_pb2.COMPARISON_LESS,
    "<=": columns_pb2.COMPARISON_AT_MOST,
    ">": columns_pb2.COMPARISON_GREATER,
    ">=": columns_pb2.COMPARISON_AT_LEAST,
    "in": columns_pb2.COMPARISON_IN,
    "not in": columns_pb2.COMPARISON_NOT_IN,
}


def as_conditions(given: Conditions, name: str) -> Iterator[columns_pb2.Condition]:
    for item in given if isinstance(given, Iterable) else [given]:
        if not isinstance(item, tuple | list) or len(item) != 3 or not isinstance(item[0], str):
            raise InvalidArgument(
                f'{name} must be a list of conditions such as ("amount", ">=", 1000), which all '
                f"must hold, and not have {item!r}"
            )
        column, operator, value = item
        comparison = choice(operator, f"the operator for {column!r}", _COMPARISONS)
        if not operator.endswith("in"):
            value = [value]
        elif isinstance(value, str) or not isinstance(value, Iterable):
            raise InvalidArgument(f"{operator!r} takes a list for {column!r}, not {value!r}")
        values = [_as_value(one, f"the condition on {column!r}") for one in value]
        yield columns_pb2.Condition(column=column, comparison=comparison, values=values)


def _as_value(value: Any, what: str) -> ColumnValue:
    if isinstance(value, str):
        return ColumnValue(text=value)
    if isinstance(value, bool | np.bool_):
        return ColumnValue(boolean=bool(value))
    if isinstance(value, TIMES) and value == value:
        return ColumnValue(nanoseconds=nanoseconds(value, what))
    is_number = isinstance(value, numbers.Real | Decimal) and not isinstance(value, np.timedelta64)
    if not is_number or value != value:
        raise InvalidArgument(
            f"{what} must have a number, a Boolean, a string or a time, not {value!r}; a missing "
            "value fails every condition"
        )
    if INT64[0] <= value <= INT64[-1] and value == int(value):
        return ColumnValue(integer=int(value))
    try:
        return ColumnValue(real=float(value))
    except OverflowError:
        return ColumnValue(real=math.inf if value > 0 else -math.inf)


def column_name(given: object, name: str) -> str:
    """To the server, an empty one would say that none was given."""
    if not text(given, name):
        raise InvalidArgument(f"{name} is empty; give it a value, or pass None")
    return str(given)


def column_names(given: Iterable[str] | None) -> list[str]:
    names = [given] if isinstance(given, str) else () if given is None else given
    return [column_name(name, "a column's name") for name in names]
