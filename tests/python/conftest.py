"""Every test talks to a real hopwave-server, found on PATH."""

import contextlib
import os
import socket

import numpy as np
import pytest

from credentials import ours, theirs  # noqa: F401
from mpi import is_job
from support import DEVICES, LONG, ROOT, Server

TIMEOUT = 120

# Devices, and whether every array goes through shared memory or none does. The two take turns.
SETUPS = [
    (devices, shares)
    for position, devices in enumerate(DEVICES)
    for shares in ([True, False] if LONG else [position % 2 == 0])
]


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Takes a sample as GoogleTest does, by the same variables."""
    first = int(os.environ.get("GTEST_SHARD_INDEX", "0"))
    items[:] = items[first :: int(os.environ.get("GTEST_TOTAL_SHARDS", "1"))]


@contextlib.contextmanager
def private_client(devices, shares):
    with Server(devices=devices, shares=shares) as server:
        yield server.client
        server.process.terminate()
        assert server.process.wait(TIMEOUT) == 0


@pytest.fixture(scope="session")
def clients():
    """One for each of SETUPS. Closing one fails if its server crashed or a sanitizer spoke."""
    with contextlib.ExitStack() as stack:
        yield [stack.enter_context(private_client(*setup)) for setup in SETUPS]


@pytest.fixture(
    scope="session",
    params=SETUPS,
    ids=[f"{devices}-{'shared' if shares else 'sent'}" for devices, shares in SETUPS],
)
def client(request, clients):
    return clients[SETUPS.index(request.param)]


@pytest.fixture(scope="session")
def any_client(clients):
    """For what does not depend on the devices."""
    return clients[0]


@pytest.fixture(scope="session", params=["host", "devices"])
def walker(request):
    """A client whose small traversals all run on host threads, or else all on the devices."""
    if request.param == "host":
        server = Server(devices=DEVICES[0], shares=True)
    else:
        server = Server("--small-query-edges", "0", devices=DEVICES[-1])
    with server:
        server.client.on_host = request.param == "host" and not is_job(DEVICES[0])
        yield server.client


@pytest.fixture(scope="session")
def data():
    folder = ROOT / os.environ.get("HOPWAVE_DATA_DIR", "../shared/data")
    if not folder.is_dir():
        pytest.skip(f"there are no public graphs in {folder}; set HOPWAVE_DATA_DIR")
    return folder


@pytest.fixture
def silent(tmp_path):
    """A listener that never answers."""
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(tmp_path / "s"))
        listener.listen()
        listener.setblocking(False)
        yield listener


@pytest.fixture
def random():
    return np.random.default_rng(0)
