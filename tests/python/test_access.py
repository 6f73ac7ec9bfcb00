"""Which calls the server lets through, to a plain gRPC client, in each way of guarding it."""

import contextlib
import os
import subprocess
import threading

import grpc
import pytest

import hopwave
from credentials import CLIENT_CA, TLS, TOKENS, Guarded
from hopwave.v1 import features_pb2, hopwave_pb2

SERVICE = hopwave_pb2.DESCRIPTOR.services_by_name["Hopwave"]
RPCS = {method.name: f"/{SERVICE.full_name}/{method.name}" for method in SERVICE.methods}
# By their verbs, so that a new one counts as changing until it is known not to.
READING_VERBS = ("Aggregate", "Bfs", "Describe", "Estimate", "Expand", "Gather", "Get", "List")
READING_VERBS += ("Cheapest", "Choose", "Components", "Paths", "Reach", "Sample", "Scatter")
READING_VERBS += ("Hold", "Release", "Renew")
READING = {rpc for rpc in RPCS if rpc.startswith(READING_VERBS)}
REFLECTION = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
LIST_SERVICES = b"\x3a\x00"
UNKNOWN = ["/hopwave.v1.Hopwave/New", "/other.Service/Bfs"]

UNAUTHENTICATED = grpc.StatusCode.UNAUTHENTICATED
DENIED = grpc.StatusCode.PERMISSION_DENIED
# What a handler says to an empty request.
HANDLED = {grpc.StatusCode.OK, grpc.StatusCode.INVALID_ARGUMENT, grpc.StatusCode.NOT_FOUND}

MODES = {
    "tokens": TOKENS,
    "tokens on a unix socket": TOKENS,
    "tokens over TLS": TLS + TOKENS,
    "certificates": TLS + CLIENT_CA,
    "both": TLS + CLIENT_CA + TOKENS,
}


@pytest.fixture(scope="module")
def servers(ours, tmp_path_factory):
    socket = f"unix:{tmp_path_factory.mktemp('unix')}/s"
    with contextlib.ExitStack() as stack:
        yield {
            mode: stack.enter_context(
                Guarded(ours, *flags, listen=socket if "unix" in mode else "127.0.0.1:0")
            )
            for mode, flags in MODES.items()
        }


class Caller:
    def __init__(self, server, authority, header=None, tls_cert=None, tls_key=None):
        self._metadata = [] if header is None else [("authorization", header)]
        options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
        if TLS[0] in server.flags:
            files = [f and f.read_bytes() for f in (authority / "ca.pem", tls_key, tls_cert)]
            tls = grpc.ssl_channel_credentials(*files)
            self._channel = grpc.secure_channel(server.address, tls, options)
        else:
            self._channel = grpc.insecure_channel(server.address, options)

    def start(self, path, requests=(b"",)):
        return self._channel.stream_stream(path)(iter(requests), 120, self._metadata)

    def status(self, path, requests=(b"",)):
        """A refusal must come with no reply."""
        call, replies = self.start(path, requests), []
        with contextlib.suppress(grpc.RpcError):
            replies.extend(call)
        assert not replies or call.code() == grpc.StatusCode.OK
        return call.code()

    def statuses(self, paths):
        return {self.status(path) for path in paths}


def credentials_of(who, server, authority):
    """Those that this server asks for, as arguments of `connect`."""
    given = {"tls_ca": authority / "ca.pem"} if TLS[0] in server.flags else {}
    given |= {"token": authority.token(who)} if TOKENS[0] in server.flags else {}
    return given | (authority.certificate(who) if CLIENT_CA[0] in server.flags else {})


def caller_as(who, server, authority, **changes):
    given = credentials_of(who, server, authority)
    given.pop("tls_ca", None)
    if "token" in given:
        given["header"] = "Bearer " + given.pop("token")
    return Caller(server, authority, **given | changes)


@pytest.mark.parametrize("mode", MODES)
def test_every_rpc_but_health_refuses_a_missing_credential(mode, servers, ours):
    nobody = Caller(servers[mode], ours)
    assert nobody.statuses([*RPCS.values(), REFLECTION, *UNKNOWN]) == {UNAUTHENTICATED}
    assert list(nobody.start("/grpc.health.v1.Health/Check")) == [b"\x08\x01"]
    watch = nobody.start("/grpc.health.v1.Health/Watch")
    assert next(watch) == b"\x08\x01"
    watch.cancel()


@pytest.mark.parametrize("mode", [mode for mode in MODES if TOKENS[0] in MODES[mode]])
def test_every_rpc_refuses_a_wrong_token(mode, servers, ours, theirs):
    server, right = servers[mode], ours.token("admin")
    stranger = caller_as("admin", server, ours, header=f"Bearer {theirs.token('admin')}")
    assert stranger.statuses([*RPCS.values(), REFLECTION]) == {UNAUTHENTICATED}
    near = [f"Bearer {right[:-1]}", f"Bearer {right}0", f"Basic {right}", right, "Bearer", None]
    for header in near:
        caller = caller_as("admin", server, ours, header=header)
        assert caller.status(RPCS["ListGraphs"]) == UNAUTHENTICATED
    any_case = caller_as("admin", server, ours, header=f"bearer {right}")
    assert any_case.status(RPCS["ListGraphs"]) == grpc.StatusCode.OK


@pytest.mark.parametrize("mode", ["certificates", "both"])
def test_no_rpc_is_reached_with_a_foreign_or_expired_certificate(mode, servers, ours, theirs):
    ours.issue("expired", "/OU=hopwave-admin", days=-1)
    for certificate in (theirs.certificate("admin"), ours.certificate("expired")):
        caller = caller_as("admin", servers[mode], ours, **certificate)
        assert caller.statuses([*RPCS.values(), REFLECTION]) == {grpc.StatusCode.UNAVAILABLE}


@pytest.mark.parametrize("mode", MODES)
def test_a_reader_may_use_every_rpc_that_changes_nothing_and_an_admin_all(mode, servers, ours):
    reader, admin = (caller_as(who, servers[mode], ours) for who in ("reader", "admin"))
    assert len(READING) < len(RPCS)
    for rpc, path in RPCS.items():
        assert reader.status(path) in (HANDLED if rpc in READING else {DENIED}), rpc
        assert admin.status(path) in HANDLED, rpc
    assert reader.statuses(UNKNOWN) == {DENIED}
    assert admin.statuses(UNKNOWN) == {grpc.StatusCode.UNIMPLEMENTED}
    assert SERVICE.full_name.encode() in next(reader.start(REFLECTION, [LIST_SERVICES]))


def test_a_reader_is_refused_before_its_upload_is_read(servers, ours):
    def withheld(*first):
        yield from first
        refused.wait()

    refused = threading.Event()
    reader = caller_as("reader", servers["tokens over TLS"], ours)
    storing = features_pb2.AggregateRequest(graph="g", store_as="y").SerializeToString()
    try:
        assert {reader.status(RPCS[rpc], withheld()) for rpc in RPCS.keys() - READING} == {DENIED}
        assert reader.status(RPCS["Aggregate"], withheld(storing)) == DENIED
    finally:
        refused.set()


@pytest.mark.parametrize("mode", MODES)
def test_only_an_admin_may_store_an_aggregate(mode, servers, ours):
    server = servers[mode]
    with (
        hopwave.connect(server.address, **credentials_of("admin", server, ours)) as admin,
        hopwave.connect(server.address, **credentials_of("reader", server, ours)) as reader,
    ):
        admin.load("g", [[0], [1]]).put_features("x", [1.0, 2.0])
        assert reader.graph("g").aggregate("x").tolist() == [0, 1]
        with pytest.raises(hopwave.PermissionDenied, match="store_as needs the admin role"):
            reader.graph("g").aggregate("x", store_as="x")
        assert reader.graph("g").get_features("x").tolist() == [1, 2]
        admin.graph("g").aggregate("x", store_as="x")
        assert reader.graph("g").get_features("x").tolist() == [0, 1]


@pytest.mark.parametrize(
    ("subject", "admin"),
    [
        ("/OU=hopwave-admin", True),
        ("/CN=a/OU=ops/OU=hopwave-admin/O=b", True),
        ("/CN=a+OU=hopwave-admin", True),
        (r"/OU=hopwave-admin/CN=a\\", True),
        ("/CN=hopwave-admin", False),
        ("/OU=hopwave-admins", False),
        ("/CN=a,OU=hopwave-admin", False),
        (r"/CN=a\\,OU=hopwave-admin", False),
        (r"/CN=a\+OU=hopwave-admin", False),
    ],
)
def test_only_the_unit_hopwave_admin_makes_a_certificate_an_admins(subject, admin, servers, ours):
    ours.issue("other", subject)
    caller = Caller(servers["certificates"], ours, **ours.certificate("other"))
    assert caller.status(RPCS["ListGraphs"]) == grpc.StatusCode.OK
    assert caller.status(RPCS["UnloadGraph"]) in (HANDLED if admin else {DENIED})


def test_with_tokens_and_certificates_both_are_needed_and_the_token_gives_the_role(servers, ours):
    def unloading(token, **certificate):
        caller = Caller(servers["both"], ours, f"Bearer {ours.token(token)}", **certificate)
        return caller.status(RPCS["UnloadGraph"])

    assert unloading("admin") == UNAUTHENTICATED
    assert unloading("reader", **ours.certificate("admin")) == DENIED
    assert unloading("admin", **ours.certificate("reader")) in HANDLED


@pytest.mark.parametrize("mode", MODES)
def test_the_servers_own_health_check_gets_through(mode, servers, ours):
    words = ["hopwave-server", "--check-health", "--listen", servers[mode].address, *MODES[mode]]
    assert subprocess.run(words, cwd=ours.folder, timeout=120).returncode == 0


def test_refusals_are_logged_and_tokens_are_not_even_when_grpc_is_traced(ours, theirs):
    tokens = [ours.token("admin"), ours.token("reader"), theirs.token("admin")]
    tracing = {**os.environ, "GRPC_TRACE": "all", "GRPC_VERBOSITY": "DEBUG"}
    with Guarded(ours, *TOKENS, "--log-level", "debug", env=tracing) as server:
        calls = [Caller(server, ours, f"Bearer {t}").start(RPCS["UnloadGraph"]) for t in tokens]
        said = "".join(call.details() for call in calls)
        log = server.log()
    assert "the token is read-only" in log
    assert "does not know the call's token" in log
    assert [token for token in tokens if token[:16] in log + said] == []
