"""The calls of `Graph` that aggregate features and sample edges."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypedDict, overload

import numpy as np
from numpy.typing import ArrayLike

from hopwave._arguments import REDUCTIONS, UINT64, Reduce, choice, integer, text
from hopwave._columns import OutgoingColumn, as_cells, from_numbers, join_columns
from hopwave._conditions import Conditions, column_name, column_names
from hopwave._guests import NewRows, as_guests
from hopwave._ids import OutgoingIds, Vertices
from hopwave._selections import DIRECTIONS, Direction, EdgeTypes, Selection, as_filter
from hopwave._streams import Reply
from hopwave._tensors import Array, part_of
from hopwave.aio._traversals import Traversals
from hopwave.errors import InvalidArgument
from hopwave.results import FeatureInfo, Sample, feature_info
from hopwave.v1 import columns_pb2, features_pb2
from hopwave.v1.features_pb2 import SamplePart

if TYPE_CHECKING:
    from typing_extensions import Unpack

Norm = Literal["gcn"]
_NORMS = {None: features_pb2.NORM_UNSPECIFIED, "gcn": features_pb2.NORM_GCN}

Fanouts = Iterable[int] | Mapping[Any, Iterable[int]]


class Choices(TypedDict, total=False):
    """Which edges `aggregate` and `sample` see."""

    # As in `bfs`. The last two leave out the edges from those vertices.
    edge_types: EdgeTypes | None
    where: Conditions | None
    avoid: Selection | None
    vertex_where: Conditions | None

    # For this call alone: (sources, targets), with what `change_edges` takes beside them.
    new_edges: tuple[Vertices, Vertices] | None
    new_types: Any
    new_weights: ArrayLike | None
    new_columns: Mapping[str, Any] | None
    # Likewise: (vertices, rows) of the matrix that is named, or that for each of several names.
    new_rows: NewRows | Mapping[str, NewRows] | None


class Inference(Traversals):
    """A base of `Graph`."""

    @overload
    async def aggregate(
        self,
        name: str,
        vertices: Vertices | None = ...,
        reduce: Reduce = ...,
        norm: Norm | None = ...,
        *,
        own_rows: Literal[False] = ...,
        hops: int = ...,
        ignore_weights: bool = ...,
        timeout: float | None = ...,
        **choices: "Unpack[Choices]",
    ) -> Array: ...

    @overload
    async def aggregate(
        self,
        name: str,
        vertices: Vertices | None = ...,
        reduce: Reduce = ...,
        norm: Norm | None = ...,
        *,
        own_rows: Literal[True],
        hops: int = ...,
        ignore_weights: bool = ...,
        timeout: float | None = ...,
        **choices: "Unpack[Choices]",
    ) -> tuple[Array, Array]: ...

    @overload
    async def aggregate(
        self,
        name: str,
        *,
        reduce: Reduce = ...,
        norm: Norm | None = ...,
        store_as: str,
        hops: int = ...,
        ignore_weights: bool = ...,
        timeout: float | None = ...,
        **choices: "Unpack[Choices]",
    ) -> FeatureInfo: ...

    async def aggregate(
        self,
        name: str,
        vertices: Vertices | None = None,
        reduce: Reduce = "sum",
        norm: Norm | None = None,
        *,
        hops: int = 1,
        ignore_weights: bool = False,
        own_rows: bool = False,
        store_as: str | None = None,
        timeout: float | None = None,
        **choices: "Unpack[Choices]",
    ) -> Array | tuple[Array, Array] | FeatureInfo:
        """For each vertex, the sum, mean, min or max of its in-neighbours' weighted rows.

        `norm="gcn"` adds loops and scales the edges as GCNConv does. `hops` repeats the step on its
        own result. With `own_rows` the vertices' stored rows come back too, as the second of a
        pair. With `store_as` the result stays on the server, as a matrix of that name.

        `edge_types`, `where`, `avoid` and `vertex_where` choose the edges, as in `bfs`.
        `new_edges=(sources, targets)` and `new_rows=(vertices, rows)` exist for this call alone,
        and may name vertices that the graph lacks. Such edges take `new_types`, `new_weights` and
        `new_columns` if the graph has those.
        """
        if store_as is not None and not text(store_as, "store_as"):
            raise InvalidArgument("store_as must not be empty")
        request = features_pb2.AggregateRequest(
            graph=self.name,
            aggregation=_aggregation(name, reduce, norm, hops, ignore_weights, own_rows),
            store_as=store_as,
        )
        await self._choose(request, {name}, choices, timeout)
        kind = features_pb2.AggregateResponse
        reply = await self._connection.share(request, kind, timeout, vertices=chosen(vertices))
        if store_as is not None:
            return feature_info(reply.fields.stored)
        rows = reply.tensor("rows")
        return (rows, reply.tensor("own_rows")) if own_rows else rows

    async def sample(
        self,
        seeds: Vertices,
        fanouts: Fanouts,
        seed: int = 0,
        *,
        direction: Direction = "in",
        weighted: bool | str = False,
        disjoint: bool = False,
        time: str | None = None,
        until: Any = None,
        latest: bool = False,
        columns: Iterable[str] | None = None,
        fetch: Iterable[str] | None = None,
        features: str | None = None,
        reduce: Reduce = "sum",
        norm: Norm | None = None,
        hops: int = 1,
        ignore_weights: bool = False,
        own_rows: bool = False,
        timeout: float | None = None,
        **choices: "Unpack[Choices]",
    ) -> Sample:
        """Samples at most fanouts[i] edges of each node in hop i, or all of them for -1.

        `fanouts` may be {edge type: list}. The same `seed` gives the same sample on any devices.
        `weighted` draws by the edges' weights, or by the column that it names. With `time`, a
        column, no edge after `until`, which has a value for each seed, is drawn, and `latest` takes
        the most recent. `disjoint` seeds, as those with `until` are, each have nodes of their own.

        The edges come with their `columns`, and the nodes with their rows of the matrices in
        `fetch`. Given `features`, it also aggregates that matrix over the sampled edges, with the
        options of `aggregate`. It takes that call's filters, `new_edges` and `new_rows` too.
        """
        ids = OutgoingIds(seeds, "seeds")
        request = sample_request(self.name, fanouts, seed)
        plain_size = request.ByteSize()
        if direction != "in":
            request.direction = choice(direction, "direction", DIRECTIONS)
        request.weight = (
            column_name(weighted, "weighted")
            if isinstance(weighted, str)
            else "weight" * bool(weighted)
        )
        request.disjoint, request.latest = bool(disjoint), bool(latest)
        request.time = "" if time is None else column_name(time, "time")
        if until is not None:
            put_until(until if np.ndim(until) else [until] * len(ids), request)
        for name in column_names(columns):
            request.columns.add(name=name)
        for name in (fetched := column_names(fetch)):
            request.features.add(name=name)
        named = {*fetched} if features is None else {*fetched, features}
        await self._choose(request, named, choices, timeout)
        if request.type_fanouts or request.ByteSize() > plain_size:
            await self._require_columns(timeout)
        if features is not None:
            wanted = _aggregation(features, reduce, norm, hops, ignore_weights, own_rows)
            request.aggregation.CopyFrom(wanted)
        elif (reduce, norm, hops, ignore_weights, own_rows) != ("sum", None, 1, False, False):
            raise InvalidArgument("to aggregate over a sample, name a matrix with features=")
        kind = features_pb2.SampleResponse
        return _sample_in(await self._connection.share(request, kind, timeout, seeds=ids))

    async def _choose(
        self,
        request: features_pb2.AggregateRequest | features_pb2.SampleRequest,
        matrices: set[str],
        choices: Choices,
        timeout: float | None,
    ) -> None:
        if not choices:
            return
        if unknown := choices.keys() - Choices.__optional_keys__:
            raise TypeError(f"got an unexpected keyword argument {unknown.pop()!r}")
        given: Callable[[str], Any] = choices.get
        rules = as_filter(
            given("edge_types"), given("avoid"), None, given("where"), given("vertex_where")
        )
        if rules is not None:
            request.filter.CopyFrom(rules)
        rows = given("new_rows")
        if rows is not None and not isinstance(rows, Mapping):
            if len(matrices) != 1:
                raise InvalidArgument("say which matrix new_rows are for: {name: (vertices, rows)}")
            rows = dict.fromkeys(matrices, rows)
        as_guests(
            request.guests,
            given("new_edges"),
            given("new_types"),
            given("new_weights"),
            given("new_columns"),
            rows,
        )
        if request.HasField("filter") or request.HasField("guests"):
            await self._require_columns(timeout)


def chosen(vertices: Vertices | None) -> OutgoingIds | None:
    return None if vertices is None else OutgoingIds(vertices, "vertices")


def sample_request(graph: str, fanouts: Fanouts, seed: int) -> features_pb2.SampleRequest:
    def counts(given: Any) -> list[int]:
        if not isinstance(given, Iterable):
            raise InvalidArgument(f"fanouts must list a number for each hop, not be {given!r}")
        return [integer(fanout, "a fan-out") for fanout in given]

    request = features_pb2.SampleRequest(graph=graph, seed=integer(seed, "seed", UINT64))
    if not isinstance(fanouts, Mapping):
        request.fanouts.extend(counts(fanouts))
        return request
    for name, given in zip(
        OutgoingIds(list(fanouts), "a type").as_text(), fanouts.values(), strict=True
    ):
        request.type_fanouts.add(type=name, fanouts=counts(given))
    return request


def put_until(until: Any, request: features_pb2.SampleRequest) -> None:
    request.until.CopyFrom(OutgoingColumn("until", as_cells(until, "until")).message(slice(None)))


def _sample_in(reply: Reply[features_pb2.SampleResponse]) -> Sample:
    fields = reply.fields
    block = reply.optional_tensor("block")
    types = batch = None
    columns = join_columns(values for message in reply.messages for values in message.texts)
    fetched = {}
    for part in fields.parts:
        assert block is not None
        values = part_of(block, part.offset, part.dtype, part.shape).numpy()
        if part.kind == SamplePart.KIND_TYPES:
            names = [name for message in reply.messages for name in message.type_names]
            types = np.array(names, object)[values]
        elif part.kind == SamplePart.KIND_BATCH:
            batch = values
        elif part.kind == SamplePart.KIND_FEATURES:
            fetched[part.name] = values
        else:
            has_rows = part.column_kind == columns_pb2.COLUMN_KIND_ROWS
            columns[part.name] = values if has_rows else from_numbers(values, part.column_kind)
    return Sample(
        node=reply.ids("nodes"),
        row=reply.tensor("row"),
        col=reply.tensor("col"),
        weights=reply.optional_tensor("weights"),
        num_sampled_nodes=list(fields.num_sampled_nodes),
        num_sampled_edges=list(fields.num_sampled_edges),
        rows=reply.optional_tensor("rows"),
        own_rows=reply.optional_tensor("own_rows"),
        version=fields.graph_version,
        types=types,
        batch=batch,
        columns=columns,
        fetched=fetched,
    )


def _aggregation(
    name: str, reduce: Reduce, norm: Norm | None, hops: int, ignore_weights: bool, own_rows: bool
) -> features_pb2.Aggregation:
    return features_pb2.Aggregation(
        features=text(name, "a feature matrix's name"),
        reduce=choice(reduce, "reduce", REDUCTIONS),
        norm=choice(norm, "norm", _NORMS),
        hops=integer(hops, "hops", range(1, 65)),  # The server would read 0 as unset.
        ignore_weights=ignore_weights,
        own_rows=own_rows,
    )
