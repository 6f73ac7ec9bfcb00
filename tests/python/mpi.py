"""Programs under mpirun.

Beside the server's own values for --devices, the tests know "mpi:N", which is N processes on this
host, and "tcp:N", which puts each on a host of its own through deploy/cluster/launch.
"""

import contextlib
import os
import select
import shlex
import shutil
import signal
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest

from namespaces import Hosts

PATIENCE = 60
LAUNCH = Path(__file__).parents[2] / "deploy/cluster/launch"
ON_ONE_HOST = {"btl": "self,vader", "oob_tcp_if_include": "lo"}


def is_job(devices):
    return devices.startswith(("mpi:", "tcp:"))


def on_this_host(devices):
    """For a server whose ports must be on the test's own loopback."""
    return devices.replace("tcp:", "mpi:")


def built_for_tests(name):
    return Path(shutil.which("hopwave-server")).parents[1] / "test-bin" / name


class Job(contextlib.ExitStack):
    """Like a Popen, whose signals go to rank 0. Leaving it kills every process of the job."""

    def __init__(self, devices, words, *, settings=None, **options):
        super().__init__()
        if not built_for_tests("mpi_test").exists():
            pytest.skip("this build has no MPI")
        self.count = int(devices[4:])
        self._folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.hosts = self.enter_context(Hosts(self.count)) if devices[:3] == "tcp" else None
        settings = {
            "pml": "ob1",
            "orte_tmpdir_base": self._folder,
            "btl_vader_backing_directory": self._folder,
            **(self._settings_for_hosts() if self.hosts else ON_ONE_HOST),
            **(settings or {}),
        }
        mpirun = ["mpirun", "--bind-to", "none"]
        if self.hosts:
            hostfile = self._folder / "hosts"
            hostfile.write_text("".join(f"{host} slots=1\n" for host in self.hosts.addresses))
            mpirun = [*self.hosts.enter, *self.hosts.entrances[0], LAUNCH, hostfile, "eth0"]
            mpirun += ["--leave-session-attached"]
        mpirun += ["--allow-run-as-root", "--oversubscribe", "-q", "-n", self.count]
        mpirun += [word for pair in settings.items() for word in ("--mca", *pair)]
        rank = ["sh", "-c", 'echo $$ >"$0/rank$OMPI_COMM_WORLD_RANK" && exec "$@"', self._folder]
        options = {"stdin": subprocess.DEVNULL, **options}
        self._mpirun = self.enter_context(
            subprocess.Popen(list(map(str, [*mpirun, *rank, *words])), **options)
        )
        self.stdin, self.stdout, self.wait = (
            self._mpirun.stdin,
            self._mpirun.stdout,
            self._mpirun.wait,
        )
        self._handles = {}
        self._ending = threading.Lock()  # A timer may kill the job while the test leaves it.
        self.callback(self._close_handles)
        self.callback(self.kill)

    def _settings_for_hosts(self):
        """mpirun calls the agent as it would ssh."""
        agent = self._folder / "agent"
        cases = "".join(
            f'{address}) exec {shlex.join(entrance)} sh -c "exec $*";; '
            for address, entrance in zip(self.hosts.addresses, self.hosts.entrances, strict=True)
        )
        agent.write_text(
            f'#!/bin/sh\nhost=$1; shift; echo $$ >"$0-$host"\ncase $host in {cases} esac\n'
        )
        agent.chmod(0o700)
        return {
            "plm_rsh_agent": agent,
            "plm_rsh_no_tree_spawn": 1,
            "btl": "self,tcp",
            "oob_tcp_keepalive_time": 1,
            "oob_tcp_keepalive_intvl": 1,
            "oob_tcp_keepalive_probes": 1,
        }

    @property
    def pid(self):
        return self.pid_of(0)

    def pid_of(self, rank):
        return int((self._folder / f"rank{rank}").read_text())

    def note_processes(self):
        """Takes a handle on each that has started, since an id is reused once its process ends."""
        for file in [*self._folder.glob("rank*"), *self._folder.glob("agent-*")]:
            if file.name not in self._handles and (pid := file.read_text()):
                try:
                    self._handles[file.name] = os.pidfd_open(int(pid))
                except ProcessLookupError:
                    self._handles[file.name] = None

    def send_signal(self, number, rank=0):
        self.note_processes()
        self._signal(self._handles[f"rank{rank}"], number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def await_end(self, rank):
        self.note_processes()
        self._await(self._handles[f"rank{rank}"])

    def kill(self):
        with self._ending:
            self.note_processes()
            self._mpirun.kill()
            for handle in self._handles.values():
                self._signal(handle, signal.SIGKILL)
            for handle in self._handles.values():
                self._await(handle)

    def _close_handles(self):
        with self._ending:
            for handle in filter(None, self._handles.values()):
                os.close(handle)
            self._handles = dict.fromkeys(self._handles)

    @staticmethod
    def _signal(handle, number):
        if handle is not None:
            with contextlib.suppress(ProcessLookupError):
                signal.pidfd_send_signal(handle, number)

    @staticmethod
    def _await(handle):
        assert handle is None or select.select([handle], [], [], PATIENCE)[0], "a rank lives on"


def start_server(words, devices, **options):
    """A Popen of a server's words, or else a Job."""
    if is_job(devices):
        return Job(devices, [*words, "--mpi", "--devices", "cpu"], **options)
    return subprocess.Popen([*map(str, words), "--devices", devices], **options)


def emulated(name):
    program = built_for_tests(name)
    if not program.exists():
        pytest.skip("only a build with the CUDA headers has emulated GPUs")
    return program
