"""The gRPC channel, and the one path that every call takes over it."""

import itertools
import numbers
import os
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextvars import ContextVar
from typing import Any

import grpc
from google.protobuf.message import Message

from hopwave._streams import M, Reply
from hopwave.errors import BY_STATUS, Error, FailedPrecondition, InvalidArgument
from hopwave.results import Timing, from_message
from hopwave.v1 import hopwave_pb2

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

    def __init__(self, address: str, timeout: float | None) -> None:
        self.timing: ContextVar[Timing | None] = ContextVar("timing", default=None)
        self.version: ContextVar[int | None] = ContextVar("version", default=None)
        self._timeout = _seconds(timeout)
        self._process = os.getpid()
        self._closed = False
        self._channel = grpc.insecure_channel(_target(address), _CHANNEL_OPTIONS)

    def close(self) -> None:
        self._closed = True
        if os.getpid() == self._process:
            self._channel.close()

    def call(
        self, requests: Message | Iterable[Message], kind: type[M], timeout: float | None
    ) -> Reply[M]:
        """Makes the RPC that takes these requests, and reads its reply of this kind."""
        if self._closed:
            raise FailedPrecondition("the client is closed")
        if os.getpid() != self._process:
            raise FailedPrecondition(
                "a client cannot be used after a fork; connect in each process"
            )
        timeout = self._timeout if timeout is None else _seconds(timeout)
        upload = _Upload([requests] if isinstance(requests, Message) else requests)
        rpc = upload.start(self._channel, timeout)
        try:
            if (cancelled := cancel_when.get()) is not None:
                cancelled.add_done_callback(lambda _: rpc.cancel())
            reply = Reply(kind, map(kind.FromString, rpc))
        except grpc.RpcError:
            raise upload.failure or BY_STATUS.get(rpc.code(), Error)(rpc.details()) from None
        finally:
            rpc.cancel()  # After a KeyboardInterrupt, the server should stop too.
        if (timing := getattr(reply.fields, "timing", None)) is not None:
            self.timing.set(from_message(Timing, timing))
        if (version := _version_in(reply.fields)) is not None:
            self.version.set(version)
        return reply


class _Upload:
    """A call's requests. gRPC would log an exception among them and report only UNKNOWN."""

    def __init__(self, requests: Iterable[Message]) -> None:
        self.failure: Exception | None = None
        self._rest = iter(requests)
        self._first = list(itertools.islice(self._rest, 2))
        self._rpc: Future[Any] = Future()

    def start(self, channel: Any, timeout: float | None) -> Any:
        # On the wire every call is two streams, whatever its declaration. A lone request is sent as
        # unary, which spares it the thread that gRPC starts to feed a stream.
        path = f"/{_SERVICE.full_name}/{_METHODS[self._first[0].DESCRIPTOR.full_name].name}"
        if len(self._first) == 1:
            return channel.unary_stream(path)(self._first[0].SerializeToString(), timeout)
        self._rpc.set_result(channel.stream_stream(path)(self._serialized(), timeout))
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
