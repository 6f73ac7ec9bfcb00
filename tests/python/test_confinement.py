"""No name and no link leads out of the state directory. test_command.py has the data directory."""

import subprocess

import pytest

import hopwave
from support import Server, refused


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_no_name_leads_out_of_the_state_directory(tmp_path):
    names = ["..", ".", "../out", "../../out", "g/../../../out", f"{tmp_path}/out", "g/", "g\0", ""]
    with Server("--state-dir", tmp_path / "state") as server:
        client = server.client
        graph = client.load("g", [[0], [1]])
        graph.put_features("x", [1.0, 2.0])
        before = contents(tmp_path)
        for name in names:
            for stage in (False, True):
                with refused():
                    client.load(name, [[0], [1]], stage=stage)
            with refused():
                graph.put_features(name, [1.0, 2.0])
            with refused():
                graph.aggregate("x", store_as=name)
            with refused():
                graph.put_vertex_set(name, [0])
            other = hopwave.Graph(client, name)
            for change in (other.unload, other.activate, other.discard):
                with pytest.raises((hopwave.NotFound, hopwave.InvalidArgument)):
                    change()
            for drop in (graph.drop_features, graph.drop_vertex_set):
                with pytest.raises((hopwave.NotFound, hopwave.InvalidArgument)):
                    drop(name)
        assert contents(tmp_path) == before


@pytest.fixture
def state(tmp_path):
    """With the graphs g and h. It is a link itself, which is the operator's choice."""
    for name in ("real", "outside"):
        (tmp_path / name).mkdir()
    (tmp_path / "state").symlink_to("real")
    with Server("--state-dir", tmp_path / "state") as server:
        for name in "gh":
            server.client.load(name, [[0], [1]])
    return tmp_path / "state"


def move_outside(path, tmp_path):
    """Leaves a link in its place."""
    path.symlink_to(path.rename(tmp_path / "outside" / path.name))


def test_a_graph_whose_folder_or_file_is_a_link_is_not_served(state, tmp_path):
    move_outside(state / "graphs/g", tmp_path)
    move_outside(next(state.glob("graphs/h/*.graph")), tmp_path)
    before = contents(tmp_path / "outside")
    with Server("--state-dir", state) as server:
        assert server.client.graphs() == []
        causes = [graph.cause for graph in server.client.describe().set_aside]
        assert ["is a link" in cause for cause in causes] == [True, True]
        with pytest.raises(hopwave.FailedPrecondition):
            server.client.load("g", [[2], [3]])
    assert contents(tmp_path / "outside") == before


def test_nothing_is_written_through_a_link(state, tmp_path):
    with Server("--state-dir", state) as server:
        move_outside(state / "graphs/g/manifest.spare", tmp_path)
        (state / "graphs/new").symlink_to(tmp_path / "outside")
        before = contents(tmp_path / "outside")
        for name in ("g", "new"):
            with pytest.raises(hopwave.FailedPrecondition, match="is a link"):
                server.client.load(name, [[2], [3]])
    assert contents(tmp_path / "outside") == before


@pytest.mark.parametrize("name", ["graphs", "lock", "damaged"])
def test_the_server_does_not_start_on_a_link_at_the_top(name, tmp_path):
    for folder in ("state", "outside"):
        (tmp_path / folder).mkdir()
    (tmp_path / "state" / name).symlink_to(tmp_path / "outside" / ("new" if name == "lock" else ""))
    words = [
        "hopwave-server",
        "--listen",
        "127.0.0.1:0",
        "--devices",
        "cpu",
        "--state-dir",
        "state",
    ]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (done.returncode, "is a link" in done.stderr) == (1, True)
    assert contents(tmp_path / "outside") == {}
