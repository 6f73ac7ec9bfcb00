"""GraphML files, against what NetworkX wrote into them or reads from them."""

import gzip
import json

import networkx as nx
import numpy as np
import pytest

from support import Server, command, refused

KEYS = """<key id="w" for="edge" attr.name="weight" attr.type="double"/>
<key id="n" for="all" attr.name="n" attr.type="long"/>"""


def document(body, keys=KEYS, direction='edgedefault="directed"', before=""):
    return (
        f'<?xml version="1.0"?>{before}\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
        f"{keys}\n<graph {direction}>\n{body}</graph></graphml>"
    )


def edges_with(graph, *columns):
    whole = graph.sample(graph.vertices(), [-1], columns=columns)
    parts = [whole.node[whole.row], whole.node[whole.col], *map(whole.columns.get, columns)]
    return sorted(zip(*(part.tolist() for part in parts), strict=True))


@pytest.fixture
def load(any_client, tmp_path):
    def from_text(text, name="g.graphml", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return any_client.load("xml", tmp_path / name, **{"fresh": True} | options)

    return from_text


def test_gephis_export_is_the_graph_that_networkx_reads(client, data):
    path = data / "tables/got-network.graphml"
    graph, right = client.load("thrones", path), nx.read_graphml(path)
    info = graph.describe()
    assert (graph.report.format, info.undirected, info.edges) == ("graphml", True, 352)
    assert graph.vertices().tolist() == list(right)
    assert edges_with(graph, "weight") == sorted(right.to_directed().edges(data="weight"))
    assert (info.vertex_columns, info.edge_columns) == ({"label": "text"}, {})
    found = graph.bfs("Aemon", 1, vertex_where=[("label", "in", ["Grenn", "Jaime"])])
    assert found.vertices.tolist() == ["Aemon", "Grenn"]


@pytest.mark.parametrize("seed", range(3))
def test_what_networkx_writes_comes_back_with_its_attributes(client, tmp_path, seed):
    random, written = np.random.default_rng(seed), nx.MultiDiGraph()
    names = [f"<{i}> & é" for i in random.permutation(40)]
    written.add_nodes_from((name, {"risk": int(random.integers(4))}) for name in names)
    for source, target in random.choice(names[:35], (150, 2)).tolist():
        amount = random.choice([int(random.integers(9)), float(random.random())]).item()
        written.add_edge(source, target, amount=amount, id64=2**60 + int(random.integers(9)))
    nx.write_graphml(written, tmp_path / "g.graphml")
    graph = client.load("written", tmp_path / "g.graphml", fresh=True)
    assert graph.vertices().tolist() == names
    right = [(u, v, values["amount"], values["id64"]) for u, v, values in written.edges(data=True)]
    assert edges_with(graph, "amount", "id64") == sorted(right)
    safe = written.subgraph([names[0], *(v for v, risk in written.nodes(data="risk") if risk < 3)])
    found = graph.bfs(names[0], vertex_where=[("risk", "<", 3)]).vertices
    assert set(found[1:]) == nx.descendants(safe, names[0])


def test_defaults_types_times_groups_and_drawings(load):
    keys = """<key id="t" for="edge" attr.name="type"><default>pays</default></key>
    <key id="at" for="edge" attr.name="at"/><key id="y" for="node" yfiles.type="nodegraphics"/>
    <key id="ok" for="edge" attr.name="ok" attr.type="boolean"/>"""
    body = """<edge source="3" target="1"><data key="at">2024-05-01T10:00</data></edge>
    <node id="1"><data key="y"><y:node xmlns:y="urn:y">drawn</y:node></data>
      <graph><node id="2"/></graph></node>
    <edge source="1" target="2"><data key="w"> 2.5
      </data><data key="t">owns</data><data key="ok">True</data></edge>"""
    graph = load(document(body, KEYS + keys))
    assert graph.vertices().tolist() == [3, 1, 2]
    assert edges_with(graph, "weight", "type") == [(1, 2, 2.5, "owns"), (3, 1, 1, "pays")]
    assert graph.describe().edge_columns == {"at": "timestamp", "ok": "boolean"}
    chosen = load(document(body, KEYS + keys), edge_columns=["ok"], ignore_weights=True).describe()
    assert (chosen.edge_columns, chosen.weighted) == ({"ok": "boolean"}, False)


@pytest.mark.parametrize(
    ("name", "encode"),
    [
        ("g.graphml.gz", lambda text: gzip.compress(text.encode())),
        ("g.xml", lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")),
        ("g.GRAPHML", lambda text: text.encode("utf-16")),
        ("g.graphml", lambda text: text.replace("?>", ' encoding="ISO-8859-1"?>').encode("latin1")),
    ],
)
def test_however_it_was_saved(load, name, encode):
    assert edges_with(load(encode(document('<edge source="é" target="b"/>')), name)) == [("é", "b")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (document("<node id='a'/>")[:-9], "line 5: the XML cannot be read"),
        (document("<node id='a'/>\n<node id='a'/>"), 'line 6: two nodes have the id "a"'),
        (document("<edge source='a'/>"), "<edge> has no target"),
        (document("<node id='a'><data key='x'/></node>"), 'no <key> before this has the id "x"'),
        (document("<node id='a'><data key='n'>1.5</data></node>"), '"1.5", which is no int64'),
        (document("<edge source='a' target='b' directed='false'/>"), "mixes directed"),
        (document("", direction=""), "edgedefault"),
        (document("</graph><graph>"), "second graph"),
        (document("<hyperedge/>"), "<hyperedge> cannot be read"),
        (document("<a>" * 300), "nested"),
        (document(f"<node id='{'a' * 2_000_000}'/>"), "longer than 1 MiB"),
        ("<?xml version='1.0'?><gexf/>", "not GraphML"),
    ],
    ids=lambda value: value[:24],
)
def test_a_fault_is_named(load, text, message):
    with refused(message):
        load(text)


def test_an_attribute_that_cannot_be_kept_can_be_left_out(load):
    long = document(f"<node id='a'><data key='n'>{'9' * 5000}</data></node>")
    with refused("edge_columns in Python"):
        load(long)
    assert load(long, edge_columns=["weight"]).describe().vertex_columns == {}
    with refused('attribute "m"'):
        load(long, edge_columns=["m"])


def test_no_entity_is_read_or_expanded(load, tmp_path):
    (tmp_path / "private").write_text("secret")
    for definition in [f'SYSTEM "file://{tmp_path}/private"', '"ha"']:
        before = f"<!DOCTYPE graphml [<!ENTITY e {definition}>]>"
        with refused('the entity "e"'):
            load(document("<node id='a'><data key='n'>&e;</data></node>", before=before))
    named = f'<!DOCTYPE graphml SYSTEM "file://{tmp_path}/private">'
    assert load(document("<node id='a'/>", before=named)).vertices().tolist() == ["a"]


def test_its_vertex_columns_replace_those_of_their_names_and_are_stored(tmp_path):
    file = tmp_path / "g.graphml"
    file.write_text(
        document("<node id='b'><data key='n'>7</data></node><edge source='a' target='b'/>")
    )
    with Server("--state-dir", tmp_path / "state") as server:
        old = server.client.load("g", [("a", "b")])
        old.put_vertex_column("n", [1, 1])
        old.put_vertex_column("kept", [1, 2])
        assert json.loads(command("load", "g", file, "--json", server=server)[1])["edges"] == 1
    with Server("--state-dir", tmp_path / "state") as server:
        both = [("n", "==", 7), ("kept", "==", 2)]
        assert server.client.graph("g").bfs("a", vertex_where=both).reached == 2
