#!/usr/bin/env python3
"""What each rank holds, and what it puts into collectives, for a graph of a given size.

This is arithmetic, and measures nothing. tests/python/test_scaling.py holds it against the counters
of real servers, on 2, 4 and 8 CPU ranks: a search's bytes agree exactly, an aggregation's within
1%, and memory within 2%.

With V vertices on P ranks, and B = V/8, a rank sends these bytes:
  a sparse push   about 16 for each edge of the busiest rank's frontier
  a dense push    B + B/P, or a few times B in a small graph
  a pull          B/P, and it receives the rest of B
  components      4V for each merge
  an aggregation  in each hop, a row for each of its vertices and each other rank that the vertex
                  has an edge to
"""

import argparse
from dataclasses import dataclass

TALLY_BYTES = 40
RUN_STATE_BYTES = 88
ROW_MULTIPLE = 512
MOST_LANE_BYTES = 256 << 10
MOST_PACKET_ENTRIES = 1 << 16
MOST_SLICE_BYTES = 1024
FILTER_BYTES = 200 << 10


@dataclass(frozen=True)
class Traffic:
    """Of one rank."""

    collectives: int
    bytes: int

    def __add__(self, other: "Traffic") -> "Traffic":
        return Traffic(self.collectives + other.collectives, self.bytes + other.bytes)


@dataclass(frozen=True)
class Model:
    """A graph with no weights or types, on two or more ranks."""

    vertices: int
    edges: int
    ranks: int
    directed: bool = False
    on_gpus: bool = False

    @property
    def rows(self) -> int:
        room = self.vertices + self.vertices // 64
        return -(-room // (self.ranks * ROW_MULTIPLE)) * ROW_MULTIPLE

    @property
    def bitset(self) -> int:
        return self.rows * self.ranks // 8

    @property
    def lanes(self) -> int | None:
        """The bits that each vertex takes in an all-reduce, if that is how a push is merged."""
        width = next(width for width in (1, 2, 4, 8, 16) if 2**width > self.ranks)
        return width if width * self.bitset <= MOST_LANE_BYTES else None

    def own_bytes(self) -> int:
        sides = 2 if self.directed else 1
        search = 20 if self.on_gpus else 8
        arcs = 2 * self.edges // self.ranks
        columns = 1 if self.on_gpus else min(max((arcs // sides // self.rows + 2) // 4, 1), 6)
        return 4 * arcs + self.rows * ((9 + 4 * columns) * sides + search)

    def replicated_bytes(self) -> int:
        labels = 32 * self.bitset
        packets = 16 * self.ranks * (min(MOST_PACKET_ENTRIES, self.rows) + 1)
        return labels + (3 + (self.lanes or 1)) * self.bitset + packets + FILTER_BYTES

    def start(self) -> Traffic:
        return Traffic(1, TALLY_BYTES)

    def sparse_push(self, most_edges: int) -> Traffic:
        """`most_edges` is the largest degree sum of any rank's part of the frontier."""
        generous = 2 * most_edges // self.ranks + 64
        entries = max(1, min(generous, most_edges, self.rows, MOST_PACKET_ENTRIES))
        return Traffic(2, 8 * self.ranks * (entries + 1) + TALLY_BYTES)

    def dense_push(self) -> Traffic:
        if self.lanes:
            return Traffic(2, self.lanes * self.bitset + TALLY_BYTES)
        return Traffic(2, self.bitset + self.bitset // self.ranks + TALLY_BYTES)

    def pull(self, after_sparse: bool = False) -> Traffic:
        slices = 2 if after_sparse else 1
        return Traffic(slices, slices * self.bitset // self.ranks + TALLY_BYTES)

    def run(self) -> Traffic:
        """A turn of small levels that rank 0 takes for all. It takes the place of a start."""
        return Traffic(1, RUN_STATE_BYTES)

    def end_of_run(self) -> Traffic:
        return Traffic(1, TALLY_BYTES)

    def hop(self, rows: float, row_bytes: int) -> Traffic:
        """`rows` counts each of the rank's rows once for each other rank that it has an edge to."""
        return Traffic(-(-row_bytes // MOST_SLICE_BYTES), round(rows * row_bytes))

    def rows_sent(self) -> float:
        """What that count comes to if edges fall evenly. Hubs make it less."""
        arcs = self.edges if self.directed else 2 * self.edges
        missed: float = (1 - 1 / self.ranks) ** (arcs / self.vertices)
        return self.vertices / self.ranks * (self.ranks - 1) * (1 - missed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for count in ("vertices", "edges", "ranks"):
        parser.add_argument(count, type=lambda text: int(float(text)))
    parser.add_argument("--directed", action="store_true")
    parser.add_argument("--on-gpus", action="store_true")
    model = Model(**vars(parser.parse_args()))
    if model.ranks < 2 or model.vertices < 1:
        parser.error("the model is for two or more ranks, and a graph with vertices")
    print("A projection, for each rank:")
    for name, size in {
        "its own edges and vertices": model.own_bytes(),
        "what every rank has a copy of": model.replicated_bytes(),
        "put into a sparse push of 1,000 edges a rank": model.sparse_push(1000).bytes,
        "put into a dense push": model.dense_push().bytes,
        "put into a pull": model.pull().bytes,
        "received in a pull": model.bitset - model.bitset // model.ranks,
        "sent in a hop of an aggregation, with rows of 256 bytes": model.hop(
            model.rows_sent(), 256
        ).bytes,
    }.items():
        print(f"{size / 1e6:14,.3f} MB  {name}")


if __name__ == "__main__":
    main()
