"""The server that converted graphs live on, and how they leave it."""

import atexit
import contextlib
import os
import queue
import threading
import uuid
import weakref
from typing import Any

from hopwave.client import Client, connect
from hopwave.errors import Error, InvalidArgument, NotFound
from hopwave.graph import Graph

_UNLOAD_SECONDS = 10
_ON, _OFF = ("1", "true", "t", "yes", "y"), ("", "0", "false", "f", "no", "n")


class Session:
    """One process's client. Threads may share it."""

    def __init__(self, address: str | None) -> None:
        self._client = _connect(address)
        self._loaded: set[Graph] = set()
        # The collector may drop a graph while gRPC holds a lock, so it only puts it here.
        self._dropped: queue.SimpleQueue[Graph] = queue.SimpleQueue()
        threading.Thread(target=self._unload_dropped, name="hopwave unloads", daemon=True).start()
        atexit.register(self._close)

    def check(self) -> None:
        """Raises unless the server answers."""
        self._client.describe()

    def load(self, owner: object, edges: object, **options: Any) -> Graph:
        """A graph that stays on the server as long as `owner` lives."""
        graph = self._client.load(f"networkx-{uuid.uuid4().hex}", edges, **options)
        self._loaded.add(graph)
        weakref.finalize(owner, self._dropped.put, graph).atexit = False
        return graph

    def _unload_dropped(self) -> None:
        while True:
            graph = self._dropped.get()
            with contextlib.suppress(Error):
                with contextlib.suppress(NotFound):
                    graph.unload(timeout=_UNLOAD_SECONDS)
                self._loaded.discard(graph)

    def _close(self) -> None:
        """A server that others use outlives this process, and would keep its graphs."""
        if self not in _sessions.values():  # This is a forked child, and they are its parent's.
            return
        with contextlib.suppress(Error), self._client:
            for graph in self._loaded.copy():
                with contextlib.suppress(NotFound):
                    graph.unload(timeout=_UNLOAD_SECONDS)


def _connect(address: str | None) -> Client:
    """With the credentials that the command takes from the environment."""
    if address is None:
        return connect()
    given: dict[str, Any] = {
        name: os.environ.get(f"HOPWAVE_{name.upper()}") or None
        for name in ("token", "tls_ca", "tls_cert", "tls_key")
    }
    tls = os.environ.get("HOPWAVE_TLS", "")
    if tls.lower() not in _ON + _OFF:
        raise InvalidArgument(f"HOPWAVE_TLS takes 1 or 0, not {tls!r}")
    return connect(address, tls=tls.lower() in _ON or None, **given)


_sessions: dict[str | None, Session] = {}
_starting = threading.Lock()


def session() -> Session:
    """That of HOPWAVE_SERVER, or else of a private server, which the first call starts."""
    address = os.environ.get("HOPWAVE_SERVER") or None
    with _starting:
        if address not in _sessions:
            _sessions[address] = Session(address)
        return _sessions[address]


def _start_afresh() -> None:
    global _starting
    _starting = threading.Lock()
    _sessions.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)
