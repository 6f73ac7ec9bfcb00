"""Components against SciPy, on the chosen devices and on emulated GPUs."""

import csv
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest
import scipy.sparse
from scipy.sparse.csgraph import connected_components

import hopwave
from mpi import emulated
from support import DEVICES, LONG, Server, assert_same, command
from traversal_oracle import RandomGraph

EMULATED = ["cuda:0", "cuda:0,1,2"] if "cpu" in DEVICES else []

# With those of expected_bfs.json, these are all the public graphs that the command reads.
TABLES = {
    "tables/finbench-transfers.csv": ["--source-column", "fromId", "--target-column", "toId"],
    "tables/amlsim-tx.csv": ["--source-column=ACCOUNT_ID", "--target-column=3"],
    "tables/CollegeMsg.txt": [],
    "tables/string_interactions.tsv": [],
}


@pytest.fixture(
    scope="module",
    params=[*DEVICES, *(pytest.param(gpus, marks=pytest.mark.unsanitized) for gpus in EMULATED)],
)
def server(request):
    program = "hopwave-server" if request.param in DEVICES else emulated("emulated_server")
    shares = request.param in (DEVICES[0], *EMULATED[:1])
    with Server(devices=request.param, program=program, shares=shares) as started:
        yield started


def check(graph, count, sources, targets, undirected=False, **filters):
    """The ends are positions in public order."""
    matrix = scipy.sparse.coo_array((np.ones(len(sources)), (sources, targets)), (count, count))
    for kind in ["weak", "strong"]:
        theirs = connected_components(matrix, not undirected, kind)[1]
        firsts = np.unique(theirs, return_index=True)[1]
        labels = np.argsort(np.argsort(firsts))[theirs]
        found = graph.components(strong=kind == "strong", **filters)
        assert_same(found.labels, labels)
        assert_same(found.sizes, np.bincount(labels))


def check_whole(graph, same_on_cpus):
    """A sample of every edge keeps the order of its seeds."""
    edges = same_on_cpus.sample(same_on_cpus.vertices(), [-1])
    check(graph, len(edges.node), edges.row, edges.col)


@pytest.mark.unsanitized
def test_every_public_graph_agrees(server, any_client, data):
    cases = json.loads((data / "expected_bfs.json").read_text())
    loads = {case["file"]: case["options"] for case in reversed(cases)} | TABLES
    for file, options in loads.items():
        for where in [server, any_client]:
            assert command("load", "public", data / file, *options, server=where)[0] == 0, file
        check_whole(server.client.graph("public"), any_client.graph("public"))

    cora = np.load(data / "gnn/cora.npz")
    cora = scipy.sparse.csr_array((cora["adj_data"], cora["adj_indices"], cora["adj_indptr"]))
    for other in [cora, nx.read_graphml(data / "tables/got-network.graphml")]:
        check_whole(server.client.load("public", other), any_client.load("public", other))


@pytest.mark.parametrize("seed", range(48 if LONG else 6))
def test_random_graphs_agree_under_random_filters(server, seed):
    plain = RandomGraph(np.random.default_rng(seed), seed)
    graph = plain.load(server.client)
    position = {vertex: i for i, vertex in enumerate(plain.ids)}
    edges = [plain.key(*edge) for edge in plain.edges]
    edges = set(edges) if plain.undirected else edges
    ends = [end for u, v, _ in edges for end in ({u, v} if plain.undirected else [u, v])]
    for _ in range(5):
        filters = {k: v for k, v in plain.filters().items() if k not in ("direction", "max_depth")}
        alone = {v for v in plain.ids if ends.count(v) > filters.get("max_degree", len(ends))}
        if avoid := filters.get("avoid"):
            alone.update(avoid)
            filters["avoid"] = [*avoid[:4], graph.put_vertex_set("avoided", avoid[4:])]
        kept = [
            (position[u], position[v])
            for u, v, kind in edges
            if kind in filters.get("edge_types", [kind]) and not alone & {u, v}
        ]
        kept = np.array(kept, int).reshape(-1, 2).T
        check(graph, len(plain.ids), *kept, plain.undirected, **filters)


@pytest.mark.parametrize("degree", [0.9, 2.4])
def test_a_graph_that_threads_share_agrees_and_comes_in_many_messages(client, random, degree):
    count = 600_000
    edges = random.integers(count, size=(2, int(count * degree / 2)))
    graph = client.load("large", edges, vertices=np.arange(count))
    check(graph, count, *edges)
    graph.unload()


@pytest.mark.parametrize("closed", [False, True])
def test_a_deep_chain_of_cycles_agrees(server, random, closed):
    count = 30_000
    ids = random.permutation(count)
    ends = [(ids[:-1], ids[1:]), (ids[2::3], ids[::3]), *[(ids[-1:], ids[:1])] * closed]
    edges = np.concatenate(ends, axis=1)
    check(server.client.load("deep", edges), count, *edges)


@pytest.mark.unsanitized
def test_many_callers_wait_for_room_and_are_not_refused(random):
    count = 1_000_000
    with (
        Server("--memory-limit", "300M", devices="cpu:3") as server,
        ThreadPoolExecutor(16) as pool,
    ):
        graph = server.client.load("g", random.integers(count, size=(2, count)), num_vertices=count)
        calls = [pool.submit(graph.components, labels=False) for _ in range(16)]
        assert [call.result().sizes.sum() for call in calls] == [count] * 16


def test_the_answer_follows_a_batch_and_names_its_version(client):
    graph = client.load("rings", [("b", "a"), ("c", "d")])
    assert graph.components().labels.tolist() == [0, 0, 1, 1]
    version = graph.change_edges(add=[("d", "a")], remove=[("b", "a")]).graph.version
    found = graph.components()
    assert (found.labels.tolist(), found.sizes.tolist()) == ([0, 1, 0, 0], [3, 1])
    assert found.version == version
    counted = graph.components(labels=False)
    assert (counted.labels.tolist(), counted.sizes.tolist()) == ([], [3, 1])
    with pytest.raises(hopwave.NotFound, match="absent"):
        graph.components(avoid=hopwave.VertexSet("absent"))


def test_the_command_lists_the_largest_and_writes_each_vertex(tmp_path):
    file, output = tmp_path / "pays.csv", tmp_path / "rings.csv"
    file.write_text("from,to,type\n=ann,bob,wire\ncy,dee,wire\ndee,eve,wire\nbob,cy,card\n")

    def run(*options):
        words = ["hopwave", "components", file, "--devices", "cpu", *options]
        return subprocess.run(words, capture_output=True, text=True, timeout=120, check=True).stdout

    assert "Found 1 component in" in run()
    assert "Found 5 strong components in" in run("--strong")
    answer = json.loads(run("--edge-type", "wire", "--json", "--output", output))
    assert answer["components"] == 2
    assert answer["largest"] == [{"component": 1, "size": 3}, {"component": 0, "size": 2}]
    assert list(csv.reader(output.read_text().splitlines())) == [
        ["vertex", "component", "size"],
        *([vertex, "0", "2"] for vertex in ["'=ann", "bob"]),
        *([vertex, "1", "3"] for vertex in ["cy", "dee", "eve"]),
    ]
