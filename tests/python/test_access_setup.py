"""What the server makes of its access flags and their files as it starts."""

import subprocess

import pytest

import hopwave
from credentials import CLIENT_CA, TLS, TOKENS, Guarded

SECRET = "0123456789abcdef-secret"
OTHER = "fedcba9876543210-secret"


def refusal(authority, *flags):
    words = ["hopwave-server", "--devices", "cpu", *flags]
    words += [] if "--listen" in flags else ["--listen", "127.0.0.1:0"]
    done = subprocess.run(words, cwd=authority.folder, capture_output=True, text=True, timeout=60)
    assert done.stdout == ""
    return done.returncode, done.stderr


@pytest.mark.parametrize("flags", [[], TLS, TOKENS])
def test_it_will_not_listen_beyond_loopback_with_less_than_tls_and_a_credential(flags, ours):
    status, said = refusal(ours, *flags, "--listen", "0.0.0.0:0")
    assert status == 2
    assert all(words in said for words in ("beyond loopback", "--tls-cert", "--insecure"))


@pytest.mark.parametrize("flags", [TLS + TOKENS, TLS + CLIENT_CA, [*TOKENS, "--insecure"]])
def test_it_listens_beyond_loopback_with_them_or_with_insecure_and_still_checks(flags, ours):
    tls_ca = ours / "ca.pem" if TLS[0] in flags else None
    with Guarded(ours, *flags, listen="0.0.0.0:0") as server:
        address = server.address.replace("0.0.0.0", "127.0.0.1")
        with (
            hopwave.connect(address, tls_ca=tls_ca) as client,
            pytest.raises(hopwave.Unauthenticated),
        ):
            client.graphs()


@pytest.mark.parametrize("flags", [TLS[:2], TLS[2:], CLIENT_CA])
def test_half_of_tls_is_bad_usage(flags, ours):
    status, said = refusal(ours, *flags)
    assert status == 2
    assert "--tls-cert and --tls-key" in said


@pytest.fixture(scope="module")
def faulty(ours):
    ours.issue("old", "/CN=old", days=-1)
    ours.run(
        "openssl pkey -in server.key -aes128 -passout pass:secret -out locked.key;"
        "openssl x509 -in server.pem -outform der -out server.der;"
        "head -c 100 server.key >cut.key; (cat ca.pem; head -c 300 ca.pem) >cut.pem; : >empty"
    )
    return ours


@pytest.mark.parametrize(
    ("flag", "file", "cause"),
    [
        ("--tls-cert", "absent", "No such file"),
        ("--tls-cert", ".", "Is a directory"),
        ("--tls-cert", "empty", "holds no certificate"),
        ("--tls-cert", "server.key", "holds no certificate"),
        ("--tls-cert", "server.der", "as PEM"),
        ("--tls-cert", "old.pem", "has expired"),
        ("--tls-key", "absent", "No such file"),
        ("--tls-key", "server.pem", "no whole private key"),
        ("--tls-key", "cut.key", "no whole private key"),
        ("--tls-key", "locked.key", "has a password"),
        ("--tls-key", "admin.key", "not the key of the first certificate"),
        ("--tls-client-ca", "cut.pem", "certificate 2 in it is cut off"),
        ("--tls-client-ca", "/dev/zero", "over 4 MiB"),
    ],
)
def test_a_tls_file_that_is_no_use_is_named_with_the_cause(flag, file, cause, faulty):
    flags = TLS + CLIENT_CA
    flags[flags.index(flag) + 1] = file
    status, said = refusal(faulty, *flags)
    assert status == 1
    assert f'{flag} "{file}"' in said
    assert cause in said


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"# none yet\n", "lists no token"),
        (SECRET.encode(), "line 1 is neither"),
        (f"\r\n{SECRET} admin".encode(), "line 2 is neither"),
        (f"admin {SECRET} {OTHER}".encode(), "line 1 is neither"),
        (b"admin secret", "16 to 4096 printable"),
        (f"admin \u201c{SECRET}\u201d".encode(), "16 to 4096 printable"),
        (f"read-only {SECRET}\nadmin {SECRET}".encode(), "line 2 repeats"),
        (f"admin {SECRET}".encode("utf-16"), "UTF-16"),
    ],
)
def test_a_bad_token_file_is_refused_and_not_repeated(content, cause, ours, tmp_path):
    (tmp_path / "t").write_bytes(content)
    status, said = refusal(ours, "--token-file", tmp_path / "t")
    assert status == 1
    assert cause in said
    assert "secret" not in said.replace(str(tmp_path), "")


def test_a_secret_that_is_given_in_place_of_its_file_is_not_repeated(ours):
    status, said = refusal(ours, "--token-file", SECRET)
    assert (status, "No such file" in said, SECRET in said) == (1, True, False)
    key = (ours / "server.key").read_text()
    status, said = refusal(ours, *TLS[:2], f"--tls-key={key}")
    assert (status, "not its contents" in said, key.splitlines()[1] in said) == (2, True, False)


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_files_work_as_other_systems_save_them(newline, ours, tmp_path):
    def saved(name, text, newline="\r\n"):
        (tmp_path / name).write_text(text.rstrip(), "utf-8-sig", newline=newline)
        return tmp_path / name

    def copy(name):
        return saved(name, (ours / name).read_text())

    lines = f"# Loaders\n\n  admin\t{SECRET}  # nightly\nread-only  {OTHER}\n"
    flags = [word if word.startswith("--") else copy(word) for word in TLS + CLIENT_CA]
    files = {
        "tls_ca": copy("ca.pem"),
        "tls_cert": copy("reader.pem"),
        "tls_key": copy("reader.key"),
    }
    with Guarded(ours, *flags, "--token-file", saved("tokens", lines, newline)) as server:
        with hopwave.connect(server.address, token=SECRET, **files) as admin:
            admin.load("g", [[0], [1]])
        options = [f"--{name.replace('_', '-')}={path}" for name, path in files.items()]
        options += ["--server", server.address, "--token-file", saved("token", OTHER)]
        done = subprocess.run(["hopwave", "unload", "g", *options], capture_output=True, text=True)
        assert "the token is read-only" in done.stderr
