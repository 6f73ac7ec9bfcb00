"""Certificates and tokens, made as docs/access.md says, and servers that ask for them."""

import re
import subprocess
import tempfile

import pytest

from mpi import on_this_host, start_server
from support import DEVICES, ROOT

# The server's flags, in an authority's folder.
TLS = ["--tls-cert", "server.pem", "--tls-key", "server.key"]
TOKENS = ["--token-file", "tokens"]
CLIENT_CA = ["--tls-client-ca", "ca.pem"]


class Authority:
    """A folder with a CA, and the server's, an admin's and a reader's credentials."""

    def __init__(self, folder):
        self.folder = folder
        self.run(re.search(r"```sh\n(umask.*?)```", (ROOT / "docs/access.md").read_text(), re.S)[1])

    def __truediv__(self, name):
        return self.folder / name

    def run(self, script):
        subprocess.run(["sh", "-ec", script], cwd=self.folder, check=True, capture_output=True)

    def issue(self, name, subject, days=1):
        self.run(
            "openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc"
            f" -keyout {name}.key -subj '{subject}' |"
            f" openssl x509 -req -CA ca.pem -CAkey ca.key -days {days} >{name}.pem"
        )

    def token(self, who):
        return (self / f"{who}.token").read_text().strip()

    def certificate(self, who):
        """As arguments of `connect`."""
        return {"tls_cert": self / f"{who}.pem", "tls_key": self / f"{who}.key"}


@pytest.fixture(scope="session")
def ours(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("ours"))


@pytest.fixture(scope="session")
def theirs(tmp_path_factory):
    """One that no server trusts."""
    return Authority(tmp_path_factory.mktemp("theirs"))


class Guarded:
    """A hopwave-server that runs in an authority's folder, keeps its log, and must stop cleanly."""

    def __init__(self, authority, *flags, listen="127.0.0.1:0", env=None):
        self.flags = flags
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115 (it is closed on leaving)
        self._process = start_server(
            ["hopwave-server", "--listen", listen, *flags],
            on_this_host(DEVICES[0]),
            cwd=authority.folder,
            env=env,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
        )
        ready = self._process.stdout.readline()
        assert ready.startswith("listening on "), self.log()
        self.address = ready.split()[-1]

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        with self._log, self._process:
            self._process.terminate()
            assert self._process.wait(120) == 0, self.log()

    def log(self):
        with open(self._log.name, errors="replace") as log:
            return log.read()
