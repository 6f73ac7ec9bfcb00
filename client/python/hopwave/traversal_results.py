"""What traversals return. The .proto files give each field's full meaning.

Vertices are arrays of int64 or, for a graph with string ids, of str objects.
"""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hopwave._arguments import is_a
from hopwave._columns import join_columns
from hopwave._frames import as_frame, as_lists, counted, for_each, one_line
from hopwave._ids import join_ids
from hopwave._streams import Reply
from hopwave._tensors import Array
from hopwave.v1 import reach_pb2, search_pb2

_STATUS_NAMES = np.array(
    [
        reach_pb2.ReachStatus.Name(number).removeprefix("REACH_STATUS_").lower()
        for number in range(len(reach_pb2.ReachStatus.keys()))
    ],
    object,
)
_IS_REACHABLE = _STATUS_NAMES == "reachable"


@dataclass(frozen=True)
class SearchWork:
    """How a search's levels were run."""

    edges: int
    push_levels: int
    pull_levels: int
    on_host: bool  # Whether a host thread ran it, and not the devices.
    shared_by: int  # The searches of a batch that all this is about, if they shared their passes.


@dataclass(frozen=True, eq=False)
class Subgraph:
    """Edges in no set order, each once. A directed one points as it was loaded."""

    sources: Array
    targets: Array
    types: Array | None  # Names. None if the graph has none.

    def __repr__(self) -> str:
        edges = counted(len(self.sources), "edge")
        return one_line(self, edges, sources=self.sources, targets=self.targets, types=self.types)

    def to_pandas(self) -> Any:
        """A row for each edge: `source`, `target` and any `type`."""
        return as_frame({"source": self.sources, "target": self.targets, "type": self.types})


@dataclass(frozen=True, eq=False)
class BfsResult:
    """The reached vertices, nearest first. An array that was not asked for is empty."""

    vertices: Array
    distances: Array
    parents: Array  # A source is its own parent.
    level_sizes: Array
    reached: int
    target_distance: int | None  # None unless there was a target and it was reached.
    truncated: bool  # Whether `max_edges` or `max_results` cut the answer short.
    elapsed_ms: float
    work: SearchWork
    version: int  # Of the graph that answered.
    subgraph: Subgraph | None  # None unless it was asked for.

    def __repr__(self) -> str:
        reached = counted(self.reached, "vertex", "vertices")
        if self.target_distance is not None:
            reached += f", target_distance={self.target_distance}"
        return one_line(
            self, reached, self.truncated, level_sizes=self.level_sizes, vertices=self.vertices
        )

    def to_pandas(self) -> Any:
        """A row for each vertex: `vertex`, `distance` and any `parent`.

        If only counts were asked for, a row for each level: `distance` and `size`.
        """
        if self.reached and not len(self.vertices):
            levels = np.arange(len(self.level_sizes))
            return as_frame({"distance": levels, "size": self.level_sizes})
        parents = self.parents if len(self.parents) else None
        return as_frame({"vertex": self.vertices, "distance": self.distances, "parent": parents})


@dataclass(frozen=True, eq=False)
class ReachResult:
    """The answers of a batch, with an entry for each item.

    A status is "reachable", "unreachable", "not_within_depth" (any miss when a depth is set),
    "truncated" (`max_edges` ran out, so the answer is not known) or "unknown_vertex".
    """

    reachable: Array  # Whether the status is "reachable".
    status: Array
    hops: Array | Any  # -1 unless it is reachable. None if they were not asked for.
    elapsed_ms: float
    items_on_devices: int  # The others were answered by host threads.
    version: int
    unknown_ids: int  # Of `reach_sets`: the ids that the graph lacks, which match nothing.

    # All the paths, end to end.
    _path_vertices: Array | None = field(repr=False)
    _path_types: Array | None = field(repr=False)
    _path_columns: dict[str, Array] | None = field(default=None, repr=False)

    costs: Array | None = None  # If there was a `cost`. Infinite unless it is reachable.
    _ends: dict[str, Any] = field(default_factory=dict, repr=False)

    def _asked_about(self, **ends: Any) -> "ReachResult":
        for name, ids in ends.items():
            if isinstance(ids, int | str | np.integer | tuple):
                self._ends[name] = ids
            elif isinstance(ids, list | np.ndarray) or is_a(ids, "pandas", "Series", "Index"):
                self._ends[name] = ids.copy()
        return self

    def __bool__(self) -> bool:
        """That of `reachable`, so that `if graph.reach(a, b)` means what it says."""
        return bool(self.reachable)

    def __repr__(self) -> str:
        found = f"{np.count_nonzero(self.reachable):,} of {len(self.status):,} reachable"
        return one_line(self, found, status=self.status, hops=self.hops, costs=self.costs)

    def to_pandas(self) -> Any:
        """A row for each item, in order: `reachable`, `status` and what else was asked for.

        That is `hops` and `cost` and, as lists, `path`, `types` and each of the `columns`. A side
        that was given as an id, a list or a NumPy or pandas array is `source` or `target`.
        """
        own = {name: for_each(ids, len(self.status)) for name, ids in self._ends.items()}
        own |= {"reachable": self.reachable, "status": self.status, "hops": self.hops}
        lists = {"path": as_lists(self.paths), "types": as_lists(self.path_types)}
        columns = {name: as_lists(values) for name, values in (self.path_columns or {}).items()}
        return as_frame({**own, "cost": self.costs, **lists}, columns)

    @functools.cached_property
    def paths(self) -> list[Array | None] | None:
        """Each item's vertices from source to target, or None. None unless they were asked for."""
        return self._cut(self._path_vertices, extra=1)

    @functools.cached_property
    def path_types(self) -> list[Array | None] | None:
        """Likewise the types of each path's edges. None also if the graph has none."""
        return self._cut(self._path_types)

    @functools.cached_property
    def path_columns(self) -> dict[str, list[Array | None]] | None:
        """Likewise their values, for each of the `columns` that were asked for."""
        if self._path_columns is None:
            return None
        return {name: self._cut(values) or [] for name, values in self._path_columns.items()}

    def _cut(self, joined: Array | None, extra: int = 0) -> list[Array | None] | None:
        """Each path has a value a hop, and `extra` more."""
        if joined is None or self.hops is None:
            return None
        lengths = np.maximum(self.hops + extra, 0)
        pieces = zip(self.reachable.tolist(), _split(joined, lengths), strict=True)
        return [piece if found else None for found, piece in pieces]


@dataclass(frozen=True, eq=False)
class PathsResult:
    """The paths between two vertices, shortest first."""

    paths: list[Array]  # Each one's vertices.
    path_types: list[Array] | None  # The types of its edges. None if the graph has none.
    path_columns: dict[
        str, list[Array]
    ]  # Their values, for each of the `columns` that were asked for.
    truncated: bool  # Whether `max_results` or `max_edges` may have left some out.
    elapsed_ms: float
    version: int

    def __repr__(self) -> str:
        return one_line(self, counted(len(self.paths), "path"), self.truncated, paths=self.paths)

    def to_pandas(self) -> Any:
        """A row for each path: `hops` and, as lists, `path`, any `types` and each of `columns`."""
        hops = np.array([len(path) - 1 for path in self.paths], np.int64)
        own = {"hops": hops, "path": as_lists(self.paths), "types": as_lists(self.path_types)}
        return as_frame(own, {name: as_lists(each) for name, each in self.path_columns.items()})


@dataclass(frozen=True, eq=False)
class CheapestResult:
    """The reached vertices, by rising cost."""

    vertices: Array
    costs: Array
    parents: Array  # Empty unless they were asked for. A source is its own.
    truncated: bool  # Whether `max_edges` or `max_results` cut the answer short.
    on_host: bool  # Whether a host thread read the edges, and not the devices.
    elapsed_ms: float
    version: int

    def __repr__(self) -> str:
        reached = counted(len(self.vertices), "vertex", "vertices")
        return one_line(self, reached, self.truncated, vertices=self.vertices, costs=self.costs)

    def to_pandas(self) -> Any:
        """A row for each vertex: `vertex`, `cost` and any `parent`."""
        parents = self.parents if len(self.parents) else None
        return as_frame({"vertex": self.vertices, "cost": self.costs, "parent": parents})


@dataclass(frozen=True, eq=False)
class Components:
    """Weak or strong components. They count from 0, in the order of their first vertices."""

    labels: Array  # The component of each of `Graph.vertices()`, if they were asked for.
    sizes: Array  # How many vertices each component has.
    elapsed_ms: float
    version: int

    def __repr__(self) -> str:
        vertices = counted(int(self.sizes.sum()), "vertex", "vertices")
        found = f"{counted(len(self.sizes), 'component')} of {vertices}"
        return one_line(self, found, sizes=self.sizes, labels=self.labels)

    def to_pandas(self, vertices: Array | None = None) -> Any:
        """A row for each of `Graph.vertices()`, in order: its `component`, and that one's `size`.

        Pass those `vertices` to have them as a column. Without labels, a row for each component.
        """
        labels = self.labels if len(self.labels) else np.arange(len(self.sizes))
        return as_frame({"vertex": vertices, "component": labels, "size": self.sizes[labels]})


@dataclass(frozen=True, eq=False)
class Expansion:
    """One step from a frontier."""

    neighbors: Array  # A bitset like the frontier.
    degree_sum: int
    version: int


def bfs_result(reply: Reply[search_pb2.BfsResponse], with_subgraph: bool) -> BfsResult:
    summary = reply.fields.summary
    subgraph = None
    if with_subgraph:
        types = _type_names(reply.fields.type_names, reply.numbers("edges.types", "<u2"))
        subgraph = Subgraph(reply.ids("edges.sources"), reply.ids("edges.targets"), types)
    levels = [size for message in reply.messages for size in message.summary.level_sizes]
    vertices, level_sizes = reply.ids("vertices"), np.array(levels, np.int64)
    distances = reply.shared_numbers("shared_distances")
    if distances is None:
        distances = np.arange(len(levels), dtype=np.int64).repeat(
            level_sizes if len(vertices) else 0
        )
    work = summary.work
    return BfsResult(
        vertices=vertices,
        distances=distances,
        parents=reply.ids("parents"),
        level_sizes=level_sizes,
        reached=summary.reached,
        target_distance=summary.target_distance if summary.HasField("target_distance") else None,
        truncated=summary.truncated,
        elapsed_ms=summary.elapsed_ms,
        work=SearchWork(
            work.edges, work.push_levels, work.pull_levels, work.on_host, work.shared_by
        ),
        version=reply.fields.graph_version,
        subgraph=subgraph,
    )


def reach_result(
    replies: list[Reply[reach_pb2.ReachResponse]], asked: reach_pb2.ReachRequest
) -> ReachResult:
    """From the replies to a batch's requests, which one version of the graph gave."""
    first = replies[0].fields
    statuses, hops = bytearray(), bytearray()
    elapsed_ms, items_on_devices, unknown_ids = 0.0, 0, 0
    for reply in replies:
        for message in reply.messages:
            statuses += message.statuses
            hops += message.hops
            elapsed_ms += message.elapsed_ms
            items_on_devices += message.items_on_devices
            unknown_ids += message.unknown_ids
    vertices = types = columns = costs = None
    if asked.cost:
        costs = np.concatenate([reply.numbers("costs", "<f8") for reply in replies])
    if asked.paths:
        columns = _columns_in(replies)
        vertices = join_ids([reply.ids("path_vertices") for reply in replies])
        numbers = np.concatenate([reply.numbers("path_types", "<u2") for reply in replies])
        types = _type_names(first.type_names, numbers)
    codes = np.frombuffer(statuses, np.uint8)
    return ReachResult(
        reachable=_IS_REACHABLE.take(codes),
        status=_STATUS_NAMES.take(codes),
        hops=None if asked.omit_hops else np.frombuffer(hops, np.int32).astype(np.int64),
        elapsed_ms=elapsed_ms,
        items_on_devices=items_on_devices,
        version=first.graph_version,
        unknown_ids=unknown_ids,
        _path_vertices=vertices,
        _path_types=types,
        _path_columns=columns,
        costs=costs,
    )


def paths_result(reply: Reply[reach_pb2.ReachResponse]) -> PathsResult:
    hops = reply.numbers("hops", "<i4")
    types = _type_names(reply.fields.type_names, reply.numbers("path_types", "<u2"))
    return PathsResult(
        paths=_split(reply.ids("path_vertices"), hops + 1),
        path_types=None if types is None else _split(types, hops),
        path_columns={name: _split(values, hops) for name, values in _columns_in([reply]).items()},
        truncated=reply.fields.truncated,
        elapsed_ms=reply.fields.elapsed_ms,
        version=reply.fields.graph_version,
    )


def _columns_in(replies: list[Reply[reach_pb2.ReachResponse]]) -> dict[str, Array]:
    messages = (message for reply in replies for message in reply.messages)
    return join_columns(piece for message in messages for piece in message.path_columns)


def _split(joined: Array, lengths: Array) -> list[Array]:
    return [
        joined[start:end] for start, end in itertools.pairwise([0, *np.cumsum(lengths).tolist()])
    ]


def _type_names(names: Sequence[str], numbers: Array) -> Array | None:
    return np.array(list(names), object).take(numbers) if names else None
