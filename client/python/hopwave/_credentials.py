"""A token and TLS files, and the channel that uses them."""

import contextlib
import ipaddress
import os
import re
import ssl
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NoReturn

import grpc

from hopwave._arguments import open_file, text
from hopwave.errors import InvalidArgument

File = str | os.PathLike[str]
Metadata = tuple[tuple[str, str], ...]

_BYTE_ORDER_MARK = "\ufeff"
_LONGEST_FILE = 4 << 20


@dataclass(frozen=True)
class Credentials:
    """As `connect` takes them."""

    token: str | None = field(default=None, repr=False)
    tls: bool | None = None
    tls_ca: File | None = None
    tls_cert: File | None = None
    tls_key: File | None = None

    def __post_init__(self) -> None:
        if self.tls not in (None, True, False):
            raise InvalidArgument("tls must be True or False; a CA's file goes in tls_ca")
        if (self.tls_cert is None) != (self.tls_key is None):
            raise InvalidArgument("tls_cert and tls_key go together; give both")
        if self.tls is False and self.uses_tls:
            raise InvalidArgument("tls_ca, tls_cert and tls_key do not apply with tls=False")

    @property
    def uses_tls(self) -> bool:
        return bool(self.tls) or self.tls_ca is not None or self.tls_cert is not None

    def metadata(self, address: str) -> Metadata:
        """For each call."""
        if self.token is None:
            return ()
        token = text(self.token, "token").removeprefix(_BYTE_ORDER_MARK).strip()
        if not re.fullmatch(r"[!-~]+", token):
            raise InvalidArgument(
                "a token is one word of printable ASCII; give it alone, with no role or `Bearer`"
            )
        if not self.uses_tls and not _is_local(address):
            raise InvalidArgument(
                "a token goes in clear text only to loopback or a unix socket; "
                "pass tls=True or tls_ca, or no token"
            )
        return (("authorization", f"Bearer {token}"),)

    def opener(self, api: Any, target: str, options: list[tuple[str, Any]]) -> Callable[[], Any]:
        """Reads the files once, for any number of channels. `api` is grpc or grpc.aio."""
        if not self.uses_tls:
            return lambda: api.insecure_channel(target, options)
        roots = _read(self.tls_ca, "tls_ca")
        key, chain = _read(self.tls_key, "tls_key"), _read(self.tls_cert, "tls_cert")
        self._check_files()
        if target.startswith("unix:"):
            # The name that the server's certificate must have. gRPC would ask for the path.
            options = [*options, ("grpc.default_authority", "localhost")]
        tls = grpc.ssl_channel_credentials(roots, key, chain)
        return lambda: api.secure_channel(target, tls, options)

    def _check_files(self) -> None:
        """gRPC would only log what is wrong with one."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            if self.tls_ca is not None:
                context.load_verify_locations(self.tls_ca)
        except ssl.SSLError:
            raise InvalidArgument("tls_ca must be a PEM file of whole certificates") from None
        try:
            if self.tls_cert is not None:
                context.load_cert_chain(self.tls_cert, self.tls_key, _refuse_password)
        except ssl.SSLError:
            raise InvalidArgument(
                "tls_cert must be a PEM file with a certificate, and tls_key one with the key that "
                "it was issued for"
            ) from None

    def explain(self, details: str) -> str:
        """Adds the remedy to a failure to agree about TLS, which gRPC gives only in words."""
        if not details.startswith("failed to connect"):
            return details
        hung_up = re.search("Socket closed|Connection reset|Broken pipe|End of TCP", details)
        if re.search("is not in peer certificate|Hostname Verification", details):
            remedy = "the server's certificate does not name this host; use a name that it has"
        elif "CERTIFICATE_VERIFY_FAILED" in details:
            remedy = (
                "the server's certificate has expired, or its CA is unknown; pass that as tls_ca"
            )
        elif "andshake" in details and self.uses_tls:
            remedy = "the server does not seem to use TLS; connect without tls and tls_ca"
        elif hung_up and not self.uses_tls:
            remedy = "the server hung up at once; if it is up and uses TLS, pass tls=True or tls_ca"
        elif hung_up and self.tls_cert is not None:
            remedy = (
                "the server hung up; check that tls_cert is in date and from its --tls-client-ca"
            )
        else:
            return details
        return f"{remedy} ({details})"


def _is_local(address: str) -> bool:
    """By its spelling alone: a name may resolve elsewhere by the time that gRPC asks."""
    host = address.rpartition(":")[0]
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    return host == "localhost" or address.startswith("unix:")


def _read(path: File | None, name: str) -> bytes | None:
    if path is None:
        return None
    if not isinstance(path, str | os.PathLike) or "-----BEGIN" in os.fspath(path):
        raise InvalidArgument(f"{name} must be the path of a PEM file")
    with open_file(os.fspath(path)) as file:
        return file.read(_LONGEST_FILE).removeprefix(_BYTE_ORDER_MARK.encode())


def _refuse_password() -> NoReturn:
    raise InvalidArgument("tls_key has a password; remove that with `openssl pkey`")
