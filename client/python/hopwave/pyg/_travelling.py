"""A graph that another process can use."""

import dataclasses
import os
from typing import Any

from hopwave.client import connect
from hopwave.graph import Graph


class Travelling:
    """After a fork or a pickling it connects again, with the same credentials."""

    def __init__(self, graph: Graph) -> None:
        connection = graph._calls._connection
        self._name, self._address = graph.name, connection.address
        self._options: dict[str, Any] = dataclasses.asdict(connection._credentials) | {
            "timeout": connection._timeout
        }
        self._graphs = {os.getpid(): graph}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_graphs": {}}

    @property
    def graph(self) -> Graph:
        if os.getpid() not in self._graphs:
            self._graphs[os.getpid()] = Graph(connect(self._address, **self._options), self._name)
        return self._graphs[os.getpid()]
