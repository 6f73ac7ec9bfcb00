#!/usr/bin/env python3
"""Serves from ranks under mpirun on this host, and compares their answers with one CPU rank's.

It is a step of gpu-check, which bounds its time, and needs hopwave and hopwave-server on PATH.
"""

import argparse
import json
import os
import random
import signal
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

SCALE = 16
WIDTH = 8
QUERIES = {
    "tree.csv": ["bfs", "{graph}", "--source", "{source}"],
    "near.csv": ["bfs", "{graph}", "--source", "{source}", "--max-degree", "40"],
    "sums.npy": ["aggregate", "{graph}", "x.npy", "--hops", "2"],
    "peaks.npy": ["aggregate", "{graph}", "x.npy", "--reduce", "max"],
}


def hopwave(*words: str) -> str:
    return subprocess.check_output(["hopwave", *words], text=True)


def write_features(rows: int) -> None:
    """Integers, so that the order of a sum does not show. The host may have no NumPy."""
    header = repr({"descr": "<i8", "fortran_order": False, "shape": (rows, WIDTH)})
    values = random.Random(1).choices(range(100), k=rows * WIDTH)
    preamble = b"\x93NUMPY\x01\x00" + struct.pack("<H", 118) + f"{header:117}\n".encode()
    Path("x.npy").write_bytes(preamble + struct.pack(f"<{len(values)}q", *values))


def answers(graph: str, source: str, *options: str) -> dict[str, bytes]:
    for output, words in QUERIES.items():
        hopwave(
            *(w.format(graph=graph, source=source) for w in words), "--output", output, *options
        )
    return {output: Path(output).read_bytes() for output in QUERIES}


def start_job(ranks: int, devices: str, merge: str) -> subprocess.Popen[str]:
    mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
    mpirun += ["--mca", "pml", "ob1", "--mca", "btl", "self,vader"]
    mpirun += ["--mca", "oob_tcp_if_include", "lo", "-n", str(ranks)]
    # Each rank claims a host of its own, so that NCCL lets them share a GPU.
    rank = 'r=$OMPI_COMM_WORLD_RANK; echo $$ >"pid$r"; NCCL_HOSTID=rank$r exec "$@"'
    server = ["hopwave-server", "--mpi", "--listen", "unix:socket"]
    server += ["--devices", devices, "--merge", merge]
    return subprocess.Popen(
        [*mpirun, "sh", "-c", rank, "sh", *server], stdout=subprocess.PIPE, text=True
    )


def check(ranks: int, devices: str) -> None:
    hopwave("generate", f"kronecker:{SCALE}", "--output", "g.txt")
    source = Path("g.txt").read_text().splitlines()[-1].split()[0]
    alone = ("--server", "", "--devices", "cpu")
    write_features(json.loads(hopwave("info", "g.txt", "--json", *alone))["vertices"])
    right = answers("g.txt", source, *alone)

    for merge in ("auto", "allreduce"):
        with start_job(ranks, devices, merge) as job:
            try:
                assert job.stdout is not None
                if not any(line.startswith("listening on") for line in job.stdout):
                    sys.exit("the job ended before it was ready")
                server = ("--server", "unix:socket")
                hopwave("load", "g", "g.txt", *server)
                for output, answer in answers("g", source, *server).items():
                    if answer != right[output]:
                        sys.exit(f"{output} is wrong with --merge {merge}")
                os.kill(int(Path("pid0").read_text()), signal.SIGTERM)
                if job.wait() != 0:
                    sys.exit(f"the job stopped with status {job.returncode}")
            finally:
                job.terminate()
    print(f"{ranks} ranks on {devices} gave the answers of one, with each merge")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ranks", type=int)
    parser.add_argument("devices")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        check(arguments.ranks, arguments.devices)


if __name__ == "__main__":
    main()
