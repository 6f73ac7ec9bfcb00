"""Functions that take several passes over the groups."""

import torch
from torch import Tensor

from hopwave.errors import InvalidArgument
from hopwave.torch._primitives import divided, gathered
from hopwave.torch._scatter import Grouping


def _grouping(
    src: Tensor, index: Tensor, dim: int, out: Tensor | None, dim_size: int | None
) -> Grouping:
    if not src.is_floating_point():
        raise InvalidArgument(f"src must be of floats, not {src.dtype}")
    return Grouping.along(src, index, dim, out, dim_size)


def _each(groups: Grouping, values: Tensor) -> Tensor:
    """Each member's group's value."""
    return gathered(values, groups.index, groups.dim)


def _peaks(groups: Grouping, src: Tensor) -> Tensor:
    """What to take from a group, so that no exponential overflows. No result depends on it."""
    return groups.reduce(src.detach(), "max").nan_to_num(0, 0, 0)


def scatter_softmax(
    src: Tensor, index: Tensor, dim: int = -1, dim_size: int | None = None
) -> Tensor:
    """The softmax of each group of values that share an `index`, in their own places."""
    groups = _grouping(src, index, dim, None, dim_size)
    powers = (src - _each(groups, _peaks(groups, src))).exp()
    return powers / _each(groups, groups.reduce(powers, "sum"))


def scatter_log_softmax(
    src: Tensor, index: Tensor, dim: int = -1, eps: float = 1e-12, dim_size: int | None = None
) -> Tensor:
    """The logarithm of `scatter_softmax`. `eps` is added to each group's sum first."""
    groups = _grouping(src, index, dim, None, dim_size)
    shifted = src - _each(groups, _peaks(groups, src))
    return shifted - _each(groups, (groups.reduce(shifted.exp(), "sum") + eps).log())


def scatter_logsumexp(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    eps: float = 1e-12,
) -> Tensor:
    """log(eps + the sum of exp) of each group, or 0 if it is empty. What `out` holds is a term."""
    groups = _grouping(src, index, dim, out, dim_size)
    peaks = _peaks(groups, src)
    sums = groups.reduce((src - _each(groups, peaks)).exp(), "sum")
    has_none = sums == 0  # It is empty, or all is minus infinity.
    logs = ((sums + eps).masked_fill(has_none, 1).log() + peaks).masked_fill(has_none, -torch.inf)
    if out is not None:
        return out.copy_(torch.logaddexp(out.clone(), logs))
    return logs.masked_fill(groups.counts().to(src.device) == 0, 0)


def scatter_std(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    unbiased: bool = True,
) -> Tensor:
    """Each group's standard deviation, or 0. What `out` holds is added to its sum of squares."""
    groups = _grouping(src, index, dim, out, dim_size)
    offsets = src - _each(groups, groups.reduce(src, "mean"))
    squares = groups.reduce(offsets * offsets, "sum", None if out is None else out.clone())
    variances = divided(squares, (groups.counts() - int(unbiased)).clamp(min=1))
    is_flat = variances == 0  # The root has no slope there.
    roots = variances.masked_fill(is_flat, 1).sqrt().masked_fill(is_flat, 0)
    return roots if out is None else out.copy_(roots)
