"""The one path that every call takes.

Calls are written once, as coroutines. On a blocking connection they never suspend, and `finish`
runs them with no event loop.
"""

import abc
import functools
import itertools
import numbers
import os
import re
import threading
import time
import weakref
from collections.abc import Callable, Coroutine, Iterator
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from typing import Any, ClassVar, Protocol, TypeVar

import grpc
from google.protobuf import descriptor_pb2
from google.protobuf.message import Message

from hopwave._credentials import Credentials, Metadata
from hopwave._ids import OutgoingIds
from hopwave._regions import when_freed
from hopwave._sharing import SharedCall, Sharing
from hopwave._streams import M, Reply, fill, stream
from hopwave._tensors import OutgoingTensor, Tensor
from hopwave.errors import BY_STATUS, Error, FailedPrecondition, InvalidArgument
from hopwave.results import Timing
from hopwave.v1 import hopwave_pb2

R = TypeVar("R")

# One message, or a stream of them, of which any but the first may be serialised already.
Requests = Message | Iterator[Message | bytes]
Take = Callable[[bytes], None]

_SERVICE = hopwave_pb2.DESCRIPTOR.services_by_name["Hopwave"]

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


def finish(coroutine: Coroutine[Any, Any, R]) -> R:
    """Runs one that never suspends."""
    try:
        coroutine.send(None)
    except StopIteration as done:
        result: R = done.value
        return result
    raise AssertionError("a blocking call was suspended")


class Link:
    """One channel. It closes when nothing uses it."""

    def __init__(self, channel: Any, loop: object) -> None:
        self.channel = channel
        self.loop = loop
        self.opened = time.monotonic()
        self.failed = False
        self._stubs: dict[tuple[str, str], Any] = {}

    def stub(self, form: str, rpc: str) -> Any:
        """On the wire every call is two streams, so `form` need not be the one that is declared."""
        if (form, rpc) not in self._stubs:
            self._stubs[form, rpc] = getattr(self.channel, form)(f"/{_SERVICE.full_name}/{rpc}")
        return self._stubs[form, rpc]


class Connection(abc.ABC):
    """Threads, or tasks, may share one."""

    _API: ClassVar[Any]
    _OPTIONS: ClassVar[list[tuple[str, Any]]] = []

    def __init__(self, address: str, timeout: float | None, credentials: Credentials) -> None:
        self.address = address
        self.timing: ContextVar[Timing | None] = ContextVar("timing", default=None)
        self.knows_columns = False  # The server has said so.
        self.version: ContextVar[int | None] = ContextVar("version", default=None)
        self._timeout = _seconds(timeout)
        self._process = os.getpid()
        self._closed = False
        target = _target(address)
        self._credentials = credentials
        self._metadata = credentials.metadata(address)
        self._open = credentials.opener(self._API, target, _CHANNEL_OPTIONS + self._OPTIONS)
        self._link: Link | None = None
        self._links: weakref.WeakSet[Link] = weakref.WeakSet()  # Earlier ones may still have calls.
        self._relinking = threading.Lock()
        self.sharing = Sharing(address)
        when_freed(self, _close_sharing, self.sharing, self._process)

    @abc.abstractmethod
    async def aside(self, work: Callable[[], R]) -> R:
        """Runs long work where it holds up no event loop."""

    @abc.abstractmethod
    def waiter(self) -> Callable[[Coroutine[Any, Any, R]], R]:
        """What such work runs a call with."""

    @abc.abstractmethod
    def repeat(
        self, call: Callable[[], Coroutine[Any, Any, None]], seconds: float
    ) -> Callable[[], object]:
        """Makes a call again and again in the background, until the result is called."""

    @abc.abstractmethod
    def _loop(self) -> object:
        """What a channel belongs to."""

    @abc.abstractmethod
    async def _close(self, links: list[Link]) -> None: ...

    @abc.abstractmethod
    async def _ask(
        self, link: Link, rpc: str, request: bytes, timeout: float | None, metadata: Metadata
    ) -> bytes:
        """A call of one message each way, which is the cheapest."""

    @abc.abstractmethod
    async def _stream(
        self,
        link: Link,
        rpc: str,
        requests: bytes | Iterator[bytes],
        timeout: float | None,
        metadata: Metadata,
        take: Take,
    ) -> None:
        """Any other. An exception among the requests cancels the call, and is raised."""

    async def close(self) -> None:
        self._closed = True
        if os.getpid() == self._process:
            with self._relinking:
                links = list(self._links)
            await self._close(links)
            self.sharing.close()

    def check_usable(self) -> None:
        if self._closed:
            raise FailedPrecondition("the client is closed")
        if os.getpid() != self._process:
            raise FailedPrecondition(
                "a client cannot be used after a fork; connect in each process"
            )

    def countdown(self, timeout: float | None) -> Callable[[], float | None]:
        """What gives the time that is left, for several RPCs that share one timeout."""
        seconds = self._timeout if timeout is None else _seconds(timeout)
        start = time.monotonic()
        return lambda: None if seconds is None else max(0.0, start + seconds - time.monotonic())

    async def call(
        self, requests: Requests, kind: type[M], timeout: float | None, rpc: str | None = None
    ) -> Reply[M]:
        """Makes the RPC that replies with this kind. `rpc` names it, where more than one does."""
        reply = Reply(kind, {})
        await self.exchange(requests, kind, timeout, reply.take, rpc)
        return self._noted(reply)

    async def share(
        self,
        first: Message,
        kind: type[M],
        timeout: float | None,
        rpc: str | None = None,
        **bulk: Tensor | OutgoingIds | None,
    ) -> Reply[M]:
        """The same, for one whose tensors and large results may go through shared memory."""
        fields: dict[str, OutgoingTensor | OutgoingIds] = {}
        large = []
        for name, value in bulk.items():
            if isinstance(value, Tensor):
                fields[name] = tensor = OutgoingTensor(value)
                large += [tensor] if len(tensor) >= self.sharing.least_bytes else []
            elif value is not None:
                fields[name] = value
        with self.sharing_call(offers=bool(large)) as shared:
            if shared and large:
                time_left = self.countdown(timeout)
                await self.aside(lambda: _offer(shared, large))
                timeout = time_left()
            rest = fill(first, fields)
            requests = stream(first, rest) if rest else first
            reply = Reply(kind, shared.loans if shared else {})
            await self.exchange(requests, kind, timeout, reply.take, rpc, shared)
        return self._noted(reply)

    def sharing_call(self, offers: bool = False) -> AbstractContextManager[SharedCall | None]:
        self.check_usable()
        return self.sharing.begin(offers=offers) or nullcontext()

    def _noted(self, reply: Reply[M]) -> Reply[M]:
        fields: Any = reply.fields
        names = fields.DESCRIPTOR.fields_by_name
        if "timing" in names:
            self.timing.set(Timing(fields.timing.elapsed_ms, fields.timing.kernel_ms))
        if "graph_version" in names:
            self.version.set(fields.graph_version)
        elif "graph" in names:
            self.version.set(fields.graph.version)
        return reply

    async def exchange(
        self,
        requests: Requests,
        kind: type[Message],
        timeout: float | None,
        take: Take,
        rpc: str | None = None,
        shared: SharedCall | None = None,
    ) -> None:
        """As `call`, and hands each message of the reply to `take`, unparsed."""
        self.check_usable()
        timeout = self._timeout if timeout is None else _seconds(timeout)
        metadata = (*self._metadata, shared.header) if shared else self._metadata
        rpc, streams = _method(kind.DESCRIPTOR, rpc)
        link = self._link
        if link is None or link.failed or link.loop is not self._loop():
            link = self._fresh_link()
        raw = requests.SerializeToString() if isinstance(requests, Message) else _upload(requests)
        try:
            if streams or not isinstance(raw, bytes):
                await self._stream(link, rpc, raw, timeout, metadata, take)
            else:
                take(await self._ask(link, rpc, raw, timeout, metadata))
        except KeyboardInterrupt:
            self._link = None  # It may have come while gRPC held the channel's lock.
            raise

    def _fresh_link(self) -> Link:
        """A failed channel fails every call until it tries again, which can be minutes away."""
        with self._relinking:
            self.check_usable()
            link = self._link
            if (
                link is None
                or link.loop is not self._loop()
                or (link.failed and time.monotonic() - link.opened > _SHORTEST_LIFE)
            ):
                link = self._link = Link(self._open(), self._loop())
                self._links.add(link)
            return link

    def _error_of(self, link: Link, code: grpc.StatusCode, details: str | None) -> Error:
        link.failed |= code == grpc.StatusCode.UNAVAILABLE
        return BY_STATUS.get(code, Error)(self._credentials.explain(details or ""))


class Connected(Protocol):
    """A client, as its graphs see it."""

    _connection: Connection


def _close_sharing(sharing: Sharing, process: int) -> None:
    if os.getpid() == process:
        sharing.close()


def _offer(shared: SharedCall, tensors: list[OutgoingTensor]) -> None:
    for tensor in tensors:
        if place := shared.offer(tensor):
            tensor.description.shared.CopyFrom(place)


@functools.cache
def _method(reply: Any, rpc: str | None) -> tuple[str, bool]:
    """Its name, and whether its reply streams."""
    (method,) = (
        method
        for method in _SERVICE.methods
        if method.output_type is reply and rpc in (None, method.name)
    )
    described = descriptor_pb2.MethodDescriptorProto()
    method.CopyToProto(described)
    return method.name, described.server_streaming


def _upload(requests: Iterator[Message | bytes]) -> bytes | Iterator[bytes]:
    """A request that is marked as the last goes alone, and so needs no thread to feed it."""
    first = next(requests)
    raw = (
        one if isinstance(one, bytes) else one.SerializeToString()
        for one in itertools.chain([first], requests)
    )
    return next(raw) if getattr(first, "last", False) else raw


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
