"""The second socket of memory.proto. Nothing here waits for the server."""

import collections
import contextlib
import mmap
import os
import secrets
import socket
import struct
import threading
import weakref

from hopwave._regions import Mapping, Region, when_freed

_NOTE = struct.Struct("<3Q")
_FILE = struct.Struct("i")
_HELLO, _OFFER, _WITHDRAW, _LEND, _RETURN, _ADOPT = range(1, 7)

_MOST_OFFERS = 512

# A call's results, by number. None is one that this process could not map.
Loans = dict[int, Mapping | None]

_lines: "weakref.WeakSet[Line]" = weakref.WeakSet()
_forks = 0


def _count_fork() -> None:
    global _forks
    _forks += 1


def _close_lines() -> None:
    for line in _lines:
        line.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_count_fork, after_in_parent=_count_fork, after_in_child=_close_lines
    )


class Line:
    """Raises OSError if the server at that path shares no memory. Threads may share one."""

    def __init__(self, path: str) -> None:
        if os.stat(path).st_uid != os.lstat(path + ".mem").st_uid:
            raise PermissionError("only the first socket's owner is trusted with the second")
        key = secrets.randbits(64), secrets.randbits(64)
        self.key = "{} {}".format(*key)
        self.calls: dict[int, Loans] = {}  # Those that are running.
        self.lent: set[int] = set()
        self.gone = False
        self._offered: set[int] = set()
        self._owed: collections.deque[bytes] = collections.deque()
        self._reading = threading.Lock()
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        try:
            self._socket.setblocking(False)
            self._socket.connect(path + ".mem")
            self._socket.send(_NOTE.pack(_HELLO, *key), socket.MSG_NOSIGNAL)
        except OSError:
            self._socket.close()
            raise
        _lines.add(self)

    def close(self) -> None:
        self.gone = True
        self._socket.close()

    def offer(self, region: Region) -> bool:
        """Returns whether the server now has it."""
        with self._reading:
            if region.number in self._offered:
                return True
            if len(self._offered) >= _MOST_OFFERS:
                return False
            rights = socket.SOL_SOCKET, socket.SCM_RIGHTS, _FILE.pack(region.file)
            try:
                note = _NOTE.pack(_OFFER, region.number, 0)
                self._socket.sendmsg([note], [rights], socket.MSG_NOSIGNAL)
            except OSError:
                return False
            self._offered.add(region.number)
            when_freed(region, self._withdraw, region.number)
            return True

    def catch_up(self) -> None:
        """Gives each call the results that have come for it, and hands back any others."""
        with self._reading:
            while not self.gone:
                try:
                    note, rights, _, _ = self._socket.recvmsg(
                        _NOTE.size, socket.CMSG_LEN(_FILE.size), socket.MSG_CMSG_CLOEXEC
                    )
                except BlockingIOError:
                    break
                except OSError:
                    note, rights = b"", []
                if len(note) == _NOTE.size:
                    _, region, call = _NOTE.unpack(note)
                    self.calls.get(call, {})[region] = self._map(region, rights)
                else:
                    self.close()
        if self._owed:
            self._tell()

    def _map(self, region: int, rights: list[tuple[int, int, bytes]]) -> Mapping | None:
        """A private mapping, as a normal array's is: no write shows across a fork."""
        forks, mapping = _forks, None
        for _, _, data in rights:
            (file,) = _FILE.unpack(data)
            with contextlib.suppress(OSError):
                mapping = Mapping(file, os.fstat(file).st_size, mmap.MAP_PRIVATE)
            os.close(file)
        if mapping is None:
            self._hand_back(region, forks)
        else:
            self.lent.add(region)
            when_freed(mapping, self._hand_back, region, forks)
        return mapping

    # The rest may run in any thread at any moment, and so take no lock.

    def _hand_back(self, region: int, forks: int) -> None:
        """A child may still read a result that was mapped when it was forked."""
        self.lent.discard(region)
        self._tell(_NOTE.pack(_RETURN if forks == _forks else _ADOPT, region, 0))

    def _withdraw(self, region: int) -> None:
        self._offered.discard(region)
        self._tell(_NOTE.pack(_WITHDRAW, region, 0))

    def _tell(self, *notes: bytes) -> None:
        self._owed.extend(notes)
        with contextlib.suppress(IndexError, OSError):
            while True:
                note = self._owed.popleft()
                try:
                    self._socket.send(note, socket.MSG_NOSIGNAL)
                except BlockingIOError:
                    self._owed.append(note)
                    return
