"""A server that shares memory, as the kernel sees it, and a client that writes its own notes."""

import contextlib
import fcntl
import mmap
import os
import re
import socket
import struct
import tempfile
from pathlib import Path

import hopwave
from hopwave.v1 import tensor_pb2
from operation import PATIENCE, Watched, open_channel


def regions_of(process="self"):
    """The inode of each region that it has mapped, and the bytes of that which are resident."""
    smaps = Path(f"/proc/{process}/smaps").read_text()
    found = re.findall(r" (\d+) +/memfd:hopwave.*?\nRss: +(\d+)", smaps, re.S)
    return {int(inode): int(kilobytes) << 10 for inode, kilobytes in found}


class Sharer(Watched):
    """`client` is on TCP, and `local` on the unix socket."""

    def __init__(self, *flags, **options):
        folder = tempfile.TemporaryDirectory()
        self.path = f"{folder.name}/socket"
        super().__init__("--socket", self.path, *flags, **options)
        self._stack.enter_context(folder)
        self.local = self._stack.enter_context(self.connect())

    def connect(self):
        return hopwave.connect(f"unix:{self.path}", timeout=PATIENCE)

    def regions(self):
        return regions_of(self.process.pid)

    def descriptors(self):
        return len(os.listdir(f"/proc/{self.process.pid}/fd"))

    def memory_used(self):
        return self.client.describe().memory_used_bytes


class ByHand(contextlib.ExitStack):
    """Follows memory.proto with none of the package's code."""

    def __init__(self, path):
        super().__init__()
        self.key = struct.unpack("2Q", os.urandom(16))
        self.notes = self.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET))
        self.notes.connect(f"{path}.mem")
        self.notes.send(struct.pack("<3Q", 1, *self.key))
        self._channel = self.enter_context(open_channel(f"unix:{path}"))

    def offer(self, number, file):
        socket.send_fds(self.notes, [struct.pack("<3Q", 2, number, 0)], [file])

    def region(self, number, size, seals=fcntl.F_SEAL_SHRINK):
        """Offers a new one, and gives its descriptor and its bytes."""
        file = os.memfd_create("hopwave", os.MFD_ALLOW_SEALING)
        self.callback(os.close, file)
        os.ftruncate(file, size)
        fcntl.fcntl(file, fcntl.F_ADD_SEALS, seals)
        self.offer(number, file)
        return file, mmap.mmap(file, size)

    def scatter_add(self, src, index, dim_size=None, key=None):
        """Starts the call. Its results are never lent."""
        header = "hopwave-memory", "{} {} 0 {}".format(*(key or self.key), 2**63)
        start = self._channel.unary_stream(
            "/hopwave.v1.Hopwave/ScatterAdd",
            tensor_pb2.ScatterAddRequest.SerializeToString,
            tensor_pb2.TensorResponse.FromString,
        )
        request = tensor_pb2.ScatterAddRequest(src=src, index=index, dim_size=dim_size)
        return start(request, timeout=PATIENCE, metadata=[header])


def shared(dtype, shape, region, size, offset=0):
    place = {"region": region, "offset": offset, "size": size}
    return {"dtype": f"DTYPE_{dtype}", "shape": shape, "shared": place}
