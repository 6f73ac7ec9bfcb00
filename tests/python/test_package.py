"""The package as a whole: that it keeps up with the API, and stands on its own."""

import ast
import contextlib
import dataclasses
import importlib
import inspect
import re
import subprocess

import pandas as pd
import pytest
import tomllib
from google.protobuf import descriptor_pb2

import hopwave
from hopwave._connection import finish
from hopwave.v1 import graphs_pb2, hopwave_pb2, loading_pb2, search_pb2
from support import ENVIRONMENT, PYTHON, ROOT

PACKAGE = ROOT / "client/python/hopwave"
MODULES = [
    importlib.import_module(f"hopwave.v1.{proto.stem}_pb2")
    for proto in (ROOT / "proto").rglob("*.proto")
]
SERVICE = hopwave_pb2.DESCRIPTOR.services_by_name["Hopwave"]


def without_json_names(file):
    """protoc adds them to a descriptor set, but not to generated code."""
    for message in file.message_type:
        for field in message.field:
            field.ClearField("json_name")
    return file


def test_the_generated_code_matches_the_proto_files(tmp_path):
    protos = (ROOT / "proto").rglob("*.proto")
    output = tmp_path / "descriptors"
    subprocess.run(["protoc", f"-I{ROOT / 'proto'}", f"-o{output}", *protos], check=True)
    compiled = descriptor_pb2.FileDescriptorSet.FromString(output.read_bytes()).file
    generated = [
        descriptor_pb2.FileDescriptorProto.FromString(module.DESCRIPTOR.serialized_pb)
        for module in MODULES
    ]
    assert {file.name: without_json_names(file) for file in compiled} == {
        file.name: file for file in generated
    }, "run: protoc -Iproto --python_out=client/python proto/hopwave/v1/*.proto"


def test_hopwave_pb2_has_the_messages_of_the_files_that_it_imports_publicly():
    for module in (graphs_pb2, loading_pb2, search_pb2):
        assert set(module.DESCRIPTOR.message_types_by_name) <= set(dir(hopwave_pb2))


def test_every_rpc_has_a_method_that_expects_its_reply(any_client, monkeypatch):
    graph = any_client.load("covered", [[0], [1]])
    weighted = any_client.load("costly", [[0], [1]], weights=[1])
    staged = [any_client.load(name, [[0], [1]], stage=True) for name in ("covered", "spare")]
    replies = []
    exchange = type(any_client._connection).exchange

    def record(connection, requests, kind, *rest):
        replies.append(kind.DESCRIPTOR.name)
        return exchange(connection, requests, kind, *rest)

    monkeypatch.setattr(type(any_client._connection), "exchange", record)
    held, renewals = contextlib.ExitStack(), []
    monkeypatch.setattr(
        any_client._connection, "repeat", lambda call, _: renewals.append(call) or list
    )
    methods = {
        "ChooseColumns": lambda: None,  # The load of a table makes both calls.
        "LoadGraph": lambda: any_client.load("covered", pd.DataFrame([[0, 1]])),
        "EstimateLoad": lambda: any_client.estimate(2, 1),
        "ActivateGraph": staged[0].activate,
        "DiscardGraph": staged[1].discard,
        "ChangeEdges": lambda: graph.change_edges([[1], [0]]),
        "RemoveVertices": lambda: graph.remove_vertices([7]),
        "CompactGraph": graph.compact,
        "BuildIndex": graph.build_index,
        "HoldSnapshot": lambda: held.enter_context(graph.snapshot()),
        "RenewSnapshot": lambda: finish(renewals[0]()),
        "ReleaseSnapshot": held.close,
        "ListGraphs": any_client.graphs,
        "DescribeGraph": graph.describe,
        "ListVertices": graph.vertices,
        "DescribeServer": any_client.describe,
        "Bfs": lambda: graph.bfs(0),
        "BfsBatch": lambda: graph.bfs_batch([0]),
        "Reach": lambda: graph.reach(0, 1),
        "ReachStream": lambda: graph.reach(0, 1, paths=True),
        "Paths": lambda: graph.paths(0, 1, 1),
        "Cheapest": lambda: weighted.cheapest(0),
        "PutVertexColumn": lambda: graph.put_vertex_column("c", [1, 2]),
        "DropVertexColumn": lambda: graph.drop_vertex_column("c"),
        "Components": graph.components,
        "PutVertexSet": lambda: graph.put_vertex_set("s", [0]),
        "GetVertexSet": lambda: graph.get_vertex_set("s"),
        "DropVertexSet": lambda: graph.drop_vertex_set("s"),
        "ExpandFrontier": lambda: graph.expand_frontier([1]),
        "ScatterAdd": lambda: any_client.scatter_add([[1]], [0]),
        "Scatter": lambda: any_client.scatter([1], [0]),
        "ScatterReduce": lambda: any_client.scatter_reduce([1], 0, [0], [1], "sum"),
        "Gather": lambda: any_client.gather([1], 0, [0]),
        "PutFeatures": lambda: graph.put_features("x", [[1.0], [2.0]]),
        "GetFeatures": lambda: graph.get_features("x"),
        "Aggregate": lambda: graph.aggregate("x"),
        "Sample": lambda: graph.sample([1], [1]),
        "DropFeatures": lambda: graph.drop_features("x"),
        "UnloadGraph": graph.unload,
    }
    assert set(methods) == set(SERVICE.methods_by_name)
    for method in methods.values():
        method()
    assert replies == [SERVICE.methods_by_name[rpc].output_type.name for rpc in methods]


def test_every_field_is_named_in_the_package():
    named = {
        field.name
        for kind in vars(hopwave).values()
        if dataclasses.is_dataclass(kind)
        for field in dataclasses.fields(kind)
    }
    for path in [*PACKAGE.glob("*.py"), *PACKAGE.glob("aio/*.py"), *PACKAGE.glob("pyg/*.py")]:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.keyword):
                named.add(node.arg)
            elif isinstance(node, ast.Attribute):
                named.add(node.attr)
            elif isinstance(node, ast.Constant):
                named.add(node.value)
    messages = [m for module in MODULES for m in module.DESCRIPTOR.message_types_by_name.values()]
    named |= {f"{role}_column" for role in ("source", "target", "type", "weight")}
    named |= {"add_files", "remove_files"}  # Batches come from files only in the command.
    named |= {"literal"}  # Only there are values typed as text.
    assert [f.full_name for m in messages for f in m.fields if f.name not in named] == []


@pytest.mark.parametrize("name", ["Client", "Graph"])
def test_asyncio_has_every_method_with_the_same_signature(name):
    for attribute, method in inspect.getmembers(getattr(hopwave, name), inspect.isfunction):
        if not attribute.startswith("_"):
            awaited = getattr(getattr(hopwave.aio, name), attribute)
            if attribute == "snapshot":  # It is entered, not awaited.
                assert inspect.signature(awaited).parameters == inspect.signature(method).parameters
                continue
            assert inspect.iscoroutinefunction(awaited)
            assert inspect.signature(awaited) == inspect.signature(method)


def test_it_imports_none_of_the_libraries_whose_inputs_it_takes():
    script = """
import sys, hopwave
with hopwave.connect(devices="cpu") as client:
    client.load("g", [[0], [1]]).put_features("x", [1.0, 2.0])
print(*{"networkx", "pandas", "pyarrow", "scipy", "torch"} & set(sys.modules))
"""
    assert subprocess.check_output([PYTHON, "-c", script], env=ENVIRONMENT, text=True) == "\n"


def test_it_has_the_servers_version(any_client):
    project = (PACKAGE.parent / "pyproject.toml").read_text()
    assert f'\nversion = "{any_client.describe().version}"\n' in project


def test_the_wheel_with_the_programs_declares_what_the_client_alone_does():
    whole, alone = (
        tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        for folder in (ROOT, PACKAGE.parent)
    )
    del whole["optional-dependencies"]["cuda"], alone["description"]
    assert {key: whole[key] for key in alone} == alone


def test_the_example_runs_and_its_models_beat_the_bare_features(client):
    command = [PYTHON, ROOT / "examples/gnn_inference.py", client.address]
    output = subprocess.check_output(command, env=ENVIRONMENT, text=True)
    bare, gcn, sage = map(int, re.findall(r"(\d+)% right", output))
    assert min(gcn, sage) > bare + 20
