"""Segments, which lie along an index's last axis: sorted (COO), or by their bounds (CSR).

The server finds such an index to be sorted, and does not sort it.
"""

import numpy as np
import torch
from torch import Tensor

from hopwave._arguments import Reduce
from hopwave.errors import InvalidArgument
from hopwave.torch._primitives import gathered, spread
from hopwave.torch._scatter import Grouping, reduction

_REDUCTIONS: tuple[Reduce, ...] = ("sum", "mean", "min", "max")


def _last_axis(src: Tensor, index: Tensor) -> int:
    if not 0 < index.dim() <= src.dim():
        raise InvalidArgument(
            f"the index has {index.dim()} axes, and must have from 1 to the {src.dim()} of src"
        )
    return int(index.dim() - 1)


def _by_index(src: Tensor, index: Tensor, out: Tensor | None, dim_size: int | None) -> Grouping:
    return Grouping(spread(index, src.shape, 0), _last_axis(src, index), out, dim_size)


def _reduced(grouping: Grouping, src: Tensor, how: Reduce, out: Tensor | None = None) -> Tensor:
    """A segment's mean of integers is rounded towards 0, where a scatter's is rounded down."""
    if how != "mean" or src.is_floating_point():
        return grouping.reduce(src, how, out)
    sums = grouping.reduce(src, "sum", out)
    count = grouping.counts().clamp(min=1).to(sums.device)
    return sums.copy_(torch.div(sums, count, rounding_mode="trunc"))


class _Bounds:
    """The segments that `indptr` cuts an axis of `length` into. They need not cover it all."""

    def __init__(self, indptr: Tensor, length: int | None) -> None:
        if indptr.dtype not in (torch.int32, torch.int64):
            raise InvalidArgument(f"indptr must be of int64 or int32, not {indptr.dtype}")
        bounds = indptr.numpy(force=True)
        self.length = int(bounds.max(initial=0)) if length is None else length
        self.count = max(bounds.shape[-1] - 1, 0)
        sizes = np.diff(bounds, prepend=0, append=self.length)
        if sizes.min(initial=0) < 0:
            raise InvalidArgument(f"indptr must not fall, and must lie from 0 to {self.length}")
        # What lies before the first segment, or after the last, goes to a spare one.
        self.has_spare = bool(sizes[..., 0].any() or sizes[..., -1].any())
        numbers = np.arange(
            -1, sizes.shape[-1] - 1, dtype=np.int32 if self.count < 2**31 else np.int64
        )
        numbers[0] = self.count
        index = np.repeat(np.broadcast_to(numbers, sizes.shape), sizes.ravel())
        self.index = torch.from_numpy(index.reshape(*sizes.shape[:-1], self.length))


def _over_bounds(src: Tensor, indptr: Tensor, out: Tensor | None, how: Reduce) -> list[Tensor]:
    dim = _last_axis(src, indptr)
    bounds = _Bounds(indptr, src.shape[dim])
    grouping = _by_index(src, bounds.index, None, bounds.count + bounds.has_spare)
    results = (
        [*grouping.extreme(src, how)] if how in ("min", "max") else [_reduced(grouping, src, how)]
    )
    if bounds.has_spare:
        results = [result.narrow(dim, 0, bounds.count).contiguous() for result in results]
    return [_written(results[0], out), *results[1:]]


def _written(result: Tensor, out: Tensor | None) -> Tensor:
    if out is None:
        return result
    if out.shape != result.shape:
        raise InvalidArgument(
            f"out has the shape {list(out.shape)}, and the result {list(result.shape)}"
        )
    return out.copy_(result)


def segment_coo(
    src: Tensor,
    index: Tensor,
    out: Tensor | None = None,
    dim_size: int | None = None,
    reduce: str = "sum",
) -> Tensor:
    """As `scatter`, along the last axis of a sorted `index`: sum, mean, min or max."""
    return _reduced(_by_index(src, index, out, dim_size), src, reduction(reduce, _REDUCTIONS), out)


def segment_csr(
    src: Tensor, indptr: Tensor, out: Tensor | None = None, reduce: str = "sum"
) -> Tensor:
    """Reduces src[indptr[i] : indptr[i + 1]], along the last axis of `indptr`, for each i.

    An empty segment has 0. What `out` held is overwritten.
    """
    return _over_bounds(src, indptr, out, reduction(reduce, _REDUCTIONS))[0]


def segment_sum_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    """As `segment_coo`, for the sum."""
    return segment_coo(src, index, out, dim_size, "sum")


def segment_sum_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Tensor:
    """As `segment_csr`, for the sum."""
    return segment_csr(src, indptr, out, "sum")


def segment_mean_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    """As `segment_coo`, for the mean."""
    return segment_coo(src, index, out, dim_size, "mean")


def segment_mean_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Tensor:
    """As `segment_csr`, for the mean."""
    return segment_csr(src, indptr, out, "mean")


def segment_min_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    """As `scatter_min`, for the segments of `segment_coo`."""
    return _by_index(src, index, out, dim_size).extreme(src, "min", out)


def segment_min_csr(
    src: Tensor, indptr: Tensor, out: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """As `scatter_min`, for the segments of `segment_csr`."""
    values, arg = _over_bounds(src, indptr, out, "min")
    return values, arg


def segment_max_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    """As `scatter_max`, for the segments of `segment_coo`."""
    return _by_index(src, index, out, dim_size).extreme(src, "max", out)


def segment_max_csr(
    src: Tensor, indptr: Tensor, out: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """As `scatter_max`, for the segments of `segment_csr`."""
    values, arg = _over_bounds(src, indptr, out, "max")
    return values, arg


def gather_coo(src: Tensor, index: Tensor, out: Tensor | None = None) -> Tensor:
    """The value of `src` that each entry of `index` names, along its last axis."""
    dim = _last_axis(src, index)
    shape = (*src.shape[:dim], index.shape[dim], *src.shape[dim + 1 :])
    return _written(gathered(src, spread(index, shape, 0), dim), out)


def gather_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Tensor:
    """Repeats value i of `src` from indptr[i] up to indptr[i + 1]. Any other place has 0."""
    dim = _last_axis(src, indptr)
    bounds = _Bounds(indptr, None if out is None or out.dim() <= dim else out.shape[dim])
    if src.shape[dim] != bounds.count:
        raise InvalidArgument(
            f"indptr has {bounds.count} segments, and src {src.shape[dim]} values"
        )
    if bounds.has_spare:
        src = torch.cat([src, src.new_zeros(*src.shape[:dim], 1, *src.shape[dim + 1 :])], dim)
    return gather_coo(src, bounds.index, out)


segment_add_coo = segment_sum_coo
segment_add_csr = segment_sum_csr
