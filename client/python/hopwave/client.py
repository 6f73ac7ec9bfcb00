"""A connection to a server: its graphs, and the stateless calls on tensors."""

import numbers
import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal, overload

from google.protobuf.message import Message
from numpy.typing import ArrayLike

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
from hopwave._credentials import Credentials, File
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
from hopwave._streams import Reply, stream
from hopwave._table_edges import asker, from_table
from hopwave._tables import from_parquet, is_parquet
from hopwave._tensors import Array, as_factors, as_fill, as_index, as_tensor
from hopwave.errors import InvalidArgument
from hopwave.graph import Graph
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


def connect(
    address: str | None = None,
    devices: str | None = None,
    *,
    threads: int | None = None,
    memory_limit: str | int | None = None,
    timeout: float | None = None,
    token: str | None = None,
    tls: bool | None = None,
    tls_ca: File | None = None,
    tls_cert: File | None = None,
    tls_key: File | None = None,
) -> "Client":
    """A client of the server at HOST:PORT or unix:PATH, which is first reached by the first call.

    With no address it starts a private hopwave-server from PATH, which ends with the client.
    `devices`, `threads` and `memory_limit` are that server's flags. `timeout`, in seconds, is for
    each call that gives none of its own.

    `token` goes with each call, and without TLS only to loopback or a unix socket. `tls_ca` is a
    PEM file that replaces the system's CAs, and `tls_cert` and `tls_key` are the client's own. Each
    of the three turns `tls` on.
    """
    credentials = Credentials(token, tls, tls_ca, tls_cert, tls_key)
    options = {"devices": devices, "threads": threads, "memory_limit": memory_limit}
    if address is not None:
        refuse_given("to a server that is already running", **options)
        return Client(text(address, "address"), timeout, credentials=credentials)
    refuse_given("to a private server; give an address", **vars(credentials) | {"tls": tls or None})
    given = {name: value for name, value in options.items() if value is not None}
    server = PrivateServer([f"--{name.replace('_', '-')}={value}" for name, value in given.items()])
    try:
        return Client(server.address, timeout, server)
    except BaseException:
        server.stop()
        raise


class Client:
    """Made by `connect`. Threads may share one, but processes may not.

    A tensor may be a NumPy array, a PyTorch tensor or a nested list, and is never changed. Results
    are new NumPy arrays of the values' dtype, except that bfloat16 comes back as float32.
    """

    def __init__(
        self,
        address: str,
        timeout: float | None,
        server: PrivateServer | None = None,
        credentials: Credentials | None = None,
    ) -> None:
        self.address = address
        self._connection = Connection(address, timeout, credentials or Credentials())
        self._server = server

    def __repr__(self) -> str:
        return f"<hopwave.Client of {self.address}>"

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Cancels the calls that are running, and stops the private server if there is one."""
        self._connection.close()
        if self._server is not None:
            self._server.stop()

    @property
    def last_timing(self) -> Timing | None:
        """The server's time for this thread's latest tensor, aggregate or sample result."""
        return self._connection.timing.get()

    @property
    def last_version(self) -> int | None:
        """The version of the graph that this thread's latest reply about one came from."""
        return self._connection.version.get()

    def describe(self, *, timeout: float | None = None) -> ServerInfo:
        """The server's version, devices and memory."""
        request = hopwave_pb2.DescribeServerRequest()
        reply = self._connection.call(request, hopwave_pb2.DescribeServerResponse, timeout)
        return server_info(reply.fields)

    def graphs(self, *, staged: bool = False, timeout: float | None = None) -> list[GraphInfo]:
        """The graphs that are serving, or else those that are staged, sorted by name."""
        request = graphs_pb2.ListGraphsRequest()
        reply = self._connection.call(request, graphs_pb2.ListGraphsResponse, timeout)
        return list(map(graph_info, reply.fields.staged if staged else reply.fields.graphs))

    def graph(self, name: str, *, timeout: float | None = None) -> Graph:
        """A graph that is already loaded: "name", "name@staged", or one version, as "name@7"."""
        graph = Graph(self, text(name, "name"))
        graph.describe(timeout=timeout)
        return graph

    def load(
        self,
        name: str,
        data: Any,
        undirected: bool = False,
        num_vertices: int | None = None,
        *,
        weights: ArrayLike | str | None = None,
        types: Any = None,
        vertices: Any = None,
        stage: bool = False,
        fresh: bool = False,
        deduplicate: bool = False,
        ignore_weights: bool = False,
        ignore_types: bool = False,
        on_server: bool = False,
        format: Format | None = None,
        header: bool | None = None,
        delimiter: str | None = None,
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
        given = Given(weights, types, vertex_count, vertices, columns, skip_incomplete)

        time_left = self._connection.countdown(timeout)
        paths = as_paths(data)
        if paths and not names_parquet(paths, format):
            requests = file_requests(options, paths, given, format, header, delimiter, on_server)
            reply = self._connection.call(requests, loading_pb2.LoadGraphResponse, time_left())
            report = file_report(reply.fields)
        else:
            refuse_given(
                "unless the server reads the graph from a file; it does not read Parquet",
                format=None if paths else format,
                header=header,
                delimiter=delimiter,
                on_server=on_server or None,
            )
            table, given = as_table(data, format), _with_vertex_ids(given)
            ignored = {"ignore_weights": ignore_weights, "ignore_types": ignore_types}
            ask = asker(self._connection, time_left, **ignored)
            graph = from_table(table, given, ask) if table else as_graph(data, given)
            requests = array_requests(options, graph)
            reply = self._connection.call(requests, loading_pb2.LoadGraphResponse, time_left())
            report = _array_report(graph, graph_info(reply.fields.graph))
        return Graph(self, f"{name}@{report.graph.version}" if stage else name, report)

    def estimate(
        self,
        vertices: int,
        edges: int,
        *,
        undirected: bool = False,
        weighted: bool = False,
        typed: bool = False,
        id_bytes: int = 0,
        feature_bytes: int = 0,
        timeout: float | None = None,
    ) -> Estimate:
        """The memory that loading so many would take, and whether it fits now.

        `id_bytes` is the mean length of string ids, and `feature_bytes` the size of one vertex's
        rows in all its matrices.
        """
        request = loading_pb2.EstimateLoadRequest(
            vertices=integer(vertices, "vertices", UINT64),
            edges=integer(edges, "edges", UINT64),
            undirected=undirected,
            weighted=weighted,
            typed=typed,
            id_bytes=integer(id_bytes, "id_bytes", UINT64),
            feature_bytes=integer(feature_bytes, "feature_bytes", UINT64),
        )
        reply = self._connection.call(request, loading_pb2.EstimateLoadResponse, timeout)
        return from_message(Estimate, reply.fields)

    def scatter_add(
        self,
        src: ArrayLike,
        index: ArrayLike,
        dim_size: int | None = None,
        *,
        timeout: float | None = None,
    ) -> Array:
        """Adds row e of `src` [E, D] to row index[e] of a zeroed [dim_size, D]."""
        request = tensor_pb2.ScatterAddRequest(dim_size=optional_integer(dim_size, "dim_size"))
        requests = stream(request, index=as_index(index), src=as_tensor(src, "src"))
        return self._compute(requests, timeout).tensor("out")

    @overload
    def scatter(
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
    def scatter(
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

    def scatter(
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
        requests = stream(request, index=as_index(index), src=values, weight=factor)
        reply = self._compute(requests, timeout)
        return (reply.tensor("out"), reply.tensor("arg")) if return_arg else reply.tensor("out")

    def scatter_reduce(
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
        requests = stream(request, index=as_index(index), input=start, src=values)
        return self._compute(requests, timeout).tensor("out")

    def gather(
        self, input: ArrayLike, dim: int, index: ArrayLike, *, timeout: float | None = None
    ) -> Array:
        """As `torch.gather`."""
        request = tensor_pb2.GatherRequest(dim=integer(dim, "dim"))
        requests = stream(request, index=as_index(index), input=as_tensor(input, "input"))
        return self._compute(requests, timeout).tensor("out")

    def _compute(
        self, requests: Iterable[Message], timeout: float | None
    ) -> Reply[tensor_pb2.TensorResponse]:
        return self._connection.call(requests, tensor_pb2.TensorResponse, timeout)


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
