"""What a traversal starts from, ends at and keeps away from, as the API's messages."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, SupportsIndex, TypeAlias

from hopwave._arguments import UINT64, optional_integer, text
from hopwave._conditions import Conditions, as_conditions, column_name
from hopwave._ids import OutgoingIds, Vertices, is_one_vertex
from hopwave.errors import InvalidArgument
from hopwave.v1 import reach_pb2, search_pb2

Direction = Literal["out", "in", "both"]
DIRECTIONS = {
    "out": search_pb2.DIRECTION_OUT,
    "in": search_pb2.DIRECTION_IN,
    "both": search_pb2.DIRECTION_BOTH,
}


@dataclass(frozen=True)
class VertexSet:
    """Stands for the set of this name that is stored with a graph. A bare string is a vertex."""

    name: str

    # Where `put_vertex_set` returned it: how many of its ids the graph had, and how many it lacked.
    size: int | None = field(default=None, compare=False, repr=False)
    unknown_ids: int | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        text(self.name, "a vertex set's name")


# The union of some vertices and stored sets.
Selection: TypeAlias = SupportsIndex | str | VertexSet | Iterable[SupportsIndex | str | VertexSet]

# Names, which may have been loaded as integers.
EdgeTypes: TypeAlias = Vertices


def set_name(name: str | VertexSet) -> str:
    return name.name if isinstance(name, VertexSet) else text(name, "name")


def as_selection(given: Any, name: str) -> reach_pb2.Selection:
    sets = []
    if not hasattr(given, "__array__"):
        entries = [given] if is_one_vertex(given) else list(given)
        sets = [entry.name for entry in entries if isinstance(entry, VertexSet)]
        given = [entry for entry in entries if not isinstance(entry, VertexSet)]
    return reach_pb2.Selection(ids=OutgoingIds(given, name).whole(), sets=sets)


def as_filter(
    edge_types: EdgeTypes | None,
    avoid: Selection | None,
    max_degree: int | None,
    where: Conditions | None,
    vertex_where: Conditions | None,
    ordered_by: str | None = None,
    strict: bool = True,
    pattern: str | None = None,
) -> search_pb2.Filter | None:
    """None if nothing is given."""
    if not strict and ordered_by is None:
        raise InvalidArgument("strict does not apply without ordered_by")
    given = edge_types, avoid, max_degree, where, vertex_where, ordered_by, pattern
    if all(one is None for one in given):
        return None
    message = search_pb2.Filter(max_degree=optional_integer(max_degree, "max_degree", UINT64))
    if edge_types is not None:
        message.edge_types.extend(OutgoingIds(edge_types, "edge_types").as_text())
        if not message.edge_types:  # The server would follow them all.
            raise InvalidArgument("edge_types is empty; name a type, or pass None for all of them")
    if avoid is not None:
        avoided = as_selection(avoid, "avoid")
        message.MergeFrom(search_pb2.Filter(avoid=avoided.ids, avoid_sets=avoided.sets))
    if where is not None:
        message.where.extend(as_conditions(where, "where"))
    if vertex_where is not None:
        message.vertex_where.extend(as_conditions(vertex_where, "vertex_where"))
    if ordered_by is not None:
        message.ordered_by = column_name(ordered_by, "ordered_by")
        message.allows_equal = not strict
    if pattern is not None:
        message.pattern = column_name(pattern, "pattern")
    return message


def in_order(vertices: Any, name: str) -> OutgoingIds:
    """One vertex for each item of a batch, whose answers will come in the same order."""
    if isinstance(vertices, set | frozenset):
        raise InvalidArgument(
            f"{name} is a set, which has no order for the answers to follow; give a list"
        )
    return OutgoingIds(vertices, name)
