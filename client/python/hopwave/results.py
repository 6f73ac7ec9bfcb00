"""What calls return. The .proto files give each field's full meaning.

Vertices are arrays of int64 or, for a graph with string ids, of str objects.
"""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from hopwave._tensors import DTYPE_NAMES, Array
from hopwave.v1 import features_pb2, hopwave_pb2

T = TypeVar("T")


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
class ServerInfo:
    """The server and its devices."""

    version: str
    devices: list[DeviceInfo]
    memory_used_bytes: int
    memory_limit_bytes: int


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


@dataclass(frozen=True)
class SearchWork:
    """How a search's levels were run."""

    edges: int
    push_levels: int
    pull_levels: int


@dataclass(frozen=True, eq=False)
class BfsResult:
    """The reached vertices, nearest first. An array that was not asked for is empty."""

    vertices: Array
    distances: Array
    parents: Array  # A source is its own parent.
    level_sizes: Array
    reached: int
    target_distance: int | None  # None unless there was a target and it was reached.
    truncated: bool  # Whether `max_edges` ended the search.
    elapsed_ms: float
    work: SearchWork


@dataclass(frozen=True, eq=False)
class Expansion:
    """One step from a frontier."""

    neighbors: Array  # A bitset like the frontier.
    degree_sum: int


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

    @property
    def edge_index(self) -> Array:
        return np.stack([self.row, self.col])


def from_message(kind: type[T], message: object, **converted: object) -> T:
    """Takes each field that is not given from the message's field of the same name."""
    names = kind.__annotations__.keys() - converted.keys()
    return kind(**{name: getattr(message, name) for name in names}, **converted)


def server_info(message: hopwave_pb2.DescribeServerResponse) -> ServerInfo:
    devices = [from_message(DeviceInfo, device) for device in message.devices]
    return from_message(ServerInfo, message, devices=devices)


def feature_info(message: features_pb2.FeatureInfo) -> FeatureInfo:
    return FeatureInfo(message.name, DTYPE_NAMES[message.dtype], tuple(message.shape))


def graph_info(message: hopwave_pb2.GraphInfo) -> GraphInfo:
    shards = [from_message(ShardInfo, shard) for shard in message.shards]
    features = {matrix.name: feature_info(matrix) for matrix in message.features}
    return from_message(GraphInfo, message, shards=shards, features=features)
