"""The gRPC channel, and the one path that every call takes over it."""

import itertools
import numbers
import os
import re
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextvars import ContextVar
from typing import Any, Protocol, TypeVar

import grpc
from google.protobuf.message import Message

from hopwave._credentials import Credentials, Metadata
from hopwave._streams import M, Reply
from hopwave.errors import BY_STATUS, Error, FailedPrecondition, InvalidArgument
from hopwave.results import Timing, from_message
from hopwave.v1 import hopwave_pb2

R = TypeVar("R")

_SERVICE = hopwave_pb2.DESCRIPTOR.services_by_name["Hopwave"]
_METHODS = {method.input_type.full_name: method for method in _SERVICE.methods}

_CHANNEL_OPTIONS = [
    ("grpc.enable_http_proxy", 0),
    # Retries would keep a copy of each request, and none is configured.
    ("grpc.enable_retries", 0),
    # Otherwise a new client inherits an older one's back-off from a server that has since started.
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    # A server that is alive answers a ping, however long its call takes.
    ("grpc.keepalive_time_ms", 15_000),
    ("grpc.keepalive_timeout_ms", 30_000),
    ("grpc.http2.ping_timeout_ms", 30_000),
    ("grpc.http2.max_pings_without_data", 0),
]

# A channel that has failed is replaced, but no sooner than this many seconds after it was opened.
_SHORTEST_LIFE = 0.25

# gRPC's clock overflows on a timeout that means "for ever".
_LONGEST_TIMEOUT = 1e9

# A call that is made while this holds a future is cancelled when the future is done.
cancel_when: ContextVar[Future[None] | None] = ContextVar("cancel_when", default=None)


class _Link:
    """One channel. It closes when nothing uses it."""

    def __init__(self, channel: grpc.Channel) -> None:
        self.channel = channel
        self.opened = time.monotonic()
        self.failed = False
        self.blocking_reach: grpc.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary(
            f"/{_SERVICE.full_name}/Reach"
        )


class Connected(Protocol):
    """A `Client`, as its graphs see it."""

    _connection: "Connection"


class Connection:
    """Threads may share one."""

    def __init__(self, address: str, timeout: float | None, credentials: Credentials) -> None:
        self.address = address
        self.timing: ContextVar[Timing | None] = ContextVar("timing", default=None)
        self.version: ContextVar[int | None] = ContextVar("version", default=None)
        self._timeout = _seconds(timeout)
        self._process = os.getpid()
        self._closed = False
        target = _target(address)
        self._credentials = credentials
        self._metadata = credentials.metadata(address)
        self._open = credentials.opener(target, _CHANNEL_OPTIONS)
        self._link = _Link(self._open())
        self._links = weakref.WeakSet([self._link])  # Earlier ones may still have calls.
        self._relinking = threading.Lock()

    def close(self) -> None:
        self._closed = True
        if os.getpid() == self._process:
            with self._relinking:
                for link in self._links:
                    link.channel.close()

    def countdown(self, timeout: float | None) -> Callable[[], float | None]:
        """What gives the time that is left, for several RPCs that share one timeout."""
        seconds = self._timeout if timeout is None else _seconds(timeout)
        start = time.monotonic()
        return lambda: None if seconds is None else max(0.0, start + seconds - time.monotonic())

    def call(
        self,
        requests: Message | Iterable[Message],
        kind: type[M],
        timeout: float | None,
        rpc: str | None = None,
    ) -> Reply[M]:
        """As `exchange`, with the reply's messages joined."""
        reply = self.exchange(requests, kind, timeout, lambda messages: Reply(kind, messages), rpc)
        if (timing := getattr(reply.fields, "timing", None)) is not None:
            self.timing.set(from_message(Timing, timing))
        if (version := _version_in(reply.fields)) is not None:
            self.version.set(version)
        return reply

    def exchange(
        self,
        requests: Message | Iterable[Message],
        kind: type[M],
        timeout: float | None,
        read: Callable[[Iterator[M]], R],
        rpc: str | None = None,
    ) -> R:
        """Makes the RPC that takes these requests, and has `read` take its messages of this kind.

        `rpc` names it, where more than one takes them.
        """
        if self._closed:
            raise FailedPrecondition("the client is closed")
        if os.getpid() != self._process:
            raise FailedPrecondition(
                "a client cannot be used after a fork; connect in each process"
            )
        timeout = self._timeout if timeout is None else _seconds(timeout)
        cancelled = cancel_when.get()
        link = self._fresh_link() if self._link.failed else self._link
        if isinstance(requests, Message) and rpc == "Reach" and cancelled is None:
            return read(iter([kind.FromString(self._reach(link, requests, timeout))]))
        upload = _Upload([requests] if isinstance(requests, Message) else requests)
        running = upload.start(link.channel, timeout, self._metadata, rpc)
        try:
            if cancelled is not None:
                cancelled.add_done_callback(lambda _: running.cancel())
            return read(map(kind.FromString, running))
        except grpc.RpcError:
            raise upload.failure or self._error_of(link, running) from None
        finally:
            running.cancel()  # After a KeyboardInterrupt, the server should stop too.

    def _fresh_link(self) -> _Link:
        """A failed channel fails every call until it tries again, which can be minutes away."""
        with self._relinking:
            is_due = time.monotonic() - self._link.opened > _SHORTEST_LIFE
            if self._link.failed and is_due and not self._closed:
                self._link = _Link(self._open())
                self._links.add(self._link)
            return self._link

    def _reach(self, link: _Link, request: Message, timeout: float | None) -> bytes:
        """Waits on this thread, where a call that another can cancel goes through one of gRPC's."""
        try:
            return link.blocking_reach(request.SerializeToString(), timeout, self._metadata)
        except grpc.RpcError as error:
            raise self._error_of(link, error) from None

    def _error_of(self, link: _Link, failed: Any) -> Error:
        link.failed |= failed.code() == grpc.StatusCode.UNAVAILABLE
        return BY_STATUS.get(failed.code(), Error)(self._credentials.explain(failed.details()))


class _Upload:
    """A call's requests. gRPC would log an exception among them and report only UNKNOWN."""

    def __init__(self, requests: Iterable[Message]) -> None:
        self.failure: Exception | None = None
        self._rest = iter(requests)
        self._first = next(self._rest)
        # A load says whether more will follow, and must not wait for it: see _loading._announced.
        self._is_lone = getattr(self._first, "last", None)
        if self._is_lone is None:
            second = list(itertools.islice(self._rest, 1))
            self._is_lone, self._rest = not second, itertools.chain(second, self._rest)
        self._rpc: Future[Any] = Future()

    def start(
        self, channel: Any, timeout: float | None, metadata: Metadata, rpc: str | None
    ) -> Any:
        # On the wire every call is two streams, whatever its declaration. A lone request is sent as
        # unary, which spares it the thread that gRPC starts to feed a stream.
        path = f"/{_SERVICE.full_name}/{rpc or _METHODS[self._first.DESCRIPTOR.full_name].name}"
        if self._is_lone:
            return channel.unary_stream(path)(self._first.SerializeToString(), timeout, metadata)
        self._rpc.set_result(channel.stream_stream(path)(self._serialized(), timeout, metadata))
        return self._rpc.result()

    def _serialized(self) -> Iterator[bytes]:
        try:
            for request in itertools.chain([self._first], self._rest):
                yield request.SerializeToString()
        except Exception as error:
            self.failure = error
            # Before the stream ends, or the server could take a part for the whole.
            self._rpc.result().cancel()


def _version_in(reply: Any) -> int | None:
    version: int | None = getattr(reply, "graph_version", None)
    return reply.graph.version if hasattr(reply, "graph") else version


def _target(address: str) -> str:
    if re.fullmatch(r"unix:(?!//[^/]).+", address):
        return address
    match = re.fullmatch(r"(?:[\w.-]+|\[[0-9A-Fa-f:.]+\]):([0-9]{1,5})", address)
    if not match or int(match[1]) > 65535:
        raise InvalidArgument(
            f"an address is HOST:PORT or unix:PATH, with no URL scheme, not {address!r}"
        )
    return f"dns:///{address}"  # Or a host that is named like a scheme would be taken for one.


def _seconds(timeout: Any) -> float | None:
    if timeout is None:
        return None
    if not isinstance(timeout, numbers.Real) or not float(timeout) >= 0:
        raise InvalidArgument(f"timeout must be a number of seconds, 0 or more, not {timeout!r}")
    return min(float(timeout), _LONGEST_TIMEOUT)
