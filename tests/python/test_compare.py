"""That bench/compare.py runs, and would notice a wrong answer. No time is judged."""

import subprocess
import sys

import numpy as np
import pytest
from bfs_sides import on_hopwave
from graph_set import UNREACHED, make_graph
from scipy.sparse.csgraph import shortest_path

from support import ENVIRONMENT, ROOT

GRAPHS = ["kronecker:8", "uniform:8,directed", "road:20,shuffled", "path:30"]


@pytest.mark.unsanitized
def test_it_prints_a_row_for_each_graph():
    words = [sys.executable, ROOT / "bench/compare.py", GRAPHS[0], "--roots=1", "--threads=2"]
    tables = subprocess.check_output(words, env=ENVIRONMENT, text=True, timeout=120)
    assert tables.count(f"\n| {GRAPHS[0]} |") == 2


@pytest.mark.parametrize("name", GRAPHS)
def test_its_answers_are_right_and_others_are_refused(name, any_client, tmp_path, random):
    graph = make_graph(name, None, tmp_path, random)
    (root,) = graph.roots(1, random)
    right = graph.distances(root)
    found = shortest_path(graph.matrix, unweighted=True, indices=root)
    assert np.array_equal(right, np.where(np.isfinite(found), found, UNREACHED))

    served = any_client.load("g", graph.file, undirected=not graph.directed)
    side = on_hopwave("ours", graph, served, parents=True)
    assert list(side(root, right)) == ["ours", "ours, at the client"]
    right[right.argmax()] += 1
    with pytest.raises(SystemExit, match="WRONG distances"):
        side(root, right)


@pytest.mark.unsanitized
def test_the_sweep_times_each_constant_that_acts_on_the_devices():
    def swept(devices):
        words = ["hopwave-bench", "tune", "kronecker:8", f"--devices={devices}", "--trials=1"]
        lines = subprocess.check_output(words, env=ENVIRONMENT, text=True, timeout=120).splitlines()
        assert lines[-1].startswith("best: ")
        return {line.split()[0] for line in lines[1:-1]}

    assert swept("cpu") == {"pull_factor", "small_level_edges"}
    assert swept("cpu:2") == {"pull_factor", "small_level_edges", "max_lane_bytes"}


@pytest.mark.unsanitized
def test_the_callers_table_has_its_rows():
    words = [sys.executable, ROOT / "bench/caller.py", "small-calls", GRAPHS[0], "--rounds=1"]
    words.append(f"--small={GRAPHS[0]}")
    table = subprocess.check_output(words, env=ENVIRONMENT, text=True, timeout=120)
    assert table.count("x as long |\n") == 6
