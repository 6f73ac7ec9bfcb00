"""The memory files of memory.proto, as NumPy arrays."""

import collections
import contextlib
import ctypes
import functools
import itertools
import mmap
import os
import sys
import threading
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from hopwave._tensors import Array

# A smaller array is quicker to send.
LEAST_SHARED_BYTES = 256 << 10

_HUGE_PAGE = 2 << 20
_MAP_FIXED = 0x10
# A Python that was built for an old C library, as conda's is, has no names for these.
_MEMFD_FLAGS = 0x1 | 0x2  # MFD_CLOEXEC and MFD_ALLOW_SEALING.
_F_ADD_SEALS = 1033
_SEALS = 0x1 | 0x2 | 0x4  # Against more seals, shrinking and growing.
_MADV_COLLAPSE = 25  # From Linux 6.1. Most systems give a memory file huge pages in no other way.

# A few threads fill the memory's bandwidth.
_MOST_COPIERS = 8
_LEAST_BYTES_EACH = 4 << 20

_MOST_FOR_USER = 256

_numbers = itertools.count(1)
_users_regions: "weakref.WeakValueDictionary[int, Region]" = weakref.WeakValueDictionary()


@functools.cache
def _libc() -> Any:
    libc = ctypes.CDLL(None, use_errno=True)
    extent = ctypes.c_void_p, ctypes.c_size_t
    libc.mmap.argtypes = *extent, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_long
    libc.mmap.restype = ctypes.c_ssize_t
    libc.munmap.argtypes = extent
    libc.madvise.argtypes = *extent, ctypes.c_int
    return libc


def has_memory_files() -> bool:
    return sys.platform == "linux" and hasattr(_libc(), "memfd_create")


def _checked(result: int) -> int:
    if result == -1:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _map(start: int | None, size: int, protection: int, flags: int, file: int) -> int:
    return _checked(_libc().mmap(start, size, protection, flags, file, 0))


def when_freed(owner: object, action: Callable[..., object], *arguments: object) -> None:
    weakref.finalize(owner, action, *arguments).atexit = False


class Mapping:
    """A file's bytes, for `np.asarray`. The mmap module would hold a descriptor for each."""

    def __init__(self, file: int, size: int, flags: int) -> None:
        # Only an aligned mapping uses the file's huge pages, so it goes inside a margin.
        margin = _map(None, size + _HUGE_PAGE, 0, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS, -1)
        when_freed(self, _libc().munmap, margin, size + _HUGE_PAGE)
        start = margin + -margin % _HUGE_PAGE
        self.start = _map(start, size, mmap.PROT_READ | mmap.PROT_WRITE, flags | _MAP_FIXED, file)
        self.size = size
        self.__array_interface__ = {"shape": (size,), "typestr": "|u1", "data": (start, False)}


class Region(Mapping):
    """One that this process writes, and a server reads. Raises OSError if the system refuses."""

    def __init__(self, least_size: int) -> None:
        import fcntl  # Only some systems have it.

        self.number = next(_numbers)
        self.file: int = _checked(_libc().memfd_create(b"hopwave", _MEMFD_FLAGS))
        when_freed(self, os.close, self.file)
        size = _size_for(least_size)
        os.ftruncate(self.file, size)
        fcntl.fcntl(self.file, _F_ADD_SEALS, _SEALS)
        super().__init__(self.file, size, mmap.MAP_SHARED)
        _in_parallel(size // _HUGE_PAGE, size, self._make_huge)

    def _make_huge(self, pages: slice) -> None:
        part = np.asarray(self)[pages.start * _HUGE_PAGE : pages.stop * _HUGE_PAGE]
        part[::_HUGE_PAGE] = 0  # A range with no page at all is not collapsed.
        _libc().madvise(self.start + pages.start * _HUGE_PAGE, len(part), _MADV_COLLAPSE)

    def suits(self, size: int) -> bool:
        """Whether it may be used again for so many bytes, without much waste."""
        return size <= self.size <= _size_for(size + size // 2)

    def array(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
        return np.ndarray(shape, dtype, np.asarray(self))

    def fill(self, source: Array, dtype: np.dtype[Any]) -> None:
        to = self.array(source.shape, dtype)
        if source.flags.c_contiguous:
            to, source = to.reshape(-1), source.reshape(-1)
        _in_parallel(len(to), to.nbytes, lambda rows: np.copyto(to[rows], source[rows]))


def _size_for(size: int) -> int:
    return size + -size % (LEAST_SHARED_BYTES if size < _HUGE_PAGE else _HUGE_PAGE)


def _in_parallel(count: int, size: int, work: Callable[[slice], object]) -> None:
    """On plain threads, since a pool refuses work once the main thread has ended."""
    most = min(len(os.sched_getaffinity(0)), _MOST_COPIERS, size // _LEAST_BYTES_EACH) or 1
    parts = collections.deque(
        slice(count * i // most, count * (i + 1) // most) for i in range(most)
    )
    done = []

    def take_parts() -> None:
        with contextlib.suppress(IndexError):
            while True:
                done.append(work(parts.pop()))

    helpers = []
    with contextlib.suppress(RuntimeError):  # The system, or an exit, allows no more.
        for _ in range(most - 1):
            helper = threading.Thread(target=take_parts, name="hopwave")
            helper.start()
            helpers.append(helper)
    take_parts()
    for helper in helpers:
        helper.join()
    if len(done) < most:
        raise OSError("a part of the work failed")


def for_user(like: Array) -> Array:
    """An uninitialised array that `place_of` finds. Each holds a descriptor, so they are few."""
    if len(_users_regions) >= min(_MOST_FOR_USER, os.sysconf("SC_OPEN_MAX") // 4):
        return like
    region = Region(like.nbytes)
    _users_regions[region.number] = region
    return region.array(like.shape, like.dtype)


def place_of(array: Array) -> tuple[Region, int] | None:
    """The user's region that the array starts in, and where. It may be a view, or a tensor's."""
    start = array.ctypes.data
    for reference in _users_regions.valuerefs():
        if (region := reference()) and 0 <= start - region.start < region.size:
            return region, start - region.start
    return None
