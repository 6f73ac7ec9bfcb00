"""Paths by their definitions, on small graphs. None of it searches as the server does."""

import itertools
import operator
from collections import Counter
from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
import rdflib
import scipy.sparse
from rdflib.paths import AlternativePath, InvPath, MulPath, SequencePath
from scipy.sparse.csgraph import dijkstra

TYPES = ["a", "b", "c"]
OPERATORS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda value, values: value in values,
    "not in": lambda value, values: value not in values,
}


def meets(row, conditions):
    return all(
        row[name] is not None and OPERATORS[op](row[name], value) for name, op, value in conditions
    )


class Arc(NamedTuple):
    tail: int
    head: int
    edge: int


class Ledger:
    """A random multigraph with loops and a hub, whose edges each have a `txn` of their own."""

    def __init__(self, seed, count=24, size=70):
        self.random = random = np.random.default_rng(seed)
        self.count, self.undirected = count, seed % 3 == 2
        ends = random.integers(count, size=(size, 2))
        ends[random.random(ends.shape) < 0.1] = 0
        ends[-8:-4], ends[-4:] = ends[:4], ends[4:8, ::-1]
        ends[8] = 1

        def gappy(value):
            return None if random.random() < 0.1 else value

        self.edges = [
            {
                "source": int(source),
                "target": int(target),
                "type": TYPES[txn % 3],
                "weight": float(random.integers(0, 4) * random.random()),
                "txn": txn,
                "time": gappy(int(random.integers(-6, 7))),
                "amount": gappy(float(random.normal())),
                "currency": gappy(str(random.choice(["EUR", "GBP", "USD"]))),
            }
            for txn, (source, target) in enumerate(ends)
        ]
        self.risk = [gappy(int(risk)) for risk in random.integers(10, size=count)]

    def load(self, client):
        """Some of the edges come in batches, among others that go again in every way."""
        frame = pd.DataFrame(self.edges).astype({"time": "Int64"})
        decoys = frame.sample(18, random_state=0).assign(txn=range(-18, 0), currency="CHF")
        decoys.iloc[::3, 0] = self.count
        first = pd.concat([decoys[:9], frame[:50]])
        graph = client.load("ledger", first, self.undirected, self.count + 1, edge_columns="all")
        graph.put_vertex_column("risk", [*self.risk, 0])
        graph.change_edges(add=pd.concat([frame[50:60], decoys[9:]]))
        graph.remove_vertices([self.count])
        graph.change_edges(remove=decoys[::2][["source", "target", "txn"]])
        graph.change_edges(add=frame[60:], remove_where=[("txn", "<", 0)])
        return graph

    def vertex(self):
        return int(self.random.integers(self.count))

    def filters(self):
        random = self.random
        conditions = [
            ("amount", ">=", -0.8),
            ("time", "!=", 2),
            ("currency", "not in", ["GBP", "YEN"]),
            ("weight", "<", 2),
            ("type", "<=", "b"),
        ]
        options = {
            "where": [conditions[i] for i in random.permutation(len(conditions))[:2]],
            "vertex_where": [("risk", "<", 8.5)],
            "avoid": [self.vertex(), self.vertex()],
            "max_degree": int(random.integers(4, 12)),
            "edge_types": ["a", "c"],
        }
        chosen = {name: value for name, value in options.items() if random.random() < 0.3}
        return chosen | {"direction": str(random.choice(["out", "in", "both"]))}

    def crossings(self, edge, direction):
        along, against = (edge["source"], edge["target"]), (edge["target"], edge["source"])
        if self.undirected:
            return {along, against}
        return {"out": [along], "in": [against], "both": [along, against]}[direction]

    def arcs(
        self,
        source,
        direction,
        ways=None,
        where=(),
        vertex_where=(),
        avoid=(),
        max_degree=None,
        edge_types=TYPES,
    ):
        """Those that a walk from `source` may take, along `ways` if those are not its direction."""
        degrees = Counter(u for edge in self.edges for u, _ in self.crossings(edge, direction))
        hubs = {v for v in degrees if max_degree is not None and degrees[v] > max_degree}
        closed = {
            v
            for v in range(self.count)
            if v in avoid or not meets({"risk": self.risk[v]}, vertex_where)
        }
        return {
            Arc(u, v, edge["txn"])
            for edge in self.edges
            if edge["type"] in edge_types and meets(edge, where)
            for u, v in self.crossings(edge, ways or direction)
            if u not in hubs - {source} and v not in closed - {source}
        }

    def steps_of(self, vertices, txns):
        return [
            Arc(*ends, txn)
            for ends, txn in zip(itertools.pairwise(vertices.tolist()), txns.tolist(), strict=True)
        ]

    def in_order(self, steps, direction, strict):
        times = [self.edges[step.edge]["time"] for step in steps]
        times = times[::-1] if direction == "in" else times
        return None not in times and all(
            a < b or (a == b and not strict) for a, b in itertools.pairwise(times)
        )

    def hops(self, source, filters):
        graph = nx.DiGraph(arc[:2] for arc in self.arcs(source, **filters))
        graph.add_node(source)
        return nx.single_source_shortest_path_length(graph, source)

    def hops_in_order(self, source, filters, strict):
        """By a search of the graph whose vertices are the arcs."""
        arcs = self.arcs(source, **filters)
        line = nx.DiGraph()
        line.add_node("start")
        for arc in arcs:
            if arc.tail == source and self.in_order([arc], filters["direction"], strict):
                line.add_edge("start", arc)
            line.add_edges_from(
                (arc, then)
                for then in arcs
                if arc.head == then.tail
                and self.in_order([arc, then], filters["direction"], strict)
            )
        hops = {source: 0}
        for arc, length in nx.single_source_shortest_path_length(line, "start").items():
            if arc != "start":
                hops.setdefault(arc.head, length)
        return hops

    def costs(self, source, filters):
        least = {}
        for arc in self.arcs(source, **filters):
            least[arc[:2]] = min(least.get(arc[:2], np.inf), self.edges[arc.edge]["weight"])
        ends = np.array(list(least), np.int32).reshape(-1, 2).T
        return dijkstra(
            scipy.sparse.csr_array((list(least.values()), ends), (self.count,) * 2), indices=source
        )

    def simple_paths(self, source, target, depth, filters):
        """A cycle is a path to a copy of its vertex."""
        graph = nx.MultiDiGraph()
        graph.add_nodes_from([source, "end"])
        for arc in self.arcs(source, **filters):
            graph.add_edge(arc.tail, "end" if arc.head == target else arc.head, arc)
        paths = [
            tuple(key for _, _, key in path)
            for path in nx.all_simple_edge_paths(graph, source, "end", depth)
        ]
        return [path for path in paths if len({arc.edge for arc in path}) == len(path)]

    def steps_by_type(self, source, filters):
        """For each type and whether it is inverted, a matrix of the steps that it allows."""
        steps = {}
        for inverse in (False, True):
            ways = "both" if filters["direction"] == "both" else "in" if inverse else "out"
            for kind in TYPES:
                steps[kind, inverse] = np.full((self.count,) * 2, np.inf)
            for arc in self.arcs(source, ways=ways, **filters):
                steps[self.edges[arc.edge]["type"], inverse][arc[:2]] = 1
        return steps

    def as_rdf(self):
        graph = rdflib.Graph()
        for edge in self.edges:
            for u, v in self.crossings(edge, "out"):
                graph.add((uri(u), uri(edge["type"]), uri(v)))
        return graph


def uri(name):
    return rdflib.URIRef(f"urn:{name}")


def _then(a, b):
    return (a[:, :, None] + b[None, :, :]).min(axis=1)


class Pattern(NamedTuple):
    """A tree: a type with no parts, or an operator on its parts."""

    top: str
    parts: tuple = ()

    @staticmethod
    def random(random, depth=3):
        top = str(random.choice([*"//||*+?^"] if depth else TYPES))
        count = 0 if not depth else 2 if top in "/|" else 1
        return Pattern(
            top, tuple(Pattern.random(random, random.integers(depth)) for _ in range(count))
        )

    def __str__(self):
        parts = [f"({part})" if part.parts else str(part) for part in self.parts]
        if self.top == "^":
            return "^" + parts[0]
        return self.top.join(parts) if len(parts) == 2 else "".join(parts) + self.top

    def for_rdflib(self):
        parts = [part.for_rdflib() for part in self.parts]
        if self.top in "*+?":
            return MulPath(parts[0], self.top)
        makers = {"/": SequencePath, "|": AlternativePath, "^": InvPath}
        return makers[self.top](*parts) if parts else uri(self.top)

    def lengths(self, steps, inverse=False):
        """Of the shortest matching walk between each two vertices, by the algebra of min and +."""
        if not self.parts:
            return steps[self.top, inverse]
        parts = [part.lengths(steps, inverse != (self.top == "^")) for part in self.parts]
        if self.top == "/":
            return _then(*(parts[::-1] if inverse else parts))
        lengths = np.minimum.reduce(parts)
        for _ in range(len(lengths).bit_length() if self.top in "*+" else 0):
            lengths = np.minimum(lengths, _then(lengths, lengths))
        if self.top in "*?":
            np.fill_diagonal(lengths, 0)
        return lengths

    def matches(self, ledger, walk, direction):
        """Whether some edges do, taken as a graph of their own."""
        steps = {
            key: np.full((len(walk) + 1,) * 2, np.inf)
            for key in itertools.product(TYPES, (False, True))
        }
        for i, arc in enumerate(walk):
            edge = ledger.edges[arc.edge]
            for inverse in (False, True):
                ways = "both" if direction == "both" else "in" if inverse else "out"
                if arc[:2] in ledger.crossings(edge, ways):
                    steps[edge["type"], inverse][i, i + 1] = 1
        return self.lengths(steps, direction == "in")[0, -1] < np.inf
