"""The command's loads, versions and output files, read back by other libraries."""

import csv
import gzip
import json
import os

import numpy as np
import pytest

import hopwave
from mpi import is_job
from support import DEVICES, Server, assert_same, command, edges_of, refused

AWKWARD = ["007", "=1+1", 'say "hi"', "back\\N &lt;", "two\nlines", "é\U0001f600"]


@pytest.fixture
def run(any_client, tmp_path, monkeypatch):
    """Gives the answer of a command that succeeds, in a folder of its own."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        status, text = command(*line.split(), server=any_client)
        assert status == 0, text
        return json.loads(text) if "--json" in line else text

    return run


def test_a_load_of_parts_says_what_it_understood(run, any_client, tmp_path):
    header = "# export\nid;Source;Target;kind\n"
    (tmp_path / "a.csv").write_text(header + "1;x;y;road\n\n2;y;y;rail")
    (tmp_path / "b.csv.gz").write_bytes(gzip.compress(f"{header}3;y;z;road\n".encode()))
    (tmp_path / "v.txt").write_text("z\nalone\ny\nx\n")
    load = "load parts a.csv b.csv.gz --vertices v.txt --type-column kind"
    assert run(load).splitlines()[:5] == [
        "parts: 4 vertices, 3 directed edges (1 loop), string ids, version 1",
        'Read 3 edges as edgelist, in 2 parts, with a vertex list, split at ";", under a header',
        'Columns: source "Source", target "Target", type "kind"; not kept: "id"',
        "Skipped 2 comments, 1 empty line",
        '2 edge types: "road", "rail"',
    ]
    answer = run(load + " --json")
    assert (answer["format"], answer["version"], answer["loops"]) == ("edgelist", 2, 1)
    assert [column["role"] for column in answer["columns"]] == [None, "source", "target", "type"]
    assert any_client.graph("parts").vertices().tolist() == ["z", "alone", "y", "x"]

    (tmp_path / "c.csv").write_text(header + "4;x\n")
    status, text = command("load", "parts", "a.csv", "c.csv", server=any_client)
    assert status == 1 and "c.csv" in text and "line 3" in text
    assert run("bfs parts --source x --json")["version"] == 2


def test_it_stages_changes_and_activates(run, any_client, tmp_path):
    for name, text in {"old": "1 2\n", "new": "1 2\n2 3\n", "more": "3 4\n"}.items():
        (tmp_path / name).write_text(text)
    run("load fresh old")
    assert "version 2, staged" in run("load fresh old --stage")
    assert run("discard fresh --json") == {"discarded": "fresh", "version": 2}
    run("load fresh new --stage")
    change = run("change-edges fresh@staged --remove old more --add more --json")
    assert [change[key] for key in ("added", "removed", "missing", "version")] == [1, 1, 1, 4]
    listed = [g for g in run("list --json")["graphs"] if g["graph"] == "fresh"]
    assert [(g["version"], g["staged"]) for g in listed] == [(1, False), (4, True)]
    assert run("activate fresh --json")["version"] == 4
    assert edges_of(any_client.graph("fresh")) == [(2, 3), (3, 4)]


def test_a_removal_whose_types_would_go_unread_is_refused(run, any_client, tmp_path):
    graph = any_client.load("typed", [[1, 1, 1], [2, 2, 2]], types=["x", "y", "z"])
    (tmp_path / "gone").write_text("1,2,x\n")
    status, said = command("change-edges", "typed", "--remove", "gone", server=any_client)
    assert status == 1 and "column 3 of the removals is not read" in said
    run("change-edges typed --remove gone --type-column 3")
    assert edges_of(graph) == [(1, 2)] * 2
    assert run("change-edges typed --remove gone --ignore-types --json")["removed"] == 2


def test_a_set_that_was_written_out_is_stored_again_whole(run, any_client):
    ids = ["#rust", "%20", "12 #4", "go"]
    any_client.load("tags", [ids, ids]).put_vertex_set("first", ids)
    run("get-set tags first --output set.csv")
    run("put-set tags second set.csv")
    assert run("get-set tags second --json")["ids"] == ids


def test_it_estimates(run, any_client):
    assert "It fits" in run("estimate 1000 8000 --undirected")
    answer = run("estimate 1000000000 1000000000000 --json")
    processes = len(any_client.describe().devices) if is_job(DEVICES[0]) else 1
    assert not answer["fits"] and answer["peak_bytes"] > 16e12 / processes


@pytest.mark.parametrize("ids", [[-(2**63), 2**53 + 1, 2**63 - 1], AWKWARD])
def test_every_output_gives_back_the_ids(run, any_client, tmp_path, ids):
    ids = [1 if isinstance(ids[0], int) else "1", *ids]
    any_client.load("chain", [ids[:-1], ids[1:]])
    rows = [(vertex, depth, ids[max(depth - 1, 0)]) for depth, vertex in enumerate(ids)]
    for name in ("out.jsonl", "out.npy", "out.csv"):
        run(f"bfs chain --source 1 --parents --output {name}")

    lines = (tmp_path / "out.jsonl").read_bytes().splitlines()
    keys = ("vertex", "distance", "parent")
    assert list(map(json.loads, lines)) == [dict(zip(keys, row, strict=True)) for row in rows]
    assert list(map(tuple, np.load("out.npy").tolist())) == rows
    with open("out.csv", newline="", encoding="utf-8") as file:
        cells = [row["vertex"] for row in csv.DictReader(file)]
    assert cells == ["'=1+1" if vertex == "=1+1" else str(vertex) for vertex in ids]

    run("bfs chain --source 1 --output out.npy")
    assert list(map(tuple, np.load("out.npy").tolist())) == [row[:2] for row in rows]


def test_graphviz_draws_a_small_tree_and_refuses_a_large_one(run, any_client, tmp_path):
    any_client.load("drawn", [['"\\N &lt;\n'], ["a"]])
    run("bfs drawn --source a --direction in --output tree.dot")
    drawing = (tmp_path / "tree.dot").read_text()
    assert drawing.splitlines()[2:] == [
        "  edge [dir=back];",
        '  n0 [label="a", peripheries=2];',
        r'  n1 [label="\"\\N &amp;lt;\\x0a"];',
        "  n0 -> n1;",
        "}",
    ]
    any_client.load("drawn", [[0] * 1000, range(1, 1001)])
    status, text = command("bfs", "drawn", "--source=0", "--output=tree.dot", server=any_client)
    assert status == 1 and "1001 vertices" in text and "at most 1000" in text
    assert (tmp_path / "tree.dot").read_text() == drawing


def test_files_on_the_server_stay_under_its_data_dir(any_client, tmp_path):
    inside = tmp_path / "data"
    (inside / "sub").mkdir(parents=True)
    (tmp_path / "secret").write_text("8 9\n")
    (inside / "sub/a").write_text("1 2\n")
    (inside / "v").write_text("3\n2\n1\n")
    (inside / "alias").symlink_to("sub/a")
    (inside / "out").symlink_to("../secret")
    (inside / "up").symlink_to(tmp_path)
    os.mkfifo(inside / "pipe")
    with pytest.raises(hopwave.FailedPrecondition, match="--data-dir"):
        any_client.load("g", inside / "sub/a", on_server=True)

    with Server("--data-dir", inside) as server:
        words = ["load", "g", "sub/../sub/a", "alias", "--vertices", "v", "--on-server"]
        assert command(*words, server=server)[0] == 0
        assert command("change-edges", "g", "--add=alias", "--on-server", server=server)[0] == 0
        ways_out = ["../secret", "../absent", "sub/../../secret", "out", "up/secret"]
        for name in [*ways_out, tmp_path / "secret"]:
            with refused("leads outside"):
                server.client.load("g", ["alias", name], on_server=True)
            with refused("leads outside"):
                server.client.load("g", "alias", vertices=name, on_server=True)
        for name in ("sub", "pipe"):
            with refused("not a regular file"):
                server.client.load("g", name, on_server=True)
        for name in ("absent", "alias\0more"):
            with pytest.raises(hopwave.NotFound):
                server.client.load("g", name, on_server=True)
        assert edges_of(server.client.graph("g")) == [(1, 2)] * 3
        assert_same(server.client.graph("g").vertices(), np.array([3, 2, 1]))
