"""A loaded graph. Its calls are those of `hopwave.aio.Graph`, and wait for their answers."""

import contextlib
import functools
from collections.abc import Callable, Coroutine, Iterator
from typing import TYPE_CHECKING, Any, Concatenate, cast

from hopwave import aio
from hopwave._blocking import Blocking, Calls, P, blocking
from hopwave._connection import Connected, finish
from hopwave.results import LoadReport

if TYPE_CHECKING:
    from hopwave._overloads import Aggregate


def blocking_graph(
    method: Callable[Concatenate[Calls, P], Coroutine[Any, Any, aio.Graph]],
) -> Callable[Concatenate[Blocking[Calls], P], "Graph"]:
    """As `blocking`, for a method that returns a graph."""

    @functools.wraps(method)
    def wait(self: Blocking[Calls], /, *args: P.args, **kwargs: P.kwargs) -> "Graph":
        graph = finish(method(self._calls, *args, **kwargs))
        return Graph(graph._client, graph.name, graph.report)

    return wait


class Graph(Blocking[aio.Graph]):
    """Whichever graph has this name on the server. Made by `Client.load` and `Client.graph`.

    A name such as "follows@7", which a staged load gets, stands for that version alone.

    Vertices are given by the user's own ids. Where they are optional, None means all of them in
    public order, as `vertices()` lists them.
    """

    def __init__(self, client: Connected, name: str, report: LoadReport | None = None) -> None:
        self._calls = aio.Graph(client, name, report)

    def __repr__(self) -> str:
        return f"<hopwave.Graph {self.name!r} at {self._calls._connection.address}>"

    @property
    def name(self) -> str:
        return self._calls.name

    @property
    def report(self) -> LoadReport | None:
        """Of the load that made this object, if one did."""
        return self._calls.report

    @contextlib.contextmanager
    def snapshot(self, *, lease: float = 30, timeout: float | None = None) -> Iterator["Graph"]:
        """Gives a graph that stays on the present version, for calls that only read.

        The server lets it go at the end of the block, or `lease` seconds after this process dies.
        """
        holding = self._calls.snapshot(lease=lease, timeout=timeout)
        frozen = finish(holding.__aenter__())
        try:
            yield Graph(frozen._client, frozen.name, frozen.report)
        finally:
            finish(holding.__aexit__(None, None, None))

    describe = blocking(aio.Graph.describe)
    vertices = blocking(aio.Graph.vertices)
    unload = blocking(aio.Graph.unload)
    activate = blocking_graph(aio.Graph.activate)
    discard = blocking(aio.Graph.discard)
    change_edges = blocking(aio.Graph.change_edges)
    remove_vertices = blocking(aio.Graph.remove_vertices)
    compact = blocking(aio.Graph.compact)
    bfs = blocking(aio.Graph.bfs)
    bfs_batch = blocking(aio.Graph.bfs_batch)
    reach = blocking(aio.Graph.reach)
    reach_sets = blocking(aio.Graph.reach_sets)
    paths = blocking(aio.Graph.paths)
    cheapest = blocking(aio.Graph.cheapest)
    components = blocking(aio.Graph.components)
    build_index = blocking(aio.Graph.build_index)
    expand_frontier = blocking(aio.Graph.expand_frontier)
    put_vertex_set = blocking(aio.Graph.put_vertex_set)
    get_vertex_set = blocking(aio.Graph.get_vertex_set)
    drop_vertex_set = blocking(aio.Graph.drop_vertex_set)
    put_vertex_column = blocking(aio.Graph.put_vertex_column)
    drop_vertex_column = blocking(aio.Graph.drop_vertex_column)
    put_features = blocking(aio.Graph.put_features)
    get_features = blocking(aio.Graph.get_features)
    drop_features = blocking(aio.Graph.drop_features)
    aggregate = cast("Aggregate", blocking(aio.Graph.aggregate))
    sample = blocking(aio.Graph.sample)
