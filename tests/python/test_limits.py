"""Input that is far too large is refused inside --memory-limit."""

import gzip
import time

import pytest

from support import LONG, Server, command

pytestmark = pytest.mark.unsanitized

LIMIT = 2**30 if LONG else 2**27


def bomb(text):
    """Unpacks to 16 times the limit."""
    return gzip.compress(text * (2**22 // len(text))) * (LIMIT >> 18)


def slow_bomb():
    """Packed too loosely to be told from a real graph, so that only the memory limit stops it."""
    filler = "".join(f"{edge * 7919 % 997} {edge * 104729 % 991}\n" for edge in range(2**14))
    return gzip.compress(b"1 2\n" * 2**20 + filler.encode(), 1) * (LIMIT >> 21)


BANNER = b"%%MatrixMarket matrix coordinate pattern general\n"
CASES = {
    "declared.mtx": (lambda: BANNER + b"9 9 1000000000000\n1 2\n", "host memory"),
    "declared.gr": (lambda: b"p sp 9 1000000000000\na 1 2 3\n", "host memory"),
    "declared.graph": (lambda: b"9 1000000000000\n2\n", "host memory"),
    "edges.txt.gz": (lambda: bomb(b"10001 10002\n"), "unpacks to more than"),
    "line.txt.gz": (lambda: bomb(b"7"), "line 1"),
    "line.txt": (lambda: b"7" * (LIMIT if LONG else 2**22), "line 1"),
}
if LONG:
    CASES["blank.txt.gz"] = (lambda: bomb(b"\n"), "unpacks to more than")
    CASES["slow.txt.gz"] = (slow_bomb, "host memory")


@pytest.fixture(scope="module")
def server():
    with Server("--memory-limit", str(LIMIT), devices="cpu") as server:
        server.client.load("g", [[0], [1]])
        yield server


@pytest.mark.parametrize("name", CASES)
def test_it_is_refused_and_the_older_version_serves(server, tmp_path, name):
    content, cause = CASES[name]
    (tmp_path / name).write_bytes(content())
    start = time.monotonic()
    status, text = command("load", "g", tmp_path / name, server=server)
    print(f"{time.monotonic() - start:.2f} s, peak {server.memory('VmHWM') >> 20} MiB: {text}")
    (tmp_path / name).unlink()
    assert status == 1 and name in text and cause in text
    assert server.memory("VmHWM") < LIMIT
    assert server.client.graph("g").bfs(0).version == 1
