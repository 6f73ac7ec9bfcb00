"""The whole server and the benchmark, on emulated GPUs."""

import json
import os
import subprocess

import numpy as np
import pytest
import scipy.io
from scipy.sparse.csgraph import shortest_path

from mpi import emulated
from operation import Watched
from support import command


@pytest.mark.unsanitized
def test_the_benchmark_saves_its_work_and_every_rank_says_where_it_is_when_asked(tmp_path):
    words = ["bfs", "road:12", "--devices", "cuda:0,1,2", "--roots", "2", "--save", tmp_path]
    done = subprocess.run(
        [emulated("emulated_bench"), *words],
        env=os.environ | {"HOPWAVE_REPORT_AT": "1"},
        capture_output=True,
        text=True,
        timeout=120,
        check=True,
    )
    assert sorted(line.split()[1] for line in done.stderr.splitlines()) == ["0", "1", "2"]
    matrix = scipy.io.mmread(tmp_path / "graph.mtx", spmatrix=False).tocsr()
    searches = json.loads((tmp_path / "searches.json").read_text())
    assert len(searches) == 2
    for search in searches:
        distances = shortest_path(matrix, unweighted=True, indices=search["root"])
        sizes = np.bincount(distances[np.isfinite(distances)].astype(int))
        assert sizes.tolist() == search["level_sizes"]


@pytest.mark.unsanitized
@pytest.mark.parametrize("devices", ["cuda:0", "cuda:0,1,2,3"])
@pytest.mark.parametrize("file", ["snap/wiki-Vote.txt.gz", "road/cal.cedge"])
def test_a_skewed_and_a_deep_graph_give_their_known_levels(data, devices, file):
    program = emulated("emulated_server")
    entries = json.loads((data / "expected_bfs.json").read_text())
    entries = [entry for entry in entries if entry["file"] == file]
    assert len(entries) == 2  # Directed, and not.
    with Watched("--small-query-edges", 0, program=program, devices=devices) as server:
        for entry in entries:
            assert command("load", "g", data / file, *entry["options"], server=server)[0] == 0
            for search in entry["searches"]:
                result = server.client.graph("g").bfs(search["source"])
                assert result.level_sizes.tolist() == search["level_sizes"]
                assert np.bincount(result.distances).tolist() == search["level_sizes"]
                assert len(set(result.vertices)) == result.reached
