"""The command line of a benchmark that has several pieces of work."""

import argparse
import os
from collections.abc import Callable, Collection

from turns import Row, as_table


def print_chosen(
    parser: argparse.ArgumentParser,
    known: Collection[str],
    measure: Callable[[str, argparse.Namespace], list[Row]],
) -> None:
    """Adds the common options, and prints the rows of the work that the command names."""
    parser.add_argument("work", nargs="*", help=f"by default all of: {' '.join(known)}")
    parser.add_argument("--devices", default="cpu")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if unknown := set(options.work) - set(known):
        parser.error(f"there is no work called {unknown.pop()}")
    print(as_table(row for work in options.work or known for row in measure(work, options)))
