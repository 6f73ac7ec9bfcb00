"""Results as pandas tables, and as a line of text."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hopwave._tensors import Array

_SHOWN_ITEMS = 6
_SHOWN_CHARACTERS = 40


def as_frame(own: Mapping[str, Any], users: Mapping[str, Any] | None = None) -> Any:
    """Leaves out the columns that are None. A user's column whose name is taken gets `edge_`."""
    try:
        import pandas
    except ImportError as error:
        raise ImportError("to_pandas needs pandas: pip install pandas") from error
    columns = {name: values for name, values in own.items() if values is not None}
    for name, values in (users or {}).items():
        while name in columns:
            name = f"edge_{name}"
        columns[name] = values
    return pandas.DataFrame(columns)


def as_lists(rows: Sequence[Array | None] | Array | None) -> Any:
    """A column with a list, or None, in each cell."""
    if rows is None:
        return None
    cells = (None if row is None else _as_list(row) for row in rows)
    return np.fromiter(cells, object, len(rows))


def _as_list(row: Array) -> list[Any]:
    # tolist() would turn times in nanoseconds into integers.
    return list(row) if row.dtype.kind == "M" else list(row.tolist())


def preview(values: Any) -> str:
    """Its length does not grow with a list's or a string's."""
    if isinstance(values, list | np.ndarray):
        shown = [preview(value) for value in values[:_SHOWN_ITEMS]]
        return f"[{', '.join(shown + ['...'] * (len(values) > _SHOWN_ITEMS))}]"
    if isinstance(values, str) and len(values) > _SHOWN_CHARACTERS:
        return f"{values[:_SHOWN_CHARACTERS]!r}..."
    return repr(values.item() if isinstance(values, np.generic) else values)


def one_line(result: object, headline: str, truncated: bool = False, **fields: Any) -> str:
    """Leaves out the fields that are None or empty."""
    shown = [
        f"{name}={preview(values)}"
        for name, values in fields.items()
        if values is not None and len(values)
    ]
    parts = [headline, *["truncated"] * truncated, *shown]
    return f"<hopwave.{type(result).__name__}: {', '.join(parts)}>"


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"


def for_each(ids: Any, count: int) -> Any:
    """One id stands for all the rows."""
    given = np.array(ids, object) if isinstance(ids, list | tuple | str) else np.asarray(ids)
    rows = np.broadcast_to(given.reshape(-1), count)
    return rows.tolist() if rows.dtype == object else rows.copy()
