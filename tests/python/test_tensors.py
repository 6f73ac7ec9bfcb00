"""The stateless calls, on cases whose answers are known without PyTorch."""

import numpy as np
import pytest

import hopwave
from hopwave._streams import CHUNK_BYTES, fill, stream
from hopwave._tensors import OutgoingTensor, as_tensor
from hopwave.v1 import tensor_pb2
from support import assert_same, refused

DTYPES = ["float32", "float64", "float16", "int32", "int64"]


@pytest.mark.parametrize("dtype", DTYPES)
def test_rows_are_added_by_index(client, dtype):
    out = client.scatter_add(np.array([[1, 2], [3, 4], [5, 6]], dtype), [0, 1, 0])
    assert_same(out, np.array([[6, 8], [3, 4]], dtype))
    assert out.flags.writeable


@pytest.mark.parametrize(
    ("src", "index", "dim_size", "message"),
    [
        ([1, 2], [0, 1], None, "src"),
        ([[1], [2]], [0], None, "index"),
        ([[1], [2]], [0, -7], None, r"(?=.*\b1\b).*-7"),
        ([[1], [2]], [0, 9], 9, r"(?=.*\b1\b).*9"),
        ([[1]], [0.0], None, "index"),
        ([[1]], [0], -1, "dim_size"),
        ([[1]], [0], 2**63, "dim_size"),
        ([[1]], [0], 1.0, "dim_size"),
        ([[True]], [0], None, "bool"),
        ([[1], [2, 3]], [0, 0], None, "src"),
        (None, [0], None, "NoneType"),
    ],
)
def test_a_bad_scatter_add_is_refused(client, src, index, dim_size, message):
    with refused(message):
        client.scatter_add(src, index, dim_size)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["sum", "add"], [-4, 0, 4, 0]),
        (["mean"], [-2, 0, 4, 0]),
        (["mul", "prod"], [3, 1, 4, 1]),
        (["min", "amin"], [-3, 0, 4, 0]),
        (["max", "amax"], [-1, 0, 4, 0]),
    ],
)
def test_each_reduction_has_its_answer_under_each_name(client, names, expected, dtype):
    for name in names:
        out = client.scatter(np.array([-3, -1, 4], dtype), [0, 0, 2], dim_size=4, reduce=name)
        assert_same(out, np.array(expected, dtype))


def test_the_arg_is_the_first_winner_or_else_the_size_of_src(client):
    _, arg = client.scatter([-3, -1, 4], [0, 0, 2], 0, 4, "max", return_arg=True)
    assert_same(arg, np.array([1, 3, 2, 3]))
    assert client.scatter([5, 2, 2], [0, 0, 0], reduce="min", return_arg=True)[1].tolist() == [1]
    with refused():
        client.scatter([1], [0], return_arg=True)
    with refused():
        client.scatter([1], [0], reduce="assign")


def test_no_rows_give_zeros_and_the_next_call_works(client):
    assert_same(client.scatter([], [], dim_size=2, reduce="max"), np.zeros(2))
    assert client.scatter_add(np.zeros((0, 3)), []).shape == (0, 3)
    assert client.scatter([1], [0]).tolist() == [1]


def test_means_neither_overflow_a_half_nor_round_integers_up(client):
    halves = np.full(1000, 100, np.float16)
    assert client.scatter(halves, np.zeros(1000, int), reduce="mean").tolist() == [100]
    assert client.scatter([-1, -2, 1, 2], [0, 0, 1, 1], reduce="mean").tolist() == [-2, 1]


def test_max_keeps_nan_infinity_and_a_lone_negative(client):
    out = client.scatter([np.nan, 2, -np.inf, -5, 2, np.nan], [0, 0, 1, 2, 3, 3], reduce="max")
    assert_same(out, np.array([np.nan, -np.inf, -5, np.nan]))


def test_sums_have_the_same_bits_on_every_run_and_device(clients, random):
    src = random.choice(np.float32([1e8, 1, -1e8]), (20_000, 5))
    index = np.minimum(random.zipf(1.5, len(src)), 100)
    assert len({client.scatter_add(src, index).tobytes() for client in clients * 3}) == 1


@pytest.mark.parametrize(
    ("reduce", "include_self", "first"),
    [("sum", True, 16), ("mean", True, 16 / 3), ("sum", False, 6), ("mean", False, 3)],
)
def test_scatter_reduce_counts_an_elements_own_value_if_asked(client, reduce, include_self, first):
    start = np.array([10.0, 7])
    out = client.scatter_reduce(start, 0, [0, 0], [2.0, 4], reduce, include_self)
    np.testing.assert_allclose(out, [first, 7], rtol=1e-15)
    assert start.tolist() == [10, 7]


def test_assignment_keeps_the_last_writer_and_takes_a_number(client):
    assert client.scatter_reduce([0, 7], 0, [0, 0], [2, 4], "assign").tolist() == [4, 7]
    out = client.scatter_reduce(np.zeros((2, 2), np.float16), 1, [[1], [0]], 3, "assign")
    assert_same(out, np.float16([[0, 3], [3, 0]]))
    for dtype, number in [("int32", 2**31), ("int64", np.nan), ("float16", 1e6)]:
        with refused("does not fit"):
            client.scatter_reduce(np.zeros(1, dtype), 0, [0], number, "assign")


@pytest.mark.parametrize(
    ("src_shape", "weight_shape"), [((5, 1, 4), (3, 1)), ((5, 4), (5, 1)), ((5, 1, 4), (5, 2, 1))]
)
def test_src_and_weight_broadcast(client, random, src_shape, weight_shape):
    src, weight = random.integers(9, size=src_shape), random.integers(9, size=weight_shape)
    out = client.scatter(src, [4, 3, 2, 1, 0], 0, weight=weight)
    assert_same(out, (src * weight)[::-1])


def test_shapes_that_do_not_broadcast_are_refused_by_axis(client):
    with refused("axis"):
        client.scatter(np.ones((2, 3)), [0, 1], 0, weight=np.ones((2, 4)))


def channels_last(*shape):
    values = np.arange(np.prod(shape), dtype=np.float32)
    return np.moveaxis(values.reshape(shape[0], *shape[2:], shape[1]), -1, 1)


GRID = np.arange(24.0).reshape(4, 6)
VIEWS = {
    "transposed": (GRID.T, [1, 6], 24),
    "channels last": (channels_last(1, 3, 4, 5), [0, 1, 15, 3], 60),
    "channels last in 3D": (channels_last(1, 2, 3, 4, 5), [0, 1, 40, 10, 2], 120),
    "repeated": (np.broadcast_to(GRID[1], (100, 6)), [0, 1], 6),
    "overlapping": (np.lib.stride_tricks.sliding_window_view(GRID[2], 3), [1, 1], 6),
    "sparse in its bytes": (GRID[:, ::2], [], 12),
    "reversed": (GRID[::-1], [], 24),
    "big-endian": (GRID.astype(">f8"), [], 24),
    "a field of records": (np.ones((4, 6), "f8,i4")["f0"], [], 24),
}


@pytest.mark.parametrize(("view", "strides", "elements"), VIEWS.values(), ids=VIEWS)
def test_a_view_is_sent_in_its_smaller_form_and_read_rightly(client, view, strides, elements):
    message = tensor_pb2.GatherRequest()
    assert fill(message, {"input": OutgoingTensor(as_tensor(view, "input"))}) == {}
    assert (message.input.strides, len(message.input.data)) == (strides, elements * view.itemsize)
    backwards = np.arange(view.shape[-1])[::-1]
    np.testing.assert_array_equal(client.scatter(view, backwards), view[..., ::-1])
    index = np.broadcast_to(backwards, view.shape)
    np.testing.assert_array_equal(client.gather(view, -1, index), view[..., ::-1])


def test_a_request_has_what_fits_in_its_first_message_and_the_rest_in_whole_chunks(random):
    arrays = {"index": np.arange(1000), "src": random.random((1000, 300))}
    first = tensor_pb2.ScatterAddRequest()
    rest = fill(first, {name: OutgoingTensor(as_tensor(a, name)) for name, a in arrays.items()})
    _, *later = stream(first, rest)
    pieces = [type(first).FromString(raw).src.data for raw in later]
    assert (first.index.data, first.src.data) == (arrays["index"].tobytes(), b"")
    assert list(map(len, pieces[:-1])) == [CHUNK_BYTES] * 2
    assert b"".join(pieces) == arrays["src"].tobytes()


def test_tensors_larger_than_any_message_stream_both_ways(client, random):
    src = random.random((150_000, 33), np.float32)
    order = random.permutation(len(src))
    out, arg = client.scatter(src, order, 0, reduce="max", return_arg=True)
    assert_same(out[order], src)
    assert_same(arg[order], np.broadcast_to(np.arange(len(src))[:, None], src.shape))


def test_offsets_into_a_view_of_over_two_billion_elements_are_right(client):
    view = np.broadcast_to(np.arange(3, dtype=np.int32), (2**30, 3))
    assert client.gather(view, 0, [[2**30 - 1] * 3]).tolist() == [[0, 1, 2]]


@pytest.mark.parametrize("dim_size", [2**40, 2**62, 2**63 - 1])
def test_an_absurd_size_is_refused_at_once(client, dim_size):
    for src, index, size in [(np.ones((1, 8)), [0], dim_size), (np.ones((1, 8)), [dim_size], None)]:
        with pytest.raises((hopwave.ResourceExhausted, hopwave.InvalidArgument)):
            client.scatter_add(src, index, size, timeout=10)


def test_sixteen_axes_are_the_most(client):
    assert client.scatter(np.ones((1,) * 16), [0]).shape == (1,) * 16
    with refused("16"):
        client.scatter(np.ones((1,) * 17), [0])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("reduce", ["sum", "mean"])
def test_a_result_that_is_written_past_the_caches_is_right(client, random, dtype, reduce):
    rows = random.permutation(200_000)[:1000]
    src = random.random((1000, 48)).astype(dtype)
    right = np.zeros((200_000, 48), dtype)
    right[rows] = src
    assert_same(client.scatter(src, rows, 0, len(right), reduce), right)


@pytest.mark.parametrize("is_sorted", [False, True])
def test_an_index_that_is_grouped_in_several_parts_is_right(client, random, is_sorted):
    index = random.integers(1_000_003, size=4_500_000, dtype=np.int32)
    index = np.sort(index) if is_sorted else index
    last = np.zeros(1_000_003, np.int32)
    positions = np.arange(len(index), dtype=np.int32)
    np.maximum.at(last, index, positions)
    assert_same(client.scatter_reduce(np.zeros_like(last), 0, index, positions, "assign"), last)
