"""The call of `Graph` for a level loop of the caller's own."""

from numpy.typing import ArrayLike

from hopwave._streams import CHUNK_BYTES, chunks
from hopwave._tensors import Array, as_numpy
from hopwave.aio._traversals import Traversals
from hopwave.errors import InvalidArgument
from hopwave.traversal_results import Expansion
from hopwave.v1 import search_pb2


class Frontiers(Traversals):
    """A base of `Graph`."""

    async def expand_frontier(
        self, frontier: ArrayLike, *, timeout: float | None = None
    ) -> Expansion:
        """All the out-neighbours of a bitset of 32-bit words.

        The vertex at position v of the public order is bit v % 32 of word v // 32.
        """
        words = _as_words(frontier)
        requests = (
            search_pb2.ExpandFrontierRequest(
                graph=None if part.start else self.name, frontier=words[part].tobytes()
            )
            for part in chunks(len(words), words.itemsize)
        )
        sent = requests if words.nbytes > CHUNK_BYTES else next(requests)
        reply = await self._connection.call(sent, search_pb2.ExpandFrontierResponse, timeout)
        return Expansion(
            reply.numbers("neighbors", "<u4"), reply.fields.degree_sum, reply.fields.graph_version
        )


def _as_words(frontier: ArrayLike) -> Array:
    given = as_numpy(frontier, "frontier")
    if given.ndim == 1 and (given.dtype.kind in "iu" or not given.size):
        words = given.astype("<u4", copy=False)
        # A negative int32 is a word whose top bit is set.
        if given.itemsize == words.itemsize or (given.itemsize > 4 and (words == given).all()):
            return words
    raise InvalidArgument("frontier must be a flat array of 32-bit words")
