"""A connection to a server: its graphs, and the stateless calls on tensors."""

import numbers
import os
from collections.abc import Iterable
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
from hopwave._edges import as_edges
from hopwave._loading import Column, Format, array_requests, file_requests
from hopwave._private_server import PrivateServer
from hopwave._streams import Reply, stream
from hopwave._tensors import Array, as_factors, as_fill, as_index, as_tensor
from hopwave.graph import Graph
from hopwave.results import GraphInfo, ServerInfo, Timing, graph_info, server_info
from hopwave.v1 import hopwave_pb2, tensor_pb2


def connect(
    address: str | None = None,
    devices: str | None = None,
    *,
    threads: int | None = None,
    memory_limit: str | int | None = None,
    timeout: float | None = None,
) -> "Client":
    """A client of the server at HOST:PORT or unix:PATH, which is first reached by the first call.

    With no address it starts a private hopwave-server from PATH, which ends with the client.
    `devices`, `threads` and `memory_limit` are that server's flags. `timeout`, in seconds, is for
    each call that gives none of its own.
    """
    options = {"devices": devices, "threads": threads, "memory_limit": memory_limit}
    if address is not None:
        refuse_given("to a server that is already running", **options)
        return Client(text(address, "address"), timeout)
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
        self, address: str, timeout: float | None, server: PrivateServer | None = None
    ) -> None:
        self.address = address
        self._connection = Connection(address, timeout)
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

    def describe(self, *, timeout: float | None = None) -> ServerInfo:
        """The server's version, devices and memory."""
        request = hopwave_pb2.DescribeServerRequest()
        reply = self._connection.call(request, hopwave_pb2.DescribeServerResponse, timeout)
        return server_info(reply.fields)

    def graphs(self, *, timeout: float | None = None) -> list[GraphInfo]:
        """The loaded graphs, sorted by name."""
        request = hopwave_pb2.ListGraphsRequest()
        reply = self._connection.call(request, hopwave_pb2.ListGraphsResponse, timeout)
        return [graph_info(graph) for graph in reply.fields.graphs]

    def graph(self, name: str, *, timeout: float | None = None) -> Graph:
        """A graph that is already loaded."""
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
        deduplicate: bool = False,
        ignore_weights: bool = False,
        format: Format | None = None,
        header: bool | None = None,
        source_column: Column | None = None,
        target_column: Column | None = None,
        weight_column: Column | None = None,
        timeout: float | None = None,
    ) -> Graph:
        """Loads a graph, in place of any of the same name.

        `data` is a path, a (2, E) array or tensor, a SciPy sparse matrix, a DataFrame or a NetworkX
        graph. `num_vertices` declares the vertices from 0; otherwise they are the ids that appear.
        `weights` has a number for each edge, or names a column or an edge attribute. `format`,
        `header` and the columns say how to read a file, where the server should not decide. A
        column is a name in the header, or a position from 1.
        """
        options = hopwave_pb2.LoadHeader(
            graph=text(name, "name"),
            undirected=undirected,
            deduplicate=deduplicate,
            ignore_weights=ignore_weights,
        )
        columns = {
            "source_column": source_column,
            "target_column": target_column,
            "weight_column": weight_column,
        }
        if isinstance(data, str | os.PathLike):
            refuse_given("to a file", num_vertices=num_vertices, weights=weights)
            requests = file_requests(options, os.fsdecode(data), format, header, columns)
        else:
            refuse_given("unless the graph is a file", format=format, header=header, **columns)
            vertex_count = optional_integer(num_vertices, "num_vertices", UINT64)
            requests = array_requests(options, as_edges(data, weights, vertex_count))
        self._connection.call(requests, hopwave_pb2.LoadGraphResponse, timeout)
        return Graph(self, name)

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
