"""Traversals as their definitions have them, with NetworkX for the distances."""

import itertools
from collections import Counter

import networkx as nx

TYPES = ["pays", "owns", "knows"]


class RandomGraph:
    """Has hubs, loops, parallel edges and isolated vertices. The seed picks its kind, too."""

    def __init__(self, random, seed):
        self.random = random
        self.undirected, self.typed = seed % 2 == 1, seed % 3 != 2
        count = int(random.integers(40, 150))
        self.ids = [f"v{i}" if seed % 4 < 2 else i * 10**9 - 7 for i in range(count)]
        size = count * (1 if self.undirected else 2)
        ends = random.integers(0, count, (size, 2))
        ends[random.random(ends.shape) < 0.1] = 0
        kinds = [TYPES[i % len(TYPES)] if self.typed else None for i in range(size)]
        self.edges = [(self.ids[u], self.ids[v], t) for (u, v), t in zip(ends, kinds, strict=True)]
        self.edges += [*self.edges[:5], (self.ids[1], self.ids[1], kinds[0])]

    def load(self, client):
        sources, targets, types = zip(*self.edges, strict=True)
        return client.load(
            "random",
            (sources, targets),
            self.undirected,
            types=types if self.typed else None,
            vertices=self.ids,
        )

    def pick(self, count):
        return [self.ids[i] for i in self.random.integers(0, len(self.ids), count)]

    def filters(self):
        """A random mix, as keyword arguments."""
        options = {
            "max_depth": int(self.random.integers(0, 6)),
            "avoid": self.pick(8),
            "max_degree": int(self.random.integers(1, 8)),
        }
        if self.typed:
            options["edge_types"] = self.random.permutation(TYPES)[:2].tolist()
        chosen = {name: value for name, value in options.items() if self.random.random() < 0.4}
        return {**chosen, "direction": str(self.random.choice(["out", "in", "both"]))}

    def key(self, source, target, kind):
        """The same for an undirected edge either way round."""
        return (*(sorted if self.undirected else list)([source, target]), kind)


class Oracle:
    """A RandomGraph under some filters."""

    def __init__(
        self, graph, direction, max_depth=None, edge_types=None, avoid=(), max_degree=None
    ):
        self._graph, self._direction = graph, direction
        self._max_depth, self._avoid = max_depth, set(avoid)
        edges = [graph.key(*edge) for edge in graph.edges]
        edges = list(set(edges)) if graph.undirected else edges
        degrees = Counter(arc[0] for edge in edges for arc in self._crossings(*edge))
        self._hubs = {v for v in degrees if max_degree is not None and degrees[v] > max_degree}
        self._edges = [edge for edge in edges if edge_types is None or edge[2] in edge_types]
        self._arcs = {arc for edge in self._edges for arc in self._crossings(*edge)}

    def _crossings(self, source, target, kind):
        along, against = (source, target, kind), (target, source, kind)
        if self._graph.undirected:
            return {along, against}
        return {"out": [along], "in": [against], "both": [along, against]}[self._direction]

    def _steps(self, sources):
        hubs, avoid = self._hubs - set(sources), self._avoid - set(sources)
        return {(u, v) for u, v, _ in self._arcs if u not in hubs and v not in avoid}

    def distances(self, sources):
        allowed = nx.DiGraph(self._steps(sources))
        allowed.add_nodes_from(sources)
        return nx.multi_source_dijkstra_path_length(allowed, set(sources), self._max_depth)

    def subgraph(self, sources, kind):
        reached = self.distances(sources)
        tails = set(reached)
        if kind == "traversed":
            tails -= self._hubs - set(sources)
            tails -= {v for v in reached if reached[v] == self._max_depth}
        return Counter(
            edge
            for edge in self._edges
            if any(u in tails and v in reached for u, v, _ in self._crossings(*edge))
        )

    def edges_in(self, subgraph):
        assert (subgraph.types is not None) == self._graph.typed
        types = subgraph.types if self._graph.typed else [None] * len(subgraph.sources)
        edges = zip(subgraph.sources.tolist(), subgraph.targets.tolist(), types, strict=True)
        return Counter(self._graph.key(*edge) for edge in edges)

    def check_search(self, result, sources):
        """Of a search with parents. One that is truncated must be right as far as it goes."""
        right, steps = self.distances(sources), self._steps(sources)
        vertices, distances = result.vertices.tolist(), result.distances.tolist()
        assert len(set(vertices)) == len(vertices)
        assert distances == [right[v] for v in vertices] == sorted(right.values())[: len(vertices)]
        for vertex, parent in zip(vertices, result.parents.tolist(), strict=True):
            if vertex in sources:
                assert parent == vertex
            else:
                assert (parent, vertex) in steps and right[parent] == right[vertex] - 1
        if not result.truncated:
            assert result.reached == len(vertices) == len(right)
            assert result.level_sizes.tolist() == list(Counter(distances).values())

    def check_reach(self, answer, pairs, budgeted=False):
        """Of an answer with paths. Each pair is a list of sources and a list of targets."""
        assert len(answer.status) == len(answer.hops) == len(answer.paths) == len(pairs)
        assert (answer.path_types is not None) == self._graph.typed
        miss = "unreachable" if self._max_depth is None else "not_within_depth"
        for item, (sources, targets) in enumerate(pairs):
            right = self.distances(sources)
            hops = min((right[target] for target in targets if target in right), default=-1)
            expected = ("reachable", True, hops) if hops >= 0 else (miss, False, -1)
            if budgeted and answer.status[item] == "truncated":
                expected = ("truncated", False, -1)
            assert (answer.status[item], answer.reachable[item], answer.hops[item]) == expected
            if not answer.reachable[item]:
                assert answer.paths[item] is None
                continue
            path = answer.paths[item].tolist()
            assert path[0] in sources and path[-1] in targets and len(path) == hops + 1
            assert set(itertools.pairwise(path)) <= self._steps(sources)
            types = answer.path_types[item] if self._graph.typed else [None] * hops
            assert set(zip(path[:-1], path[1:], types, strict=True)) <= self._arcs
