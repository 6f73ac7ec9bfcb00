"""What the tests share, apart from fixtures."""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

import hopwave
from mpi import start_server

ROOT = Path(__file__).resolve().parents[2]
DEVICES = os.environ.get("HOPWAVE_TEST_DEVICES", "cpu cpu:3").split()

# The tests of swaps, kills, limits and random traversals at their full size, which takes minutes.
LONG = bool(os.environ.get("HOPWAVE_TEST_LONG"))

# For a Python process that a test starts.
PYTHON = sys.executable
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT / "client/python")}


class Server:
    """A hopwave-server with flags of its own, and a client of it. Leaving it kills it.

    With `shares`, the client shares arrays of every size. Otherwise it is on TCP where it can be.
    """

    def __init__(
        self, *flags, devices=DEVICES[0], program="hopwave-server", shares=False, **options
    ):
        with contextlib.ExitStack() as stack:
            listen = "127.0.0.1:0"
            if shares or devices.startswith("tcp:"):  # That one's loopback is not this one.
                listen = f"unix:{stack.enter_context(tempfile.TemporaryDirectory())}/socket"
            words = [program, "--listen", listen, *flags]
            self.process = stack.enter_context(
                start_server(words, devices, stdout=subprocess.PIPE, text=True, **options)
            )
            stack.callback(self.process.kill)
            self.address = self.process.stdout.readline().split()[-1]
            self.client = stack.enter_context(hopwave.connect(self.address, timeout=120))
            if shares:
                self.client._connection.sharing.least_bytes = 1
            self._stack = stack.pop_all()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._stack.close()

    def memory(self, field, pid=None):
        """As the kernel counts it: "VmRSS" for now, and "VmHWM" for the peak."""
        status = Path(f"/proc/{pid or self.process.pid}/status").read_text()
        return int(re.search(rf"{field}:\s*(\d+)", status)[1]) * 1024


def command(*arguments, server):
    """Runs `hopwave`, and gives its status, and its answer or else its complaint."""
    words = ["hopwave", *arguments, "--server", server.address]
    done = subprocess.run(words, capture_output=True, text=True, timeout=120)
    return done.returncode, done.stdout or done.stderr


def refused(match=None):
    return pytest.raises(hopwave.InvalidArgument, match=match)


def assert_same(actual, expected):
    """In shape, dtype and values. NaN equals NaN."""
    np.testing.assert_array_equal(actual, expected, strict=True)


def endless_scatter():
    """A `src` and an `index` of a few MB, which make 2^36 additions."""
    return np.broadcast_to(np.ones(1 << 16, np.float16), (1 << 20, 1 << 16)), np.arange(
        1 << 20
    ) % 64


def edges_of(graph):
    """Sorted (source, target) or, in a weighted graph, (source, target, weight)."""
    whole = graph.sample(graph.vertices(), [-1])
    columns = [whole.node[whole.row], whole.node[whole.col]]
    if whole.weights is not None:
        columns.append(whole.weights)
    return sorted(zip(*(column.tolist() for column in columns), strict=True))


def reduce_edges(x, sources, targets, weights, reduce, rows):
    """An aggregation, written as its definition."""
    out = np.zeros((rows, *x.shape[1:]))
    for target in np.unique(targets):
        into = targets == target
        out[target] = getattr(np, reduce)((x[sources[into]].T * weights[into]).T, axis=0)
    return out
