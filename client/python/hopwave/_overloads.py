"""Types for the blocking calls that have overloads, which a ParamSpec cannot carry over."""

from typing import Literal, Protocol, overload

from numpy.typing import ArrayLike
from typing_extensions import Unpack

from hopwave._arguments import Reduce
from hopwave._ids import Vertices
from hopwave._tensors import Array
from hopwave.aio._inference import Choices, Norm
from hopwave.results import FeatureInfo


class Scatter(Protocol):
    @overload
    def __call__(
        self,
        src: ArrayLike,
        index: ArrayLike,
        dim: int = ...,
        dim_size: int | None = ...,
        reduce: Reduce = ...,
        weight: ArrayLike | None = ...,
        *,
        return_arg: Literal[False] = ...,
        timeout: float | None = ...,
    ) -> Array: ...

    @overload
    def __call__(
        self,
        src: ArrayLike,
        index: ArrayLike,
        dim: int = ...,
        dim_size: int | None = ...,
        reduce: Reduce = ...,
        weight: ArrayLike | None = ...,
        *,
        return_arg: Literal[True],
        timeout: float | None = ...,
    ) -> tuple[Array, Array]: ...


class Aggregate(Protocol):
    @overload
    def __call__(
        self,
        name: str,
        vertices: Vertices | None = ...,
        reduce: Reduce = ...,
        norm: Norm | None = ...,
        *,
        own_rows: Literal[False] = ...,
        hops: int = ...,
        ignore_weights: bool = ...,
        timeout: float | None = ...,
        **choices: Unpack[Choices],
    ) -> Array: ...

    @overload
    def __call__(
        self,
        name: str,
        vertices: Vertices | None = ...,
        reduce: Reduce = ...,
        norm: Norm | None = ...,
        *,
        own_rows: Literal[True],
        hops: int = ...,
        ignore_weights: bool = ...,
        timeout: float | None = ...,
        **choices: Unpack[Choices],
    ) -> tuple[Array, Array]: ...

    @overload
    def __call__(
        self,
        name: str,
        *,
        reduce: Reduce = ...,
        norm: Norm | None = ...,
        store_as: str,
        hops: int = ...,
        ignore_weights: bool = ...,
        timeout: float | None = ...,
        **choices: Unpack[Choices],
    ) -> FeatureInfo: ...
