"""What the server does, with gradients: reducing by an index, and gathering by one.

Each index here has as many axes as its values, and may repeat along any but `dim`.
"""

from typing import Any

import torch
from torch import Tensor

from hopwave._arguments import Reduce
from hopwave._tensors import Array
from hopwave.client import Client
from hopwave.errors import FailedPrecondition, InvalidArgument

# The server has no such dtypes. Wrapping around in a wider one comes to the same.
_NARROW = (torch.bool, torch.uint8, torch.int8, torch.int16)

_client: Client | None = None


def use(client: Client | None) -> None:
    """Has this client's server do the work from now on, for every thread."""
    global _client
    _client = client


def _server() -> Client:
    if _client is None:
        raise FailedPrecondition("call hopwave.torch.use(client) first")
    return _client


def _sent(values: Tensor) -> Tensor:
    return values.to(torch.int32) if values.dtype in _NARROW else values.detach()


def _like(result: Array, values: Tensor) -> Tensor:
    return torch.from_numpy(result).to(values.device, values.dtype)


def _resized(shape: torch.Size, dim: int, size: int) -> tuple[int, ...]:
    return (*shape[:dim], size, *shape[dim + 1 :])


def axis(values: Tensor, dim: int) -> int:
    if not -values.dim() <= dim < values.dim():
        raise InvalidArgument(f"dim is {dim}, and src has {values.dim()} axes")
    return int(dim % values.dim())


def spread(index: Tensor, shape: tuple[int, ...], first_axis: int) -> Tensor:
    """A view of an index whose axes are those of `shape` from `first_axis` on."""
    if index.dtype not in (torch.int32, torch.int64):
        raise InvalidArgument(f"an index must be of int64 or int32, not {index.dtype}")
    sizes = [1] * first_axis + list(index.shape)
    sizes += [1] * (len(shape) - len(sizes))
    if len(sizes) > len(shape) or any(
        own not in (1, size) for own, size in zip(sizes, shape, strict=True)
    ):
        raise InvalidArgument(
            f"an index of shape {list(index.shape)} does not fit values of shape {list(shape)}"
        )
    return index.cpu().reshape(sizes).expand(shape)


def unspread(index: Tensor, dim: int) -> Tensor:
    """The least view that broadcasts to it again."""
    return index[
        tuple(slice(1 if step == 0 and i != dim else None) for i, step in enumerate(index.stride()))
    ]


class _Reduce(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, src: Tensor, index: Tensor, dim: int, size: int, how: Reduce) -> Tensor:
        ctx.dim, ctx.how = dim, how
        ctx.save_for_backward(index, *[src] * (how == "mul"))
        if not src.numel():
            return src.new_full(_resized(src.shape, dim, size), int(how == "mul"))
        return _like(_server().scatter(_sent(src), index, dim, size, how), src)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        index, *factors = ctx.saved_tensors
        size = grad.shape[ctx.dim]
        if ctx.how == "mean":
            grad = divided(grad, counts(index, ctx.dim, size).clamp(min=1))
        each = gathered(grad, index, ctx.dim)
        if ctx.how == "mul":
            each = each * _product_of_others(factors[0], index, ctx.dim, size)
        return each, None, None, None, None


class _Extreme(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, src: Tensor, index: Tensor, dim: int, size: int, how: Reduce
    ) -> tuple[Tensor, Tensor]:
        ctx.dim, ctx.length = dim, src.shape[dim]
        if src.numel():
            values, places = _server().scatter(_sent(src), index, dim, size, how, return_arg=True)
            out, arg = _like(values, src), torch.from_numpy(places).to(src.device)
        else:
            out = src.new_zeros(_resized(src.shape, dim, size))
            arg = torch.full_like(out, ctx.length, dtype=torch.int64)
        ctx.save_for_backward(arg)
        ctx.mark_non_differentiable(arg)
        return out, arg

    @staticmethod
    def backward(ctx: Any, grad: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
        with_spare = reduced(grad, ctx.saved_tensors[0].cpu(), ctx.dim, ctx.length + 1, "sum")
        return with_spare.narrow(ctx.dim, 0, ctx.length), None, None, None, None


class _Gather(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, src: Tensor, index: Tensor, dim: int) -> Tensor:
        ctx.dim, ctx.size = dim, src.shape[dim]
        ctx.save_for_backward(index)
        if not index.numel():
            return src.new_zeros(index.shape)
        return _like(_server().gather(_sent(src), dim, index), src)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        return reduced(grad, ctx.saved_tensors[0], ctx.dim, ctx.size, "sum"), None, None


def reduced(src: Tensor, index: Tensor, dim: int, size: int, how: Reduce) -> Tensor:
    """`how` is "sum", "mean" or "mul"."""
    return _Reduce.apply(src, index, dim, size, how)


def extreme(src: Tensor, index: Tensor, dim: int, size: int, how: Reduce) -> tuple[Tensor, Tensor]:
    """With where along `dim` each came from, or the length of that if nothing did."""
    out, arg = _Extreme.apply(src, index, dim, size, how)
    return out, arg


def gathered(src: Tensor, index: Tensor, dim: int) -> Tensor:
    return _Gather.apply(src, index, dim)


def counts(index: Tensor, dim: int, size: int) -> Tensor:
    """How many values each element gets, in a shape that broadcasts to theirs."""
    least = unspread(index, dim)
    return reduced(torch.ones(least.shape, dtype=torch.int64), least, dim, size, "sum")


def divided(values: Tensor, count: Tensor) -> Tensor:
    """Integers are rounded down. A half type could not hold the count."""
    count = count.to(values.device)
    if not values.is_floating_point():
        return torch.div(values, count, rounding_mode="floor").to(values.dtype)
    return (values.to(torch.promote_types(values.dtype, torch.float32)) / count).to(values.dtype)


def _product_of_others(src: Tensor, index: Tensor, dim: int, size: int) -> Tensor:
    """Dividing the whole product would not do where a factor is 0."""
    is_zero = src == 0
    factors = src.masked_fill(is_zero, 1)
    rest = gathered(reduced(factors, index, dim, size, "mul"), index, dim) / factors
    zeros = gathered(reduced(is_zero.int(), index, dim, size, "sum"), index, dim)
    return rest.masked_fill(zeros > is_zero.int(), 0)
