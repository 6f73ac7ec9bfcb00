"""What PyTorch answers or refuses, with each of Hopwave's documented differences spelled out."""

import torch

REFUSALS = (RuntimeError, IndexError)
HALVES = (torch.float16, torch.bfloat16)


def wide(tensor):
    """Difference: half types accumulate in float32, and are rounded once."""
    return tensor.float() if tensor.dtype in HALVES else tensor


def require(condition):
    if not condition:
        raise RuntimeError("refused")


def long(index):
    """PyTorch's fast path for an expanded index refuses or misreads int32."""
    return index.long() if index.dtype == torch.int32 else index


def scatter_add(src, index, dim_size):
    require(src.dim() == 2 and index.dim() == 1 and len(index) == len(src))
    if dim_size is None:
        dim_size = int(index.max()) + 1 if len(index) else 0
    require(((index >= 0) & (index < dim_size)).all())  # PyTorch would not look, for empty rows.
    out = wide(src).new_zeros(dim_size, src.shape[1]).index_add(0, index, wide(src))
    return out.to(src.dtype)


def broadcast(index, src, dim):
    """As in torch_scatter.utils."""
    if index.dim() == 1:
        index = index[(None,) * dim]
    return index[(...,) + (None,) * (src.dim() - index.dim())].expand(src.shape)


def scatter(src, index, dim, dim_size, reduce, weight, return_arg=False):
    dtype = src.dtype if weight is None else torch.result_type(src, weight)
    if weight is not None and dtype.itemsize == 2 and torch.as_tensor(weight).dim() == 0:
        src, weight = src * weight, None
    src = wide(src.to(dtype))
    if weight is not None:
        # Difference: the product of halves is never stored, so it is not rounded either.
        src = src * wide(torch.as_tensor(weight).to(dtype))
    require(-src.dim() <= dim < src.dim())
    dim %= src.dim()
    index = broadcast(long(index), src, dim)
    require(index.dtype == torch.int64)
    shape = list(src.shape)
    shape[dim] = (int(index.max()) + 1 if index.numel() else 0) if dim_size is None else dim_size

    out = src.new_full(shape, 1 if reduce == "mul" else 0)
    name = {"mul": "prod", "min": "amin", "max": "amax"}.get(reduce, reduce)
    out = out.scatter_reduce(dim, index, src, name, include_self=False)
    if not return_arg:
        return out.to(dtype)
    best = out.gather(dim, index)
    won = (src == best) | (src.isnan() & best.isnan())
    places = broadcast(torch.arange(src.shape[dim]), src, dim).where(won, src.shape[dim])
    arg = torch.full(shape, src.shape[dim]).scatter_reduce(dim, index, places, "amin")
    return out.to(dtype), arg


def scatter_reduce(input, dim, index, src, reduce, include_self):
    if reduce == "assign":
        if isinstance(src, torch.Tensor) and src.dim() == 0:
            # Difference: a scalar tensor is one number too.
            require(src.dtype == input.dtype)
            src = src.item()
        return input.scatter(dim, long(index), src)
    require(src.dtype == input.dtype)
    out = wide(input).scatter_reduce(dim, long(index), wide(src), reduce, include_self=include_self)
    return out.to(input.dtype)


def gather(input, dim, index):
    return input.gather(dim, long(index))
