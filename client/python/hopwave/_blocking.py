"""The calls of `hopwave.aio`, made on the caller's own thread."""

import functools
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future
from typing import Any, ClassVar, Concatenate, Generic, ParamSpec, TypeVar

import grpc

from hopwave._connection import Connection, Link, R, Take, finish
from hopwave._credentials import Metadata

P = ParamSpec("P")
Calls = TypeVar("Calls", covariant=True)


class Blocking(Generic[Calls]):
    """The base of a class that waits for another's calls."""

    _calls: Calls


def blocking(
    method: Callable[Concatenate[Calls, P], Coroutine[Any, Any, R]],
) -> Callable[Concatenate[Blocking[Calls], P], R]:
    """The coroutine function, with its signature and documentation, as a plain method."""

    @functools.wraps(method)
    def wait(self: Blocking[Calls], /, *args: P.args, **kwargs: P.kwargs) -> R:
        return finish(method(self._calls, *args, **kwargs))

    return wait


class BlockingConnection(Connection):
    _API: ClassVar[Any] = grpc
    # Otherwise a streamed reply is handed over by a thread that gRPC starts for it.
    _OPTIONS: ClassVar[list[tuple[str, Any]]] = [("SingleThreadedUnaryStream", 1)]

    async def aside(self, work: Callable[[], R]) -> R:
        return work()

    def waiter(self) -> Callable[[Coroutine[Any, Any, R]], R]:
        return finish

    def repeat(
        self, call: Callable[[], Coroutine[Any, Any, None]], seconds: float
    ) -> Callable[[], object]:
        stopped = threading.Event()

        def run() -> None:
            while not stopped.wait(seconds):
                finish(call())

        threading.Thread(target=run, name="hopwave lease", daemon=True).start()
        return stopped.set

    def _loop(self) -> object:
        return None

    async def _close(self, links: list[Link]) -> None:
        for link in links:
            link.channel.close()

    async def _ask(
        self, link: Link, rpc: str, request: bytes, timeout: float | None, metadata: Metadata
    ) -> bytes:
        try:
            reply: bytes = link.stub("unary_unary", rpc)(request, timeout, metadata)
        except grpc.RpcError as error:
            raise self._error_of(link, error.code(), error.details()) from None
        return reply

    async def _stream(
        self,
        link: Link,
        rpc: str,
        requests: bytes | Iterator[bytes],
        timeout: float | None,
        metadata: Metadata,
        take: Take,
    ) -> None:
        failures: list[Exception] = []
        is_lone = isinstance(requests, bytes)
        if isinstance(requests, bytes):
            running = link.stub("unary_stream", rpc)(requests, timeout, metadata)
        else:
            started: Future[Any] = Future()
            guarded = _guarded(requests, started, failures)
            running = link.stub("stream_stream", rpc)(guarded, timeout, metadata)
            started.set_result(running)
        try:
            for reply in running:
                take(reply)
        except grpc.RpcError:
            error = self._error_of(link, running.code(), running.details())
            raise failures[0] if failures else error from None
        except KeyboardInterrupt:
            is_lone = False  # gRPC may have freed it already.
            raise
        finally:
            running.cancel()  # Whatever stopped this, the server should stop too.
            if is_lone:
                _reap(running)


def _reap(running: Any) -> None:
    """gRPC keeps a single-threaded call, and its connection, until all its events are taken.

    One that fails can leave some, and no public method takes them.
    """
    while running._state.due:
        running._consume_next_event()


def _guarded(
    requests: Iterator[bytes], started: Future[Any], failures: list[Exception]
) -> Iterator[bytes]:
    """gRPC would log an exception among them, and report only UNKNOWN."""
    try:
        yield from requests
    except Exception as error:
        failures.append(error)
        # Before the stream ends, or the server could take a part for the whole.
        started.result().cancel()
