"""The JSON API of `hopwave explore`, against the Python client, and what it refuses."""

import dataclasses
import gzip
import json
import subprocess

import numpy as np
import pytest

from explorer import Explorer
from support import ROOT, Server

PAYMENTS = ROOT / "examples/payments.csv"
LARGE = 2**53 + 1


@pytest.fixture(scope="module")
def explorer(any_client):
    any_client.load("payments", PAYMENTS, edge_columns="all")
    any_client.load("large", [(1, LARGE)], edge_columns={"n": [-LARGE], "gap": [np.nan]})
    with Explorer("--server", any_client.address) as explorer:
        yield explorer


def plain(value):
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | np.ndarray):
        return [plain(item) for item in value]
    if dataclasses.is_dataclass(value):
        return plain(vars(value))
    return None if isinstance(value, float) and np.isinf(value) else value


@pytest.mark.parametrize(
    ("question", "body"),
    [
        ("bfs", {"source": "acct-105", "parents": True, "max_depth": 1, "edge_types": ["card"]}),
        ("bfs", {"source": ["shell-1"], "direction": "in", "distances": False, "max_degree": 4}),
        ("bfs", {"source": "shell-1", "target": "offshore-7", "subgraph": "traversed"}),
        ("reach", {"sources": "acct-101", "targets": ["offshore-7", "nobody", "acct-101"]}),
        ("reach", {"sources": ["acct-101"], "targets": ["shell-2"], "hops": False}),
        (
            "reach",
            {
                "sources": ["acct-105", "offshore-7"],
                "targets": "offshore-9",
                "cost": "amount",
                "columns": ["txn", "amount"],
            },
        ),
        (
            "paths",
            {
                "source": "acct-105",
                "target": "offshore-9",
                "max_depth": 6,
                "where": [["amount", ">=", 1000], ["txn", "not in", ["T21"]]],
                "ordered_by": "time",
                "columns": ["txn"],
            },
        ),
        (
            "paths",
            {
                "source": "acct-101",
                "target": "offshore-7",
                "max_depth": 9,
                "max_results": 1,
                "pattern": "transfer+/wire+",
                "avoid": ["shell-1"],
            },
        ),
    ],
)
def test_it_takes_pythons_arguments_and_gives_its_results(explorer, any_client, question, body):
    right = getattr(any_client.graph("payments"), question)(**body)
    reply = explorer.ask("payments", question, **body)
    del reply["elapsed_ms"]
    assert reply == {name: plain(getattr(right, name)) for name in reply}


def test_integers_that_a_double_would_round_are_strings(explorer):
    body = {"sources": 1, "targets": LARGE, "columns": ["n", "gap"]}
    reply = explorer.ask("large", "reach", where=[["n", "==", str(-LARGE)]], **body)
    assert reply["paths"] == [[1, str(LARGE)]]
    assert reply["path_columns"] == {"n": [[str(-LARGE)]], "gap": [[None]]}
    assert explorer.ask("large", "reach", where=[f"n == {1 - LARGE}"], **body)["hops"] == [-1]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"source": "a", "maxdepth": 2}, 'no option "maxdepth"; it takes source, max_depth'),
        ({}, "needs source"),
        ({"source": 1.5}, "strings or integers"),
        ({"source": "a", "max_depth": -1}, "max_depth takes a whole number"),
        ({"source": "a", "max_results": 10**6}, "to 100000"),
        ({"source": "a", "direction": "up"}, "out or in or both"),
        ({"source": "a", "where": ["amount", ">", 1]}, "condition"),
        ({"source": "a", "where": [["amount", ">", [1]]]}, "one value"),
        ({"source": "a", "edge_types": []}, "at least one"),
    ],
)
def test_a_bad_body_is_refused_by_name(explorer, body, message):
    assert message in explorer.ask("payments", "bfs", status=400, **body)["error"]


def test_only_json_of_a_bounded_size_is_read(explorer):
    def status(body, **headers):
        return explorer.send("POST", "/api/graphs/payments/bfs", body, **headers).status

    padded = b'{"source": "acct-101"' + b" " * 100_000 + b"}"
    assert status(padded, **{"Content-Type": "application/x-www-form-urlencoded"}) == 200
    for body in ["", "[1]", "{", b'{"source": "\xff"}', "[" * 9999, '{"source": 1, "source": 1}']:
        assert status(body) == 400
    assert status(b" " * (2**20 + 1)) == 413
    assert status(gzip.compress(b" " * 2**22), **{"Content-Encoding": "gzip"}) == 413
    assert status("a", **{"Content-Type": "multipart/form-data; boundary=b"}) == 415
    assert (
        "10000 pairs"
        in explorer.ask("large", "reach", 400, sources=1, targets=[1] * 10_001)["error"]
    )


def test_it_needs_its_token_and_its_host_and_only_reads(explorer):
    page = f"/?token={explorer.token}"
    for path in ["/", "/api/graphs", f"/api/graphs?token={explorer.token}", page[:-1]]:
        assert explorer.send("GET", path, Authorization="Bearer wrong").status == 401
    for host in ["other.example", "127.0.0.1.other.example:80", ""]:
        assert explorer.send("GET", page, Host=host).status == 403
    response = explorer.send("GET", page, Authorization="", Host="localhost:9")
    assert response.status == 200
    assert response.headers["Content-Security-Policy"].startswith("default-src 'none';")
    assert explorer.send("DELETE", "/api/graphs/payments").status == 405
    explorer.ask("payments", "unload", status=404)
    explorer.ask("absent", "bfs", status=404, source=1)


def test_a_file_is_named_less_its_extensions_and_keeps_its_columns(tmp_path):
    (tmp_path / "pay.csv.gz").write_bytes(gzip.compress(PAYMENTS.read_bytes()))
    with Explorer(tmp_path / "pay.csv.gz") as explorer:
        (graph,) = json.loads(explorer.send("GET", "/api/graphs").text)["graphs"]
        assert (graph["name"], graph["edges"]) == ("pay", 27)
        assert graph["edge_columns"] == {"amount": "float64", "time": "timestamp", "txn": "text"}
        assert explorer.ask("pay", "reach", sources=["acct-101"], targets=["offshore-7"])[
            "hops"
        ] == [3]


def test_a_named_graph_is_the_only_one_that_it_shows(explorer, any_client):
    with Explorer("large", "--server", any_client.address) as narrow:
        assert "payments" not in narrow.send("GET", "/api/graphs").text
        narrow.ask("payments", "bfs", status=404, source="acct-101")


def run(*arguments):
    done = subprocess.run(
        ["hopwave", "explore", *arguments], capture_output=True, text=True, timeout=120
    )
    return done.returncode, done.stderr


def test_it_refuses_an_address_that_is_taken_or_beyond_loopback(explorer):
    for arguments, status, message in [
        ([PAYMENTS, "--listen", explorer.address], 1, "cannot listen"),
        ([PAYMENTS, "--listen", "0.0.0.0:0"], 2, "--insecure"),
        ([PAYMENTS, "--listen", "8080"], 2, "127.0.0.1:8080"),
        ([], 2, "needs a graph file"),
    ]:
        found, complaint = run(*arguments)
        assert found == status and message in complaint


def test_it_passes_on_tls_and_a_token(ours):
    flags = ["--tls-cert", ours / "server.pem", "--tls-key", ours / "server.key"]
    with Server(*flags, "--token-file", ours / "tokens") as server:
        reaching = ["--server", server.address, "--tls-ca", ours / "ca.pem"]
        assert "token" in run(*reaching)[1]
        with Explorer(*reaching, "--token-file", ours / "reader.token") as explorer:
            assert json.loads(explorer.send("GET", "/api/graphs").text) == {"graphs": []}
