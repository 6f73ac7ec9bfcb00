"""Real graphs through the whole server, on emulated GPUs."""

import json

import numpy as np
import pytest

from mpi import built_for_tests
from operation import Watched
from support import command


@pytest.mark.unsanitized
@pytest.mark.parametrize("devices", ["cuda:0", "cuda:0,1,2,3"])
@pytest.mark.parametrize("file", ["snap/wiki-Vote.txt.gz", "road/cal.cedge"])
def test_a_skewed_and_a_deep_graph_give_their_known_levels(data, devices, file):
    program = built_for_tests("emulated_server")
    if not program.exists():
        pytest.skip("only a build with the CUDA headers has emulated GPUs")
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
