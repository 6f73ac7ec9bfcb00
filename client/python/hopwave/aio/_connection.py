"""A connection over grpc.aio."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from typing import Any, ClassVar

import grpc
from google.protobuf.message import Message

from hopwave._connection import Connection, Link, R, Requests, Take, finish
from hopwave._credentials import Credentials, Metadata
from hopwave._streams import M, Reply
from hopwave.errors import Cancelled, DeadlineExceeded
from hopwave.v1.loading_pb2 import ChooseColumnsResponse

# For the server's own status, after a write has failed.
_PATIENCE_SECONDS = 1

# A client's further calls wait their turn, so that a burst does not overflow the server's queue.
_MOST_CALLS_AT_ONCE = 64


class _Places:
    """For so many tasks at once, of whichever event loop is running."""

    def __init__(self) -> None:
        self._loop: object = None

    @contextlib.asynccontextmanager
    async def take(self, timeout: float | None) -> AsyncIterator[None]:
        if self._loop is not asyncio.get_running_loop():
            self._loop = asyncio.get_running_loop()
            self._places = asyncio.Semaphore(_MOST_CALLS_AT_ONCE)
        places = self._places
        try:
            await asyncio.wait_for(places.acquire(), timeout if places.locked() else None)
        except asyncio.TimeoutError:
            raise DeadlineExceeded("the call's time ran out behind this client's others") from None
        try:
            yield
        finally:
            places.release()


class AsyncConnection(Connection):
    _API: ClassVar[Any] = grpc.aio

    def __init__(self, address: str, timeout: float | None, credentials: Credentials) -> None:
        super().__init__(address, timeout, credentials)
        self._running: dict[Any, Link] = {}
        self._to_share, self._to_call = _Places(), _Places()

    async def share(
        self, first: Message, kind: type[M], timeout: float | None, *rest: Any, **bulk: Any
    ) -> Reply[M]:
        time_left = self.countdown(timeout)
        async with self._to_share.take(time_left()):  # Before it takes a region.
            return await super().share(first, kind, time_left(), *rest, **bulk)

    async def exchange(
        self,
        requests: Requests,
        kind: type[Message],
        timeout: float | None,
        *rest: Any,
        **more: Any,
    ) -> None:
        # A thread waits for this one, and those that hold the places may need that thread.
        if kind is ChooseColumnsResponse:
            return await super().exchange(requests, kind, timeout, *rest, **more)
        time_left = self.countdown(timeout)
        async with self._to_call.take(time_left()):
            await super().exchange(requests, kind, time_left(), *rest, **more)

    async def aside(self, work: Callable[[], R]) -> R:
        return await asyncio.to_thread(work)

    def waiter(self) -> Callable[[Coroutine[Any, Any, R]], R]:
        loop = asyncio.get_running_loop()
        return lambda call: asyncio.run_coroutine_threadsafe(call, loop).result()

    def repeat(
        self, call: Callable[[], Coroutine[Any, Any, None]], seconds: float
    ) -> Callable[[], object]:
        async def run() -> None:
            while True:
                await asyncio.sleep(seconds)
                await call()

        return asyncio.create_task(run()).cancel

    def _loop(self) -> object:
        return asyncio.get_running_loop()

    async def _close(self, links: list[Link]) -> None:
        for call, link in list(self._running.items()):
            if link.loop is self._loop():
                del self._running[call]
                call.cancel()
        for link in links:
            if link.loop is self._loop():
                await link.channel.close()

    @contextlib.contextmanager
    def _watched(self, link: Link, call: Any) -> Iterator[None]:
        self._running[call] = link
        try:
            yield
        except asyncio.CancelledError:
            if call in self._running:
                raise
            raise Cancelled("the client was closed") from None
        except grpc.aio.AioRpcError as error:
            raise self._error_of(link, error.code(), error.details()) from None
        finally:
            self._running.pop(call, None)
            call.cancel()

    async def _ask(
        self, link: Link, rpc: str, request: bytes, timeout: float | None, metadata: Metadata
    ) -> bytes:
        call = link.stub("unary_unary", rpc)(request, timeout=timeout, metadata=metadata)
        with self._watched(link, call):
            reply: bytes = await call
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
        if isinstance(requests, bytes):
            call = link.stub("unary_stream", rpc)(requests, timeout=timeout, metadata=metadata)
            with self._watched(link, call):
                return await _read(call, take)
        call = link.stub("stream_stream", rpc)(timeout=timeout, metadata=metadata)
        status = _first_status(call)
        feeder = asyncio.create_task(_feed(call, requests))
        with self._watched(link, call):
            try:
                await _read(call, take)
            except asyncio.CancelledError:
                if feeder.done() and not feeder.cancelled() and (failure := feeder.result()):
                    raise failure from None
                raise
            except grpc.aio.AioRpcError:
                await asyncio.wait([status], timeout=_PATIENCE_SECONDS)
                if not status.done():
                    raise
                raise self._error_of(link, *status.result()) from None
            finally:
                feeder.cancel()


async def _read(call: Any, take: Take) -> None:
    while (reply := await call.read()) is not grpc.aio.EOF:
        take(reply)


async def _feed(call: Any, requests: Iterator[bytes]) -> Exception | None:
    """Making a request may read a file. A failure there cancels the call, and is returned."""
    with contextlib.suppress(grpc.aio.AioRpcError, asyncio.InvalidStateError):  # The call is over.
        while True:
            try:
                request = await asyncio.to_thread(next, requests, None)
            except Exception as failure:
                call.cancel()
                return failure
            if request is None:
                break
            await call.write(request)
        await call.done_writing()
    return None


def _first_status(call: Any) -> "asyncio.Future[tuple[grpc.StatusCode, str]]":
    """The first that is not INTERNAL.

    A write that meets a refusal sets that one, before or after the server's own.
    """
    status: asyncio.Future[tuple[grpc.StatusCode, str]] = asyncio.get_running_loop().create_future()

    def note(ended: Any) -> None:
        code = finish(ended.code())
        if code != grpc.StatusCode.INTERNAL and not status.done():
            status.set_result((code, finish(ended.details())))

    call.add_done_callback(note)
    return status
