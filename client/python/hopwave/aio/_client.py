"""A connection to a server: its graphs, and the stateless calls on tensors."""

import numbers
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, overload

from google.protobuf.message import Message
from numpy.typing import ArrayLike, DTypeLike

from hopwave._arguments import (
    REDUCTIONS,
    UINT64,
    Reduce,
    choice,
    integer,
    optional_integer,
    refuse_given,
    text,
)
from hopwave._connection import Connection
from hopwave._edges import Column, Csr, Edges, Given, as_graph
from hopwave._loading import (
    Format,
    array_requests,
    as_paths,
    as_table,
    file_requests,
    names_parquet,
)
from hopwave._private_server import PrivateServer
from hopwave._streams import Reply
from hopwave._table_edges import asker, from_table
from hopwave._tables import from_parquet, is_parquet
from hopwave._tensors import Array, Tensor, as_factors, as_fill, as_index, as_tensor
from hopwave.aio._graph import Graph
from hopwave.errors import InvalidArgument
from hopwave.results import (
    Estimate,
    GraphInfo,
    LoadReport,
    ServerInfo,
    Timing,
    file_report,
    from_message,
    graph_info,
    server_info,
)
from hopwave.v1 import graphs_pb2, hopwave_pb2, loading_pb2, tensor_pb2


class Client:
    """`hopwave.Client`, with every call awaited. Made by `connect`."""

    def __init__(self, connection: Connection, server: PrivateServer | None) -> None:
        self.address = connection.address
        self._connection = connection
        self._server = server

    def __repr__(self) -> str:
        return f"<hopwave.aio.Client of {self.address}>"

    async def __aenter__(self) -> "Client":
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Cancels the calls that are running, and stops the private server if there is one."""
        await self._connection.close()
        if self._server is not None:
            await self._connection.aside(self._server.stop)

    @property
    def last_timing(self) -> Timing | None:
        """The server's time for this task's latest tensor, aggregate or sample result."""
        return self._connection.timing.get()

    @property
    def last_version(self) -> int | None:
        """The version of the graph that this task's latest reply about one came from."""
        return self._connection.version.get()

    @property
    def shares_memory(self) -> bool:
        """Whether large arrays go through shared memory, as they do over a unix socket."""
        self._connection.check_usable()
        return self._connection.sharing.line() is not None

    async def empty(self, shape: int | Sequence[int], dtype: DTypeLike = float) -> Array:
        """As `np.empty`. A server that shares memory reads it, or any view of it, in place."""
        self._connection.check_usable()
        return await self._connection.aside(lambda: self._connection.sharing.empty(shape, dtype))

    async def describe(self, *, timeout: float | None = None) -> ServerInfo:
        """The server's version, devices and memory."""
        request = hopwave_pb2.DescribeServerRequest()
        reply = await self._connection.call(request, hopwave_pb2.DescribeServerResponse, timeout)
        return server_info(reply.fields)

    async def graphs(
        self, *, staged: bool = False, timeout: float | None = None
    ) -> list[GraphInfo]:
        """The graphs that are serving, or else those that are staged, sorted by name."""
        request = graphs_pb2.ListGraphsRequest()
        reply = await self._connection.call(request, graphs_pb2.ListGraphsResponse, timeout)
        return list(map(graph_info, reply.fields.staged if staged else reply.fields.graphs))

    async def graph(self, name: str, *, timeout: float | None = None) -> Graph:
        """A graph that is already loaded: "name", "name@staged", or one version, as "name@7"."""
        graph = Graph(self, text(name, "name"))
        await graph.describe(timeout=timeout)
        return graph

    async def load(
        self,
        name: str,
        data: Any,
        undirected: bool = False,
        num_vertices: int | None = None,
        *,
        weights: ArrayLike | str | None = None,
        types: Any = None,
        vertices: Any = None,
        edge_columns: Any = None,
        stage: bool = False,
        fresh: bool = False,
        deduplicate: bool = False,
        ignore_weights: bool = False,
        ignore_types: bool = False,
        on_server: bool = False,
        format: Format | None = None,
        header: bool | None = None,
        delimiter: str | None = None,
        time_format: str | None = None,
        skip_incomplete: bool = False,
        source_column: Column | None = None,
        target_column: Column | None = None,
        weight_column: Column | None = None,
        type_column: Column | None = None,
        timeout: float | None = None,
    ) -> Graph:
        """Loads a graph, as a new version in place of any of the same name.

        `data` is a path or a list of them, a (2, E) array or tensor, a list of (source, target)
        tuples, a SciPy sparse matrix, a DataFrame or a NetworkX graph. The vertices are the ids
        that appear, unless `num_vertices` declares them from 0, or `vertices` lists them in the
        order of feature rows: as ids, or for files as a path. `weights` and `types` have an entry
        for each edge, or name a column or an edge attribute.

        `edge_columns` are further values to keep, for conditions and paths: a list of the names of
        columns or attributes, "all", or {name: array}. A file's times are in ISO 8601, or else in
        `time_format`, as for strptime.

        `format`, `header`, `delimiter` and the columns say how to read a file or a table. A column
        is a name, or a position from 1. `skip_incomplete` leaves out rows with gaps. With
        `on_server`, the paths are under the server's --data-dir.

        The name's feature matrices and vertex sets are kept, by id, unless the load is `fresh`.
        With `stage`, the older version keeps serving until the result's `activate` is called. The
        result's `report` says what was understood.
        """
        options = loading_pb2.LoadHeader(
            graph=text(name, "name"),
            undirected=undirected,
            deduplicate=deduplicate,
            ignore_weights=ignore_weights,
            ignore_types=ignore_types,
            stage=stage,
            fresh=fresh,
        )
        columns = {"source": source_column, "target": target_column}
        columns |= {"weight": weight_column, "type": type_column}
        vertex_count = optional_integer(num_vertices, "num_vertices", UINT64)
        given = Given(
            weights, types, vertex_count, vertices, columns, skip_incomplete, edge_columns
        )

        time_left = self._connection.countdown(timeout)
        paths = as_paths(data)
        if paths and not names_parquet(paths, format):
            requests = file_requests(
                options, paths, given, format, header, delimiter, time_format, on_server
            )
            reply = await self._connection.call(
                requests, loading_pb2.LoadGraphResponse, time_left()
            )
            report = file_report(reply.fields)
        else:
            refuse_given(
                "unless the server reads the graph from a file; it does not read Parquet",
                format=None if paths else format,
                header=header,
                delimiter=delimiter,
                time_format=time_format,
                on_server=on_server or None,
            )
            ignored = {"ignore_weights": ignore_weights, "ignore_types": ignore_types}
            ask = asker(self._connection, time_left, **ignored)

            def prepare() -> tuple[Edges | Csr, Iterator[loading_pb2.LoadGraphRequest]]:
                table, whole = as_table(data, format), _with_vertex_ids(given)
                graph = from_table(table, whole, ask) if table else as_graph(data, whole)
                return graph, array_requests(options, graph)

            graph, requests = await self._connection.aside(prepare)
            reply = await self._connection.call(
                requests, loading_pb2.LoadGraphResponse, time_left()
            )
            report = _array_report(graph, graph_info(reply.fields.graph))
        return Graph(self, f"{name}@{report.graph.version}" if stage else name, report)

    async def estimate(
        self,
        vertices: int,
        edges: int,
        *,
        undirected: bool = False,
        weighted: bool = False,
        typed: bool = False,
        id_bytes: int = 0,
        feature_bytes: int = 0,
        edge_columns: int = 0,
        timeout: float | None = None,
    ) -> Estimate:
        """The memory that loading so many would take, and whether it fits now.

        `id_bytes` is the mean length of string ids, and `feature_bytes` the size of one vertex's
        rows in all its matrices. `edge_columns` is how many the edges have.
        """
        request = loading_pb2.EstimateLoadRequest(
            vertices=integer(vertices, "vertices", UINT64),
            edges=integer(edges, "edges", UINT64),
            undirected=undirected,
            weighted=weighted,
            typed=typed,
            id_bytes=integer(id_bytes, "id_bytes", UINT64),
            feature_bytes=integer(feature_bytes, "feature_bytes", UINT64),
            edge_columns=integer(edge_columns, "edge_columns", UINT64),
        )
        reply = await self._connection.call(request, loading_pb2.EstimateLoadResponse, timeout)
        return from_message(Estimate, reply.fields)

    async def scatter_add(
        self,
        src: ArrayLike,
        index: ArrayLike,
        dim_size: int | None = None,
        *,
        timeout: float | None = None,
    ) -> Array:
        """Adds row e of `src` [E, D] to row index[e] of a zeroed [dim_size, D]."""
        request = tensor_pb2.ScatterAddRequest(dim_size=optional_integer(dim_size, "dim_size"))
        tensors = {"index": as_index(index), "src": as_tensor(src, "src")}
        return (await self._compute("ScatterAdd", request, timeout, tensors)).tensor("out")

    @overload
    async def scatter(
        self,
        src: ArrayLike,
        index: ArrayLike,
        dim: int = ...,
        dim_size: int | None = ...,
        reduce: Reduce = ...,
        weight: ArrayLike | None = ...,
        *,
        return_arg: Literal[False] = ...,
        timeout: float | None = ...,
    ) -> Array: ...

    @overload
    async def scatter(
        self,
        src: ArrayLike,
        index: ArrayLike,
        dim: int = ...,
        dim_size: int | None = ...,
        reduce: Reduce = ...,
        weight: ArrayLike | None = ...,
        *,
        return_arg: Literal[True],
        timeout: float | None = ...,
    ) -> tuple[Array, Array]: ...

    async def scatter(
        self,
        src: ArrayLike,
        index: ArrayLike,
        dim: int = -1,
        dim_size: int | None = None,
        reduce: Reduce = "sum",
        weight: ArrayLike | None = None,
        *,
        return_arg: bool = False,
        timeout: float | None = None,
    ) -> Array | tuple[Array, Array]:
        """As torch_scatter's `scatter`, of `src` or of `src * weight`, which is never stored.

        With `return_arg`, min and max also give where along `dim` each result came from.
        """
        request = tensor_pb2.ScatterRequest(
            dim=integer(dim, "dim"),
            dim_size=optional_integer(dim_size, "dim_size"),
            reduce=choice(reduce, "reduce", REDUCTIONS),
            return_arg=return_arg,
        )
        values, factor = (
            (as_tensor(src, "src"), None) if weight is None else as_factors(src, weight)
        )
        tensors = {"index": as_index(index), "src": values, "weight": factor}
        reply = await self._compute("Scatter", request, timeout, tensors)
        return (reply.tensor("out"), reply.tensor("arg")) if return_arg else reply.tensor("out")

    async def scatter_reduce(
        self,
        input: ArrayLike,
        dim: int,
        index: ArrayLike,
        src: ArrayLike,
        reduce: Reduce,
        include_self: bool = True,
        *,
        timeout: float | None = None,
    ) -> Array:
        """As `torch.scatter_reduce`. "assign" is `torch.scatter`, whose `src` may be a number."""
        request = tensor_pb2.ScatterReduceRequest(
            dim=integer(dim, "dim"),
            reduce=choice(reduce, "reduce", REDUCTIONS),
            include_self=include_self,
        )
        start = as_tensor(input, "input")
        is_fill = reduce == "assign" and isinstance(src, numbers.Real)
        values = as_fill(src, start.dtype) if is_fill else as_tensor(src, "src")
        tensors = {"index": as_index(index), "input": start, "src": values}
        return (await self._compute("ScatterReduce", request, timeout, tensors)).tensor("out")

    async def gather(
        self, input: ArrayLike, dim: int, index: ArrayLike, *, timeout: float | None = None
    ) -> Array:
        """As `torch.gather`."""
        request = tensor_pb2.GatherRequest(dim=integer(dim, "dim"))
        tensors = {"index": as_index(index), "input": as_tensor(input, "input")}
        return (await self._compute("Gather", request, timeout, tensors)).tensor("out")

    async def _compute(
        self,
        rpc: str,
        request: Message,
        timeout: float | None,
        tensors: Mapping[str, Tensor | None],
    ) -> Reply[tensor_pb2.TensorResponse]:
        """The index goes first, so that the server sorts it while the rest arrives."""
        kind = tensor_pb2.TensorResponse
        return await self._connection.share(request, kind, timeout, rpc, **tensors)


def _with_vertex_ids(given: Given) -> Given:
    if not isinstance(given.vertices, str | os.PathLike):
        return given
    if not is_parquet(path := os.fsdecode(given.vertices)):
        raise InvalidArgument("for these edges, vertices is a list of ids or a .parquet file")
    return replace(given, vertices=from_parquet([path]).ids())


def _array_report(sent: Edges | Csr, graph: GraphInfo) -> LoadReport:
    if isinstance(sent, Csr):
        return LoadReport(graph, "sparse", len(sent.neighbors), [])
    listed, skipped = sent.vertices is not None, sent.rows - sent.sent
    return LoadReport(
        graph, sent.format, sent.sent, sent.columns, sent.parts, listed, incomplete_rows=skipped
    )
