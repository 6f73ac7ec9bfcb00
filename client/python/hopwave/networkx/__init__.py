"""The NetworkX back end. NetworkX finds it by its entry point, so callers need not import it.

    nx.descendants(G, source, backend="hopwave")

Graphs go to the server that HOPWAVE_SERVER names, or else to one private server.
"""

from collections.abc import Callable, Mapping
from typing import Any

from hopwave.networkx import _components, _dijkstra, _generic, _searches, _simple_paths
from hopwave.networkx._choice import can_run, should_run
from hopwave.networkx._converted import Converted, cached
from hopwave.networkx._functions import FUNCTIONS

__all__ = ["can_run", "convert_from_nx", "convert_to_nx", "should_run"]

del _components, _dijkstra, _generic, _searches, _simple_paths  # Imported to fill FUNCTIONS.


def convert_from_nx(
    graph: Any, edge_attrs: Mapping[Any, Any] | None = None, **_others: object
) -> Converted:
    """Sends the edges, and the weights that `edge_attrs` names.

    The result shares the graph's attributes, so it has all that NetworkX may ask it to preserve.
    """
    converted = cached(graph) or Converted(graph)
    converted.prepare(edge_attrs or ())
    return converted


def convert_to_nx(value: Any, *, name: str | None = None) -> Any:
    """Results are NetworkX's own kinds already."""
    return value.original if isinstance(value, Converted) else value


def __getattr__(name: str) -> Callable[..., Any]:
    if name not in FUNCTIONS:
        raise AttributeError(f"module 'hopwave.networkx' has no attribute {name!r}")
    return FUNCTIONS[name].call
