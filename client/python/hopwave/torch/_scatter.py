"""The scatter family, and how any reduction meets `out`."""

import torch
from torch import Tensor

from hopwave._arguments import Reduce, choice
from hopwave.errors import InvalidArgument
from hopwave.torch._primitives import axis, counts, divided, extreme, reduced, spread, unspread


class Grouping:
    """Where along `dim` each of some values goes, among `size` places."""

    def __init__(self, index: Tensor, dim: int, out: Tensor | None, dim_size: int | None) -> None:
        self.index, self.dim = index, dim
        if out is not None:
            others = [*index.shape[:dim], *index.shape[dim + 1 :]]
            if out.dim() != index.dim() or [*out.shape[:dim], *out.shape[dim + 1 :]] != others:
                raise InvalidArgument(
                    f"out has the shape {list(out.shape)}, and src {list(index.shape)}; "
                    f"they may differ only along axis {dim}"
                )
            dim_size = out.shape[dim]
        if dim_size is None:
            dim_size = int(unspread(index, dim).max()) + 1 if index.numel() else 0
        if dim_size < 0:
            raise InvalidArgument("dim_size and the index must not be negative")
        self.size = dim_size

    @classmethod
    def along(
        cls, src: Tensor, index: Tensor, dim: int, out: Tensor | None, dim_size: int | None
    ) -> "Grouping":
        """An index of one axis lies along `dim`. Any other's axes are the first of `src`."""
        dim = axis(src, dim)
        return cls(spread(index, src.shape, dim if index.dim() == 1 else 0), dim, out, dim_size)

    def reduce(self, src: Tensor, how: Reduce, out: Tensor | None = None) -> Tensor:
        """What `out` holds counts among the values, though not towards a mean's number of them."""
        if how in ("min", "max"):
            return self.extreme(src, how, out)[0]
        if out is None:
            return reduced(src, self.index, self.dim, self.size, how)
        if how == "mul":
            return out.mul_(self.reduce(src, "mul"))
        out.add_(self.reduce(src, "sum"))
        return out.copy_(divided(out.clone(), self.counts().clamp(min=1))) if how == "mean" else out

    def extreme(self, src: Tensor, how: Reduce, out: Tensor | None = None) -> tuple[Tensor, Tensor]:
        best, arg = extreme(src, self.index, self.dim, self.size, how)
        if out is None:
            return best, arg
        nowhere = src.shape[self.dim]
        wins = (arg < nowhere) & ((best < out if how == "min" else best > out) | best.isnan())
        return out.copy_(torch.where(wins, best, out)), arg.masked_fill(~wins, nowhere)

    def counts(self) -> Tensor:
        return counts(self.index, self.dim, self.size)


def reduction(name: str, known: tuple[Reduce, ...]) -> Reduce:
    return choice(name, "reduce", {"add": known[0], **{one: one for one in known}})


def scatter(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    reduce: str = "sum",
) -> Tensor:
    """Reduces the values of `src` that share an `index` along `dim`: sum, mul, mean, min or max.

    The result has `dim_size` places, or as many as the index needs. One that gets no value has 0,
    or 1 for mul. Given `out`, the values are reduced into what that holds.
    """
    how = reduction(reduce, ("sum", "mul", "mean", "min", "max"))
    return Grouping.along(src, index, dim, out, dim_size).reduce(src, how, out)


def scatter_sum(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
) -> Tensor:
    """As `scatter`, for the sum."""
    return scatter(src, index, dim, out, dim_size, "sum")


def scatter_mul(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
) -> Tensor:
    """As `scatter`, for the product."""
    return scatter(src, index, dim, out, dim_size, "mul")


def scatter_mean(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
) -> Tensor:
    """As `scatter`, for the mean."""
    return scatter(src, index, dim, out, dim_size, "mean")


def scatter_min(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
) -> tuple[Tensor, Tensor]:
    """The least values, and where along `dim` each was, or its length if there was none."""
    return Grouping.along(src, index, dim, out, dim_size).extreme(src, "min", out)


def scatter_max(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
) -> tuple[Tensor, Tensor]:
    """The greatest values, and where along `dim` each was, or its length if there was none."""
    return Grouping.along(src, index, dim, out, dim_size).extreme(src, "max", out)


scatter_add = scatter_sum
