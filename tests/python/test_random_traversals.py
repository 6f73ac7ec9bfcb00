"""Seeded random graphs under random mixes of filters, against NetworkX and SciPy."""

import numpy as np
import pytest
import scipy.sparse.csgraph

from support import LONG, assert_same
from traversal_oracle import Oracle, RandomGraph

ROUNDS = 40 if LONG else 5


@pytest.fixture(params=range(48 if LONG else 6))
def case(request, walker):
    plain = RandomGraph(np.random.default_rng(request.param), request.param)
    return plain, plain.load(walker)


def mixes(plain, graph):
    """Each is an oracle and the same filters for a call, with some of `avoid` in a stored set."""
    for _ in range(ROUNDS):
        filters = plain.filters()
        oracle = Oracle(plain, **filters)
        if avoid := filters.get("avoid"):
            filters["avoid"] = [*avoid[:4], graph.put_vertex_set("avoided", avoid[4:])]
        yield oracle, filters


def test_searches_have_the_right_distances_parents_and_subgraphs(case):
    plain, graph = case
    for oracle, filters in mixes(plain, graph):
        for kind, sources in [("traversed", plain.pick(3)), ("induced", plain.pick(1))]:
            result = graph.bfs(sources, parents=True, subgraph=kind, **filters)
            assert not result.truncated
            oracle.check_search(result, sources)
            assert oracle.edges_in(result.subgraph) == oracle.subgraph(sources, kind)
            counts = graph.bfs(sources, distances=False, **filters)
            assert_same(counts.level_sizes, result.level_sizes)


def test_the_searches_of_a_batch_are_independent(case):
    plain, graph = case
    for oracle, filters in mixes(plain, graph):
        sources = plain.pick(70)
        results = graph.bfs_batch(sources, **filters)
        for source, result in zip(sources, results, strict=True):
            found = zip(result.vertices.tolist(), result.distances.tolist(), strict=True)
            assert sorted(found) == sorted(oracle.distances([source]).items())
        results = graph.bfs_batch(sources[:4], parents=True, subgraph="traversed", **filters)
        for source, result in zip(sources[:4], results, strict=True):
            oracle.check_search(result, [source])
            assert oracle.edges_in(result.subgraph) == oracle.subgraph([source], "traversed")


def test_pairs_get_the_right_status_and_a_shortest_path(case):
    plain, graph = case
    for oracle, filters in mixes(plain, graph):
        sources = plain.pick(16)
        # Most random targets are out of reach, so half are the farthest that is not.
        targets = plain.pick(8) + [list(oracle.distances([s]))[-1] for s in sources[8:]]
        answer = graph.reach(sources, targets, paths=True, **filters)
        oracle.check_reach(answer, [([s], [t]) for s, t in zip(sources, targets, strict=True)])
        bare = graph.reach(sources, targets, **filters)
        assert_same(bare.status, answer.status)
        assert_same(bare.hops, answer.hops)


def test_sets_get_the_shortest_path_from_any_source_to_any_target(case):
    plain, graph = case
    for oracle, filters in mixes(plain, graph):
        pairs = [(plain.pick(3), plain.pick(5)) for _ in range(6)]
        oracle.check_reach(graph.reach_sets(pairs, paths=True, **filters), pairs)
        members, others = pairs[0]
        stored = graph.put_vertex_set("ends", members)
        answer = graph.reach(others, stored, paths=True, **filters)
        oracle.check_reach(answer, [([other], members) for other in others])
        answer = graph.reach(stored, others, paths=True, **filters)
        oracle.check_reach(answer, [(members, [other]) for other in others])


def test_under_a_budget_an_answer_is_exact_or_truncated(case):
    plain, graph = case
    for oracle, filters in mixes(plain, graph):
        sources, targets = plain.pick(12), plain.pick(12)
        budget = int(plain.random.integers(0, 60))
        answer = graph.reach(sources, targets, paths=True, max_edges=budget, **filters)
        pairs = [([s], [t]) for s, t in zip(sources, targets, strict=True)]
        oracle.check_reach(answer, pairs, budgeted=True)

        result = graph.bfs(sources[:2], parents=True, max_edges=budget, **filters)
        oracle.check_search(result, sources[:2])
        assert result.work.edges <= budget
        result = graph.bfs(sources[:2], parents=True, max_results=budget, **filters)
        oracle.check_search(result, sources[:2])
        assert len(result.vertices) == min(budget, len(oracle.distances(sources[:2])))


def test_ten_thousand_pairs_agree_with_scipy(any_client, random):
    matrix = scipy.sparse.random(400, 400, 0.005, "csr", random_state=1)
    right = scipy.sparse.csgraph.shortest_path(matrix, unweighted=True)
    sources, targets = random.integers(0, 400, (2, 10_000))
    answer = any_client.load("sparse", matrix).reach(sources, targets)
    assert_same(answer.hops, np.nan_to_num(right[sources, targets], posinf=-1).astype(np.int64))
    assert 2000 < answer.reachable.sum() < 8000
