"""`hopwave.torch` against its definitions, written as loops over the groups."""

import functools
import itertools
import math

import pytest
import torch
from torch.autograd import gradcheck, gradgradcheck

import hopwave
import hopwave.torch as ours
from support import LONG, refused

DTYPES = [
    torch.float16,
    torch.bfloat16,
    torch.float32,
    torch.float64,
    torch.int8,
    torch.int32,
    torch.int64,
]
REDUCTIONS = ["sum", "mean", "min", "max"]


@pytest.fixture(autouse=True)
def served(any_client):
    torch.manual_seed(0)
    ours.use(any_client)
    yield
    ours.use(None)


def by_group(src, index, dim, size, function, start=None):
    """function(members, their places, what `start` holds) for each element of the result."""
    src, index = src.movedim(dim, -1), index.expand_as(src).movedim(dim, -1)
    results = []
    for others in itertools.product(*map(range, src.shape[:-1])):
        for group in range(size):
            places = (index[others] == group).nonzero().view(-1)
            held = None if start is None else start.movedim(dim, -1)[others][group].item()
            results.append(function(src[others][places].double(), places, held))
    return torch.tensor(results, dtype=torch.float64).view(*src.shape[:-1], size).movedim(-1, dim)


def value_of(reduce, is_float, whole):
    def value(members, _places, held):
        if reduce in ("min", "max"):
            return {"min": min, "max": max}[reduce](
                [*members.tolist(), *[held] * (held is not None)], default=0
            )
        if reduce == "mul":
            return members.prod().item() * (1 if held is None else held)
        total = members.sum().item() + (held or 0)
        count = max(len(members), 1) if reduce == "mean" else 1
        return total / count if is_float else whole(total / count)

    return value


def arg_of(reduce, nowhere):
    def arg(members, places, held):
        sign = 1 if reduce == "min" else -1
        if not len(members) or (held is not None and (sign * members).min() >= sign * held):
            return nowhere
        return places[(sign * members).argmin()].item()

    return arg


def check(found, src, index, dim, size, reduce, start=None, whole=math.floor):
    if reduce in ("min", "max"):
        found, arg = found
        assert arg.equal(
            by_group(src, index, dim, size, arg_of(reduce, src.shape[dim]), start).long()
        )
    right = by_group(src, index, dim, size, value_of(reduce, src.is_floating_point(), whole), start)
    torch.testing.assert_close(found, right.to(src.dtype))
    return found


def draw(seed):
    """Small whole numbers, in any layout, and sometimes none."""
    torch.manual_seed(seed)
    shape = torch.randint(0 if seed % 5 == 4 else 1, 5, [1 + seed % 3]).tolist()
    src = (
        torch.randint(-2, 3, shape[::-1])
        .to(DTYPES[seed % len(DTYPES)])
        .permute(*reversed(range(len(shape))))
    )
    return src, int(torch.randint(len(shape), ())), int(torch.randint(1, 4, ()))


def lying(index, src, first):
    return index.view([1] * first + [*index.shape] + [1] * (src.dim() - first - index.dim()))


SEEDS = range(350 if LONG else 35)


@pytest.mark.parametrize("reduce", [*REDUCTIONS, "mul"])
def test_scatters_keep_their_definitions(reduce):
    function = getattr(ours, f"scatter_{reduce}")
    for seed in SEEDS:
        src, dim, size = draw(seed)
        index = torch.randint(size, [src.shape[dim]] if seed % 2 else src.shape[: dim + 1])
        spread = lying(index, src, dim if index.dim() == 1 else 0)
        found = check(
            function(src, index, dim - src.dim(), dim_size=size), src, spread, dim, size, reduce
        )
        assert ours.scatter(src, index, dim, None, size, reduce).equal(found)
        least = int(index.max()) + 1 if src.numel() else 0
        assert ours.scatter(src, index, dim, reduce=reduce).equal(found.narrow(dim, 0, least))
        out = torch.randint(-2, 3, found.shape).to(src.dtype)
        start = out.clone()
        assert check(function(src, index, dim, out), src, spread, dim, size, reduce, start) is out


@pytest.mark.parametrize("reduce", REDUCTIONS)
def test_segments_keep_their_definitions(reduce):
    coo, csr = (getattr(ours, f"segment_{reduce}_{form}") for form in ["coo", "csr"])
    right_for = functools.partial(check, whole=math.trunc)
    for seed in SEEDS:
        src, dim, size = draw(seed)
        batch = src.shape[:dim] if seed % 2 else [1] * dim
        index = torch.randint(size, [*batch, src.shape[dim]]).sort().values
        found = right_for(
            coo(src, index, dim_size=size), src, lying(index, src, 0), dim, size, reduce
        )
        assert ours.segment_coo(src, index, None, size, reduce).equal(found)
        out = torch.randint(-2, 3, found.shape).to(src.dtype)
        start = out.clone()
        assert (
            right_for(coo(src, index, out), src, lying(index, src, 0), dim, size, reduce, start)
            is out
        )

        indptr = torch.randint(src.shape[dim] + 1, [*batch, size + 1]).sort().values
        places = torch.arange(src.shape[dim])
        index = lying((places[:, None] >= indptr[..., None, :]).sum(-1) - 1, src, 0)
        assert right_for(csr(src, indptr, out), src, index, dim, size, reduce) is out
        assert ours.segment_csr(src, indptr, reduce=reduce).equal(out)

        inside = ((index >= 0) & (index < size)).expand_as(src)
        right = out.gather(dim, index.clamp(0, size - 1).expand_as(src))
        assert ours.gather_csr(out, indptr, torch.ones_like(src)).equal(right * inside)
        index = index.clamp(0, size - 1).view(*batch, src.shape[dim])
        assert ours.gather_coo(out, index).equal(right)


def test_the_composites_keep_their_definitions():
    src = torch.randn(2, 7, dtype=torch.float64) * 300
    src[0, 0] = -torch.inf
    index = torch.tensor([0, 3, 0, 1, 3, 3, 0])
    for name in ["softmax", "log_softmax"]:
        found = getattr(ours, f"scatter_{name}")(src, index)
        for members in (index == group for group in [0, 1, 3]):
            torch.testing.assert_close(found[:, members], getattr(torch, name)(src[:, members], 1))

    def right(function, start=None):
        return by_group(src, index, 1, 4, lambda members, _, held: function(members, held), start)

    found = ours.scatter_logsumexp(src, index)
    torch.testing.assert_close(found, right(lambda x, _: x.logsumexp(0) if len(x) else 0))
    start = torch.randn_like(found)
    with_held = right(lambda x, held: torch.cat([x, x.new_tensor([held])]).logsumexp(0), start)
    torch.testing.assert_close(ours.scatter_logsumexp(src, index, out=start), with_held)
    src[0, 0] = 1
    for unbiased in [True, False]:
        spreads = right(lambda x, _, u=unbiased: x.std(unbiased=u) if len(x) > 1 else 0)
        torch.testing.assert_close(ours.scatter_std(src, index, unbiased=unbiased), spreads)
    assert ours.scatter_std(src[:, :0], index[:0], dim_size=2).equal(src.new_zeros(2, 2))


@pytest.mark.parametrize("name", sorted(set(ours.__all__) - {"use"}))
def test_every_function_has_its_gradients(name):
    index = torch.tensor([1, 1, 2, 2, 4] if name.endswith("csr") else [0, 0, 2, 3])
    function, options = getattr(ours, name), {"dim": 0} if name.startswith("scatter") else {}

    def plain(src, **more):
        found = function(src, index, **options, **more)
        return found[0] if isinstance(found, tuple) else found

    src = torch.randn(4, 2, dtype=torch.float64, requires_grad=True)
    assert gradcheck(plain, src, fast_mode=True) and gradgradcheck(plain, src, fast_mode=True)
    if "softmax" not in name:
        start = torch.rand_like(plain(src)).add(0.5).requires_grad_()
        assert gradcheck(lambda x, held: plain(x, out=held.clone()), (src, start), fast_mode=True)


def test_a_product_with_a_zero_has_its_gradient():
    src = torch.tensor([0.0, 3, 0, 0, 5], requires_grad=True)
    ours.scatter_mul(src, torch.tensor([0, 0, 1, 1, 1])).sum().backward()
    assert src.grad.tolist() == [3, 0, 0, 0, 0]


def test_bad_arguments_are_refused_with_their_cause():
    src, index = torch.ones(3, 2), torch.tensor([0, 1, 1])
    for call, cause in [
        (lambda: ours.scatter(src, index), "does not fit"),
        (lambda: ours.scatter(src, index, 2), "dim is 2"),
        (lambda: ours.scatter(src, index, 0, dim_size=1), "index"),
        (lambda: ours.scatter(src, index.float(), 0), "int64"),
        (lambda: ours.scatter(src, index, 0, torch.ones(2, 3)), "out has the shape"),
        (lambda: ours.segment_coo(src, index, reduce="mul"), "reduce"),
        (lambda: ours.segment_csr(src, torch.tensor([0, 4])), "from 0 to 3"),
        (lambda: ours.scatter_softmax(index, index), "floats"),
    ]:
        with refused(cause):
            call()
    ours.use(None)
    with pytest.raises(hopwave.FailedPrecondition, match="use"):
        ours.scatter(src, index, 0)
