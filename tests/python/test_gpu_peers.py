"""bench/gpu_peers.py, with stand-ins that speak the formats of hopwave-bench and of each peer."""

import os
import subprocess
import sys

import pytest

from support import ROOT

# What the stand-ins share. FAULT names the way in which a peer goes wrong.
COMMON = """
import argparse, json, os, sys
from pathlib import Path

FAULT = os.environ["FAULT"]
FAR = 2**31 - 1

def note(name):
    with open(os.environ["TURNS"], "a") as turns:
        print(name, file=turns)

def read(path):
    banner, _, sizes, *lines = Path(path).read_text().splitlines()
    arcs = [tuple(int(word) - 1 for word in line.split()) for line in lines]
    if "symmetric" in banner:
        arcs += [(b, a) for a, b in arcs]
    return int(sizes.split()[0]), arcs

def search(count, arcs, root):
    distances = [FAR] * count
    distances[root] = 0
    for _ in range(count):
        for a, b in arcs:
            distances[b] = min(distances[b], distances[a] + 1)
    return distances

def took(index):  # The best trials of the two roots take 6 and 12.
    return [9, 6, 7, 13, 14, 12][index]
"""

# The chain 3 > 2 > 1 > 0 with 4 > 3, and 6 > 5 apart. Its second call is slower than its first.
BENCH = """
parser = argparse.ArgumentParser()
for name in ("command", "graph", "--devices", "--result", "--save", "--roots", "--trials"):
    parser.add_argument(name)
parser.add_argument("--undirected", action="store_true")
options = parser.parse_args()
note("Hopwave")
matrix = Path(options.save, "graph.mtx")
slow = 2 if matrix.exists() else 1
kind = "symmetric" if options.undirected else "general"
matrix.write_text(
    f"%%MatrixMarket matrix coordinate pattern {kind}\\n% a comment\\n7 7 5\\n"
    "2 1\\n3 2\\n4 3\\n5 4\\n7 6\\n"
)
searches = []
for root in (4, 2):
    distances = search(*read(matrix), root)
    sizes = [distances.count(level) for level in sorted(set(distances) - {FAR})]
    costs = {"levels": 1, "distances": 3}
    ms = {result: slow * costs[result] for result in options.result.split(",")}
    searches.append({"root": root, "level_sizes": sizes, "ms": ms})
Path(options.save, "searches.json").write_text(json.dumps(searches))
"""

GUNROCK = """
parser = argparse.ArgumentParser()
for name in ("--market", "--src", "--json_dir", "--json_file"):
    parser.add_argument(name, required=True)
for name in ("--validate", "--export_metrics"):
    parser.add_argument(name, action="store_true", required=True)
options = parser.parse_args()
note("peer")
if FAULT == "silent":
    sys.exit()
count, arcs = read(options.market)
roots = [int(root) + (FAULT == "roots") for root in options.src.split(",")]
times = [took(index) for index in range(len(roots))]
exported = {"srcs": roots, "num_vertices": count, "process_times": times}
Path(options.json_dir, options.json_file).write_text(json.dumps(exported))
distances = search(count, arcs[1:] if FAULT == "edge" else arcs, roots[-1])
print("Source :", roots[-1])
print(f"GPU distances[:{count}] =", *distances, "")
print("GPU Elapsed Time :", times[-1], "(ms)")
print("Number of errors :", 3 if FAULT == "errors" else 0)
"""

BLEST = """
parser = argparse.ArgumentParser()
for name in ("-d", "-g", "-j", "-w"):
    parser.add_argument(name, required=True)
options = parser.parse_args()
note("peer")
if FAULT in ("silent", "crash"):
    sys.exit(int(FAULT == "crash"))
count, arcs = read(options.d + options.g + ".mtx")
for index, root in enumerate(Path(options.d + options.g + ".txt").read_text().split()):
    distances = search(count, arcs[1:] if FAULT == "edge" else arcs, int(root))
    reached = [distance for distance in distances if distance != FAR]
    print(
        f"Source: {root} - Number of levels processed: {max(reached) + 1}"
        f" - Total visited: {len(reached)} - Time took: {took(index):f} ms."
    )
print("Time: 10.166667 ms.")
"""

CUDF = """
import numpy as np

def read_csv(path, sep, skiprows, names, dtype):
    return dict(zip(names, np.loadtxt(path, dtype, delimiter=sep, skiprows=skiprows).T))
"""

CUGRAPH = """
from types import SimpleNamespace
import numpy as np

class Graph:
    def __init__(self, directed):
        self.directed = directed

    def from_cudf_edgelist(self, edges, source, destination):
        note("peer")
        self.arcs = list(zip(edges[source], edges[destination]))[FAULT == "edge" :]
        if not self.directed:
            self.arcs += [(b, a) for a, b in self.arcs]

def bfs(graph, start, return_predecessors):
    distances = np.array(search(8, graph.arcs, start)[1:], "int32")
    return {"distance": SimpleNamespace(to_numpy=lambda: distances)}
"""


@pytest.fixture
def compare(tmp_path):
    sources = {"hopwave-bench": BENCH, "gunrock": GUNROCK, "blest": BLEST}
    for name, source in (sources | {"cudf.py": CUDF, "cugraph.py": CUGRAPH}).items():
        (tmp_path / name).write_text(f"#!{sys.executable}{COMMON}{source}")
        (tmp_path / name).chmod(0o755)

    def run(peer, *options, fault=""):
        env = os.environ | {"FAULT": fault, "TURNS": str(tmp_path / "turns")}
        env |= {"PATH": str(tmp_path), "PYTHONPATH": str(tmp_path)}
        option = "--cugraph" if peer == "cugraph" else f"--{peer}={peer}"
        words = [sys.executable, ROOT / "bench/gpu_peers.py", "g.el", option, *options]
        return subprocess.run(
            words, env=env, cwd=tmp_path, capture_output=True, text=True, timeout=120
        )

    return run


@pytest.mark.parametrize("name", ["Gunrock", "BLEST"])
def test_a_peers_best_trials_are_set_beside_the_mean_of_hopwaves_two_turns(compare, name):
    lines = compare(name.lower()).stdout.splitlines()
    theirs, levels, distances = (line for line in lines if not line.startswith(" "))
    assert theirs.startswith(f"{name}, 2 roots: 9.000 ms a search; verified: ")
    assert levels == (
        f"Hopwave, level sizes: 1.500 ms (1.000 before, 2.000 after); {name} takes 6.00x as long"
    )
    assert "4.500 ms" in distances and distances.endswith("2.00x as long")


@pytest.mark.parametrize("options", [[], ["--undirected"]])
@pytest.mark.parametrize("peer", ["gunrock", "blest", "cugraph"])
def test_a_peer_searches_the_same_graph_between_hopwaves_turns(compare, tmp_path, peer, options):
    done = compare(peer, *options)
    assert (done.returncode, done.stderr) == (0, "")
    assert (tmp_path / "turns").read_text().split() == ["Hopwave", "peer", "Hopwave"]


@pytest.mark.parametrize(
    ("peer", "fault", "message"),
    [
        ("gunrock", "errors", "WRONG: 3 of Gunrock's distances differ"),
        ("gunrock", "edge", "WRONG: Gunrock's distances from 2 do not fit"),
        ("gunrock", "roots", "from other roots"),
        ("gunrock", "silent", "does not answer as the bfs example"),
        ("blest", "edge", "WRONG: from 4 BLEST has 4 levels and 4 vertices, and Hopwave 5 and 5"),
        ("blest", "silent", "it must read local files"),
        ("blest", "crash", "ended with status 1"),
        ("cugraph", "edge", "WRONG: cuGraph's level sizes from 4 differ"),
    ],
)
def test_a_peer_that_goes_wrong_gets_no_ratio(compare, peer, fault, message):
    done = compare(peer, fault=fault)
    assert done.returncode == 1
    assert message in done.stderr
    assert "as long" not in done.stdout
