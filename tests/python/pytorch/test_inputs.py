"""PyTorch's tensors as arguments, and its rules for dtypes."""

import itertools

import numpy as np
import pytest
import torch

from support import assert_same, edges_of, refused

DTYPES = [torch.float32, torch.float64, torch.float16, torch.bfloat16, torch.int32, torch.int64]


def as_result(tensor):
    return (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).detach().numpy()


@pytest.mark.parametrize("dtype", DTYPES[:4])
def test_a_tensor_that_needs_gradients_is_taken_as_it_is(any_client, dtype):
    src = torch.randn(4, 3, dtype=dtype, requires_grad=True).T
    assert_same(any_client.scatter_add(src, torch.arange(3)), as_result(src))


def test_tensors_serve_as_edges_weights_vertices_and_features(any_client):
    weights = torch.tensor([0.5, 2], dtype=torch.bfloat16, requires_grad=True)
    graph = any_client.load("tensors", torch.tensor([[0, 1], [1, 2]]), weights=weights)
    assert edges_of(graph) == [(0, 1, 0.5), (1, 2, 2)]
    assert graph.put_features("x", torch.ones(3, dtype=torch.bfloat16)).dtype == "bfloat16"
    assert_same(graph.aggregate("x", torch.tensor([2, 1])), np.float32([2, 0.5]))
    assert graph.bfs(torch.tensor(1), torch.tensor(1)).reached == 2


def test_a_tensor_with_no_plain_values_is_refused(any_client):
    for src in [torch.eye(2).to_sparse(), torch.eye(2, device="meta"), torch.eye(2).bool()]:
        with refused("src"):
            any_client.scatter_add(src, [0, 1])


def test_a_weighted_scatter_has_the_dtype_of_the_product(any_client):
    arrays = [torch.tensor([3], dtype=dtype) for dtype in DTYPES]
    weights = [*arrays, *(array[0] for array in arrays), 2, 0.5]
    for src, weight in itertools.product(arrays, weights):
        assert_same(any_client.scatter(src, [0], weight=weight), as_result(src * weight))


@pytest.mark.parametrize(("value", "weight"), [(1e-3, 1e5), (6e4, 1e-8)])
def test_a_scalar_weight_need_not_fit_a_half_type(any_client, value, weight):
    src = torch.tensor([value]).half()
    assert_same(any_client.scatter(src, [0], weight=weight), as_result(src * weight))


def test_values_are_rounded_to_bfloat16_as_pytorch_rounds_them(any_client):
    integers, one = torch.arange(250, 1100), torch.ones(1, dtype=torch.bfloat16)
    out = any_client.scatter(integers, torch.arange(len(integers)), weight=one)
    assert_same(out, as_result(integers * one))
    for number in [0.1, -1e-40, 3e38, float("nan"), float("-inf")]:
        out = any_client.scatter_reduce(one, 0, [0], number, "assign")
        assert_same(out, as_result(one.scatter(0, torch.tensor([0]), number)))


def test_a_large_skewed_scatter_add_agrees_with_index_add(client):
    torch.manual_seed(0)
    src, index = torch.randn(100_000, 64), (torch.rand(100_000) ** 6 * 5000).long()
    expected = torch.zeros(5000, 64, dtype=torch.float64).index_add_(0, index, src.double())
    np.testing.assert_allclose(client.scatter_add(src, index, 5000), expected, atol=2e-3)
