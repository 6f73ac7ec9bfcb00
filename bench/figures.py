"""A comparison's results as Markdown tables, and as a chart."""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

BFS_PEERS = ["GAP", "GraphBLAS", "NetworKit", "SciPy", "cuGraph"]

# A reached vertex's degree, one neighbour and label are read, its queue entry is written and read,
# and its id and distance are written.
LEAST_BYTES_A_VERTEX = 25


@dataclass
class SearchRow:
    graph: str
    arcs: int
    resident_bytes: int
    reached: float
    ms: dict[str, float]  # By side.

    def best_peer(self) -> float:
        return min(self.ms[peer] for peer in BFS_PEERS if peer in self.ms)


@dataclass
class TensorRow:
    case: str
    bytes: int
    ms: float  # The engine's on CPUs, and the kernels' on a GPU.
    call_ms: float
    peer_ms: float


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def time(ms: float) -> str:
    return f"{ms:,.0f}" if ms >= 100 else f"{ms:#.3g}"


def ratio(theirs: float, ours: float) -> str:
    """A loss is in bold."""
    return f"{theirs / ours:.2f}x" if theirs >= ours else f"**{theirs / ours:.2f}x**"


def share(size: float, ms: float, bandwidth: float) -> str:
    return f"{size / ms * 1e3 / bandwidth:.0%}"


def peer_table(rows: list[SearchRow]) -> str:
    peers = [peer for peer in BFS_PEERS if peer in rows[0].ms]
    ours = {"Distances": "distances", "Parents": "parents", "Client": "distances, at the client"}
    return table(
        ["Graph", *ours, *peers, *(f"Ratio, {column.lower()}" for column in ours)],
        (
            [
                row.graph,
                *(time(row.ms[side]) for side in (*ours.values(), *peers)),
                *(ratio(row.best_peer(), row.ms[side]) for side in ours.values()),
            ]
            for row in rows
        ),
    )


def cost_table(rows: list[SearchRow], bandwidth: float) -> str:
    return table(
        ["Graph", "Arcs", "Resident bytes an arc", "Share of bandwidth", "Two ranks, over one"],
        (
            [
                row.graph,
                f"{row.arcs:,}",
                f"{row.resident_bytes / row.arcs:.1f}",
                share(LEAST_BYTES_A_VERTEX * row.reached, row.ms["distances"], bandwidth),
                f"{row.ms['two ranks'] / row.ms['distances']:.2f}",
            ]
            for row in rows
        ),
    )


def tensor_table(operation: str, rows: list[TensorRow], bandwidth: float, timed: str) -> str:
    mean = statistics.geometric_mean(row.peer_ms / row.ms for row in rows)
    cases = [
        [
            row.case,
            *map(time, (row.ms, row.call_ms, row.peer_ms)),
            ratio(row.peer_ms, row.ms),
            ratio(row.peer_ms, row.call_ms),
            share(row.bytes, row.ms, bandwidth),
        ]
        for row in rows
    ]
    header = [timed, "Client", "PyTorch", "Ratio", "Ratio, client", "Share of bandwidth"]
    return table(
        [operation, *header], [*cases, ["geometric mean", *[""] * 3, ratio(mean, 1), "", ""]]
    )


def draw(rows: list[SearchRow], path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 1.2 + 0.42 * len(rows)), layout="constrained")
    axes = figure.subplots()
    sides = {"distances": "distances", "parents": "parents"}
    for offset, (side, label) in zip((-0.2, 0.2), sides.items(), strict=True):
        ratios = [row.best_peer() / row.ms[side] for row in rows]
        places = [place + offset for place in range(len(rows))]
        bars = axes.barh(places, [each - 1 for each in ratios], 0.38, left=1, label=label)
        axes.bar_label(bars, [f"{each:.2f}x" for each in ratios], padding=3, fontsize=8)
    axes.set_yticks(range(len(rows)), [row.graph for row in rows])
    axes.invert_yaxis()
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.margins(x=0.12)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xlabel("a whole search: the fastest peer's time over the engine's")
    axes.legend()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "hopwave"}):
        figure.savefig(path, metadata={"Date": None})
