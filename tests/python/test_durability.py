"""What a server with --state-dir has acknowledged outlives it."""

import contextlib
import copy
import errno
import itertools
import os
import resource
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest

import hopwave
from support import DEVICES, LONG, Server, command, edges_of

VERTICES = 2000 if LONG else 50


def contents(client):
    """Each graph's edges, features and sets, under "NAME" or "NAME@staged"."""
    found = {}
    for info in client.graphs() + client.graphs(staged=True):
        graph = client.graph(info.name + "@staged" * info.staged)
        features = {name: graph.get_features(name).tolist() for name in info.features}
        sets = {name: graph.get_vertex_set(name).tolist() for name in info.vertex_sets}
        found[graph.name] = {"edges": edges_of(graph), "features": features, "sets": sets}
    return found


def next_change(client, model, random):
    """Changes `model`, and returns the call that does the same to the server."""
    name = str(random.choice(["a", "b", "a@staged"]))
    plain, graph, held = name[0], hopwave.Graph(client, name), model.get(name)
    edges = random.integers(0, VERTICES, (2, 4 * VERTICES))
    rows = random.integers(0, 1000, (VERTICES, 4))
    kind = random.choice(
        ["load", "put", "put", "update", "drop", "batch", "batch", "set", "set", "end"]
    )
    if held is None or kind == "load":
        model[name] = {
            "edges": sorted(zip(*edges.tolist(), strict=True)),
            "features": held["features"] if held else {},
            "sets": held["sets"] if held else {},
        }
        return lambda: client.load(plain, edges, num_vertices=VERTICES, stage=name != plain)
    if kind == "batch":
        gone, added = set(held["edges"][::9]), edges[:, :20]
        kept = [edge for edge in held["edges"] if edge not in gone]
        held["edges"] = sorted([*kept, *zip(*added.tolist(), strict=True)])
        return lambda: graph.change_edges(added, np.array(list(gone)).T)
    if kind == "end" and name != plain:
        for part in ("features", "sets"):
            held[part] = model.get(plain, held)[part] | held[part]
        model[plain] = model.pop(name)
        return lambda: graph.activate(force=True)
    if kind == "end":
        model.pop(name)
        model.pop(name + "@staged", None)
        return graph.unload
    if kind == "set" and held["sets"] and random.random() < 0.5:
        held["sets"].clear()
        return lambda: graph.drop_vertex_set("s")
    if kind == "set":
        held["sets"]["s"] = np.unique(edges[0, :20]).tolist()
        return lambda: graph.put_vertex_set("s", edges[0, :20])
    if kind == "put" or not held["features"]:
        held["features"]["x"] = rows.tolist()
        return lambda: graph.put_features("x", rows)
    if kind == "update":
        held["features"]["x"][5:8] = rows[:3].tolist()
        return lambda: graph.put_features("x", rows[:3], [5, 6, 7])
    held["features"].clear()
    return lambda: graph.drop_features("x")


def test_kills_at_random_moments_lose_nothing_that_was_acknowledged(tmp_path, random):
    kills = 100 if LONG else 4
    acknowledged, attempted, changes, late = {}, {}, 0, 0
    for _, devices in zip(range(kills + 1), itertools.cycle(DEVICES)):
        with Server("--state-dir", tmp_path, devices=devices) as server:
            assert server.client.describe().set_aside == []
            found = contents(server.client)
            assert found in (
                acknowledged,
                attempted,
            )  # The call that was cut off is all or nothing.
            late += found != acknowledged
            acknowledged = found
            # The time runs from the start of a call, since the model takes longer than the server.
            killer = threading.Timer(random.exponential(0.003), server.process.kill)
            doomed = random.integers(1, 12)
            with contextlib.suppress(hopwave.Unavailable):
                for call in itertools.count():
                    attempted = copy.deepcopy(acknowledged)
                    change = next_change(server.client, attempted, random)
                    if call == doomed:
                        killer.start()
                    change()
                    acknowledged, changes = attempted, changes + 1
            killer.join()
            assert server.process.wait() == -9
    print(f"{changes} changes were acknowledged, and {late} more were stored as a kill came")


@pytest.fixture(params=["file size limit", "small disk"])
def cramped(request, tmp_path):
    """A state directory, and what makes a server run out of room there after 256 KiB."""
    if request.param == "file size limit":
        yield tmp_path, lambda pid: resource.prlimit(pid, resource.RLIMIT_FSIZE, (2**18, 2**18))
    elif disk := os.environ.get("HOPWAVE_TEST_SMALL_DISK"):
        yield Path(disk) / "state", lambda pid: None
    else:
        pytest.skip("set HOPWAVE_TEST_SMALL_DISK to an empty file system of 256 KiB")


def test_a_full_disk_refuses_the_change_and_keeps_the_rest(cramped, random):
    folder, restrict = cramped
    many = random.integers(0, 100, (2, 200_000))
    with Server("--state-dir", folder) as server:
        restrict(server.process.pid)
        graph = server.client.load("g", [[0, 1], [1, 2]])
        graph.put_features("x", [1, 2, 3])
        graph.put_vertex_set("s", [0, 2])
        before = contents(server.client)
        full = f"{os.strerror(errno.ENOSPC)}|{os.strerror(errno.EFBIG)}"
        for change in (
            lambda: server.client.load("g", many),
            lambda: server.client.load("other", many, stage=True),
            lambda: graph.put_features("x", np.ones((3, 50_000))),
            lambda: graph.change_edges(many),
        ):
            with pytest.raises(hopwave.ResourceExhausted, match=full):
                change()
            assert contents(server.client) == before
        graph.put_features("x", [7], [0])
        before["g"]["features"]["x"][0] = 7
    with Server("--state-dir", folder) as server:
        assert contents(server.client) == before


def test_a_restart_sets_a_damaged_graph_aside_and_serves_the_rest(tmp_path, random, capfd):
    with Server("--state-dir", tmp_path) as server:
        server.client.load("large", random.integers(0, 100, (2, 5000)))
        for _ in range(2):
            graph = server.client.load("sound", [["b"], ["a"]], types=["t"], vertices=["b", "a"])
        graph.put_features("x", [1, 2])
        kept = graph.describe()
        graph.put_features("passing", [3, 4], temporary=True)

        words = ["hopwave-server", "--listen", "127.0.0.1:0", "--state-dir", tmp_path]
        second = subprocess.run([*words, "--devices", "cpu"], capture_output=True, timeout=120)
        assert (second.returncode, second.stdout) == (1, b"")
        assert b"another server" in second.stderr

    victim = max(filter(Path.is_file, tmp_path.rglob("*")), key=os.path.getsize)
    damaged = bytearray(victim.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    victim.write_bytes(damaged)
    with Server("--state-dir", tmp_path) as server:
        assert server.client.graphs() == [kept]
        assert server.client.graph("sound").vertices().tolist() == ["b", "a"]
        info = server.client.describe()
        [aside] = info.set_aside
        assert info.durable and aside.graph == "large" and "checksum" in aside.cause
        assert next(Path(aside.path).rglob(victim.name)).read_bytes() == damaged
        assert '"large" was not restored' in command("info", server=server)[1]
        with pytest.raises(hopwave.NotFound, match=r"could not be restored: .*checksum"):
            server.client.graph("large").bfs(0)
        server.client.load("large", [[0], [1]])
        server.client.graph("large").unload()
        with pytest.raises(hopwave.NotFound, match="no graph named"):
            server.client.graph("large").bfs(0)
    assert '"large" is not being served' in capfd.readouterr().err
