"""A client. Its calls are those of `hopwave.aio.Client`, and wait for their answers."""

from typing import TYPE_CHECKING, cast

from hopwave import aio
from hopwave._blocking import Blocking, BlockingConnection, blocking
from hopwave.aio import _connect
from hopwave.graph import blocking_graph
from hopwave.results import Timing

if TYPE_CHECKING:
    from hopwave._overloads import Scatter


class Client(Blocking[aio.Client]):
    """Made by `connect`. Threads may share one, but processes may not.

    A tensor may be a NumPy array, a PyTorch tensor or a nested list, and is never changed. Results
    are new NumPy arrays of the values' dtype, except that bfloat16 comes back as float32.
    """

    def __init__(self, calls: aio.Client) -> None:
        self.address = calls.address
        self._calls = calls
        self._connection = calls._connection

    def __repr__(self) -> str:
        return f"<hopwave.Client of {self.address}>"

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def last_timing(self) -> Timing | None:
        """The server's time for this thread's latest tensor, aggregate or sample result."""
        return self._calls.last_timing

    @property
    def last_version(self) -> int | None:
        """The version of the graph that this thread's latest reply about one came from."""
        return self._calls.last_version

    @property
    def shares_memory(self) -> bool:
        """Whether large arrays go through shared memory, as they do over a unix socket."""
        return self._calls.shares_memory

    close = blocking(aio.Client.close)
    empty = blocking(aio.Client.empty)
    describe = blocking(aio.Client.describe)
    graphs = blocking(aio.Client.graphs)
    graph = blocking_graph(aio.Client.graph)
    load = blocking_graph(aio.Client.load)
    estimate = blocking(aio.Client.estimate)
    scatter_add = blocking(aio.Client.scatter_add)
    scatter = cast("Scatter", blocking(aio.Client.scatter))
    scatter_reduce = blocking(aio.Client.scatter_reduce)
    gather = blocking(aio.Client.gather)


connect = _connect.connecting(_connect.connect, BlockingConnection, lambda calls: Client(calls()))
