"""A graph as plain lists, beside the server's, and seeded changes to both."""

import copy

import networkx as nx
import numpy as np
import pandas as pd

from path_oracle import meets
from support import assert_same, edges_of


class History:
    """The seed chooses the kind of graph and of ids. Each edge has a `txn` of its own."""

    def __init__(self, seed, client):
        self.random = np.random.default_rng(seed)
        self.undirected = seed % 2 == 1
        self.id = [int, "v{}".format, lambda n: n if n < 45 else -n][seed % 3]
        self.known, self.made = 30, 0
        self.vertices = [self.id(n) for n in range(self.known)]
        self.edges = self.draw_edges(80)
        self.x = {v: self.random.normal(size=2) for v in self.vertices}
        self.country = dict.fromkeys(self.vertices, "DE")
        self.watched = {self.id(n) for n in range(0, 60, 3)}
        self.load(client, "live")

    def frozen(self):
        return copy.deepcopy(self)

    def load(self, client, name):
        options = {"vertices": self.vertices, "edge_columns": ["txn", "time"], "fresh": True}
        graph = client.load(name, pd.DataFrame(self.edges), self.undirected, **options)
        graph.put_features("x", self.rows())
        graph.put_vertex_column("country", [self.country.get(v) for v in self.vertices])
        graph.put_vertex_set("watched", list(self.watched))
        return graph

    def rows(self):
        return np.array([self.x.get(v, [0.0, 0.0]) for v in self.vertices])

    def some(self, items, most):
        return [items[i] for i in self.random.permutation(len(items))[: 1 + self.below(most)]]

    def below(self, bound):
        return int(self.random.integers(bound))

    def draw_edges(self, count):
        def end():
            return self.id(self.below(2 if self.below(3) == 0 else self.known))

        self.made += count
        return [
            {
                "source": end(),
                "target": end(),
                "type": "abcdef"[self.below(min(self.made // 50 + 1, 6))],
                "weight": 0.1 + self.random.random(),
                "txn": f"{'kqz'[self.below(3)]}-{serial}",
                "time": self.below(100),
            }
            for serial in range(self.made - count, self.made)
        ]

    def drop(self, goes):
        count = len(self.edges)
        self.edges = [edge for edge in self.edges if not goes(edge)]
        return count - len(self.edges)

    def ends(self, edge):
        ends = edge["source"], edge["target"]
        return frozenset(ends) if self.undirected else ends

    def change(self, graph):
        kinds = [self.batch] * 4 + [self.remove_vertices, self.put_values]
        kinds[self.below(len(kinds))](graph)

    def batch(self, graph):
        self.known += self.below(3)
        add, chosen = self.draw_edges(4 + self.below(12)), self.some(self.edges, 4)
        where = [[("time", "<", 4)], [("txn", ">", "z-8")], [("txn", "==", chosen[0]["txn"])]]
        where, by_ends = where[self.below(3)], self.below(2) == 0
        named = self.ends if by_ends else lambda edge: edge["txn"]
        removed = self.drop(lambda e: named(e) in map(named, chosen) or meets(e, where))
        remove = pd.DataFrame(chosen)[["source", "target"] + ["txn"] * (not by_ends)]
        new = sorted({e[end] for e in add for end in ("source", "target")} - set(self.vertices))
        self.edges += add
        self.vertices += new
        done = graph.change_edges(pd.DataFrame(add), remove, remove_where=where)
        assert (done.added, done.removed, done.missing) == (len(add), removed, 0)
        assert done.new_vertices == len(new)

    def remove_vertices(self, graph):
        gone = self.some(self.vertices, 2)
        edges = self.drop(lambda edge: edge["source"] in gone or edge["target"] in gone)
        for vertex in gone:
            self.vertices.remove(vertex)
            self.watched.discard(vertex)
            self.x.pop(vertex, None)
            self.country.pop(vertex, None)
        done = graph.remove_vertices([*gone, self.id(999)])
        assert (done.vertices, done.edges, done.missing) == (len(gone), edges, 1)

    def put_values(self, graph):
        chosen = self.some(self.vertices, 5)
        self.x |= {v: self.random.normal(size=2) for v in chosen}
        self.country |= {v: "ABCEFG"[self.below(6)] * 2 for v in chosen}
        graph.put_features("x", np.array([self.x[v] for v in chosen]), chosen)
        graph.put_vertex_column("country", [self.country[v] for v in chosen], chosen)

    def plain(self, where=()):
        graph = nx.MultiGraph() if self.undirected else nx.MultiDiGraph()
        graph.add_nodes_from(self.vertices)
        graph.add_edges_from((e["source"], e["target"], e) for e in self.edges if meets(e, where))
        return graph

    def arcs(self):
        arcs = [(e["source"], e["target"], e["weight"]) for e in self.edges]
        return sorted(arcs + [(v, u, w) for u, v, w in arcs if self.undirected and u != v])

    def check(self, graph, rows=True):
        """Holds the server's graph to these lists, and to NetworkX."""
        assert graph.vertices().tolist() == self.vertices
        assert edges_of(graph) == self.arcs()
        info = graph.describe()
        assert (info.vertices, info.edges) == (len(self.vertices), len(self.edges))
        assert sum(shard.vertices for shard in info.shards) == info.vertices
        members = [v for v in self.vertices if v in self.watched]
        assert graph.get_vertex_set("watched").tolist() == members
        if rows:
            assert_same(graph.get_features("x"), self.rows())
            index = {v: i for i, v in enumerate(self.vertices)}
            sums = np.zeros((len(index), 2))
            for u, v, weight in self.arcs():
                sums[index[v]] += weight * self.x.get(u, np.zeros(2))
            np.testing.assert_allclose(graph.aggregate("x"), sums, atol=1e-9)

        source = self.some(self.edges, 1)[0]["source"]
        for where in ([], [("txn", ">=", "q-4"), ("txn", "<", "z-7")], [("weight", "<", 0.8)]):
            plain, found = self.plain(where), graph.bfs(source, where=where)
            right = nx.single_source_shortest_path_length(plain, source)
            assert dict(zip(found.vertices.tolist(), found.distances, strict=True)) == right
            sizes = map(len, nx.connected_components(plain.to_undirected()))
            assert graph.components(where=where).sizes.tolist() == list(sizes)
        plain = self.plain()
        costs = graph.cheapest(source)
        right = nx.single_source_dijkstra_path_length(plain, source)
        assert dict(zip(costs.vertices.tolist(), costs.costs, strict=True)) == right
        allowed = [v for v in self.vertices if self.country.get(v, "ZZ") <= "DE" or v == source]
        right = nx.single_source_shortest_path_length(plain.subgraph(allowed), source)
        hops = graph.reach(source, self.vertices, vertex_where=[("country", "<=", "DE")]).hops
        assert hops.tolist() == [right.get(v, -1) for v in self.vertices]

    def check_beside_a_load(self, client, graph):
        """The other queries, beside a fresh load of the same vertices and edges."""
        fresh = self.load(client, "fresh")
        source, target = (self.some(self.edges, 1)[0][end] for end in ("source", "target"))

        def answers(one):
            searches = [
                one.bfs(source, ordered_by="time"),
                one.bfs(source, pattern="(a|b)+/^a?"),
                one.bfs(source, direction="both", max_degree=9, subgraph="induced"),
                one.bfs(source, max_edges=40),
                *one.bfs_batch(self.vertices[-3:], direction="in"),
            ]
            named = one.paths(source, target, 3, columns=["txn"]).path_columns["txn"]
            return (
                [sorted(zip(s.vertices, s.distances, strict=True)) for s in searches],
                len(searches[2].subgraph.sources),
                sorted(map(tuple, named)),
            )

        assert answers(graph) == answers(fresh)
        for options in ({}, {"vertices": self.vertices[-4:]}):
            ours, right = (one.aggregate("x", norm="gcn", **options) for one in (graph, fresh))
            np.testing.assert_allclose(ours, right, atol=1e-9)


def bits(graph):
    """What must not change with a compaction, or with a restart on other devices."""
    sample = graph.sample(graph.vertices()[:5], [2, 2], seed=7)
    arrays = [sample.node, sample.row, sample.weights, graph.aggregate("x", hops=2)]
    return graph.describe().version, [array.tolist() for array in arrays]
