#!/usr/bin/env python3
"""Prints how path queries compare with Kuzu, Raphtory, pyoxigraph and GAP, at a Python client.

It runs hopwave and hopwave-server from PATH. The sides take turns, and every answer is compared.
--transfers and --graph set the sizes.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import path_engine
import path_peers
from chosen_work import print_chosen
from served import serve
from turns import Row

import hopwave

WORK = {
    "pairs": path_peers.pairs,
    "all-paths": path_peers.all_paths,
    "in-time-order": path_peers.in_time_order,
    "access": path_peers.access,
    "cheapest": path_engine.cheapest,
    "conditions": path_engine.conditions,
}


def measure(work: str, options: argparse.Namespace) -> list[Row]:
    print(work, file=sys.stderr)
    with (
        tempfile.TemporaryDirectory() as folder,
        serve(options.devices, options.threads) as server,
        hopwave.connect(server.address) as client,
    ):
        return WORK[work](client, Path(folder), options, np.random.default_rng(options.seed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gap", type=Path, help="the folder with GAP's sssp and converter")
    parser.add_argument("--graph", default="kronecker:22", help="for cheapest and conditions")
    parser.add_argument("--deltas", type=int, nargs="+", default=[1, 2, 8, 64, 512, 4096])
    parser.add_argument("--transfers", type=int, default=2_000_000)
    parser.add_argument("--rounds", type=int, default=5, help="trials, or roots")
    print_chosen(parser, WORK, measure)


if __name__ == "__main__":
    main()
