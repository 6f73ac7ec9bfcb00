"""Cuts a batch of traversals into requests that the server will take."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from google.protobuf.message import Message

from hopwave._ids import OutgoingIds, is_one_vertex
from hopwave._selections import VertexSet, as_selection, in_order
from hopwave._streams import chunks
from hopwave.errors import FailedPrecondition, InvalidArgument
from hopwave.v1 import reach_pb2, search_pb2

# The server's limits on a request. The first leaves room for the tags around a batch's fields.
REQUEST_BYTES = (16 << 20) - 1024
REQUEST_ITEMS = 1 << 20

# A pair of sets is several objects to the server, so a request has fewer of those.
_SET_PAIRS = 1 << 15

# A nested message's tag and length on the wire, at most.
_NESTING_BYTES = 5

# A request, and how many items it has.
ReachPart = tuple[reach_pb2.ReachRequest, int]


def room_beside(*messages: Message) -> int:
    """The bytes that are left in a request that holds these, which cannot be split."""
    size = sum(message.ByteSize() + _NESTING_BYTES for message in messages)
    if size > REQUEST_BYTES:
        raise InvalidArgument(
            f"one search lists {size} bytes of vertices, and a request holds {REQUEST_BYTES}; "
            "store them with put_vertex_set, and give the set instead"
        )
    return REQUEST_BYTES - size


def _slices(common: Message, count: int, item_bytes: int) -> Iterator[slice]:
    return chunks(count, item_bytes, min(room_beside(common), REQUEST_ITEMS * item_bytes))


def search_parts(
    common: search_pb2.BfsRequest, sources: OutgoingIds
) -> Iterator[tuple[search_pb2.BfsBatchRequest, int]]:
    """Each request, and where its searches start in the batch."""
    for part in _slices(common, len(sources), sources.item_bytes):
        request = search_pb2.BfsBatchRequest(searches=common)
        sources.write(part, request.searches.sources)
        yield request, part.start


def pair_parts(common: reach_pb2.ReachRequest, sources: Any, targets: Any) -> Iterator[ReachPart]:
    """One vertex or one stored set, on either side, is paired with all of the other."""
    if isinstance(sources, VertexSet) and isinstance(targets, VertexSet):
        return set_pair_parts(common, as_set_pairs([(sources, targets)]))
    if isinstance(sources, VertexSet):
        common.source_set = sources.name
        return _id_parts(common, targets=in_order(targets, "targets"))
    if isinstance(targets, VertexSet):
        common.target_set = targets.name
        return _id_parts(common, sources=in_order(sources, "sources"))
    firsts, lasts = in_order(sources, "sources"), in_order(targets, "targets")
    if is_one_vertex(sources):
        firsts = firsts.repeated(len(lasts))
    elif is_one_vertex(targets):
        lasts = lasts.repeated(len(firsts))
    elif len(firsts) != len(lasts):
        raise InvalidArgument(
            f"there are {len(firsts)} sources and {len(lasts)} targets; give as many of each, or a "
            "single vertex for one side; reach_sets asks about any of many"
        )
    return _id_parts(common, sources=firsts, targets=lasts)


def _id_parts(common: reach_pb2.ReachRequest, **sides: OutgoingIds) -> Iterator[ReachPart]:
    items = range(max(map(len, sides.values())))
    for part in _slices(common, len(items), sum(ids.item_bytes for ids in sides.values())):
        request = copy.copy(common)
        for name, ids in sides.items():
            ids.write(part, getattr(request, name))
        yield request, len(items[part])


def as_set_pairs(pairs: Any) -> Iterator[reach_pb2.SetPair]:
    for pair in [pairs] if is_one_vertex(pairs) else pairs:
        if is_one_vertex(pair) or not isinstance(pair, Sequence) or len(pair) != 2:
            raise InvalidArgument("pairs must be a list of (sources, targets) tuples")
        yield reach_pb2.SetPair(
            sources=as_selection(pair[0], "sources"), targets=as_selection(pair[1], "targets")
        )


def set_pair_parts(
    common: reach_pb2.ReachRequest, pairs: Iterable[reach_pb2.SetPair]
) -> Iterator[ReachPart]:
    request, room = copy.copy(common), room_beside(common)
    for pair in pairs:
        room -= pair.ByteSize() + _NESTING_BYTES
        if room < 0 or len(request.set_pairs) == min(REQUEST_ITEMS, _SET_PAIRS):
            room = room_beside(common, pair)
            yield request, len(request.set_pairs)
            request = copy.copy(common)
        request.set_pairs.append(pair)
    yield request, len(request.set_pairs)


def check_one_version(versions: Iterable[int]) -> None:
    """For a server that is too old to hold a snapshot."""
    if len(distinct := set(versions)) > 1:
        raise FailedPrecondition(
            f"the graph went from version {min(distinct)} to {max(distinct)} during a batch that "
            "takes several requests; ask again, or in smaller batches"
        )
