"""Credentials in the Python package, and in the command, which is built on the C++ client."""

import asyncio
import os
import subprocess
import traceback
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import hopwave
from credentials import CLIENT_CA, TLS, TOKENS, Guarded
from support import refused


@pytest.fixture(scope="module")
def strict(ours):
    with Guarded(ours, *TLS, *CLIENT_CA, *TOKENS) as server:
        yield server


@pytest.fixture(scope="module")
def plain(ours):
    with Guarded(ours, *TOKENS) as server:
        yield server


@pytest.fixture(scope="module")
def misnamed(ours):
    """At an address that its certificate lacks."""
    with Guarded(ours, *TLS, listen="127.0.0.2:0") as server:
        yield server


def arguments(who, authority):
    given = {"token": authority.token(who), "tls_ca": authority / "ca.pem"}
    return given | authority.certificate(who)


def variables(given):
    """The command's, for these arguments of `connect`."""
    return {f"HOPWAVE_{name.upper()}": str(value) for name, value in given.items()}


def run(*words, **environment):
    done = subprocess.run(
        ["hopwave", *words],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    return done.returncode, done.stdout + done.stderr


def test_python_sends_its_credentials_with_every_kind_of_call(strict, ours):
    edges = np.arange(600_000).reshape(2, -1)  # Several messages.
    with (
        hopwave.connect(strict.address, **arguments("admin", ours)) as admin,
        hopwave.connect(strict.address, **arguments("reader", ours)) as reader,
    ):
        admin.load("wide", edges)
        graph = reader.graph("wide")
        assert graph.reach([0], [300_000]).hops.tolist() == [1]
        assert graph.bfs(0).vertices.tolist() == [0, 300_000]
        with pytest.raises(hopwave.PermissionDenied, match=r"LoadGraph .* use an admin token"):
            reader.load("wide", edges)
        admin.graph("wide").unload()


def test_asyncio_does_too(strict, ours):
    async def main():
        async with hopwave.aio.connect(strict.address, **arguments("reader", ours)) as reader:
            assert (await reader.scatter_add([[1], [2]], [0, 0])).tolist() == [[3]]
            with pytest.raises(hopwave.PermissionDenied):
                await reader.load("g", [[0], [1]])
        async with hopwave.aio.connect(strict.address, tls_ca=ours / "ca.pem") as nobody:
            with pytest.raises(hopwave.Unauthenticated, match="needs a client certificate"):
                await nobody.graphs()

    asyncio.run(main())


def test_the_command_takes_options_over_variables(strict, ours, theirs, tmp_path):
    (tmp_path / "edges").write_text("0 1\n" * 600_000)  # Several messages.
    load = ["load", "g", tmp_path / "edges", "--server", strict.address]
    options = ["--token-file", ours / "admin.token", "--tls-ca", ours / "ca.pem"]
    options += ["--tls-cert", ours / "admin.pem", "--tls-key", ours / "admin.key"]
    assert run(*load, *options, **variables(arguments("admin", theirs)))[0] == 0

    reader = variables(arguments("reader", ours))
    assert run("bfs", "g", "--source", "0", "--server", strict.address, **reader)[0] == 0
    status, said = run(*load, **reader)
    assert (status, "LoadGraph needs the admin role" in said) == (1, True)
    status, said = run(*load, **reader | {"HOPWAVE_TOKEN": ""})
    assert (status, "needs a token" in said, "HOPWAVE_TOKEN" in said) == (1, True, True)


def test_a_reader_may_aggregate_a_stored_matrix_but_not_a_file(plain, ours, tmp_path):
    with hopwave.connect(plain.address, token=ours.token("admin")) as admin:
        admin.load("g", [[0], [1]]).put_features("x", [1.0, 2.0])
    np.save(tmp_path / "x.npy", [1.0, 2.0])
    options = ["--server", plain.address, "--token-file", ours / "reader.token"]
    options += ["--output", tmp_path / "y.npy"]
    assert run("aggregate", "g", "x", *options)[0] == 0
    assert np.load(tmp_path / "y.npy").tolist() == [0, 1]
    status, said = run("aggregate", "g", tmp_path / "x.npy", *options)
    assert (status, said.count("\n"), "name a matrix that is stored" in said) == (1, 1, True)


def test_tls_works_over_a_unix_socket(ours, tmp_path):
    with Guarded(ours, *TLS, listen=f"unix:{tmp_path}/s") as server:
        with hopwave.connect(server.address, tls_ca=ours / "ca.pem") as client:
            assert client.graphs() == []
        assert run("list", "--server", server.address, "--tls-ca", ours / "ca.pem")[0] == 0


def test_a_disagreement_about_tls_comes_with_its_remedy(strict, plain, misnamed, ours, theirs):
    ca = {"tls_ca": ours / "ca.pem"}
    cases = [  # With what Python and the command say.
        (strict, {}, "pass tls=True", "connect with TLS"),
        (plain, ca, "does not seem to use TLS", "the server does not use TLS"),
        (strict, {"tls": True}, "CA is unknown", "unknown CA"),
        (strict, {"tls_ca": theirs / "ca.pem"}, "CA is unknown", "unknown CA"),
        (strict, ca | theirs.certificate("admin"), "--tls-client-ca", "--tls-client-ca"),
        (misnamed, ca, "does not name this host", "does not name this host"),
    ]

    def check(server, given, from_python, from_command):
        with (
            hopwave.connect(server.address, **given) as client,
            pytest.raises(hopwave.Unavailable, match=from_python),
        ):
            client.graphs()
        status, said = run("list", "--server", server.address, **variables(given))
        assert (status, said.count("\n"), from_command in said) == (1, 1, True), said

    # At once, since the command gives each server some seconds to start.
    with ThreadPoolExecutor(len(cases)) as pool:
        list(pool.map(lambda case: check(*case), cases))


def test_a_token_goes_in_clear_text_only_to_loopback(plain, ours):
    token, port = ours.token("reader"), plain.address.split(":")[1]
    with hopwave.connect(f"localhost:{port}", token=token + "\n") as client:
        client.graphs()
    assert run("list", "--server", f"localhost:{port}", HOPWAVE_TOKEN=token)[0] == 0
    # It is not a loopback address, though Linux would take the call to the same server.
    with refused("clear text"):
        hopwave.connect(f"0.0.0.0:{port}", token=token)
    status, said = run("list", "--server", f"0.0.0.0:{port}", HOPWAVE_TOKEN=token)
    assert (status, "clear text" in said) == (2, True)


def test_python_shows_no_token(plain, theirs):
    token = theirs.token("admin")
    shown = []

    def fail(kind, call, *arguments, **options):
        with pytest.raises(kind) as failure:
            call(*arguments, **options)
        shown.extend(traceback.format_exception(failure.value))

    with hopwave.connect(plain.address, token=token) as client:
        fail(hopwave.Unauthenticated, client.graphs)
        shown += [repr(client), repr(client._connection), repr(client._connection._credentials)]
    for bad in (f"admin {token}", f"{token}\u00e9", token.encode()):
        fail(hopwave.InvalidArgument, hopwave.connect, plain.address, token=bad)
    fail(hopwave.InvalidArgument, hopwave.connect, token=token)
    assert token not in "".join(shown)


def test_the_command_shows_no_token(plain, ours):
    token = ours.token("admin")
    for options, environment, expected, cause in [
        (["--token", token], {}, 2, "give the token in HOPWAVE_TOKEN"),
        ([f"--token={token}"], {}, 2, "give the token in HOPWAVE_TOKEN"),
        (["--token-file", token], {}, 1, "No such file"),
        (["--token-file", ours / "tokens"], {}, 1, "one token alone"),
        ([], {"HOPWAVE_TOKEN": f"Bearer {token}"}, 2, "give it alone"),
        ([], {"HOPWAVE_TOKEN": f"{token}0"}, 1, "does not know"),
    ]:
        status, said = run("list", "--server", plain.address, *options, **environment)
        assert (status, cause in said, token in said) == (expected, True, False), said


def test_tls_files_are_checked_before_any_call(strict, ours):
    ours.run("openssl pkey -in admin.key -aes128 -passout pass:secret -out hidden.key")
    cert = {"tls_cert": ours / "admin.pem"}
    for given, from_python, from_command in [
        (cert, "go together", "go together"),
        ({"tls_ca": ours / "absent"}, "No such file", "the CA file: No such file"),
        ({"tls_ca": ours / "ca.key"}, "tls_ca must be a PEM file", "holds no certificate"),
        (cert | {"tls_key": ours / "reader.key"}, "issued for", "issued for"),
        (cert | {"tls_key": ours / "hidden.key"}, "has a password", "has a password"),
        ({"tls": "ca.pem"}, "goes in tls_ca", "HOPWAVE_TLS takes 1 or 0"),
    ]:
        with pytest.raises(hopwave.Error, match=from_python):
            hopwave.connect(strict.address, **given)
        assert from_command in run("list", "--server", strict.address, **variables(given))[1]
    with refused("do not apply with tls=False"):
        hopwave.connect(strict.address, tls=False, tls_ca=ours / "ca.pem")


def test_a_private_server_takes_no_credentials_and_no_variables(ours, monkeypatch):
    meant_for_others = variables(arguments("admin", ours))
    meant_for_others["HOPWAVE_SERVER_TOKEN_FILE"] = str(ours / "tokens")
    for name, value in meant_for_others.items():
        monkeypatch.setenv(name, value)
    with hopwave.connect(devices="cpu") as client:
        assert client.graphs() == []
    assert run("info", "--devices", "cpu", "--server", "")[0] == 0
    status, said = run("info", "--tls", "--server", "")
    assert (status, "--tls is for a server that is already running" in said) == (2, True)
