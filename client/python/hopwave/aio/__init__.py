"""The calls for asyncio, over grpc.aio.

    async with hopwave.aio.connect() as client:
        out = await client.scatter_add(src, index)

Cancelling a task cancels its RPC. Reading a graph and copying a large array happen on other
threads, and so do not hold up the event loop.
"""

import asyncio
from collections.abc import Callable, Generator
from typing import Any

from hopwave.aio import _connect
from hopwave.aio._client import Client
from hopwave.aio._connection import AsyncConnection
from hopwave.aio._graph import Graph

__all__ = ["Client", "Graph", "connect"]


class _Connecting:
    """Gives a client, to `await` or to `async with`."""

    def __init__(self, connect: Callable[[], Client]) -> None:
        self._connect = connect

    def __await__(self) -> Generator[Any, None, Client]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> Client:
        self._client = await asyncio.to_thread(self._connect)
        return self._client

    async def __aexit__(self, *exception: object) -> None:
        await self._client.close()


connect = _connect.connecting(_connect.connect, AsyncConnection, _Connecting)
