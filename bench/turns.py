"""Timing several ways to do one thing, in turns, and the rows of a table that come of it."""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import figures


@dataclass
class Row:
    work: str
    ms: float
    beside: str
    beside_ms: float
    figure: str


def faster(work: str, ms: float, peer: str, peer_ms: float) -> Row:
    return Row(work, ms, peer, peer_ms, f"{peer_ms / ms:.2f}x as fast")


def longer(work: str, ms: float, floor: str, floor_ms: float) -> Row:
    return Row(work, ms, floor, floor_ms, f"{ms / floor_ms:.2f}x as long")


def as_table(rows: Iterable[Row]) -> str:
    cells = (
        [r.work, figures.time(r.ms), r.beside, figures.time(r.beside_ms), r.figure] for r in rows
    )
    return figures.table(["Work", "Wait, ms", "Beside", "ms", "Ratio"], cells)


def in_turns(
    sides: Mapping[str, Callable[[], Any]],
    rounds: int,
    check: Callable[[str, Any], Mapping[str, float] | None],
) -> dict[str, float]:
    """Each side's median, in ms, after a round to warm up.

    `check` is given each answer, off the clock, and may return further times.
    """
    times = defaultdict(list)
    for _ in range(rounds + 1):
        for name, side in sides.items():
            start = time.perf_counter()
            answer = side()
            times[name].append((time.perf_counter() - start) * 1e3)
            for other, ms in (check(name, answer) or {}).items():
                times[other].append(ms)
            del answer
    return {name: statistics.median(each[1:]) for name, each in times.items()}
