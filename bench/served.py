"""A hopwave-server for a benchmark to itself, and checks of what programs print."""

import contextlib
import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Server:
    address: str
    pid: int
    seconds_to_start: float

    def call(self, *arguments: object) -> Any:
        command = ["hopwave", *map(str, arguments), "--server", self.address, "--json"]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

    def load(self, file: Path, *flags: str) -> tuple[Any, float]:
        start = time.perf_counter()
        return self.call("load", "g", file, *flags), time.perf_counter() - start

    def memory(self, field: str) -> int:
        """In bytes: "VmRSS" for now, and "VmHWM" for the peak."""
        status = Path(f"/proc/{self.pid}/status").read_text("utf-8")
        return 1024 * int(number_after(f"{field}:", status))


@contextlib.contextmanager
def serve(devices: str, threads: int, *flags: object, tcp: bool = False) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        listen = "127.0.0.1:0" if tcp else f"unix:{folder}/socket"
        flags += ("--listen", listen, "--devices", devices, "--threads", threads)
        start = time.perf_counter()
        command, log = ["hopwave-server", *map(str, flags)], Path(folder, "log")
        with (
            log.open("w") as errors,
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as process,
        ):
            try:
                if process.stdout is None or not (ready := process.stdout.readline()):
                    raise SystemExit(f"hopwave-server did not start: {log.read_text('utf-8')}")
                address = ready.split()[-1].decode()
                yield Server(address, process.pid, time.perf_counter() - start)
            finally:
                process.kill()


def gap_on(
    file: Path, directed: bool, threads: int, folder: Path
) -> Callable[..., tuple[str, list[float]]]:
    """Converts a graph for GAP. The result runs a program on it, for its output and its ms."""

    def run(program: str, *words: object) -> str:
        env = os.environ | {"OMP_NUM_THREADS": str(threads)}
        return subprocess.check_output([folder / program, *map(str, words)], env=env, text=True)

    def timed(program: str, *words: object) -> tuple[str, list[float]]:
        printed = run(program, "-f", built, "-a", *words)
        return printed, [1e3 * number_after(":", part) for part in printed.split("Trial Time")[1:]]

    weighted = file.suffix == ".wel"
    built = file.with_suffix(".wsg" if weighted else ".sg")
    run("converter", "-f", file, "-b", built, *["-s"] * (not directed), *["-w"] * weighted)
    return timed


def number_after(label: str, text: str) -> float:
    found = re.search(re.escape(label) + r"\s*([0-9.]+)", text)
    if found is None:
        raise SystemExit(f"no {label!r} in {text!r}")
    return float(found[1])


def verify(what: str, found: object, right: object) -> None:
    if found != right:
        raise SystemExit(f"WRONG {what}: {found}, and not {right}")
