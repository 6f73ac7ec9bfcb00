"""What calls other than traversals return. The .proto files give each field's full meaning.

Vertices are arrays of int64 or, for a graph with string ids, of str objects.
"""

from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from hopwave._columns import KIND_NAMES
from hopwave._frames import as_frame, as_lists, counted, one_line
from hopwave._tensors import DTYPE_NAMES, Array
from hopwave.v1 import features_pb2, graphs_pb2, hopwave_pb2, loading_pb2

T = TypeVar("T")

FORMAT_NAMES = {
    loading_pb2.FILE_FORMAT_EDGE_LIST: "edgelist",
    loading_pb2.FILE_FORMAT_MATRIX_MARKET: "mtx",
    loading_pb2.FILE_FORMAT_METIS: "metis",
    loading_pb2.FILE_FORMAT_DIMACS: "dimacs",
    loading_pb2.FILE_FORMAT_NPY: "npy",
    loading_pb2.FILE_FORMAT_NPZ: "npz",
    loading_pb2.FILE_FORMAT_GRAPHML: "graphml",
}
ROLE_NAMES = {
    loading_pb2.COLUMN_ROLE_SOURCE: "source",
    loading_pb2.COLUMN_ROLE_TARGET: "target",
    loading_pb2.COLUMN_ROLE_TYPE: "type",
    loading_pb2.COLUMN_ROLE_WEIGHT: "weight",
    loading_pb2.COLUMN_ROLE_DIRECTION: "direction",
    loading_pb2.COLUMN_ROLE_COLUMN: "column",
}


@dataclass(frozen=True)
class Timing:
    """Where a call's time went in the server, apart from the network."""

    elapsed_ms: float
    kernel_ms: float


@dataclass(frozen=True)
class DeviceInfo:
    """The device of one rank."""

    backend: str
    ordinal: int
    name: str
    threads: int
    memory_bytes: int


@dataclass(frozen=True)
class SetAside:
    """A stored graph that the server could not restore."""

    graph: str
    path: str
    cause: str


@dataclass(frozen=True)
class ServerInfo:
    """The server and its devices."""

    version: str
    devices: list[DeviceInfo]
    memory_used_bytes: int
    memory_limit_bytes: int
    durable: bool  # Whether it keeps its graphs across restarts.
    set_aside: list[SetAside]


@dataclass(frozen=True)
class ShardInfo:
    """The part of a graph that one rank holds."""

    vertices: int
    arcs: int
    bytes: int


@dataclass(frozen=True)
class FeatureInfo:
    """A stored feature matrix."""

    name: str
    dtype: str  # As "float32" or "bfloat16".
    shape: tuple[int, ...]
    missing_rows: int = 0  # Of vertices that a reload brought. They cannot be read.


@dataclass(frozen=True)
class IndexInfo:
    """A graph's reachability index. No state changes an answer."""

    state: str = "none"  # Or "building", "ready", or "stale" if changes have spoiled some of it.
    bytes: int = 0
    builds: int = 0  # Since the graph was loaded, or the server started. So are the next two.
    pairs: int = 0  # That were put to an index.
    settled: int = 0  # Those of them that needed no search.

    @property
    def share_settled(self) -> float:
        """From 0 to 1."""
        return self.settled / max(self.pairs, 1)


@dataclass(frozen=True)
class GraphInfo:
    """A loaded graph."""

    name: str
    vertices: int
    edges: int  # An undirected edge counts once.
    arcs: int  # An undirected edge counts twice, and a loop once.
    loops: int
    undirected: bool
    string_ids: bool
    weighted: bool
    shards: list[ShardInfo]
    features: dict[str, FeatureInfo]
    version: int
    staged: bool
    edge_types: list[str]
    vertex_sets: dict[str, int]  # Each one's size.
    # Each one's kind: "int64", "float64", "boolean", "text", "timestamp" or "rows".
    edge_columns: dict[str, str] = field(default_factory=dict)
    vertex_columns: dict[str, str] = field(default_factory=dict)
    pending_changes: int = 0  # Edges and vertices that have come or gone since a compaction.
    log_bytes: int = 0
    compactions: int = 0  # Since it was loaded, or the server started.
    last_compaction_time: float = 0  # When that ended, as `time.time()` counts.
    last_compaction_seconds: float = 0
    compaction_error: str = ""  # If the last attempt failed.
    index: IndexInfo = IndexInfo()


@dataclass(frozen=True)
class ColumnInfo:
    """One column of a table."""

    name: str  # Empty where there is no header.
    role: str | None  # "source", "target", "type", "weight", "direction" or "column"; or not kept.


@dataclass(frozen=True)
class LoadReport:
    """What a load understood of its input."""

    graph: GraphInfo
    format: str
    edges_read: int  # Before any were reversed, or dropped as repeats.
    columns: list[ColumnInfo]
    parts: int = 1
    vertex_list: bool = False

    # Of text files.
    delimiter: str = ""
    has_header: bool = False
    title_rows: int = 0
    comment_lines: int = 0
    empty_lines: int = 0

    incomplete_rows: int = 0  # Those that `skip_incomplete` left out.


@dataclass(frozen=True)
class Estimate:
    """The memory that a load would take."""

    peak_bytes: int
    resident_bytes: int
    device_bytes: int
    available_bytes: int
    fits: bool
    refusal: str  # Why not.


@dataclass(frozen=True)
class VertexRemoval:
    """What `Graph.remove_vertices` did."""

    graph: GraphInfo  # The new version.
    vertices: int
    edges: int
    missing: int  # Ids that the graph lacked.


@dataclass(frozen=True)
class EdgeChange:
    """What a batch of edges did."""

    graph: GraphInfo  # The new version.
    added: int
    removed: int
    repeats: int  # Additions that were skipped, since they repeat an edge.
    missing: int  # Removals that matched no edge.
    new_vertices: int
    incomplete_rows: int  # Those that `skip_incomplete` left out.


@dataclass(frozen=True, eq=False)
class Sample:
    """Sampled neighbourhoods, under the names of PyTorch Geometric's SamplerOutput."""

    node: Array  # The seeds, and then each vertex in the order found.
    row: Array  # Each edge's source, as an index into `node`.
    col: Array  # Each edge's target, likewise.
    weights: Array | None  # Each edge's, if the graph has weights.
    num_sampled_nodes: list[int]
    num_sampled_edges: list[int]
    rows: Array | None  # The aggregation's result for the first nodes, if one was asked for.
    own_rows: Array | None
    version: int
    types: Array | None = None  # Each edge's, if the graph has types.
    batch: Array | None = None  # Each node's seed, by index, if they are disjoint.
    columns: dict[str, Array] = field(default_factory=dict)  # A value or a row for each edge.
    fetched: dict[str, Array] = field(default_factory=dict)  # A row for each node.

    @property
    def edge_index(self) -> Array:
        return np.stack([self.row, self.col])

    def __repr__(self) -> str:
        found = f"{counted(len(self.node), 'node')}, {counted(len(self.row), 'edge')}"
        return one_line(self, found, node=self.node, row=self.row, col=self.col)

    def to_pandas(self) -> Any:
        """A row for each edge: the ids `source` and `target`, any `weight`, `type` and columns."""
        ends = {"source": self.node[self.row], "target": self.node[self.col]}
        columns = {name: as_lists(v) if v.ndim > 1 else v for name, v in self.columns.items()}
        return as_frame({**ends, "weight": self.weights, "type": self.types}, columns)


def from_message(kind: type[T], message: object, **converted: object) -> T:
    """Takes each field that is not given from the message's field of the same name."""
    names = kind.__annotations__.keys() - converted.keys()
    return kind(**{name: getattr(message, name) for name in names}, **converted)


def server_info(message: hopwave_pb2.DescribeServerResponse) -> ServerInfo:
    devices = [from_message(DeviceInfo, device) for device in message.devices]
    set_aside = [from_message(SetAside, graph) for graph in message.set_aside]
    return from_message(ServerInfo, message, devices=devices, set_aside=set_aside)


def feature_info(message: features_pb2.FeatureInfo) -> FeatureInfo:
    dtype = DTYPE_NAMES[message.dtype]
    return from_message(FeatureInfo, message, dtype=dtype, shape=tuple(message.shape))


def graph_info(message: graphs_pb2.GraphInfo) -> GraphInfo:
    shards = [from_message(ShardInfo, shard) for shard in message.shards]
    features = {matrix.name: feature_info(matrix) for matrix in message.features}
    sets = {entry.name: entry.size for entry in message.vertex_sets}
    types = list(message.edge_types)
    state = graphs_pb2.IndexState.Name(message.index.state).removeprefix("INDEX_STATE_").lower()
    return from_message(
        GraphInfo,
        message,
        shards=shards,
        features=features,
        edge_types=types,
        vertex_sets=sets,
        index=from_message(IndexInfo, message.index, state=state),
        edge_columns={column.name: KIND_NAMES[column.kind] for column in message.edge_columns},
        vertex_columns={column.name: KIND_NAMES[column.kind] for column in message.vertex_columns},
    )


def file_report(message: loading_pb2.LoadGraphResponse) -> LoadReport:
    report = message.report
    return from_message(
        LoadReport,
        report,
        graph=graph_info(message.graph),
        format=FORMAT_NAMES.get(report.format, "unknown"),
        columns=[ColumnInfo(entry.name, ROLE_NAMES.get(entry.role)) for entry in report.columns],
    )
