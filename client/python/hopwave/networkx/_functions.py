"""The table of the functions that the back end has."""

import functools
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import networkx as nx

from hopwave.networkx._converted import BadArgument, Converted

F = TypeVar("F", bound=Callable[..., Any])

# What NetworkX reads to answer: the whole graph, what a search reaches along or against the arrows,
# or only enough for two searches to meet.
Extent = Literal["whole", "out", "in", "meeting"]


@dataclass(frozen=True)
class Function:
    call: Callable[..., Any]
    signature: inspect.Signature
    extent: Extent


FUNCTIONS: dict[str, Function] = {}


def implements(extent: Extent) -> Callable[[F], F]:
    """Offers a function under its own name. Its parameters have NetworkX's names too.

    Where it raises BadArgument, NetworkX's function is called, which raises before it searches. So
    the error has the class and the words of whichever NetworkX is installed.
    """

    def offer(function: F) -> F:
        theirs = functools.partial(getattr(nx, function.__name__), backend="networkx")

        def call(G: Converted, *args: Any, **kwargs: Any) -> Any:
            try:
                return function(G.current(), *args, **kwargs)
            except BadArgument:
                pass
            return theirs(G.original, *args, **kwargs)

        def generate(G: Converted, *args: Any, **kwargs: Any) -> Iterator[Any]:
            try:
                yield from function(G.current(), *args, **kwargs)
                return
            except BadArgument:
                pass
            yield from theirs(G.original, *args, **kwargs)

        chosen = generate if inspect.isgeneratorfunction(function) else call
        FUNCTIONS[function.__name__] = Function(
            functools.wraps(function)(chosen), inspect.signature(function), extent
        )
        return function

    return offer
