"""From a Data or a HeteroData to the arrays of one graph."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hopwave._columns import Cells
from hopwave._tensors import DTYPES
from hopwave.errors import InvalidArgument
from hopwave.pyg._schema import (
    OF_SOURCES,
    Attribute,
    EdgeType,
    NodeType,
    Schema,
    ends_of,
    type_name,
)

_ALWAYS = 1 - 2**63  # The time of an edge whose type has none.


def node_values(store: Any) -> dict[str, Tensor]:
    return _rows_of(store, store.is_node_attr)


def edge_values(store: Any) -> dict[str, Tensor]:
    return {"e_id": torch.arange(store.num_edges)} | _rows_of(store, store.is_edge_attr)


def _rows_of(store: Any, is_wanted: Callable[[str], bool]) -> dict[str, Tensor]:
    """An index, such as `edge_label_index`, has no rows, whatever its length."""
    return {
        key: checked(key, value)
        for key, value in store.items()
        if is_wanted(key)
        and (getattr(value, "ndim", 1) < 2 or store._parent().__cat_dim__(key, value, store) == 0)
    }


def checked(key: str, values: Any) -> Tensor:
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        values = torch.from_numpy(values)
    if not isinstance(values, Tensor) or values.layout != torch.strided or values.is_complex():
        raise InvalidArgument(
            f"the attribute {key!r} is not a dense tensor of real numbers; convert or delete it"
        )
    if 0 in values.shape[1:]:
        raise InvalidArgument(f"the rows of the attribute {key!r} are empty; delete it")
    if Attribute.named(key) != Attribute(key, ()):
        raise InvalidArgument(f"the attribute {key!r} needs a name of letters, digits and '_'")
    return values.detach().cpu()


def _name_of(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def stored(values: Tensor) -> Tensor:
    """In a dtype that the server has."""
    if _name_of(values.dtype) in DTYPES:
        return values
    return values.float() if values.is_floating_point() else values.int()


def attributes(by_type: list[dict[str, Tensor]], on_edges: bool) -> Iterator[Attribute]:
    alike = defaultdict(list)
    for number, found in enumerate(by_type):
        for key, values in found.items():
            if on_edges and values.dim() > 2:
                raise InvalidArgument(f"the edge attribute {key!r} has over two axes; flatten it")
            alike[key, values.dtype, values.shape[1:]].append(number)
    for (key, dtype, shape), types in alike.items():
        # A column of single values gives these back, unless its name says otherwise.
        own = ("float32", "int64") if on_edges and not shape else DTYPES
        is_own = _name_of(dtype) in own and not (on_edges and dtype == torch.bfloat16)
        yield Attribute(
            key, tuple(types) * (len(types) < len(by_type)), "" if is_own else _name_of(dtype)
        )


class FlatEdges:
    """The edges of some types, end to end, as `load` and `change_edges` take them."""

    def __init__(
        self, schema: Schema, stores: dict[EdgeType, Any], values: dict[EdgeType, dict[str, Tensor]]
    ) -> None:
        self._schema, self._stores, self.values = schema, stores, values

        ends = [
            torch.stack(
                [schema.ids(*end) for end in zip(ends_of(edge_type), store.edge_index, strict=True)]
            )
            for edge_type, store in stores.items()
        ]
        self.ends = torch.cat([torch.empty(2, 0, dtype=torch.int64), *ends], dim=1).numpy()
        self._counts = [end.shape[1] for end in ends]
        names = [type_name(edge_type) for edge_type in stores if edge_type is not None]
        self.types = np.repeat(np.array(names, object), self._counts) if names else None

    def column(self, attribute: Attribute) -> Cells | None:
        found = [
            values.get(attribute.key)
            if attribute.covers(self._schema.edge_types.index(edge_type))
            else None
            for edge_type, values in self.values.items()
        ]
        parts = [stored(part) for part in found if part is not None]
        if not parts:
            return None
        joined = torch.cat(parts)
        is_null = np.repeat([part is None for part in found], self._counts)
        return Cells(
            (joined.float() if joined.dtype == torch.bfloat16 else joined).numpy(), is_null
        )

    def times(self, column: str, of_nodes: Callable[[NodeType, str, Tensor], Tensor | None]) -> Any:
        """For OF_SOURCES or OF_EDGES. An edge is as late as the later of itself and its source."""
        key = column.partition("@")[0]
        parts = []
        for edge_type, store in self._stores.items():
            found = [self.values[edge_type].get(key)]
            if column == OF_SOURCES.format(key):
                found.append(of_nodes(ends_of(edge_type)[0], key, store.edge_index[0].cpu()))
            latest = torch.full([store.edge_index.shape[1]], _ALWAYS)
            for times in (times for times in found if times is not None and times.dim() == 1):
                latest = latest.maximum(
                    (times.ceil() if times.is_floating_point() else times).long()
                )
            parts.append(latest)
        return torch.cat([torch.empty(0, dtype=torch.int64), *parts]).numpy()
