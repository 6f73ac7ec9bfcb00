"""Path queries on made-up transfers and permissions, beside peers that run in this process."""

import argparse
import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from graph_set import Array
from served import verify
from turns import Row, faster, in_turns

import hopwave

Options = argparse.Namespace
Random = np.random.Generator

LEAST_AMOUNT = 1000  # About half of the transfers are as large.
QUESTIONS = 20


def transfers(count: int, random: Random) -> pd.DataFrame:
    """Ten an account. A few accounts are very busy, and no two transfers have the same time."""
    accounts = random.permutation(count // 10)
    ends = accounts[(len(accounts) * random.random((2, count)) ** 2).astype(np.int64)]
    amounts = random.lognormal(np.log(LEAST_AMOUNT), 1.5, count).round(2)
    times = 1 + random.permutation(count)
    return pd.DataFrame({"source": ends[0], "target": ends[1], "amount": amounts, "time": times})


def in_kuzu(tables: Mapping[str, pd.DataFrame], folder: Path, threads: int) -> Callable[..., Any]:
    """Copies tables of edges into a database. The result runs a prepared query, for its rows."""
    import kuzu

    connection = kuzu.Connection(kuzu.Database(), num_threads=threads)
    ends = np.concatenate([table.iloc[:, :2].to_numpy().ravel() for table in tables.values()])
    connection.execute("CREATE NODE TABLE V(id INT64 PRIMARY KEY)")
    for name, table in {"V": pd.DataFrame({"id": np.unique(ends)}), **tables}.items():
        if name != "V":
            columns = "".join(f", {column} DOUBLE" for column in table.columns[2:])
            connection.execute(f"CREATE REL TABLE {name}(FROM V TO V{columns})")
        table.to_parquet(folder / "table.parquet", index=False)
        connection.execute(f"COPY {name} FROM '{folder}/table.parquet'")
    prepare = functools.cache(connection.prepare)
    return lambda query, **values: connection.execute(prepare(query), values).get_all()


def race(
    work: str,
    questions: Sequence[Any],
    sides: Mapping[str, Callable[[Any], Any]],
    rounds: int,
    plain: Callable[[Any], Any] = lambda answer: answer,
) -> Row:
    """Hopwave, which is the first side, beside the fastest other. A time is a question's mean.

    `plain` puts an answer in a form that can be compared, off the clock.
    """
    right: list[Any] = []

    def check(name: str, answers: list[Any]) -> None:
        right[:] = right or map(plain, answers)
        for question, answer, expected in zip(questions, answers, right, strict=True):
            verify(f"answer of {name} to {question}", plain(answer) == expected, True)

    def ask_all(side: Callable[[Any], Any]) -> Callable[[], list[Any]]:
        return lambda: list(map(side, questions))

    ms = in_turns({name: ask_all(side) for name, side in sides.items()}, rounds, check)
    ours = ms.pop(next(iter(sides)))
    peer = min(ms, key=ms.__getitem__)
    return faster(work, ours / len(questions), peer, ms[peer] / len(questions))


def pairs(client: hopwave.Client, folder: Path, options: Options, random: Random) -> list[Row]:
    table = transfers(options.transfers, random).drop(columns="time")
    graph = client.load("g", table, edge_columns=["amount"])
    kuzu = in_kuzu({"pays": table}, folder, options.threads)
    query = (
        f"MATCH (a:V {{id: $a}})-[p:pays* SHORTEST 1..6 (r, _ | WHERE r.amount >= {LEAST_AMOUNT})]"
        "->(b:V {id: $b}) RETURN length(p)"
    )
    large = [("amount", ">=", LEAST_AMOUNT)]
    sides: dict[str, Callable[[Any], Any]] = {
        "Hopwave": lambda ends: graph.reach(ends[0], ends[1], max_depth=6, where=large).hops[0],
        "Kuzu": lambda ends: next(iter(kuzu(query, a=ends[0], b=ends[1])), [-1])[0],
    }
    questions = random.choice(graph.vertices(), (QUESTIONS, 2), replace=False).tolist()
    return [race(f"a pair, {len(table):,} transfers", questions, sides, options.rounds)]


def all_paths(client: hopwave.Client, folder: Path, options: Options, random: Random) -> list[Row]:
    table = transfers(options.transfers, random)[["source", "target"]]
    graph = client.load("g", table)
    kuzu = in_kuzu({"pays": table}, folder, options.threads)

    def join(hops: int) -> str:
        inner = [f"v{i}" for i in range(1, hops)]
        chain = "-[:pays]->".join(
            ["(a:V {id: $a})", *(f"({v}:V)" for v in inner), "(b:V {id: $b})"]
        )
        ids = ", ".join(f"{v}.id" for v in ["a", *inner, "b"])
        return f"MATCH {chain} RETURN [{ids}]"

    def ask(queries: list[str]) -> Callable[[Any], Any]:
        return lambda ends: [row[0] for q in queries for row in kuzu(q, a=ends[0], b=ends[1])]

    def simple(paths: list[Any]) -> list[list[int]]:
        """Kuzu's may pass through their own ends. Those are dropped off its clock."""
        lists = (list(map(int, path)) for path in paths)
        return sorted(p for p in lists if len(set(p[:-1])) == len(set(p[1:])) == len(p) - 1)

    recursive = (
        "MATCH p = (a:V {id: $a})-[:pays* ACYCLIC 1..4]->(b:V {id: $b}) "
        "RETURN properties(nodes(p), 'id')"
    )
    sides: dict[str, Callable[[Any], Any]] = {
        "Hopwave": lambda ends: graph.paths(ends[0], ends[1], 4, max_results=10**7).paths,
        "Kuzu, by joins": ask([join(hops) for hops in range(1, 5)]),
        "Kuzu, by recursion": ask([recursive]),
    }
    # The ends of transfers, so that busy accounts come up as often as they trade.
    ends = table.sample(QUESTIONS // 2, random_state=random).to_numpy().tolist()
    return [
        race("all paths of up to 4", ends, sides, options.rounds, simple),
        race("all cycles of up to 4", [(a, a) for a, _ in ends], sides, options.rounds, simple),
    ]


def in_time_order(
    client: hopwave.Client, folder: Path, options: Options, random: Random
) -> list[Row]:
    import raphtory

    table = transfers(options.transfers, random)
    graph = client.load("g", table, edge_columns=["time"])
    peer = raphtory.Graph()
    peer.load_edges(table, time="time", src="source", dst="target")

    def ids(answer: Any) -> set[int]:
        if isinstance(answer, np.ndarray):
            return set(answer.tolist())
        answer.to_parquet(str(folder / "reached.parquet"))  # Its items() take a millisecond each.
        nodes = pd.read_parquet(folder / "reached.parquet")
        return set(map(int, nodes["id"][nodes["reachable_nodes"].map(len) > 0]))

    reachable = raphtory.algorithms.temporally_reachable_nodes
    sides: dict[str, Callable[[Any], Any]] = {
        "Hopwave": lambda account: graph.bfs(account, ordered_by="time").vertices,
        "Raphtory": lambda account: reachable(peer, len(table), 0, [account]),
    }
    accounts = random.choice(table["source"], 2).tolist()
    return [race("all reached in time order", accounts, sides, options.rounds, ids)]


def permissions(count: int, random: Random) -> tuple[dict[str, pd.DataFrame], Array]:
    """Users in nested groups, which own parts of a tree of folders, and some requests to check."""
    users, groups, items = count // 10, count // 100, count * 2 // 3

    def edges(sources: Array, targets: Array) -> pd.DataFrame:
        return pd.DataFrame({"source": sources, "target": targets})

    group, item = np.arange(1, groups), np.arange(1, items)
    owned = users + groups + random.integers(items // 1000, items // 8, 2 * groups)
    tables = {
        "member": edges(
            np.concatenate([np.arange(users).repeat(3), users + group]),
            users + np.concatenate([random.integers(0, groups, 3 * users), (group - 1) // 8]),
        ),
        "owner": edges(users + np.arange(groups).repeat(2), owned),
        "parent": edges(users + groups + (item - 1) // 8, users + groups + item),
    }
    requests = random.integers([0, users + groups], [users, users + groups + items], (10_000, 2))
    # Half are for a file in a folder that one of the user's groups owns.
    folders = owned[2 * (tables["member"]["target"].to_numpy()[3 * requests[::2, 0]] - users)]
    requests[::2, 1] = users + groups + 8 * (folders - users - groups) + 1
    return tables, requests


def access(client: hopwave.Client, folder: Path, options: Options, random: Random) -> list[Row]:
    import pyoxigraph as rdf

    tables, requests = permissions(options.transfers // 2, random)
    graph = client.load("g", pd.concat(table.assign(type=name) for name, table in tables.items()))
    kuzu = in_kuzu(tables, folder, options.threads)
    store = rdf.Store()
    store.bulk_extend(
        rdf.Quad(*(rdf.NamedNode(f"v:{part}") for part in (source, name, target)))
        for name, table in tables.items()
        for source, target in table.to_numpy().tolist()
    )
    sparql = "ASK {{ <v:{}> <v:member>*/<v:owner>/<v:parent>* <v:{}> }}"
    cypher = (
        "MATCH (:V {id: $a})-[:member*0..30]->(:V)-[:owner]->(:V)-[:parent*0..30]->(:V {id: $b}) "
        "RETURN 1 LIMIT 1"
    )
    rule = "member*/owner/parent*"
    sides: dict[str, Callable[[Any], Any]] = {
        "Hopwave": lambda batch: graph.reach(batch[:, 0], batch[:, 1], pattern=rule).reachable,
        "pyoxigraph": lambda batch: [bool(store.query(sparql.format(*ends))) for ends in batch],
    }
    whole = race(f"{len(requests):,} access checks", [requests], sides, options.rounds, list)
    sides["Kuzu"] = lambda batch: [bool(kuzu(cypher, a=a, b=b)) for a, b in batch.tolist()]
    del sides["pyoxigraph"]
    return [whole, race(f"{QUESTIONS} of them", [requests[:QUESTIONS]], sides, 1, list)]
