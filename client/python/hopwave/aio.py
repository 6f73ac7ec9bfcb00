"""The same calls for asyncio.

    async with hopwave.aio.connect() as client:
        out = await client.scatter_add(src, index)

Each runs the blocking call on a worker thread, and cancelling the task cancels the RPC. So packing
and copying large arrays never holds up the event loop. grpc.aio would also lose the reason for a
refusal that arrives during an upload, and report INTERNAL instead.
"""

import asyncio
import contextvars
import functools
from collections.abc import Callable, Coroutine, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar, cast

from hopwave import client as blocking_client
from hopwave import graph as blocking_graph
from hopwave._connection import cancel_when
from hopwave.results import LoadReport, Timing

if TYPE_CHECKING:
    from hopwave._aio_overloads import Aggregate, Scatter

__all__ = ["Client", "Graph", "connect"]

P = ParamSpec("P")
R = TypeVar("R")
Blocking = TypeVar("Blocking", covariant=True)

# A client's further calls wait their turn. Threads are started only as they are needed.
_MOST_CALLS_AT_ONCE = 64


class _Wrapper(Generic[Blocking]):
    def __init__(self, blocking: Blocking, workers: "_Workers") -> None:
        self._blocking = blocking
        self._workers = workers


class _Workers:
    """The threads that make one client's calls."""

    def __init__(self, client: blocking_client.Client) -> None:
        self._latest: list[contextvars.ContextVar[Any]] = [
            client._connection.timing,
            client._connection.version,
        ]
        self._pool = ThreadPoolExecutor(_MOST_CALLS_AT_ONCE, thread_name_prefix="hopwave")

    async def run(self, call: Callable[[], R]) -> R:
        abandoned: Future[None] = Future()
        context = contextvars.copy_context()
        context.run(cancel_when.set, abandoned)
        try:
            result = await asyncio.wrap_future(self._pool.submit(context.run, call))
        except asyncio.CancelledError:
            abandoned.set_result(None)
            raise
        for variable in self._latest:
            variable.set(context.get(variable))
        return result


def _awaitable(
    method: Callable[Concatenate[Blocking, P], R],
) -> Callable[Concatenate[_Wrapper[Blocking], P], Coroutine[Any, Any, R]]:
    """The method, with its signature and documentation, as a coroutine function."""

    @functools.wraps(method)
    async def awaitable(self: _Wrapper[Blocking], /, *args: P.args, **kwargs: P.kwargs) -> R:
        return await self._workers.run(lambda: method(self._blocking, *args, **kwargs))

    return awaitable


def _awaitable_graph(
    method: Callable[Concatenate[Blocking, P], blocking_graph.Graph],
) -> Callable[Concatenate[_Wrapper[Blocking], P], Coroutine[Any, Any, "Graph"]]:
    """Likewise, for a method that returns a graph."""

    @functools.wraps(method)
    async def awaitable(self: _Wrapper[Blocking], /, *args: P.args, **kwargs: P.kwargs) -> "Graph":
        return Graph(await _awaitable(method)(self, *args, **kwargs), self._workers)

    return awaitable


class Graph(_Wrapper[blocking_graph.Graph]):
    """`hopwave.Graph`, with every call awaited."""

    @property
    def name(self) -> str:
        return self._blocking.name

    @property
    def report(self) -> LoadReport | None:
        return self._blocking.report

    describe = _awaitable(blocking_graph.Graph.describe)
    vertices = _awaitable(blocking_graph.Graph.vertices)
    unload = _awaitable(blocking_graph.Graph.unload)
    activate = _awaitable_graph(blocking_graph.Graph.activate)
    discard = _awaitable(blocking_graph.Graph.discard)
    change_edges = _awaitable(blocking_graph.Graph.change_edges)
    bfs = _awaitable(blocking_graph.Graph.bfs)
    bfs_batch = _awaitable(blocking_graph.Graph.bfs_batch)
    reach = _awaitable(blocking_graph.Graph.reach)
    reach_sets = _awaitable(blocking_graph.Graph.reach_sets)
    components = _awaitable(blocking_graph.Graph.components)
    expand_frontier = _awaitable(blocking_graph.Graph.expand_frontier)
    put_vertex_set = _awaitable(blocking_graph.Graph.put_vertex_set)
    get_vertex_set = _awaitable(blocking_graph.Graph.get_vertex_set)
    drop_vertex_set = _awaitable(blocking_graph.Graph.drop_vertex_set)
    put_features = _awaitable(blocking_graph.Graph.put_features)
    get_features = _awaitable(blocking_graph.Graph.get_features)
    drop_features = _awaitable(blocking_graph.Graph.drop_features)
    aggregate = cast("Aggregate", _awaitable(blocking_graph.Graph.aggregate))
    sample = _awaitable(blocking_graph.Graph.sample)


class Client(_Wrapper[blocking_client.Client]):
    """`hopwave.Client`, with every call awaited. Made by `connect`."""

    async def __aenter__(self) -> "Client":
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Cancels the calls that are running, and stops the private server if there is one."""
        # Not on the workers, which may all be busy with the calls that this is to cancel.
        await asyncio.to_thread(self._blocking.close)

    @property
    def address(self) -> str:
        return self._blocking.address

    @property
    def last_timing(self) -> Timing | None:
        """The server's time for this task's latest tensor, aggregate or sample result."""
        return self._blocking.last_timing

    @property
    def last_version(self) -> int | None:
        """The version of the graph that this task's latest reply about one came from."""
        return self._blocking.last_version

    describe = _awaitable(blocking_client.Client.describe)
    graphs = _awaitable(blocking_client.Client.graphs)
    graph = _awaitable_graph(blocking_client.Client.graph)
    load = _awaitable_graph(blocking_client.Client.load)
    estimate = _awaitable(blocking_client.Client.estimate)
    scatter_add = _awaitable(blocking_client.Client.scatter_add)
    scatter = cast("Scatter", _awaitable(blocking_client.Client.scatter))
    scatter_reduce = _awaitable(blocking_client.Client.scatter_reduce)
    gather = _awaitable(blocking_client.Client.gather)


class _Connecting:
    """Gives a client, to `await` or to `async with`."""

    def __init__(self, connect: Callable[[], blocking_client.Client]) -> None:
        self._connect = connect

    def __await__(self) -> Generator[Any, None, Client]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> Client:
        client = await asyncio.to_thread(self._connect)
        self._client = Client(client, _Workers(client))
        return self._client

    async def __aexit__(self, *exception: object) -> None:
        await self._client.close()


def _awaitable_client(function: Callable[P, blocking_client.Client]) -> Callable[P, _Connecting]:
    @functools.wraps(function)
    def connecting(*args: P.args, **kwargs: P.kwargs) -> _Connecting:
        return _Connecting(lambda: function(*args, **kwargs))

    return connecting


connect = _awaitable_client(blocking_client.connect)
