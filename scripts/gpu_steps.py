"""The steps of gpu-check, grouped into runs in order of worth.

The limits of a run's steps add up to no more than 560 s, so every step is always reached.
Commands name their files from the folder that the archive is unpacked into.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

from step_runner import GRACE_SECONDS, Process, Step

START_SECONDS = 15  # To unpack, and to ask the driver for its GPUs.
EMULATED_GPUS = 4

HOST_SIDE = "Work.*:Durability.*:DamageTest.*:*SharedLevel*"
TENSORS = "On/Scatter*:LargeScatter.*:On/Aggregate*"
AS_PLANNED = "On/*Planned:On/SharedPass*"
WIKI_VOTE = "data/snap/wiki-Vote.txt.gz"
CALIFORNIA = "data/road/cal.el"  # The two columns of ids of cal.cedge, which the packer cuts out.
# An id and a distance, of 4 bytes each, for every vertex of kronecker:24 that has an edge.
RESULT_BYTES = 8 * 8_870_000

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
class Host:
    """What the steps can use. A field that starts with no_ holds the reason, if there is one."""

    gpus: int
    emulated: bool = False
    no_data: str | None = None
    no_mpi: str | None = None
    no_torch: str | None = None
    no_cugraph: str | None = None
    sanitizer: str | None = None
    gunrock: Path | None = None
    blest: Path | None = None

    @property
    def no_gpu(self) -> str | None:
        return None if self.gpus else "no GPU"

    @property
    def one_gpu(self) -> str | None:
        return self.no_gpu or (None if self.gpus > 1 else "one GPU")


@dataclass
class Run:
    title: str
    steps: list[Step]


def most_seconds(steps: list[Step]) -> int:
    return START_SECONDS + sum(step.seconds + GRACE_SECONDS for step in steps)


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


def script(name: str, *words: str) -> list[Process]:
    return [Process([sys.executable, name, *words])]


def mpi_job(ranks: int, devices: str) -> list[Process]:
    return [Process([sys.executable, "mpi_check.py", str(ranks), devices], NCCL_ON_ONE_GPU)]


def benchmark(command: str, graph: str, *options: str, devices: str = "cuda:0") -> list[Process]:
    return [Process(["bin/hopwave-bench", command, graph, "--devices", devices, *options])]


def searches(graph: str, roots: int, *options: str, devices: str = "cuda:0") -> list[Process]:
    """Most of the time goes to making the graph and verifying each root, on the host."""
    words = ("--result", "levels,distances,parents", "--roots", str(roots), "--verbose")
    return benchmark("bfs", graph, *words, *options, devices=devices)


def sweep(graph: str, devices: str = "cuda:0") -> list[Process]:
    return benchmark("tune", graph, "--roots", "2", devices=devices)


def beside_pytorch(operation: str, devices: str, *options: str) -> list[Process]:
    words = ("--through", "command", "--devices", devices, "--trials", "3")
    return script("tensors.py", operation, *words, *options)


def timing(name: str, seconds: int, processes: list[Process], skip_because: str | None) -> Step:
    return Step(name, seconds, processes, skip_because, has_figures=True)


def headline(host: Host) -> list[Step]:
    if host.emulated:
        small, medium, large, road = "kronecker:10", "kronecker:11", "kronecker:12", "road:40"
        pairs, roots, real_roots = "200", 2, 2
        large_limit, real_limit = 55, 50  # The real graphs cannot be made smaller.
        no_copy: str | None = "PyTorch cannot use an emulated GPU"
    else:
        small, medium, large, road = "kronecker:20", "kronecker:22", "kronecker:24", "road:2000"
        pairs, roots, real_roots = "10000", 8, 16
        large_limit, real_limit = 130, 12
        no_copy = host.no_gpu or host.no_torch
    no_gpu, no_data = host.no_gpu, host.no_gpu or host.no_data
    every_gpu = "cuda:" + ",".join(map(str, range(host.gpus)))
    servers = "cuda:0" if host.one_gpu else f"cuda:0 {every_gpu}"
    california = searches(CALIFORNIA, real_roots, "--undirected")

    def reach(small_query_edges: int) -> list[Process]:
        options = ("--small-query-edges", str(small_query_edges), "--pairs", pairs)
        return benchmark("reach", medium, *options)

    return [
        timing(medium, 45, searches(medium, roots), no_gpu),
        timing(road, 25, searches(road, roots), no_gpu),
        timing(large, large_limit, searches(large, roots), no_gpu),
        timing("wiki-Vote", real_limit, searches(WIKI_VOTE, real_roots), no_data),
        timing("California roads", real_limit, california, no_data),
        timing("pinned copy", 20, script("pinned_copy.py", str(RESULT_BYTES)), no_copy),
        timing("pairs, all on the GPU", 55, reach(0), no_gpu),
        timing("pairs, host first", 35, reach(131_072), no_gpu),
        timing("batch of 64", 25, benchmark("batch", small, "--trials", "3"), no_gpu),
        Step("server, real graphs", 45, tests("service_test", servers, "*RealGraphs*"), no_data),
        Step("kernels, default grid", 30, tests("engine_test", "cuda:0+wide", AS_PLANNED), no_gpu),
        Step("kernels, two blocks", 30, tests("engine_test", "cuda:0", AS_PLANNED), no_gpu),
        timing("all GPUs, skewed", 25, searches(small, roots, devices=every_gpu), host.one_gpu),
        timing("all GPUs, deep", 25, searches(road, 2, devices=every_gpu), host.one_gpu),
    ]


def correctness(host: Host) -> list[Step]:
    def engine(name: str, seconds: int, devices: str, only: str) -> Step:
        return Step(name, seconds, tests("engine_test", devices, only), host.no_gpu)

    searching = f"-{HOST_SIDE}:{TENSORS}"
    return [
        engine("back end, default grid", 80, "cuda:0+wide", searching),
        engine("back end, two blocks", 80, "cuda:0", searching),
        engine("back end, 3 ranks", 160, "cuda:0,0,0 cuda:0,0,0+wide", searching),
        Step("NCCL, 2 processes", 20, nccl_ranks(2), host.no_gpu),
        Step("NCCL, 3 processes", 25, nccl_ranks(3), host.no_gpu),
        Step("server, whole suite", 60, tests("service_test", "cuda"), host.no_gpu),
        engine("tensors", 45, "cuda:0 cuda:0+wide cuda:0,0,0", TENSORS),
        Step(
            "tensors, all GPUs", 45, tests("engine_test", "cuda cuda+wide", TENSORS), host.one_gpu
        ),
    ]


def peers(host: Host) -> list[Step]:
    """Most of a peer's time goes to reading the graph as text, and BLEST's to reordering it."""
    graphs = [
        ("kronecker:22", "kronecker:22", None),
        ("road:2000", "road:2000", None),
        ("wiki-Vote", WIKI_VOTE, host.no_data),
    ]
    sides = [
        ("Gunrock", f"--gunrock={host.gunrock}", host.gunrock, "no --gunrock", (100, 40, 10)),
        ("BLEST", f"--blest={host.blest}", host.blest, "no --blest", (160, 55, 10)),
        ("cuGraph", "--cugraph", not host.no_cugraph, host.no_cugraph, (85, 40, 20)),
    ]
    return [
        timing(
            f"{peer}, {name}",
            seconds,
            script("gpu_peers.py", graph, option),
            host.no_gpu or (no_graph if present else absent),
        )
        for peer, option, present, absent, limits in sides
        for (name, graph, no_graph), seconds in zip(graphs, limits, strict=True)
    ]


def remainder(host: Host) -> list[Step]:
    no_sanitizer = host.no_gpu or (None if host.sanitizer else "no compute-sanitizer")
    no_torch, no_mpi = host.no_gpu or host.no_torch, host.no_gpu or host.no_mpi
    hot = ("--widths", "64", "--indices", "uniform", "power-law", "one-row")

    def sanitized(tool: str, only: str) -> list[Process]:
        under = (str(host.sanitizer), "--tool", tool, "--error-exitcode", "1")
        return tests("engine_test", "cuda:0 cuda:0,0", only, under)

    return [
        Step("memcheck", 130, sanitized("memcheck", "On/*-*Chain*:*Real*"), no_sanitizer),
        Step("racecheck", 150, sanitized("racecheck", "On/*Random*"), no_sanitizer),
        timing("scatter-add", 70, beside_pytorch("scatter-add", "cuda:0", *hot), no_torch),
        timing("aggregate", 45, beside_pytorch("aggregate", "cuda:0"), no_torch),
        timing("uniform:22", 50, searches("uniform:22", 8), host.no_gpu),
        Step("MPI, 2 ranks", 35, mpi_job(2, "cuda"), no_mpi),
        Step("MPI, 3 ranks", 40, mpi_job(3, "cuda"), no_mpi),
    ]


def tuning(host: Host) -> list[Step]:
    return [
        timing("values, skewed", 40, benchmark("values", "kronecker:20"), host.no_gpu),
        timing("values, deep", 25, benchmark("values", "road:500"), host.no_gpu),
        timing("samples", 30, benchmark("sample", "kronecker:18"), host.no_gpu),
        timing("tune, kronecker", 130, sweep("kronecker:22"), host.no_gpu),
        timing("tune, uniform", 100, sweep("uniform:21"), host.no_gpu),
        timing("tune, road", 100, sweep("road:2000"), host.no_gpu),
        timing("tune, all GPUs", 100, sweep("kronecker:21", "cuda"), host.one_gpu),
    ]


def on_cpu(host: Host) -> list[Step]:
    small = ("--edges", "20000", "--rows", "2000", "--widths", "64")
    return [
        Step("back end, cpu", 20, tests("engine_test", "cpu cpu:3", "On/*_Planned")),
        Step("server, cpu", 30, tests("service_test", "cpu", "*RealGraphs*:Protocol.*")),
        Step("benchmark, cpu", 15, searches("kronecker:16", 8, devices="cpu")),
        Step("tune, cpu", 15, sweep("kronecker:14", "cpu")),
        Step("values, cpu", 15, benchmark("values", "kronecker:14", devices="cpu")),
        Step("samples, cpu", 15, benchmark("sample", "kronecker:14", devices="cpu")),
        Step("PyTorch, cpu", 30, beside_pytorch("aggregate", "cpu", *small), host.no_torch),
        Step("MPI, cpu", 30, mpi_job(2, "cpu"), host.no_mpi),
    ]


def plan(host: Host) -> list[Run]:
    """Run 1 comes first. A rehearsal has no other."""
    first = Run("the headline", headline(host))
    if host.emulated:
        return [first]
    return [
        first,
        Run("the tests", correctness(host)),
        Run("other GPU libraries", peers(host)),
        Run("sanitizers, tensor times and MPI", remainder(host)),
        Run("conditions, costs and the tuning sweep", tuning(host)),
        Run("the same programs on the CPU", on_cpu(host)),
    ]
