"""Includes run one way between the folders, and each outside library stays where it belongs."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

CORE = ["base", "graph", "tensor", "kernels", "sharding", "storage", "engine"]
MAY_INCLUDE = {
    **{layer: CORE[: index + 1] for index, layer in enumerate(CORE)},
    "tensor": ["base", "tensor"],
    "storage": ["base", "graph", "tensor", "storage"],
    "proto": ["base", "proto"],
    "server": [*CORE, "proto", "server"],
    "client/cpp": ["base", "proto", "client/cpp"],
    "client/explorer": ["base", "graph", "client/cpp", "client/explorer"],
    "client/cli": ["base", "graph", "client"],
    "bench": [*CORE, "proto", "client/cpp", "bench"],
}

# Inside engine/, each of these may use those before it. Any other folder is a query.
ENGINE_SHARED = ["runtime", "resident", "traversal", "index", "neighborhood", "catalog"]
QUERIES = sorted(
    path.name
    for path in (ROOT / "engine").iterdir()
    if path.is_dir() and path.name not in ENGINE_SHARED
)

HOMES = {
    r"grpc|google/protobuf/|.*\.pb\.h$": ["proto", "server", "client/cpp", "bench"],
    r"cuda|cooperative_groups|kernels/cuda/": ["kernels/cuda", "sharding/nccl"],
    r"nccl|sharding/nccl/": ["sharding/nccl"],
    r"mpi\.h|sharding/mpi/": ["sharding/mpi"],
    r"httplib": ["client/explorer"],
    r"expat": ["graph/readers"],
    r"xxhash": ["storage"],
    r"spdlog/": ["server"],
}


def inside(path, folders):
    return any(path.startswith(folder + "/") for folder in folders)


def allowed_in_engine(source, header):
    own = source.split("/")[1]
    if own in QUERIES:
        return not inside(header, [f"engine/{query}" for query in QUERIES if query != own]) and (
            not header.startswith("engine/") or header.count("/") > 1
        )
    if own not in ENGINE_SHARED:  # A loose file joins the folders up.
        return True
    if own == "runtime" and names_a_query(header):
        return False
    below = [f"engine/{folder}" for folder in ENGINE_SHARED[: ENGINE_SHARED.index(own) + 1]]
    return not header.startswith("engine/") or inside(header, below)


def names_a_query(code):
    words = re.findall(r"[A-Za-z][a-z]+", re.sub(r"//.*", "", code))
    return any(word.lower() in QUERIES for word in words)


def sources(*folders):
    return {
        str(path.relative_to(ROOT)): path.read_text("utf-8")
        for folder in folders
        for path in (ROOT / folder).rglob("*")
        if path.suffix in {".h", ".cc", ".cuh", ".cu"}
    }


def allowed(source, header):
    if inside(source, ["engine"]) and not allowed_in_engine(source, header):
        return False
    for pattern, homes in HOMES.items():
        if re.match(pattern, header) and not inside(source, homes):
            return False
    layer = next(layer for layer in MAY_INCLUDE if inside(source, [layer]))
    return not (ROOT / header).exists() or inside(header, MAY_INCLUDE[layer])


class LayersTest(unittest.TestCase):
    def test_every_include_follows_the_layers(self):
        includes = [
            (source, header)
            for source, code in sources(*MAY_INCLUDE).items()
            for header in re.findall(r'^#include [<"](.+)[>"]', code, re.M)
        ]
        self.assertGreater(len(includes), 100)
        self.assertEqual([include for include in includes if not allowed(*include)], [])

    def test_includes_against_the_layers_are_noticed(self):
        self.assertFalse(allowed("kernels/device.h", "engine/engine.h"))
        self.assertFalse(allowed("engine/engine.h", "grpcpp/grpcpp.h"))
        self.assertFalse(allowed("sharding/rank.h", "nccl.h"))
        self.assertFalse(allowed("server/main.cc", "tests/support/data.h"))
        self.assertFalse(allowed("engine/reach/reach.cc", "engine/bfs/bfs.h"))
        self.assertFalse(allowed("engine/reach/reach.cc", "engine/engine.h"))
        self.assertFalse(allowed("engine/traversal/search.cc", "engine/bfs/bfs.h"))
        self.assertFalse(allowed("engine/runtime/job.h", "engine/resident/graph.h"))
        self.assertFalse(allowed("engine/runtime/job.h", "kernels/bfs/level_rules.h"))

    def test_the_runtime_names_no_query(self):
        self.assertTrue(names_a_query("void Run(const BfsJob&);"))
        runtime = sources("engine/runtime")
        self.assertIn("engine/runtime/scheduler.cc", runtime)
        self.assertEqual([source for source, code in runtime.items() if names_a_query(code)], [])

    def test_only_the_walks_ask_the_filter_about_an_arc(self):
        askers = [source for source, code in sources(*CORE).items() if ".Follows(" in code]
        self.assertEqual({Path(source).parent.name for source in askers}, {"walk"})

    def test_few_files_lie_outside_a_folder(self):
        for folder in ["engine", "server"]:
            self.assertLessEqual(sum(path.is_file() for path in (ROOT / folder).iterdir()), 10)


if __name__ == "__main__":
    unittest.main()
