"""Memory that is shared with a server on this host: a connection's, and one call's part of it."""

import contextlib
import itertools
import threading
import time
from typing import Any

import numpy as np

from hopwave._notes import Line, Loans
from hopwave._regions import LEAST_SHARED_BYTES, Region, for_user, has_memory_files, place_of
from hopwave._tensors import Array, OutgoingTensor
from hopwave.v1 import memory_pb2

_LONGEST_IDLE = 10.0

# A process may have only so many mappings. While it holds this many results, others are sent.
_MOST_RESULTS = 8192


class Sharing:
    """Threads may share one."""

    def __init__(self, address: str) -> None:
        is_local = address.startswith("unix:") and has_memory_files()
        self._path = address.removeprefix("unix:").removeprefix("//") if is_local else None
        self.least_bytes = LEAST_SHARED_BYTES
        self._line: Line | None = None
        self._numbers = itertools.count()
        self._lock = threading.Lock()
        self._idle: list[tuple[float, Region]] = []  # Since when. The oldest first.
        self._timer: threading.Timer | None = None

    def close(self) -> None:
        with self._lock:
            self._path, self._idle = None, []
            if self._timer is not None:
                self._timer.cancel()
            if self._line is not None:
                self._line.close()

    def line(self, *, check: bool = True) -> Line | None:
        """None if nothing is shared. With `check` it notices at once that the server has gone."""
        if check and self._line is not None:
            self._line.catch_up()
        if self._path is not None and (self._line is None or self._line.gone):
            with self._lock, contextlib.suppress(OSError):
                if self._path is not None and (self._line is None or self._line.gone):
                    self._line = Line(self._path)
        line = self._line
        return None if line is None or line.gone else line

    def empty(self, shape: Any, dtype: Any) -> Array:
        plain = np.empty(shape, dtype)  # It checks both, and takes no memory until it is touched.
        if plain.nbytes >= self.least_bytes and not plain.dtype.hasobject and self.line():
            with contextlib.suppress(OSError):
                return for_user(plain)
        return plain

    def begin(self, *, offers: bool = False) -> "SharedCall | None":
        line = self.line(check=offers)
        if line is None or len(line.lent) >= _MOST_RESULTS:
            return None
        return SharedCall(self, line, next(self._numbers))

    def take(self, size: int) -> Region:
        with self._lock:
            for position in reversed(range(len(self._idle))):
                if self._idle[position][1].suits(size):
                    return self._idle.pop(position)[1]
        return Region(size)

    def keep(self, regions: list[Region]) -> None:
        """For the next call, or else frees them after a while. Then it also catches up."""
        with self._lock:
            if self._path is not None:
                self._idle += [(time.monotonic(), region) for region in regions]
                if self._timer is None:
                    self._start_timer(_LONGEST_IDLE)

    def _start_timer(self, seconds: float) -> None:
        self._timer = threading.Timer(seconds, self._free_idle)
        self._timer.daemon = True
        with contextlib.suppress(RuntimeError):  # The process is ending.
            self._timer.start()

    def _free_idle(self) -> None:
        with self._lock:
            limit = time.monotonic() - _LONGEST_IDLE
            self._idle = [idle for idle in self._idle if idle[0] > limit]
            self._timer = None
            if self._idle:
                self._start_timer(self._idle[0][0] - limit)
        if self._line is not None:
            self._line.catch_up()


class SharedCall:
    def __init__(self, sharing: Sharing, line: Line, number: int) -> None:
        self.header = "hopwave-memory", f"{line.key} {number} {sharing.least_bytes}"
        self.loans: Loans = {}
        self.line = line
        self._sharing = sharing
        self._number = number
        self._copies: list[Region] = []
        line.calls[number] = self.loans

    def offer(self, tensor: OutgoingTensor) -> memory_pb2.SharedBytes | None:
        """Where the server can read it, unless it is to be sent."""
        place = place_of(tensor.array) if tensor.lies_packed else None
        try:
            region, offset = place or (self._sharing.take(len(tensor)), 0)
            if not self.line.offer(region):
                return None
            if place is None:
                self._copies.append(region)
                region.fill(tensor.array, tensor.dtype)
        except OSError:
            return None
        return memory_pb2.SharedBytes(region=region.number, offset=offset, size=len(tensor))

    def __enter__(self) -> "SharedCall":
        return self

    def __exit__(self, failure: object, *rest: object) -> None:
        """After a failure the server may still be reading the copies, so those are not kept."""
        self.line.catch_up()
        del self.line.calls[self._number]
        if failure:
            self.loans.clear()
            self._copies.clear()
        if self._copies or failure:
            self._sharing.keep(self._copies)
            self._copies = []
