"""What the tests share, apart from fixtures."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest

import hopwave

ROOT = Path(__file__).resolve().parents[2]
DEVICES = os.environ.get("HOPWAVE_TEST_DEVICES", "cpu cpu:3").split()

# For a Python process that a test starts.
PYTHON = sys.executable
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT / "client/python")}


def refused(match=None):
    return pytest.raises(hopwave.InvalidArgument, match=match)


def assert_same(actual, expected):
    """In shape, dtype and values. NaN equals NaN."""
    np.testing.assert_array_equal(actual, expected, strict=True)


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
