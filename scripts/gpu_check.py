#!/usr/bin/env python3
"""Checks and times Hopwave on this host's GPUs. scripts/gpu-check packs it as gpu-check/run.

Every step runs whatever happened to the others, under its own time limit, and the whole run ends
within six minutes. The exit status is 1 if any step failed, or was not reached. A host with no GPU
runs the CPU steps and reports the rest as skipped.
"""

import argparse
import contextlib
import ctypes
import importlib.util
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

ARCHIVE = Path(__file__).resolve().with_name("files.tar.gz")
TOTAL_SECONDS = 355
HOST_SIDE = "Work.*:Durability.*:DamageTest.*:*SharedLevel*"
TENSORS = "On/Scatter*:LargeScatter.*:On/Aggregate*"

# NCCL refuses two ranks on one GPU of one host, so each rank claims a host of its own, and they
# talk over loopback sockets. That shows that the merges are right, and nothing of their speed.
NCCL_ON_ONE_GPU = {
    "NCCL_SOCKET_IFNAME": "lo",
    "NCCL_NET": "Socket",
    "NCCL_IB_DISABLE": "1",
    "NCCL_NVLS_ENABLE": "0",
    "NCCL_RAS_ENABLE": "0",
    "NCCL_MAX_CTAS": "2",
    "NCCL_RUNTIME_CONNECT": "0",
    "NCCL_DEBUG": "WARN",
}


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


@dataclass
class Outcome:
    verdict: str
    seconds: float
    detail: str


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


def environment() -> dict[str, str]:
    wheels = [Path(folder, "nvidia/nccl/lib") for folder in sys.path]
    # The packed MPI only lets the programs start. A job needs the one that mpirun belongs to.
    packed = [Path("lib"), Path("lib/mpi")] if why_no_mpi() else [Path("lib")]
    libraries = [str(folder.resolve()) for folder in [*packed, *wheels] if folder.is_dir()]
    libraries += filter(None, [os.environ.get("LD_LIBRARY_PATH")])
    return os.environ | {
        "LD_LIBRARY_PATH": ":".join(libraries),
        "PATH": f"{Path('bin').resolve()}:{os.environ.get('PATH', '')}",
    }


def tests(
    program: str, devices: str, only: str = "*", under: tuple[str, ...] = ()
) -> list[Process]:
    command = [*under, f"test-bin/{program}", f"--gtest_filter={only}"]
    return [Process(command, {"HOPWAVE_TEST_DEVICES": devices})]


def nccl_ranks(count: int) -> list[Process]:
    return [
        Process(
            ["test-bin/nccl_process", str(rank), str(count), f"nccl-id-{count}"],
            NCCL_ON_ONE_GPU | {"NCCL_HOSTID": f"rank{rank}"},
        )
        for rank in range(count)
    ]


def mpi_job(ranks: int, devices: str) -> list[Process]:
    return [Process([sys.executable, "mpi_check.py", str(ranks), devices], NCCL_ON_ONE_GPU)]


def benchmark(graph: str, devices: str, *options: str, command: str = "bfs") -> list[Process]:
    return [Process(["bin/hopwave-bench", command, graph, "--devices", devices, *options])]


def searches(graph: str, roots: int) -> list[Process]:
    """Most of the time goes to making the graph and verifying each root, on the host."""
    results = ("--result", "levels,distances,parents")
    return benchmark(graph, "cuda:0", *results, "--roots", str(roots), "--verbose")


def sweep(graph: str, devices: str) -> list[Process]:
    return benchmark(graph, devices, "--roots", "2", command="tune")


def beside_pytorch(operation: str, devices: str, *options: str) -> list[Process]:
    script = [sys.executable, "tensors.py", operation, "--through", "command"]
    return [Process([*script, "--devices", devices, "--trials", "3", *options])]


def plan(gpus: int, by_name: bool) -> list[Step]:
    no_gpu = None if gpus else "no GPU"
    search_path = f"{os.environ.get('PATH', '')}:/usr/local/cuda/bin"
    sanitizer = shutil.which("compute-sanitizer", path=search_path)
    no_sanitizer = no_gpu or (None if sanitizer else "no compute-sanitizer")
    one_gpu = no_gpu or (None if gpus > 1 else "one GPU")
    unasked = None if by_name else "it takes a run of its own: gpu-check/run tune"
    no_torch = None if importlib.util.find_spec("torch") else "no PyTorch"
    no_mpi = why_no_mpi()
    small = ("--edges", "20000", "--rows", "2000", "--widths", "64")
    hot = ("--widths", "64", "--indices", "uniform", "power-law", "one-row")
    back_end = tests("engine_test", "cuda:0 cuda:0,0,0", f"-{HOST_SIDE}:{TENSORS}")
    batch = benchmark("kronecker:20", "cuda:0", "--trials", "3", command="batch")
    on_gpu = ("--small-query-edges", "0", "--pairs", "500")
    reach = benchmark("kronecker:20", "cuda:0", *on_gpu, command="reach")

    def sanitized(tool: str, only: str) -> list[Process]:
        under = (str(sanitizer), "--tool", tool, "--error-exitcode", "1")
        return tests("engine_test", "cuda:0 cuda:0,0", only, under)

    return [
        Step("back end, cpu", 8, tests("engine_test", "cpu cpu:3", "On/*_Planned")),
        Step("server, cpu", 15, tests("service_test", "cpu", "*RealGraphs*:Protocol.*")),
        Step("benchmark, cpu", 7, benchmark("kronecker:16", "cpu", "--roots", "8")),
        Step("tune, cpu", 7, sweep("kronecker:14", "cpu")),
        Step("PyTorch, cpu", 15, beside_pytorch("aggregate", "cpu", *small), no_torch),
        Step("MPI, cpu", 20, mpi_job(2, "cpu"), no_mpi),
        Step("back end", 70, back_end, no_gpu),
        Step("tensors", 20, tests("engine_test", "cuda:0 cuda:0,0,0", TENSORS), no_gpu),
        Step("all GPUs", 20, benchmark("kronecker:20", "cuda", "--result", "parents"), one_gpu),
        Step("tensors, all GPUs", 25, tests("engine_test", "cuda", TENSORS), one_gpu),
        Step("memcheck", 55, sanitized("memcheck", "On/*-*Chain*:*Real*"), no_sanitizer),
        Step("racecheck", 35, sanitized("racecheck", "On/*Random*"), no_sanitizer),
        Step("NCCL, 2 processes", 20, nccl_ranks(2), no_gpu),
        Step("NCCL, 3 processes", 25, nccl_ranks(3), no_gpu),
        Step("MPI, 2 ranks", 35, mpi_job(2, "cuda"), no_gpu or no_mpi),
        Step("MPI, 3 ranks", 40, mpi_job(3, "cuda"), no_gpu or no_mpi),
        Step("server", 45, tests("service_test", "cuda"), no_gpu),
        Step("scatter-add", 60, beside_pytorch("scatter-add", "cuda:0", *hot), no_gpu or no_torch),
        Step("aggregate", 35, beside_pytorch("aggregate", "cuda:0"), no_gpu or no_torch),
        Step("batch of 64", 15, batch, no_gpu),
        Step("reach", 10, reach, no_gpu),
        Step("road:2000", 40, searches("road:2000", 4), no_gpu),
        Step("uniform:22", 45, searches("uniform:22", 4), no_gpu),
        Step("kronecker:22", 45, searches("kronecker:22", 4), no_gpu),
        Step("kronecker:24", 150, searches("kronecker:24", 4), no_gpu),
        Step("tune, kronecker", 100, sweep("kronecker:22", "cuda:0"), no_gpu or unasked),
        Step("tune, uniform", 70, sweep("uniform:21", "cuda:0"), no_gpu or unasked),
        Step("tune, road", 60, sweep("road:2000", "cuda:0"), no_gpu or unasked),
        Step("tune, all GPUs", 70, sweep("kronecker:21", "cuda"), one_gpu or unasked),
    ]


def run(step: Step, deadline: float, log_path: Path) -> Outcome:
    if step.skip_because:
        return Outcome("skipped", 0, step.skip_because)
    start = time.monotonic()
    if start >= deadline:
        return Outcome("NOT RUN", 0, "the time is used up; run this step by name")
    deadline = min(deadline, start + step.seconds)
    running: list[subprocess.Popen[bytes]] = []
    with log_path.open("wb") as log:
        try:
            for process in step.processes:
                env = environment() | process.env
                running.append(
                    subprocess.Popen(
                        process.command, env=env, stdout=log, stderr=log, start_new_session=True
                    )
                )
            statuses = [child.wait(deadline - time.monotonic()) for child in running]
            verdict = "FAILED" if any(statuses) else "passed"
        except subprocess.TimeoutExpired:
            verdict = "TIMED OUT"
        except OSError as error:
            log.write(str(error).encode())
            verdict = "FAILED"
        finally:
            for child in running:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)
                child.wait()

    output = log_path.read_text(errors="replace")
    lines = output.strip().splitlines()
    if "Device not supported" in output:
        return Outcome("skipped", 0, "compute-sanitizer does not support this device")
    if "[  PASSED  ] 0 tests" in output:
        verdict = "FAILED"
    if verdict != "passed":
        print(*(f"    {line[:160]}" for line in lines[-12:]), sep="\n")
    return Outcome(verdict, time.monotonic() - start, lines[-1][:100] if lines else "")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--log", type=Path, help="write every step's whole output to this file")
    parser.add_argument("only", nargs="*", help="run only the steps with one of these in its name")
    arguments = parser.parse_args()

    deadline = time.monotonic() + TOTAL_SECONDS
    outcomes: dict[str, Outcome] = {}
    with tempfile.TemporaryDirectory() as scratch, open(arguments.log or os.devnull, "wb") as log:
        shutil.unpack_archive(ARCHIVE, scratch)
        os.chdir(scratch)  # The steps name the programs from here.
        os.environ["HOPWAVE_DATA_DIR"] = f"{scratch}/data"
        step_log = Path("step.log")
        for step in plan(count_gpus(), by_name=bool(arguments.only)):
            if arguments.only and not any(part in step.name for part in arguments.only):
                continue
            print(f"==> {step.name}", flush=True)
            step_log.write_bytes(b"")
            outcomes[step.name] = run(step, deadline, step_log)
            log.write(f"==> {step.name}\n".encode() + step_log.read_bytes())
            log.flush()
    if not outcomes:
        parser.error("no step has such a name")

    print()
    for name, outcome in outcomes.items():
        print(f"{name:<18} {outcome.verdict:<9} {outcome.seconds:3.0f} s  {outcome.detail}")
    return int(any(outcome.verdict not in ("passed", "skipped") for outcome in outcomes.values()))


if __name__ == "__main__":
    sys.exit(main())
