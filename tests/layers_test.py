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
    "client/cli": ["base", "graph", "client"],
    "bench": [*CORE, "client/cpp", "bench"],
}

HOMES = {
    r"grpc|google/protobuf/|.*\.pb\.h$": ["proto", "server", "client/cpp", "bench"],
    r"cuda|cooperative_groups|kernels/cuda/": ["kernels/cuda", "sharding/nccl"],
    r"nccl|sharding/nccl/": ["sharding/nccl"],
    r"mpi\.h|sharding/mpi/": ["sharding/mpi"],
    r"xxhash": ["storage"],
    r"spdlog/": ["server"],
}


def inside(path, folders):
    return any(path.startswith(folder + "/") for folder in folders)


def allowed(source, header):
    for pattern, homes in HOMES.items():
        if re.match(pattern, header) and not inside(source, homes):
            return False
    layer = next(layer for layer in MAY_INCLUDE if inside(source, [layer]))
    return not (ROOT / header).exists() or inside(header, MAY_INCLUDE[layer])


class LayersTest(unittest.TestCase):
    def test_every_include_follows_the_layers(self):
        includes = [
            (str(path.relative_to(ROOT)), header)
            for layer in MAY_INCLUDE
            for path in (ROOT / layer).rglob("*")
            if path.suffix in {".h", ".cc", ".cuh", ".cu"}
            for header in re.findall(r'^#include [<"](.+)[>"]', path.read_text("utf-8"), re.M)
        ]
        self.assertGreater(len(includes), 100)
        self.assertEqual([include for include in includes if not allowed(*include)], [])

    def test_includes_against_the_layers_are_noticed(self):
        self.assertFalse(allowed("kernels/device.h", "engine/plan.h"))
        self.assertFalse(allowed("engine/plan.h", "grpcpp/grpcpp.h"))
        self.assertFalse(allowed("sharding/rank.h", "nccl.h"))
        self.assertFalse(allowed("server/main.cc", "tests/support/data.h"))


if __name__ == "__main__":
    unittest.main()
