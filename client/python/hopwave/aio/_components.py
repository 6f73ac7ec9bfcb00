"""The calls of `Graph` about its components, and the index that is built on them."""

from hopwave import _batches
from hopwave._conditions import Conditions
from hopwave._selections import EdgeTypes, Selection, as_filter
from hopwave.aio._traversals import Traversals
from hopwave.errors import Unimplemented
from hopwave.results import GraphInfo, graph_info
from hopwave.traversal_results import Components
from hopwave.v1 import components_pb2, reach_pb2


class Connectivity(Traversals):
    """A base of `Graph`."""

    async def components(
        self,
        *,
        strong: bool = False,
        edge_types: EdgeTypes | None = None,
        avoid: Selection | None = None,
        max_degree: int | None = None,
        where: Conditions | None = None,
        vertex_where: Conditions | None = None,
        labels: bool = True,
        timeout: float | None = None,
    ) -> Components:
        """Which vertices are joined by edges, whichever way those point.

        With `strong`, which reach each other: a component of more than one vertex has a cycle.

        Only edges of `edge_types` that meet `where` join them. A vertex of `avoid`, one that fails
        `vertex_where`, or one with more than `max_degree` edges in and out, is a component by
        itself. Without `labels`, only sizes are sent back.
        """
        request = components_pb2.ComponentsRequest(
            graph=self.name,
            filter=as_filter(edge_types, avoid, max_degree, where, vertex_where),
            omit_labels=not labels,
            strong=bool(strong),
        )
        _batches.room_beside(request)
        reply = await self._connection.share(request, components_pb2.ComponentsResponse, timeout)
        if reply.fields.strong != request.strong:
            raise Unimplemented("this server is too old for strong components")
        shared = reply.shared_numbers("shared_labels")
        return Components(
            labels=reply.numbers("labels", "<u4").astype("int64") if shared is None else shared,
            sizes=reply.numbers("sizes", "<u4").astype("int64"),
            elapsed_ms=reply.fields.elapsed_ms,
            version=reply.fields.graph_version,
        )

    async def build_index(self, *, timeout: float | None = None) -> GraphInfo:
        """Returns once the reachability index is ready. It changes no answer.

        The server also builds it by itself, when pairs have cost as much as that would.
        """
        request = reach_pb2.BuildIndexRequest(graph=self.name)
        reply = await self._connection.call(request, reach_pb2.BuildIndexResponse, timeout)
        return graph_info(reply.fields.graph)
