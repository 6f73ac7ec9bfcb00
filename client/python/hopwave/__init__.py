"""The client for Hopwave: graph search, scatter and feature aggregation over gRPC.

    with hopwave.connect() as client:
        graph = client.load("follows", edge_index)
        graph.put_features("x", x)
        out = graph.aggregate("x", reduce="mean")

`hopwave.aio` has the same calls for asyncio, and `hopwave.pyg` serves PyTorch Geometric's loaders.
"""

from hopwave import aio
from hopwave.client import Client, connect
from hopwave.errors import (
    Cancelled,
    DeadlineExceeded,
    Error,
    FailedPrecondition,
    Internal,
    InvalidArgument,
    NotFound,
    ResourceExhausted,
    Unavailable,
    Unimplemented,
)
from hopwave.graph import Graph
from hopwave.results import (
    BfsResult,
    ColumnInfo,
    DeviceInfo,
    EdgeChange,
    Estimate,
    Expansion,
    FeatureInfo,
    GraphInfo,
    LoadReport,
    Sample,
    SearchWork,
    ServerInfo,
    SetAside,
    ShardInfo,
    Timing,
)

__all__ = [
    "BfsResult",
    "Cancelled",
    "Client",
    "ColumnInfo",
    "DeadlineExceeded",
    "DeviceInfo",
    "EdgeChange",
    "Error",
    "Estimate",
    "Expansion",
    "FailedPrecondition",
    "FeatureInfo",
    "Graph",
    "GraphInfo",
    "Internal",
    "InvalidArgument",
    "LoadReport",
    "NotFound",
    "ResourceExhausted",
    "Sample",
    "SearchWork",
    "ServerInfo",
    "SetAside",
    "ShardInfo",
    "Timing",
    "Unavailable",
    "Unimplemented",
    "aio",
    "connect",
]
