"""Loaders with the arguments of PyTorch Geometric's, whose batches the server makes."""

import abc
import collections
import itertools
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch.utils.data import DataLoader
from torch_geometric.data import Data, HeteroData
from torch_geometric.sampler import (
    EdgeSamplerInput,
    HeteroSamplerOutput,
    NegativeSampling,
    SamplerOutput,
)
from torch_geometric.sampler.neighbor_sampler import edge_sample

from hopwave._arguments import choice
from hopwave.errors import InvalidArgument
from hopwave.pyg._batches import BatchCall
from hopwave.pyg._remote import RemoteData
from hopwave.pyg._schema import EdgeType, NodeType, ends_of, whole_numbers

Batch: TypeAlias = Data | HeteroData

# Options that may have no other value.
_FIXED = {
    "replace": False,
    "subgraph_type": "directional",
    "directed": True,
    "transform_sampler_output": None,
    "neighbor_sampler": None,
    "custom_cls": None,
    "collate_fn": None,
}
# These say how to do work in the caller's processes that the server does instead.
_MOOT = (
    "is_sorted",
    "filter_per_worker",
    "multiprocessing_context",
    "persistent_workers",
    "in_order",
)
_FOR_INDEXES = ("batch_size", "shuffle", "sampler", "batch_sampler", "drop_last", "generator")


@dataclass
class _Order:
    """A batch, with all that is random about it decided."""

    seeds: dict[NodeType, Tensor]
    times: dict[NodeType, Tensor] | None
    labels: dict[NodeType | EdgeType, dict[str, Any]]  # Further attributes, by store.
    examples: int | None = None  # If several seeds make one.


class _Loader(DataLoader, abc.ABC):
    """Its workers are threads that wait for the server, so no batch is copied between processes."""

    def __init__(
        self,
        data: RemoteData,
        num_neighbors: Any,
        *,
        disjoint: bool = False,
        temporal_strategy: str = "uniform",
        time_attr: str | None = None,
        weight_attr: str | None = None,
        transform: Callable[[Batch], Any] | None = None,
        new: Batch | None = None,
        num_workers: int = 0,
        prefetch_factor: int | None = None,
        worker_init_fn: Callable[[int], None] | None = None,
        pin_memory: bool = False,
        timeout: float = 0,
        **options: Any,
    ) -> None:
        if not isinstance(data, RemoteData):
            raise InvalidArgument("data must come from hopwave.pyg.load or hopwave.pyg.attach")
        for name, value in options.items():
            if name not in _FIXED and name not in _MOOT and name not in _FOR_INDEXES:
                raise InvalidArgument(f"the option {name} is not supported")
            if name in _FIXED and getattr(value, "value", value) != _FIXED[name]:
                raise InvalidArgument(f"{name}={value!r} is not supported, only {_FIXED[name]!r}")
        latest = choice(temporal_strategy, "temporal_strategy", {"uniform": False, "last": True})
        if latest and time_attr is None:
            raise InvalidArgument("temporal_strategy needs a time_attr")
        self.data, self.transform, self.time_attr = data, transform, time_attr
        self._call = BatchCall(data, num_neighbors, disjoint, time_attr, latest, weight_attr, new)
        self._threads = max(num_workers, 2)
        self._ahead = max(num_workers * (prefetch_factor or 1), 1)
        self._init_worker = worker_init_fn
        self._pins = pin_memory and torch.cuda.is_available()
        self._timeout = timeout or None
        self._for_indexes = {name: options[name] for name in _FOR_INDEXES if name in options}

    def _count(self, examples: int) -> None:
        super().__init__(range(examples), **self._for_indexes)

    def _check_times(self, name: str, times: Tensor | None, has_others: bool) -> None:
        if times is not None and self.time_attr is None:
            raise InvalidArgument(f"{name} needs a time_attr")
        if times is None and self.time_attr is not None and not has_others:
            raise InvalidArgument(f"time_attr needs {name}, to say up to when each seed may see")

    @abc.abstractmethod
    def _order(self, index: Tensor) -> _Order: ...

    def _prepared(self, index: Any) -> Callable[[], Any]:
        """Draws on the caller's thread, so that PyTorch's seed repeats an epoch."""
        order = self._order(torch.as_tensor(index, dtype=torch.int64).reshape(-1))
        seed = int(torch.randint(2**63 - 1, (), generator=self.generator))

        def fetch() -> Batch:
            batch = self._call(order.seeds, order.times, seed, self._timeout)
            for key, labels in order.labels.items():
                store = batch if key is None else batch[key]
                for name, value in labels.items():
                    setattr(store, name, value)
            for store in batch.node_stores if order.examples and self._call.disjoint else ():
                store.batch = store.batch % order.examples
            return batch

        return fetch

    def _finished(self, batch: Batch) -> Any:
        result = batch if self.transform is None else self.transform(batch)
        return result.pin_memory() if self._pins else result

    def __call__(self, index: Any) -> Any:
        """The batch of these inputs, by their positions."""
        return self._finished(self._prepared(index)())

    def _indexes(self) -> Any:
        """PyTorch's own samplers would make a Python number of each input."""
        if self._for_indexes.keys() & {"sampler", "batch_sampler"} or self.batch_size is None:
            return self._index_sampler
        count, shuffles = len(self.dataset), self._for_indexes.get("shuffle")
        order = torch.randperm(count, generator=self.generator) if shuffles else torch.arange(count)
        return order.split(self.batch_size)[: len(self)]

    def __iter__(self) -> Iterator[Any]:
        numbers = itertools.count()

        def begin() -> None:
            if self._init_worker is not None:
                self._init_worker(next(numbers))

        calls = map(self._prepared, self._indexes())
        first = next(calls, None)
        if first is None:
            return
        pool = ThreadPoolExecutor(self._threads, "hopwave loader", begin)
        try:
            coming = collections.deque(map(pool.submit, itertools.islice(calls, self._ahead)))
            yield self._finished(first())
            while coming:
                coming.extend(map(pool.submit, itertools.islice(calls, 1)))
                yield self._finished(coming.popleft().result())
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


class NeighborLoader(_Loader):
    """As PyTorch Geometric's. An option that it lacks is refused.

    `new` is a Data or a HeteroData that the graph has for these batches alone. Its nodes come after
    those of their type, and its `edge_index` counts nodes in the same way. An attribute that it
    leaves out has zeros, but for the time, which is needed.

    Workers are threads, so `multiprocessing_context` and `persistent_workers` make no difference.
    """

    def __init__(
        self,
        data: RemoteData,
        num_neighbors: Any,
        input_nodes: Any = None,
        input_time: Tensor | None = None,
        *,
        input_id: Tensor | None = None,
        **options: Any,
    ) -> None:
        super().__init__(data, num_neighbors, **options)
        if isinstance(input_nodes, str):
            input_nodes = input_nodes, None
        is_typed = (
            isinstance(input_nodes, tuple | list)
            and bool(input_nodes)
            and isinstance(input_nodes[0], str)
        )
        self._type: NodeType = input_nodes[0] if is_typed else None
        nodes = input_nodes[1] if is_typed else input_nodes
        data.schema.number_of(self._type)
        nodes = (
            torch.arange(data.schema.num_nodes[self._type])
            if nodes is None
            else torch.as_tensor(nodes).cpu()
        )
        if nodes.dtype == torch.bool:
            nodes = nodes.nonzero().view(-1)
            input_id = nodes if input_id is None else input_id
        self._check_times("input_time", input_time, self._call.by_node_time)
        if input_time is not None and len(input_time) != len(nodes):
            raise InvalidArgument(f"there are {len(nodes)} input nodes and {len(input_time)} times")
        self._nodes, self._ids = whole_numbers(nodes, "input_nodes"), input_id
        self._times = self._given_times = (
            None if input_time is None else torch.as_tensor(input_time)
        )

        if self.time_attr is not None and input_time is None:
            self._times = self._call.node_values(self._type, self.time_attr, self._nodes)
            self._check_times("input_time", self._times, has_others=False)
        self._count(len(nodes))

    def _order(self, index: Tensor) -> _Order:
        labels = {
            "input_id": index if self._ids is None else self._ids[index],
            "batch_size": len(index),
        }
        if self._given_times is not None:
            labels["seed_time"] = self._given_times[index]
        times = None if self._times is None else {self._type: self._times[index]}
        return _Order({self._type: self._nodes[index]}, times, {self._type: labels})


class LinkNeighborLoader(_Loader):
    """As PyTorch Geometric's, whose negative sampling it uses. `new` is as in `NeighborLoader`."""

    def __init__(
        self,
        data: RemoteData,
        num_neighbors: Any,
        edge_label_index: Any = None,
        edge_label: Tensor | None = None,
        edge_label_time: Tensor | None = None,
        *,
        neg_sampling: Any = None,
        neg_sampling_ratio: float | None = None,
        input_id: Tensor | None = None,
        **options: Any,
    ) -> None:
        super().__init__(data, num_neighbors, **options)
        edge_type, edges = _typed_edges(data, edge_label_index)
        self.neg_sampling = NegativeSampling.cast(
            NegativeSampling("binary", neg_sampling_ratio) if neg_sampling_ratio else neg_sampling
        )
        if self.neg_sampling is not None and edge_label is not None:
            if self.neg_sampling.is_triplet():
                raise InvalidArgument("triplet negative sampling takes no edge_label")
            if edge_label.min() == 0:  # That is the negatives' label.
                edge_label = edge_label + 1
        self._check_times("edge_label_time", edge_label_time, has_others=False)
        self._input = EdgeSamplerInput(
            input_id, edges[0], edges[1], edge_label, edge_label_time, edge_type
        )
        self._node_times: Any = None
        if self.neg_sampling is not None and self.time_attr is not None and self._call.by_node_time:
            times = {end: data.node_attribute(end, self.time_attr) for end in ends_of(edge_type)}
            self._node_times = times[None] if edge_type is None else times
        self._count(edges.shape[1])

    def _order(self, index: Tensor) -> _Order:
        edge_type, schema = self._input.input_type, self.data.schema
        order = _Order({}, None, {}, examples=len(index))

        def note_seeds(seeds: Any, times: Any) -> Any:
            if edge_type is not None:
                order.seeds, order.times = seeds, times
                return HeteroSamplerOutput({}, {}, {}, {}, batch={})
            order.seeds, order.times = {None: seeds}, None if times is None else {None: times}
            return SamplerOutput(seeds, seeds[:0], seeds[:0], None, batch=seeds[:0])

        counts = schema.num_nodes if schema.is_hetero else schema.num_nodes[None]
        found = edge_sample(
            self._input[index],
            note_seeds,
            counts,
            self._call.disjoint,
            self._node_times,
            self.neg_sampling,
        ).metadata
        source, target = ends_of(edge_type)
        places: list[tuple[NodeType | EdgeType, str]] = [
            (edge_type, "input_id"),
            (edge_type, "edge_label_index"),
            (edge_type, "edge_label"),
            (edge_type, "edge_label_time"),
        ]
        if self.neg_sampling is not None and self.neg_sampling.is_triplet():
            places[1:] = [
                (source, "src_index"),
                (target, "dst_pos_index"),
                (target, "dst_neg_index"),
                (source, "seed_time"),
                (target, "seed_time"),
            ]
            found = (*found, found[-1])
        for (key, name), value in zip(places, found, strict=True):
            order.labels.setdefault(key, {})[name] = value
        return order


def _typed_edges(data: RemoteData, given: Any) -> tuple[EdgeType, Tensor]:
    if not data.schema.is_hetero:
        return None, data.edge_index(None) if given is None else torch.as_tensor(given).cpu()
    if not isinstance(given, tuple | list) or not given:
        raise InvalidArgument("edge_label_index must be an edge type, or one and its edges")
    edge_type, edges = (given, None) if isinstance(given[0], str) else given
    edge_type = tuple(edge_type)
    if len(edge_type) == 2:  # Its ends will do, if only one type has them.
        alike = [known for known in data.metadata()[1] if ends_of(known) == edge_type]
        edge_type = alike[0] if len(alike) == 1 else (edge_type[0], "to", edge_type[1])

    for end in ends_of(edge_type):
        data.schema.number_of(end)
    return edge_type, data.edge_index(edge_type) if edges is None else torch.as_tensor(edges).cpu()
