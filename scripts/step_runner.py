"""Runs one step of gpu-check under its time limit, and passes its output on as it comes."""

import contextlib
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

# Ranks say what they are waiting for at least this long before their step's limit.
REPORT_SECONDS = 2
# What ending a step's processes may take, after its limit.
GRACE_SECONDS = 2
POLL_SECONDS = 0.1
LOG_TAIL_BYTES = 2000


@dataclass
class Process:
    command: list[str]
    env: dict[str, str] = field(default_factory=dict)


@dataclass
class Step:
    name: str
    seconds: int
    processes: list[Process]  # They run together.
    skip_because: str | None = None
    has_figures: bool = False  # The summary repeats its last lines that are not indented.


@dataclass
class Outcome:
    verdict: str
    seconds: float = 0
    lines: list[str] = field(default_factory=list)  # What it printed, or why it was skipped.


class Output:
    """Joins the pipes of a step's processes into one stream of whole lines."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self.lines: list[str] = []
        self._say = say
        self._pipes = selectors.DefaultSelector()
        self._unfinished: dict[int, bytes] = {}

    def add(self, line: str) -> None:
        self.lines.append(line)
        self._say(line)

    def watch(self, pipe: int, label: str) -> None:
        """Takes over the pipe, and closes it at its end."""
        self._pipes.register(pipe, selectors.EVENT_READ, label)
        self._unfinished[pipe] = b""

    def is_open(self) -> bool:
        return bool(self._unfinished)

    def read(self, seconds: float) -> None:
        for key, _ in self._pipes.select(seconds):
            if piece := os.read(key.fd, 1 << 16):
                *lines, self._unfinished[key.fd] = (self._unfinished[key.fd] + piece).split(b"\n")
                for line in lines:
                    self.add(key.data + line.decode(errors="replace"))
            else:
                self._finish(key)

    def close(self) -> None:
        for key in list(self._pipes.get_map().values()):
            self._finish(key)
        self._pipes.close()

    def _finish(self, key: selectors.SelectorKey) -> None:
        self._pipes.unregister(key.fd)
        os.close(key.fd)
        if rest := self._unfinished.pop(key.fd):
            self.add(key.data + rest.decode(errors="replace"))


Children = list[subprocess.Popen[bytes]]


def family(children: Children) -> set[int]:
    """The sessions that the children lead, which hold their orphans too, and all that descends
    from those. Process groups would miss mpirun's ranks, and sessions a private server."""
    parents: dict[int, int] = {}
    found: set[int] = set()
    for pid in (int(name) for name in os.listdir("/proc") if name.isdigit()):
        with contextlib.suppress(OSError):
            status = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
            parents[pid], _, session = map(int, status[1:4])
            if any(session == child.pid for child in children):
                found.add(pid)
    while more := {pid for pid, parent in parents.items() if parent in found} - found:
        found |= more
    return found


def add_hidden_logs(children: Children, output: Output) -> None:
    """The servers that tests and commands start have a file for stderr, and report to that."""
    shown: set[int] = set()
    for pid in sorted(family(children), reverse=True):
        with contextlib.suppress(OSError):
            log = Path(f"/proc/{pid}/fd/2")
            if not log.is_file() or (inode := log.stat().st_ino) in shown:
                continue
            shown.add(inode)
            name = Path(f"/proc/{pid}/comm").read_text().strip()
            with log.open("rb") as file:
                file.seek(max(0, log.stat().st_size - LOG_TAIL_BYTES))
                for line in file.read().decode(errors="replace").splitlines():
                    output.add(f"{name} {pid}: {line}")


def start(process: Process, env: Mapping[str, str], pipe: int) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            process.command,
            env={**env, **process.env},
            stdin=subprocess.DEVNULL,
            stdout=pipe,
            stderr=pipe,
            start_new_session=True,
        )
    finally:
        os.close(pipe)


def follow(children: Children, output: Output, deadline: float) -> str:
    while None in (statuses := [child.poll() for child in children]):
        left = deadline - time.monotonic()
        if left <= 0:
            add_hidden_logs(children, output)
            return "TIMED OUT"
        output.read(min(left, POLL_SECONDS))
    return "FAILED" if any(statuses) else "passed"


def end(children: Children, output: Output) -> None:
    """A process that is stuck in the driver may outlive SIGKILL, and is then left behind."""
    deadline = time.monotonic() + GRACE_SECONDS
    for pid in family(children):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    while output.is_open() and time.monotonic() < deadline:
        output.read(deadline - time.monotonic())
    output.close()
    for child in children:
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(max(0, deadline - time.monotonic()))


def run_step(step: Step, env: Mapping[str, str], say: Callable[[str], None]) -> Outcome:
    """Calls `say` with each line. Returns within the step's limit and GRACE_SECONDS."""
    if step.skip_because:
        return Outcome("skipped", lines=[step.skip_because])
    began = time.monotonic()
    # Just before the limit, each rank says what it is waiting for.
    report_at = int(time.time() + step.seconds - REPORT_SECONDS)
    env = {**env, "HOPWAVE_REPORT_AT": str(report_at), "PYTHONUNBUFFERED": "1"}
    output = Output(say)
    children: Children = []
    try:
        for index, process in enumerate(step.processes):
            ours, theirs = os.pipe()
            output.watch(ours, f"process {index}: " if len(step.processes) > 1 else "")
            children.append(start(process, env, theirs))
        verdict = follow(children, output, began + step.seconds)
    except OSError as error:
        output.add(str(error))
        verdict = "FAILED"
    finally:
        end(children, output)

    if verdict == "FAILED":  # A crash prints nothing of its own.
        for process, child in zip(step.processes, children, strict=False):
            if child.returncode:
                output.add(f"{process.command[0]} ended with status {child.returncode}")
    if any("Device not supported" in line for line in output.lines):
        return Outcome("skipped", lines=["compute-sanitizer does not support this device"])
    if verdict == "passed" and any("[  PASSED  ] 0 tests" in line for line in output.lines):
        verdict = "FAILED"
    return Outcome(verdict, time.monotonic() - began, output.lines)
