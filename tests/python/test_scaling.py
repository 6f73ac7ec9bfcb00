"""The model of docs/scaling.md against a server's counters, and what more ranks make room for."""

import subprocess

import numpy as np
import pytest
from scaling_model import Model, Traffic

import hopwave
from operation import Watched
from support import LONG, Server

CHAIN, FAN, WIDE_FAN = 5, 70_000, 200_000


def stepped_graph(vertices, random):
    """From 0, a chain, a fan and a flood are each a kind of level. The last vertex floods."""
    fan = CHAIN + 1 + np.arange(FAN)
    leaves = np.arange(fan[-1] + 1, vertices - 1)
    parts = [
        [np.arange(CHAIN), np.arange(CHAIN) + 1],
        [np.full(FAN, CHAIN), fan],
        [np.repeat(fan, 16), random.choice(leaves, 16 * FAN)],
        [np.full(WIDE_FAN, vertices - 1), random.choice(leaves, WIDE_FAN)],
    ]
    return np.hstack(parts)


def traffic(server, ranks, call, *arguments):
    """The mean over the ranks."""
    before = server.metrics()
    call(*arguments)
    after = server.metrics()
    names = ["hopwave_collectives_total", "hopwave_merge_bytes_total"]
    return Traffic(*((after[name] - before[name]) / ranks for name in names))


@pytest.mark.parametrize("ranks", [2, 4, 8])
def test_the_model_gives_each_ranks_memory_and_every_collective_and_byte(ranks, random):
    with Watched("--threads", 1, devices=f"mpi:{ranks}") as server:

        def held():
            series = "hopwave_device_memory_used_bytes"
            return np.array([v for k, v in server.metrics().items() if k.startswith(series)])

        for vertices in (2**18, 2**21):  # The first is merged in lanes, and the second in slices.
            edges = stepped_graph(vertices, random)
            model = Model(vertices, edges.shape[1], ranks, directed=True)
            assert (model.lanes is None) == (vertices == 2**21)
            empty = held()
            graph = server.client.load("g", edges, num_vertices=vertices)
            first, *others = held() - empty
            mean = np.mean([first - 8 * vertices, *others])
            expected = model.own_bytes() + model.replicated_bytes()
            print(
                f"{ranks} ranks, {vertices} vertices: {mean / expected:.3f} of the model's memory"
            )
            assert mean == pytest.approx(expected, rel=0.02)

            levels = [*[model.sparse_push(1)] * CHAIN, model.dense_push(), model.pull()]
            assert traffic(server, ranks, graph.bfs, 0) == sum(levels, model.start())
            flood = model.start() + model.pull(after_sparse=True)
            assert traffic(server, ranks, graph.bfs, vertices - 1) == flood
            graph.unload()


@pytest.mark.parametrize("ranks", [2, 4, 8])
def test_the_model_gives_the_traffic_of_ranks_that_read_each_others_rows(ranks, random):
    vertices = 2**18
    edges = stepped_graph(vertices, random)
    model = Model(vertices, edges.shape[1], ranks, directed=True)
    with Watched("--small-query-edges", 0, devices=f"cpu:{ranks}") as server:
        graph = server.client.load("g", edges, num_vertices=vertices)
        handed_over = model.run() + model.end_of_run()
        for source, levels in {
            0: model.dense_push() + model.pull(),
            vertices - 1: model.pull(),
        }.items():
            # A rank that the system holds up for a whole turn takes another run.
            tries = [traffic(server, ranks, graph.bfs, source) for _ in range(5)]
            assert min(tries, key=lambda each: each.collectives) == handed_over + levels


@pytest.mark.parametrize("ranks", [2, 4, 8])
def test_the_model_gives_the_traffic_of_an_aggregation(ranks, random):
    vertices, degree = 20_000, 6
    edges = [
        np.repeat(np.arange(vertices), degree),
        random.integers(vertices, size=vertices * degree),
    ]
    model = Model(vertices, vertices * degree, ranks, directed=True)
    with Watched("--threads", 1, devices=f"mpi:{ranks}") as server:
        graph = server.client.load("g", edges)
        for width in (16, 300):
            graph.put_features("x", np.ones((vertices, width), np.float32))
            found = traffic(server, ranks, graph.aggregate, "x")
            expected = model.hop(model.rows_sent(), 4 * width)
            assert found.collectives == expected.collectives
            assert found.bytes == pytest.approx(expected.bytes, rel=0.01)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scaling")
    graph = "kronecker:22" if LONG else "kronecker:19"
    subprocess.run(["hopwave", "generate", graph, "--output", folder / "g.txt"], check=True)
    yield folder
    (folder / "g.txt").unlink()


def load_and_search(server):
    graph = server.client.load("g", "g.txt", on_server=True, undirected=True)
    roots = graph.vertices()[:8]
    return [graph.bfs(int(root), parents=True).level_sizes.tolist() for root in roots]


@pytest.mark.unsanitized
def test_four_ranks_serve_a_graph_that_one_refuses_under_the_same_limit(folder):
    limit = 600 << 20 if LONG else 96 << 20
    flags = ["--data-dir", folder, "--memory-limit", limit]
    with Server(*flags, devices="mpi:4") as server:
        levels = load_and_search(server)
    with (
        Server(*flags, devices="cpu") as server,
        pytest.raises(hopwave.ResourceExhausted, match="memory"),
    ):
        load_and_search(server)
    with Server("--data-dir", folder, devices="cpu") as server:
        assert load_and_search(server) == levels


@pytest.mark.skipif(not LONG, reason="set HOPWAVE_TEST_LONG to load kronecker:22")
def test_each_of_four_ranks_peaks_at_two_fifths_of_one_process(folder):
    with Server("--data-dir", folder, devices="cpu") as server:
        levels = load_and_search(server)
        alone = server.memory("VmHWM")
    with Server("--data-dir", folder, devices="mpi:4") as server:
        assert load_and_search(server) == levels
        peaks = np.array([server.memory("VmHWM", server.process.pid_of(r)) for r in range(4)])
    print(f"one process: {alone >> 20} MiB; four: {peaks >> 20} MiB, {np.round(peaks / alone, 3)}")
    assert max(peaks) <= 0.4 * alone


@pytest.mark.unsanitized
def test_no_rank_holds_all_the_features_as_they_come_and_go(tmp_path, random):
    vertices, limit = 40_000, 128 << 20
    x = random.integers(100, size=(vertices, 1000), dtype=np.int32)
    assert x.nbytes > limit
    flags = ["--state-dir", tmp_path, "--memory-limit", limit]
    with Server(*flags, devices="mpi:4") as server:
        ring = np.arange(vertices)
        graph = server.client.load("g", [ring, np.roll(ring, -1)])
        graph.put_features("x", x)
        assert np.array_equal(graph.get_features("x"), x)
    with Server("--state-dir", tmp_path, "--memory-limit", 150 << 20, devices="mpi:4") as server:
        assert np.array_equal(server.client.graph("g").aggregate("x"), np.roll(x, 1, axis=0))
