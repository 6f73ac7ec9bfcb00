"""How a Data or a HeteroData lies in a graph. All of it can be read back from the graph's names.

Node i of the t-th node type is the vertex t << shift | i, and that type's vertices are the set
"type.T.NAME". An edge type is "SOURCE/RELATION/TARGET". An attribute is a matrix, or a column, that
the types share whose values of it are alike: "x.0.2" is for types 0 and 2, and "x" for all. If it
is not stored in its own dtype, that follows, as in "train_mask-bool".

Two empty sets are named for digests of all that: "seal.0.DIGEST" for the types and attributes, and
"seal.1.DIGEST" for the numbers of nodes. A request avoids those that it relies on, and so fails on
a graph that has been loaded otherwise since.

"""

import hashlib
import re
from dataclasses import dataclass, field
from typing import Any

import torch

from hopwave.errors import InvalidArgument
from hopwave.results import GraphInfo

# A homogeneous graph has one type of each, which is None.
NodeType = str | None
EdgeType = tuple[str, str, str] | None

# The column of an attribute's times for sampling, where that is not the attribute's own.
OF_SOURCES = "{}@sources"
OF_EDGES = "{}@edges"


@dataclass(frozen=True)
class Attribute:
    """One matrix or column."""

    key: str
    types: tuple[int, ...]  # Empty for all.
    dtype: str = ""

    @property
    def name(self) -> str:
        return ".".join([self.key, *map(str, self.types)]) + "-" * bool(self.dtype) + self.dtype

    @classmethod
    def named(cls, name: str) -> "Attribute | None":
        found = re.fullmatch(r"(\w+)((?:\.\d+)*)(?:-(\w+))?", name, re.ASCII)
        if found is None or (
            found[3] and not isinstance(getattr(torch, found[3], None), torch.dtype)
        ):
            return None
        return cls(found[1], tuple(map(int, found[2].split(".")[1:])), found[3] or "")

    def covers(self, number: int) -> bool:
        return not self.types or number in self.types


@dataclass
class Schema:
    num_nodes: dict[NodeType, int]  # In the order of their numbers, and so is the next.
    edge_types: list[EdgeType]
    node_attributes: list[Attribute] = field(default_factory=list)
    edge_attributes: list[Attribute] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)  # Their kinds.
    seals: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, info: GraphInfo) -> "Schema":
        sets = [
            (re.fullmatch(r"type\.(\d+)\.(.+)", name), size)
            for name, size in info.vertex_sets.items()
        ]
        numbered = sorted((int(found[1]), found[2], size) for found, size in sets if found)
        if info.string_ids or (not numbered and info.edge_types):
            raise InvalidArgument(
                f"{info.name} has string ids or its own types; load it with hopwave.pyg.load"
            )
        schema = cls({None: info.vertices}, [None], columns=info.edge_columns)
        schema.seals = sorted(name for name in info.vertex_sets if name.startswith("seal."))

        if numbered:
            schema.num_nodes = {name: size for _, name, size in numbered}
            schema.edge_types = [_edge_type(name) for name in info.edge_types]
        numbers = [name for name, kind in info.edge_columns.items() if kind != "text"]
        schema.node_attributes = list(filter(None, map(Attribute.named, info.features)))
        schema.edge_attributes = list(filter(None, map(Attribute.named, numbers)))
        return schema

    @property
    def is_hetero(self) -> bool:
        return None not in self.num_nodes

    @property
    def shift(self) -> int:
        """Ids of 32 bits are the quickest."""
        return 32 - (len(self.num_nodes) - 1).bit_length()

    def number_of(self, node_type: NodeType) -> int:
        if node_type not in self.num_nodes:
            known = ", ".join(map(repr, self.num_nodes))
            raise InvalidArgument(f"there is no node type {node_type!r}, only {known}")
        return list(self.num_nodes).index(node_type)

    def attributes_of(self, key: NodeType | EdgeType) -> dict[str, Attribute]:
        """By their keys. The type None has both those of the nodes and those of the edges."""
        found: list[Attribute] = []
        if not isinstance(key, tuple):
            found += [one for one in self.node_attributes if one.covers(self.number_of(key))]
        if not isinstance(key, str):
            found += [one for one in self.edge_attributes if one.covers(self.edge_types.index(key))]
        return {one.key: one for one in found}

    def ids(self, node_type: NodeType, nodes: Any) -> torch.Tensor:
        nodes = whole_numbers(nodes, "nodes")

        if nodes.numel() and not 0 <= int(nodes.min()) <= int(nodes.max()) < 1 << self.shift:
            raise InvalidArgument(f"a node must be from 0 to {(1 << self.shift) - 1}")
        return nodes + (self.number_of(node_type) << self.shift)


def whole_numbers(given: Any, what: str) -> torch.Tensor:
    numbers = torch.as_tensor(given, device="cpu")
    if numbers.numel() and numbers.is_floating_point():
        raise InvalidArgument(f"{what} must be integers, not of {numbers.dtype}")
    return numbers.long()


def seals_of(info: GraphInfo) -> list[str]:
    layout = [sorted(info.vertex_sets), info.edge_types, sorted(info.features), info.edge_columns]
    return [
        f"seal.{number}.{hashlib.sha256(repr(part).encode()).hexdigest()[:16]}"
        for number, part in enumerate([layout, [info.vertices, sorted(info.vertex_sets.items())]])
    ]


def type_name(edge_type: tuple[str, str, str]) -> str:
    return "/".join(edge_type)


def ends_of(edge_type: EdgeType) -> tuple[NodeType, NodeType]:
    return (None, None) if edge_type is None else (edge_type[0], edge_type[2])


def _edge_type(name: str) -> tuple[str, str, str]:
    source, _, rest = name.partition("/")
    relation, _, target = rest.rpartition("/")
    return source, relation, target
