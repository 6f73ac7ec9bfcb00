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


def long_line(path):
    with open(path, "wb") as file:
        for _ in range(LIMIT >> 20 if LONG else 8):
            file.write(b"7" * 2**20)


def holding(content):
    return lambda path: path.write_bytes(content() if callable(content) else content)


BANNER = b"%%MatrixMarket matrix coordinate pattern general\n"
TOO_LARGE = "memory"
CASES = {
    "declared.mtx": (holding(BANNER + b"9 9 1000000000000\n1 2\n"), TOO_LARGE),
    "declared.gr": (holding(b"p sp 9 1000000000000\na 1 2 3\n"), TOO_LARGE),
    "declared.graph": (holding(b"9 1000000000000\n2\n"), TOO_LARGE),
    "edges.txt.gz": (holding(lambda: bomb(b"1 2\n")), "memory|bomb"),
    "blank.txt.gz": (holding(lambda: bomb(b"\n")), "bomb"),
    "line.txt.gz": (holding(lambda: bomb(b"7")), "line|bomb"),
    "line.txt": (long_line, "line 1"),
}


@pytest.fixture(scope="module")
def server():
    with Server("--memory-limit", str(LIMIT), devices="cpu") as server:
        server.client.load("g", [[0], [1]])
        yield server


@pytest.mark.parametrize("name", CASES)
def test_it_is_refused_and_the_older_version_serves(server, tmp_path, name):
    write, causes = CASES[name]
    write(tmp_path / name)
    start = time.monotonic()
    status, text = command("load", "g", tmp_path / name, server=server)
    print(f"{time.monotonic() - start:.2f} s, peak {server.memory('VmHWM') >> 20} MiB: {text}")
    (tmp_path / name).unlink()
    assert status == 1 and name in text and any(cause in text for cause in causes.split("|"))
    assert server.memory("VmHWM") < LIMIT
    assert server.client.graph("g").bfs(0).version == 1
