"""A server as its operator sees it, and clients that misbehave."""

import contextlib
import json
import os
import queue
import re
import select
import socket
import struct
import subprocess
import tempfile
import threading
import time
import urllib.request
from pathlib import Path

import grpc
from google.protobuf import message_factory

import hopwave
from hopwave.v1 import hopwave_pb2
from mpi import on_this_host, start_server
from support import DEVICES, ROOT, Server

SERVICE = hopwave_pb2.DESCRIPTOR.services_by_name["Hopwave"]
PATIENCE = 120

# HealthCheckResponse, as it is sent.
SERVING, NOT_SERVING = b"\x08\x01", b"\x08\x02"


def eventually(condition):
    """Polls until `condition` gives something true, and returns that."""
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return found


def message_of(rpc):
    return message_factory.GetMessageClass(SERVICE.methods_by_name[rpc].input_type)


def start_call(channel, rpc, requests, timeout=PATIENCE):
    """Sends the dicts of an iterable as they come. The call is an iterator of its replies."""
    method = SERVICE.methods_by_name[rpc]
    request, reply = map(message_factory.GetMessageClass, [method.input_type, method.output_type])
    start = channel.stream_stream(
        f"/{SERVICE.full_name}/{rpc}", request.SerializeToString, reply.FromString
    )
    return start((request(**fields) for fields in requests), timeout=timeout)


def ids(*vertices):
    return {"uint32s": struct.pack(f"<{len(vertices)}I", *vertices)}


def open_channel(address):
    """With a connection of its own, and a small window, which a reply that is not read fills."""
    options = ["grpc.enable_http_proxy", "grpc.http2.bdp_probe", "grpc.enable_retries"]
    return grpc.insecure_channel(
        address, [*((option, 0) for option in options), ("grpc.use_local_subchannel_pool", 1)]
    )


class Upload:
    """A load of the edge 0 > 1 that stalls after its header."""

    def __init__(self, channel, name="uploaded", timeout=PATIENCE):
        self._messages = queue.SimpleQueue()
        self._messages.put({"header": {"graph": name, "edges": {}}})
        self.call = start_call(channel, "LoadGraph", iter(self._messages.get, None), timeout)
        self.call.add_done_callback(lambda _: self._messages.put(None))

    def finish(self):
        self._messages.put({"edges": {"sources": ids(0), "targets": ids(1)}, "last": True})
        self._messages.put(None)
        return next(self.call).graph


class Watched:
    """A server with metrics and a JSON log. Leaving it kills it."""

    def __init__(self, *flags, devices=DEVICES[0], program="hopwave-server", ready=True):
        words = [program, "--metrics", "127.0.0.1:0", "--log-format", "json"]
        if "--listen" not in flags:
            words += ["--listen", "127.0.0.1:0"]
        suppressions = f"suppressions={ROOT}/tests/service/tsan.supp"
        with contextlib.ExitStack() as stack:
            self._log = stack.enter_context(tempfile.NamedTemporaryFile())
            self.process = stack.enter_context(
                start_server(
                    [*words, *flags],
                    on_this_host(devices),
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=self._log,
                    text=True,
                    env={"TSAN_OPTIONS": suppressions, **os.environ},
                )
            )
            stack.callback(self.process.kill)
            if ready:
                line = self.process.stdout.readline()
                assert line.startswith("listening on "), self.log()
                self.address = line.split()[-1]
                self.client = stack.enter_context(hopwave.connect(self.address, timeout=PATIENCE))
                self.channel = stack.enter_context(open_channel(self.address))
            self._stack = stack.pop_all()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        with self._stack:
            self.events()

    def log(self):
        return Path(self._log.name).read_text("utf-8")

    def events(self, name=None):
        """A line that is not JSON, such as a sanitizer's, fails the test."""
        log = self.log()
        lines = log.split("\n")[:-1]
        assert all(line.startswith("{") for line in lines), log
        return [entry for entry in map(json.loads, lines) if name in (None, entry["event"])]

    def metrics(self):
        """By series, written as in the endpoint's text."""
        address = eventually(lambda: self.events("metrics"))[0]["address"]
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://{address}/metrics", timeout=PATIENCE) as page:
            samples = re.findall(r"^(hopwave_\S+) (\S+)$", page.read().decode(), re.M)
        return {series: float(value) for series, value in samples}

    def await_calls(self, running, queued=0):
        def holds():
            now = self.metrics()
            return (now["hopwave_calls_running"], now["hopwave_calls_queued"]) == (running, queued)

        eventually(holds)

    memory = Server.memory

    def health(self):
        return self.channel.unary_unary("/grpc.health.v1.Health/Check")(b"", timeout=PATIENCE)

    def watch_health(self):
        return self.channel.unary_stream("/grpc.health.v1.Health/Watch")(b"", timeout=PATIENCE)

    def wait(self):
        return self.process.wait(PATIENCE)


class Relay:
    """Carries one connection to a server on loopback, and resets it after `limit` bytes."""

    def __init__(self, server, limit=float("inf")):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.settimeout(PATIENCE)
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self._frozen, self._left = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._carry, args=[server.address, limit])
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._left.set()
        self._thread.join()

    def freeze(self):
        """As if the client's machine had lost power: nothing more passes, and nothing closes."""
        self._frozen.set()

    def _readable(self, sockets):
        while not self._left.is_set():
            if ready := select.select(sockets, [], [], 0.05)[0]:
                return ready[0]
        return None

    def _carry(self, address, limit):
        with self._listener:
            if not self._readable([self._listener]):
                return
            near = self._listener.accept()[0]
        host, port = address.split(":")
        with near, socket.create_connection((host, int(port))) as far:
            for end in (near, far):
                end.settimeout(PATIENCE)
                end.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            with contextlib.suppress(ConnectionError):
                while limit > 0 and (source := self._readable([near, far])):
                    if self._frozen.is_set():
                        self._left.wait()
                    elif data := source.recv(min(limit, 1 << 16)):
                        (far if source is near else near).sendall(data)
                        limit -= len(data)
                    else:
                        break
