"""Seeded random calls, sound and unsound, agree with PyTorch in values and in what is refused."""

import os
import random

import pytest
import torch

import hopwave
import oracles

CASES = int(os.environ.get("HOPWAVE_TEST_CASES", 600))
DTYPES = [torch.float32, torch.float64, torch.float16, torch.bfloat16, torch.int32, torch.int64]


class Case(random.Random):
    """Draws one call's arguments. Each has a small chance of being wrong."""

    def __init__(self, seed):
        super().__init__(seed)
        torch.manual_seed(seed)
        self.dtype = self.choice(DTYPES)

    def slip(self):
        return self.random() < 0.04

    def shape(self, rank=None):
        rank = self.choice([0, 1, 1, 2, 2, 2, 3, 3, 4, 5]) if rank is None else rank
        sizes = self.choices([0, 1, 2, 3, 4, 5], [1, 6, 8, 8, 4, 4], k=rank)
        if sizes and self.random() < 0.2:
            sizes[self.randrange(rank)] = self.choice([16, 33, 70])
        return sizes

    def perturbed(self, shape):
        if self.slip():
            return self.shape()
        return [max(0, size + self.choice([-1, 1])) if self.slip() else size for size in shape]

    def dim(self, rank):
        rank = max(rank, 1)
        return self.choice([rank, -rank - 1]) if self.slip() else self.randrange(-rank, rank)

    def strided(self, shape, fill):
        """Packed, or any mix of permuted, stepped and repeated."""
        if self.random() < 0.4:
            return fill(shape)
        order = self.sample(range(len(shape)), len(shape))
        steps = self.choices([0, 1, 2], [1, 6, 1], k=len(shape))
        base = fill([shape[axis] * steps[axis] if steps[axis] else 1 for axis in order])
        view = base.permute([order.index(axis) for axis in range(len(shape))])
        return view[tuple(slice(None, None, step or 1) for step in steps)].expand(shape)

    def values(self, shape, dtype=None):
        dtype = dtype or self.dtype
        special = dtype.is_floating_point and self.random() < 0.15

        def fill(shape):
            # Quarters add up exactly in any order, and tie often.
            values = torch.randint(-8, 9, shape) / (4 if dtype.is_floating_point else 1)
            if special:
                odd = torch.tensor([torch.nan, torch.inf, -torch.inf])[torch.randint(3, shape)]
                values = values.where(torch.rand(shape) > 0.1, odd)
            return values.to(dtype)

        return self.strided(shape, fill)

    def index(self, shape, bound):
        dtype = torch.float32 if self.slip() else self.choice([torch.int32, torch.int64])
        low, high = -self.slip(), max(1, bound + self.slip())
        index = self.strided(shape, lambda shape: torch.randint(low, high, shape).to(dtype))
        return index.sort().values if index.dim() == 1 and self.random() < 0.3 else index

    def dim_size(self, bound):
        return -1 if self.slip() else self.choice([None, bound, bound + 2])

    def indexed(self):
        """An input, an axis, and an index that is no larger off that axis."""
        shape = self.shape()
        dim = self.dim(len(shape))
        sizes, bound = [self.randint(min(size, 1), size) for size in shape], 1
        if -len(shape) <= dim < len(shape):
            sizes[dim], bound = self.shape(1)[0], shape[dim]
        return self.values(shape), dim, self.index(self.perturbed(sizes), bound)


def scatter_add_arguments(case):
    shape, bound = case.shape(2), case.randint(1, 9)
    src, index = case.values(case.perturbed(shape)), case.index(case.perturbed(shape[:1]), bound)
    return {"src": src, "index": index, "dim_size": case.dim_size(bound)}


def scatter_arguments(case):
    shape, bound = case.shape(), case.randint(1, 6)
    dim = case.dim(len(shape))

    def thinned(sizes):
        return case.perturbed([1 if case.random() < 0.25 else size for size in sizes])

    along = [shape[dim]] if -len(shape) <= dim < len(shape) else [1]
    leading = shape[: case.randint(min(2, len(shape)), len(shape))]
    index = case.index(thinned(case.choice([along, leading])), bound)
    src, weight = case.values(shape), None
    if case.random() < 0.4:
        src = case.values(thinned(shape))
        weight_shape = thinned(shape[case.randint(0, len(shape)) :])
        weight = case.values(weight_shape, case.choice([None, case.choice(DTYPES)]))
        weight = case.choice([weight] * 6 + [2, 0.5])
    reduce = case.choice(["sum", "mean", "mul", "min", "max"])
    return {
        "src": src,
        "index": index,
        "dim": dim,
        "dim_size": case.dim_size(bound),
        "reduce": reduce,
        "weight": weight,
        "return_arg": reduce in ("min", "max") and case.random() < 0.7,
    }


def scatter_reduce_arguments(case):
    input, dim, index = case.indexed()
    shape = case.perturbed([size + case.choice([0, 0, 2]) for size in index.shape])
    return {
        "input": input,
        "dim": dim,
        "index": index,
        "src": case.values(shape, case.choice(DTYPES) if case.slip() else None),
        "reduce": case.choice(["sum", "mean", "prod", "amin", "amax"]),
        "include_self": case.random() < 0.5,
    }


def assign_arguments(case):
    arguments = {**scatter_reduce_arguments(case), "reduce": "assign"}
    if case.random() < 0.3:
        arguments["src"] = case.choice([3, -2.7, 0.1, True])
    return arguments


def gather_arguments(case):
    return dict(zip(["input", "dim", "index"], case.indexed(), strict=True))


def outcome(function, arguments, refusals):
    """A tuple of results, or the refusal."""
    try:
        result = function(**arguments)
    except refusals as refusal:
        return refusal
    return result if isinstance(result, tuple) else (result,)


def disagreement(actual, expected):
    if isinstance(actual, Exception) != isinstance(expected, Exception):
        return f"only one refuses: {actual if isinstance(actual, Exception) else expected!r}"
    if isinstance(actual, Exception):
        return None
    for ours, theirs in zip(actual, expected, strict=True):
        # Only a long product's rounding, and a mean's, can differ.
        rtol = 4 * torch.finfo(theirs.dtype).eps if theirs.is_floating_point() else 0
        theirs = theirs.float() if theirs.dtype == torch.bfloat16 else theirs
        try:
            torch.testing.assert_close(
                torch.from_numpy(ours), theirs, rtol=rtol, atol=0, equal_nan=True
            )
        except AssertionError as error:
            return str(error)
    return None


def summary(value):
    if isinstance(value, torch.Tensor):
        return f"{value.dtype}{list(value.shape)} by {value.stride()}"
    return value


@pytest.mark.parametrize(
    ("method", "draw"),
    [
        ("scatter_add", scatter_add_arguments),
        ("scatter", scatter_arguments),
        ("scatter_reduce", scatter_reduce_arguments),
        ("scatter_reduce", assign_arguments),
        ("gather", gather_arguments),
    ],
)
def test_random_calls_agree_with_pytorch(client, method, draw):
    faults, refusals = [], 0
    for seed in range(CASES):
        arguments = draw(Case(seed))
        expected = outcome(getattr(oracles, method), arguments, oracles.REFUSALS)
        actual = outcome(getattr(client, method), arguments, hopwave.InvalidArgument)
        refusals += isinstance(expected, Exception)
        if fault := disagreement(actual, expected):
            shown = {name: summary(value) for name, value in arguments.items()}
            faults.append(f"seed {seed}: {shown}\n    {fault}")
    assert not faults, f"{len(faults)} disagree:\n" + "\n".join(faults[:10])
    assert 0.1 < refusals / CASES < 0.5
