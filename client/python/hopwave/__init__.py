"""The client for Hopwave: reachability, search, scatter and feature aggregation over gRPC.

    with hopwave.connect() as client:
        graph = client.load("follows", edge_index)
        hops = graph.reach(sources, targets, max_depth=4).hops
        graph.put_features("x", x)
        out = graph.aggregate("x", reduce="mean")

`hopwave.aio` has the same calls for asyncio, `hopwave.torch` replaces torch_scatter, and
`hopwave.pyg` has PyTorch Geometric's loaders. Each of the last two is imported on first use.
"""

import importlib
from types import ModuleType

from hopwave import aio
from hopwave._selections import VertexSet
from hopwave.client import Client, connect
from hopwave.errors import (
    Cancelled,
    DeadlineExceeded,
    Error,
    FailedPrecondition,
    Internal,
    InvalidArgument,
    NotFound,
    PermissionDenied,
    ResourceExhausted,
    Unauthenticated,
    Unavailable,
    Unimplemented,
)
from hopwave.graph import Graph
from hopwave.results import (
    ColumnInfo,
    DeviceInfo,
    EdgeChange,
    Estimate,
    FeatureInfo,
    GraphInfo,
    IndexInfo,
    LoadReport,
    Sample,
    ServerInfo,
    SetAside,
    ShardInfo,
    Timing,
    VertexRemoval,
)
from hopwave.traversal_results import (
    BfsResult,
    CheapestResult,
    Components,
    Expansion,
    PathsResult,
    ReachResult,
    SearchWork,
    Subgraph,
)

__version__ = "0.1.0"

__all__ = [
    "BfsResult",
    "Cancelled",
    "CheapestResult",
    "Client",
    "ColumnInfo",
    "Components",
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
    "IndexInfo",
    "Internal",
    "InvalidArgument",
    "LoadReport",
    "NotFound",
    "PathsResult",
    "PermissionDenied",
    "ReachResult",
    "ResourceExhausted",
    "Sample",
    "SearchWork",
    "ServerInfo",
    "SetAside",
    "ShardInfo",
    "Subgraph",
    "Timing",
    "Unauthenticated",
    "Unavailable",
    "Unimplemented",
    "VertexRemoval",
    "VertexSet",
    "aio",
    "connect",
]


def __getattr__(name: str) -> ModuleType:
    if name not in ("pyg", "torch"):
        raise AttributeError(f"module 'hopwave' has no attribute {name!r}")
    return importlib.import_module(f"hopwave.{name}")
