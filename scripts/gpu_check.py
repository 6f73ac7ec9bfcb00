#!/usr/bin/env python3
"""Checks and times Hopwave on this host's GPUs. scripts/gpu-check packs it as gpu-check/run.

The steps are grouped into numbered runs, in order of worth, and each run ends within 560 s. With
no arguments it does run 1. Every step runs whatever happened to the others, under its own time
limit. The exit status is 1 if a step failed, or if every step was skipped.
"""

import argparse
import ctypes
import importlib.util
import os
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TextIO

from gpu_steps import EMULATED_GPUS, Host, Run, most_seconds, plan
from step_runner import Outcome, Step, run_step

ARCHIVE = Path(__file__).resolve().with_name("files.tar.gz")
REHEARSAL = "A rehearsal on emulated GPUs: the times are emulated, and measure nothing."

# These keep the summary short enough to be read whole in the tail of a log.
FAILURE_LINES = 10
FIGURE_LINES = 6
LINE_WIDTH = 160


def count_gpus() -> int:
    """Asks the driver. One that is broken counts as a GPU, so that the steps fail and say why."""
    no_device = 100
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return 0
    count = ctypes.c_int(1)
    if driver.cuInit(0) == no_device:
        return 0
    driver.cuDeviceGetCount(ctypes.byref(count))
    return count.value


def why_no_mpi() -> str | None:
    if not Path("lib/mpi").is_dir():
        return "packed without MPI"
    if not shutil.which("ompi_info") or not shutil.which("mpirun"):
        return "no Open MPI"
    try:
        ctypes.CDLL("libmpi.so.40")
    except OSError:
        return "no libmpi.so.40"
    return None


def survey(gunrock: Path | None, blest: Path | None) -> Host:
    emulated = Path("emulated").exists()
    search_path = f"{os.environ.get('PATH', '')}:/usr/local/cuda/bin"
    return Host(
        gpus=EMULATED_GPUS if emulated else count_gpus(),
        emulated=emulated,
        no_data=None if Path("data").is_dir() else "packed without the public graphs",
        no_mpi=why_no_mpi(),
        no_torch=None if importlib.util.find_spec("torch") else "no PyTorch",
        no_cugraph=None if importlib.util.find_spec("cugraph") else "no cuGraph",
        sanitizer=shutil.which("compute-sanitizer", path=search_path),
        gunrock=gunrock,
        blest=blest,
    )


def environment(host: Host) -> dict[str, str]:
    wheels = [Path(folder, "nvidia/nccl/lib") for folder in sys.path]
    # The packed MPI only lets the programs start. A job needs the one that mpirun belongs to.
    packed = [Path("lib"), Path("lib/mpi")] if host.no_mpi else [Path("lib")]
    libraries = [str(folder.resolve()) for folder in [*packed, *wheels] if folder.is_dir()]
    libraries += filter(None, [os.environ.get("LD_LIBRARY_PATH")])
    return os.environ | {
        "LD_LIBRARY_PATH": ":".join(libraries),
        "PATH": f"{Path('bin').resolve()}:{os.environ.get('PATH', '')}",
        "HOPWAVE_DATA_DIR": str(Path("data").resolve()),
        "TMPDIR": str(Path.cwd()),  # A step that is ended cannot remove its own files.
    }


def choose(runs: list[Run], number: int | None, names: list[str]) -> list[Step]:
    """Names are looked for in the given run, or else in all. Raises ValueError for a wrong one."""
    if number is not None and not 1 <= number <= len(runs):
        raise ValueError(f"there is no run {number}; --list shows the runs")
    if number is not None or not names:
        runs = [runs[(number or 1) - 1]]
    steps = [step for run in runs for step in run.steps]
    for name in names:
        if not any(name in step.name for step in steps):
            raise ValueError(f"no step has {name!r} in its name; --list shows the steps")
    return [step for step in steps if not names or any(name in step.name for name in names)]


def listing(runs: list[Run]) -> Iterator[str]:
    for number, run in enumerate(runs, 1):
        yield f"Run {number}, {run.title}: at most {most_seconds(run.steps)} s"
        for step in run.steps:
            note = f"  skipped: {step.skip_because}" if step.skip_because else ""
            yield f"  {step.name:<24} {step.seconds:3} s{note}"


def summary(results: list[tuple[Step, Outcome]]) -> Iterator[str]:
    """What matters most comes last: the ends of the failures, then verdicts, then figures."""
    for step, outcome in results:
        if outcome.verdict not in ("passed", "skipped"):
            yield f"==> The last lines of {step.name}"
            yield from outcome.lines[-FAILURE_LINES:]
    yield "==> Summary"
    for step, outcome in results:
        repeated = step.has_figures and outcome.verdict == "passed"
        last = outcome.lines[-1] if outcome.lines and not repeated else ""
        yield f"{step.name:<24} {outcome.verdict:<9} {outcome.seconds:3.0f} s  {last}".rstrip()
    for step, outcome in results:
        if step.has_figures and outcome.verdict == "passed":
            yield f"==> {step.name}"
            yield from [line for line in outcome.lines if line[:1].strip()][-FIGURE_LINES:]


def stamper(began: float, emulated: bool, files: list[TextIO]) -> Callable[[str], None]:
    def say(line: str) -> None:
        stamp = f"{'emulated ' if emulated else ''}{time.monotonic() - began:6.2f}"
        for file in files:
            print(f"[{stamp}] {line}", file=file, flush=True)

    return say


def check(steps: list[Step], host: Host, say: Callable[[str], None]) -> bool:
    now = time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime())
    say(f"{now}; GPUs: {host.gpus}; steps: {len(steps)}; at most {most_seconds(steps)} s")
    if host.emulated:
        say(REHEARSAL)
    env = environment(host)
    results = []
    for step in steps:
        say(f"==> {step.name}, at most {step.seconds} s")
        outcome = run_step(step, env, say)
        say(f"<== {step.name}: {outcome.verdict}")
        results.append((step, outcome))
    for line in summary(results):
        say(line[:LINE_WIDTH])
    verdicts = {outcome.verdict for _, outcome in results} - {"skipped"}
    if not verdicts:
        say("Every step was skipped, so nothing is checked. --list shows what can run here.")
    if host.emulated:
        say(REHEARSAL)
    return verdicts == {"passed"}


def program(text: str) -> Path:
    if not (Path(text).is_file() and os.access(text, os.X_OK)):
        raise argparse.ArgumentTypeError(f"{text} is not a program")
    return Path(text).resolve()


def main() -> int:
    began = time.monotonic()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only the steps with one of these in their name")
    parser.add_argument("--run", type=int, metavar="NUMBER", help="which run to do")
    parser.add_argument("--list", action="store_true", help="show the runs and their steps")
    parser.add_argument("--log", type=argparse.FileType("w"), help="also write the output here")
    parser.add_argument("--gunrock", type=program, metavar="PATH", help="Gunrock's bfs program")
    parser.add_argument("--blest", type=program, metavar="PATH", help="BLEST, reading local files")
    arguments = parser.parse_intermixed_args()

    # Steps have sessions of their own, so only this process can end them.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        shutil.unpack_archive(ARCHIVE, scratch)
        os.chdir(scratch)  # The steps name the programs from here.
        host = survey(arguments.gunrock, arguments.blest)
        runs = plan(host)
        if arguments.list:
            print(*listing(runs), sep="\n")
            return 0
        try:
            steps = choose(runs, arguments.run, arguments.names)
        except ValueError as error:
            parser.error(str(error))
        for peer, path in (("Gunrock", host.gunrock), ("BLEST", host.blest)):
            if path and not any(step.name.startswith(peer) for step in steps):
                parser.error(f"none of these steps runs {peer}; --list shows those that do")
        files = [sys.stdout, *filter(None, [arguments.log])]
        return 0 if check(steps, host, stamper(began, host.emulated, files)) else 1


if __name__ == "__main__":
    sys.exit(main())
