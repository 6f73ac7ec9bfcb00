"""Graphs in which each edge's value is easy to read back."""

import numpy as np


def values_of(graph, name, count):
    """In a star whose edge i runs from 0 to i + 1."""
    return np.concatenate(graph.reach(0, range(1, count + 1), columns=[name]).path_columns[name])


def star(count):
    return [(0, leaf + 1) for leaf in range(count)]
