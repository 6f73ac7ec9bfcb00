"""Holding one version of a graph on the server, under a lease."""

import contextlib
import itertools
from collections.abc import AsyncIterator, Iterable, Iterator
from typing import TypeVar

from hopwave._connection import Connection
from hopwave.errors import Error, Unimplemented
from hopwave.v1 import changes_pb2

Part = TypeVar("Part")

# A server that does not answer lets the snapshot go by itself.
_RELEASE_SECONDS = 2


@contextlib.asynccontextmanager
async def held(
    connection: Connection, graph: str, timeout: float | None, lease: float = 0
) -> AsyncIterator[str]:
    """Gives the snapshot's name."""
    request = changes_pb2.HoldSnapshotRequest(graph=graph, lease_seconds=lease)
    reply = (await connection.call(request, changes_pb2.HoldSnapshotResponse, timeout)).fields
    pause = reply.lease_seconds / 3

    async def renew() -> None:
        with contextlib.suppress(Error):  # If it is lost, the next call that names it says so.
            renewal = changes_pb2.RenewSnapshotRequest(snapshot=reply.snapshot)
            await connection.call(renewal, changes_pb2.RenewSnapshotResponse, pause)

    stop = connection.repeat(renew, pause)
    try:
        yield reply.snapshot
    finally:
        stop()
        with contextlib.suppress(Error):
            release = changes_pb2.ReleaseSnapshotRequest(snapshot=reply.snapshot)
            await connection.call(release, changes_pb2.ReleaseSnapshotResponse, _RELEASE_SECONDS)


@contextlib.asynccontextmanager
async def on_one_version(
    connection: Connection, graph: str, parts: Iterable[Part], timeout: float | None
) -> AsyncIterator[tuple[str, Iterator[Part]]]:
    """Gives what the parts of a batch are to call the graph, and the parts."""
    rest = iter(parts)
    first = list(itertools.islice(rest, 2))
    async with contextlib.AsyncExitStack() as stack:
        if len(first) > 1:
            with contextlib.suppress(Unimplemented):  # The caller compares the versions.
                graph = await stack.enter_async_context(held(connection, graph, timeout))
        yield graph, itertools.chain(first, rest)
