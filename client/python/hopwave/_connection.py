"""The gRPC channel, and the one path that every call takes over it."""

import itertools
import numbers
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextvars import ContextVar
from typing import Any, TypeVar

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
]

# gRPC's clock overflows on a timeout that means "for ever".
_LONGEST_TIMEOUT = 1e9

# A call that is made while this holds a future is cancelled when the future is done.
cancel_when: ContextVar[Future[None] | None] = ContextVar("cancel_when", default=None)


class Connection:
    """Threads may share one."""

    def __init__(self, address: str, timeout: float | None, credentials: Credentials) -> None:
        self.timing: ContextVar[Timing | None] = ContextVar("timing", default=None)
        self.version: ContextVar[int | None] = ContextVar("version", default=None)
        self._timeout = _seconds(timeout)
        self._process = os.getpid()
        self._closed = False
        target = _target(address)
        self._credentials = credentials
        self._metadata = credentials.metadata(address)
        self._channel = credentials.channel(target, _CHANNEL_OPTIONS)
        self._blocking_reach: grpc.UnaryUnaryMultiCallable[bytes, bytes] = (
            self._channel.unary_unary(f"/{_SERVICE.full_name}/Reach")
        )

    def close(self) -> None:
        self._closed = True
        if os.getpid() == self._process:
            self._channel.close()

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
        if isinstance(requests, Message) and rpc == "Reach" and cancelled is None:
            return read(iter([kind.FromString(self._reach(requests, timeout))]))
        upload = _Upload([requests] if isinstance(requests, Message) else requests)
        running = upload.start(self._channel, timeout, self._metadata, rpc)
        try:
            if cancelled is not None:
                cancelled.add_done_callback(lambda _: running.cancel())
            return read(map(kind.FromString, running))
        except grpc.RpcError:
            raise upload.failure or self._error_of(running) from None
        finally:
            running.cancel()  # After a KeyboardInterrupt, the server should stop too.

    def _reach(self, request: Message, timeout: float | None) -> bytes:
        """Waits on this thread, where a call that another can cancel goes through one of gRPC's."""
        try:
            return self._blocking_reach(request.SerializeToString(), timeout, self._metadata)
        except grpc.RpcError as error:
            raise self._error_of(error) from None

    def _error_of(self, failed: Any) -> Error:
        return BY_STATUS.get(failed.code(), Error)(self._credentials.explain(failed.details()))


class _Upload:
    """A call's requests. gRPC would log an exception among them and report only UNKNOWN."""

    def __init__(self, requests: Iterable[Message]) -> None:
        self.failure: Exception | None = None
        self._rest = iter(requests)
        self._first = list(itertools.islice(self._rest, 2))
        self._rpc: Future[Any] = Future()

    def start(
        self, channel: Any, timeout: float | None, metadata: Metadata, rpc: str | None
    ) -> Any:
        # On the wire every call is two streams, whatever its declaration. A lone request is sent as
        # unary, which spares it the thread that gRPC starts to feed a stream.
        path = f"/{_SERVICE.full_name}/{rpc or _METHODS[self._first[0].DESCRIPTOR.full_name].name}"
        if len(self._first) == 1:
            return channel.unary_stream(path)(self._first[0].SerializeToString(), timeout, metadata)
        self._rpc.set_result(channel.stream_stream(path)(self._serialized(), timeout, metadata))
        return self._rpc.result()

    def _serialized(self) -> Iterator[bytes]:
        try:
            for request in itertools.chain(self._first, self._rest):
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
