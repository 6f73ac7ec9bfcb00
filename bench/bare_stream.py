#!/usr/bin/env python3
"""The floor for a call over TCP: grpcio moves its bytes, and nothing looks at them.

Run as a program, it is the server, and prints its port.
"""

import contextlib
import itertools
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc

CHUNK = bytes(1 << 20)


def chunks_for(size: int) -> Iterator[bytes]:
    return itertools.repeat(CHUNK, round(size / len(CHUNK)))


def discard(requests: Iterator[bytes], context: Any) -> Iterator[bytes]:
    reply_bytes = int(next(requests))
    for _ in requests:
        pass
    return chunks_for(reply_bytes)


@contextlib.contextmanager
def streaming(request_bytes: int, reply_bytes: int) -> Iterator[Callable[[], int]]:
    """Gives a call that returns how many bytes came back."""
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, __file__], **pipes) as server:
        assert server.stdout is not None
        address = f"127.0.0.1:{int(server.stdout.readline())}"
        with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
            stub: Any = channel.stream_stream("/bare/Discard")
            first = [str(reply_bytes).encode()]
            yield lambda: sum(map(len, stub(itertools.chain(first, chunks_for(request_bytes)))))


def main() -> None:
    server = grpc.server(ThreadPoolExecutor(1))
    methods: Any = {"Discard": grpc.stream_stream_rpc_method_handler(discard)}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("bare", methods)])
    print(server.add_insecure_port("127.0.0.1:0"), flush=True)
    server.start()
    sys.stdin.read()
    server.stop(None)


if __name__ == "__main__":
    main()
