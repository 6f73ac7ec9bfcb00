"""From the arguments of `connect` to a connection, and to the private server if there is one."""

import functools
import inspect
from collections.abc import Callable
from typing import Concatenate, ParamSpec

from hopwave._arguments import refuse_given, text
from hopwave._connection import Connection, R
from hopwave._credentials import Credentials, File
from hopwave._private_server import PrivateServer
from hopwave.aio._client import Client

P = ParamSpec("P")


def connect(
    kind: type[Connection],
    address: str | None = None,
    devices: str | None = None,
    *,
    threads: int | None = None,
    memory_limit: str | int | None = None,
    timeout: float | None = None,
    token: str | None = None,
    tls: bool | None = None,
    tls_ca: File | None = None,
    tls_cert: File | None = None,
    tls_key: File | None = None,
) -> Client:
    """A client of the server at HOST:PORT or unix:PATH, which is first reached by the first call.

    With no address it starts a private hopwave-server from PATH, which ends with the client.
    `devices`, `threads` and `memory_limit` are that server's flags. `timeout`, in seconds, is for
    each call that gives none of its own.

    `token` goes with each call, and without TLS only to loopback or a unix socket. `tls_ca` is a
    PEM file that replaces the system's CAs, and `tls_cert` and `tls_key` are the client's own. Each
    of the three turns `tls` on.
    """
    credentials = Credentials(token, tls, tls_ca, tls_cert, tls_key)
    options = {"devices": devices, "threads": threads, "memory_limit": memory_limit}
    if address is not None:
        refuse_given("to a server that is already running", **options)
        return Client(kind(text(address, "address"), timeout, credentials), None)
    refuse_given("to a private server; give an address", **vars(credentials) | {"tls": tls or None})
    given = {name: value for name, value in options.items() if value is not None}
    server = PrivateServer([f"--{name.replace('_', '-')}={value}" for name, value in given.items()])
    try:
        return Client(kind(server.address, timeout, credentials), server)
    except BaseException:
        server.stop()
        raise


def connecting(
    opener: Callable[Concatenate[type[Connection], P], Client],
    kind: type[Connection],
    finish: Callable[[Callable[[], Client]], R],
) -> Callable[P, R]:
    """`connect` for one kind of connection, with its signature and documentation."""

    @functools.wraps(opener)
    def of_kind(*args: P.args, **kwargs: P.kwargs) -> R:
        return finish(lambda: opener(kind, *args, **kwargs))

    signature = inspect.signature(functools.partial(opener, kind))
    vars(of_kind)["__signature__"] = signature
    return of_kind
