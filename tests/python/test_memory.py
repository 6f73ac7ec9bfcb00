"""What a call adds to the server's peak memory, as the kernel counts it."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import hopwave

# A sanitizer keeps freed memory, and shadows the rest.
pytestmark = pytest.mark.unsanitized

EDGES, ROWS, WIDTH = 2_000_000, 200_000, 64


class Watched:
    def __init__(self, client, process):
        self.client = client
        self._proc = Path(f"/proc/{process.pid}")

    def _peak(self):
        return int(re.search(r"VmHWM:\s*(\d+)", (self._proc / "status").read_text())[1]) * 1024

    def growth(self, call):
        (self._proc / "clear_refs").write_text("5")  # The peak starts again from here.
        before = self._peak()
        call()
        return self._peak() - before


@pytest.fixture(params=["cpu", "cpu:3"])
def server(request):
    command = ["hopwave-server", "--listen", "127.0.0.1:0", "--devices", request.param]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            with hopwave.connect(process.stdout.readline().split()[-1], timeout=120) as client:
                yield Watched(client, process)
        finally:
            process.terminate()


def test_a_scatter_adds_little_more_than_its_input_and_output(server, random):
    src = np.ones((EDGES, WIDTH), np.float32)
    index = random.integers(ROWS, size=EDGES)
    needed = src.nbytes + index.nbytes + ROWS * WIDTH * 4
    growth = server.growth(lambda: server.client.scatter_add(src, index, ROWS))
    print(f"scatter: {growth / needed:.2f} times its input and output")
    assert 0.9 < growth / needed <= 1.3


@pytest.mark.parametrize("norm", [None, "gcn"])
def test_an_aggregate_holds_no_row_for_each_edge(server, random, norm):
    x = np.ones((ROWS, WIDTH), np.float32)

    def growth(edges):
        graph = server.client.load("g", random.integers(ROWS, size=(2, edges)), num_vertices=ROWS)
        graph.put_features("x", x)
        graph.put_features("y", x[:, 0])
        graph.drop_features("y")  # This hands back the spare blocks that the upload left.
        return server.growth(lambda: graph.aggregate("x", norm=norm))

    few, many = growth(EDGES // 4), growth(EDGES)
    print(f"aggregate: {few / 1e6:.0f} MB, and {many / 1e6:.0f} MB with four times the edges")
    assert many > x.nbytes / 2
    assert many - few < 0.1 * EDGES * WIDTH * 4
