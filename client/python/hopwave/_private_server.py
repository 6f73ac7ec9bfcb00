"""A hopwave-server that lives as long as one client. keeper.sh says how."""

import os
import shutil
import signal
import subprocess
import tempfile
import weakref
from importlib import resources
from pathlib import Path
from typing import IO

from hopwave.errors import InvalidArgument, Unavailable

_KEEPER = resources.files("hopwave").joinpath("keeper.sh").read_text("utf-8")
_READY = "listening on "
_BAD_USAGE = 2
_PATIENCE_SECONDS = 30
_LOG_TAIL_BYTES = 1 << 16

_lifelines: weakref.WeakSet[IO[str]] = weakref.WeakSet()


def _drop_lifelines() -> None:
    for lifeline in _lifelines:
        lifeline.close()


if hasattr(os, "register_at_fork"):
    # A forked child that held a lifeline would keep the server up after its parent.
    os.register_at_fork(after_in_child=_drop_lifelines)


def _find_program() -> str | None:
    """The one that came in a wheel with this package, or else the one on PATH."""
    for folder in list(Path(__file__).parents)[1:5]:  # From the package's up to its environment's.
        if (folder / "lib/hopwave").is_dir() and (folder / "bin/hopwave-server").is_file():
            return str(folder / "bin/hopwave-server")
    return shutil.which("hopwave-server")


class PrivateServer:
    """Listens on a unix socket, in a folder that only this user can enter."""

    def __init__(self, flags: list[str]) -> None:
        program = _find_program()
        if program is None:
            raise Unavailable("hopwave-server is not on PATH; put it there, or give an address")
        self._folder = tempfile.mkdtemp(prefix="hopwave-")
        self.address = f"unix:{self._folder}/socket"
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it is open until the server ends)
        self._keeper = subprocess.Popen(
            ["/bin/sh", "-c", _KEEPER, self._folder, program, "--listen", self.address, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
            # Those variables stand in for flags, and are meant for another server.
            env={k: v for k, v in os.environ.items() if not k.startswith("HOPWAVE_SERVER_")},
            start_new_session=True,  # Ctrl-C at a prompt is not meant for the server.
        )
        assert self._keeper.stdin and self._keeper.stdout
        self._lifeline = self._keeper.stdin
        _lifelines.add(self._lifeline)
        # For a client that is dropped unclosed: a Popen keeps its pipes while its process runs.
        weakref.finalize(self, self._lifeline.close).atexit = False
        try:
            # Libraries such as NCCL may print to standard output first.
            with self._keeper.stdout as output:
                if any(line.startswith(_READY) for line in output):
                    return
        except BaseException:
            self._end()
            raise
        status, log = self._end()
        error = InvalidArgument if status == _BAD_USAGE else Unavailable
        raise error(f"the private server ended with status {status} as it started:\n{log}")

    def stop(self) -> None:
        """Raises Unavailable, with the log, if the server had crashed."""
        if self._lifeline.closed:
            return
        status, log = self._end()
        if status != 0:
            raise Unavailable(f"the private server ended with status {status}. Its log:\n{log}")

    def _end(self) -> tuple[int, str]:
        self._lifeline.close()
        try:
            self._keeper.wait(_PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(self._keeper.pid, signal.SIGKILL)
            shutil.rmtree(self._folder, ignore_errors=True)
        with self._log as log:
            log.seek(max(0, log.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES))
            return self._keeper.wait(), log.read().decode(errors="replace").strip()
