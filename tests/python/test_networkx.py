"""Runs networkx_answers.py and networkx_choices.py where NetworkX finds the back end.

NetworkX reads entry points once, as it is imported, so those tests need a process of their own.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

from support import DEVICES, ENVIRONMENT, PYTHON, ROOT, Server

LARGE = """
import networkx as nx
graph = nx.DiGraph((i, (i * k + 1) % 30_000) for i in range(30_000) for k in range(1, 9))
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """An environment with the entry points that pyproject.toml declares."""
    site = tmp_path_factory.mktemp("site")
    project = (ROOT / "client/python/pyproject.toml").read_text()
    points = re.findall(r'\[project\.entry-points\."(.*)"\]\n(\w+) = "(.*)"', project)
    (info := site / "hopwave-0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: hopwave\nVersion: 0\n")
    (info / "entry_points.txt").write_text("".join("[{}]\n{} = {}\n".format(*p) for p in points))
    dropped = ("GTEST_", "NETWORKX_", "HOPWAVE_SERVER", "HOPWAVE_TOKEN", "HOPWAVE_TLS")
    kept = {name: value for name, value in ENVIRONMENT.items() if not name.startswith(dropped)}
    return {**kept, "PYTHONPATH": f"{site}{os.pathsep}{ENVIRONMENT['PYTHONPATH']}"}


def python(*words, env):
    done = subprocess.run([PYTHON, *words], env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("file", ["networkx_answers.py", "networkx_choices.py"])
def test_the_tests_that_need_the_entry_points_pass(installed, file):
    with Server(devices=DEVICES[-1]) as server:
        env = {**installed, "HOPWAVE_SERVER": server.address}
        python("-m", "pytest", "-p", "no:cacheprovider", Path(__file__).with_name(file), env=env)
        assert server.client.graphs() == [], "a process unloads its graphs as it ends"


def test_importing_networkx_imports_nothing_heavy(installed):
    script = """
import sys, networkx
print("hopwave" in networkx.has_path.backends, *{"grpc", "hopwave", "numpy"} & set(sys.modules))
"""
    assert python("-c", script, env=installed) == "True\n"


def test_unchanged_code_runs_on_one_private_server_that_ends_with_it(installed, tmp_path_factory):
    script = f"""{LARGE}
import os, tempfile
print(len(nx.descendants(nx.path_graph(3), 0)), len(os.listdir(tempfile.gettempdir())))
print(len(nx.descendants(graph, 0)), nx.has_path(nx.path_graph(3), 0, 2, backend="hopwave"))
print(len(os.listdir(tempfile.gettempdir())), *graph.__networkx_cache__["backends"])
"""
    folder = tmp_path_factory.mktemp("t")
    env = {**installed, "NETWORKX_BACKEND_PRIORITY": "hopwave", "TMPDIR": str(folder)}
    assert python("-c", script, env=env) == "2 0\n29999 True\n1 hopwave\n"
    assert list(folder.iterdir()) == []


def test_unchanged_code_still_runs_if_there_is_no_server(installed, tmp_path):
    env = {**installed, "NETWORKX_BACKEND_PRIORITY": "hopwave", "PATH": str(tmp_path)}
    assert python("-c", f"{LARGE}print(len(nx.descendants(graph, 0)))", env=env) == "29999\n"


def test_the_token_comes_from_the_environment(installed, tmp_path):
    script = """
import hopwave, networkx as nx
try:
    print(nx.has_path(nx.path_graph(3), 0, 2, backend="hopwave"))
except hopwave.Unauthenticated:
    print("refused")
"""
    token = "0123456789abcdef" * 2
    (tokens := tmp_path / "tokens").write_text(f"admin {token}\n")
    tokens.chmod(0o600)
    with Server("--token-file", str(tokens)) as server:
        env = {**installed, "HOPWAVE_SERVER": server.address}
        assert python("-c", script, env=env) == "refused\n"
        assert python("-c", script, env={**env, "HOPWAVE_TOKEN": token}) == "True\n"


def test_the_benchmark_runs_and_verifies_its_answers(installed):
    words = ["--nodes", "200", "--edges", "500", "--rounds", "1", "--threads", "1"]
    table = python(ROOT / "bench/networkx_backend.py", "convert", "strong", *words, env=installed)
    assert (table.count("x as long"), table.count("x as fast")) == (3, 1)
