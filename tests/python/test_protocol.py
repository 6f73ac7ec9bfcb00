"""Streams that the package never sends, as a client in another language might."""

import struct

import grpc
import pytest
from google.protobuf import message_factory

from hopwave.v1 import hopwave_pb2

SERVICE = hopwave_pb2.DESCRIPTOR.services_by_name["Hopwave"]
INVALID = grpc.StatusCode.INVALID_ARGUMENT
TOO_LARGE = grpc.StatusCode.RESOURCE_EXHAUSTED

VALUES = {"dtype": "DTYPE_FLOAT32", "shape": [2, 1], "data": struct.pack("<2f", 1, 2)}
INDEX = {"dtype": "DTYPE_INT32", "shape": [2, 1], "data": struct.pack("<2i", 1, 0)}
IDS = {"uint32s": struct.pack("<I", 1)}

# A sound request for each RPC.
REQUESTS = {
    "ScatterAdd": {"src": VALUES, "index": {**INDEX, "shape": [2]}},
    "Scatter": {"src": VALUES, "index": INDEX},
    "ScatterReduce": {"input": VALUES, "index": INDEX, "src": VALUES},
    "Gather": {"input": VALUES, "index": INDEX},
    "PutFeatures": {"graph": "raw", "features": "y", "rows": VALUES},
    "GetFeatures": {"graph": "raw", "features": "x", "vertices": IDS},
    "Aggregate": {"graph": "raw", "aggregation": {"features": "x"}, "vertices": IDS},
    "Sample": {"graph": "raw", "seeds": IDS, "fanouts": [1]},
}


def fields_with(key):
    return [
        (rpc, field)
        for rpc, request in REQUESTS.items()
        for field, value in request.items()
        if isinstance(value, dict) and key in value
    ]


@pytest.fixture(scope="module")
def send(any_client):
    """Gives the call's status and its replies, without their timings."""
    any_client.load("raw", [[0], [1]]).put_features("x", [1.0, 2.0])

    def send(rpc, *messages):
        method = SERVICE.methods_by_name[rpc]
        request, reply = map(
            message_factory.GetMessageClass, [method.input_type, method.output_type]
        )
        start = channel.stream_stream(
            f"/{SERVICE.full_name}/{rpc}", request.SerializeToString, reply.FromString
        )
        call = start(iter([request(**message) for message in messages]), timeout=30)
        try:
            replies = list(call)
        except grpc.RpcError:
            return call.code(), None
        if hasattr(replies[0], "timing"):
            replies[0].ClearField("timing")
        return call.code(), replies

    with grpc.insecure_channel(any_client.address) as channel:
        yield send


@pytest.mark.parametrize("rpc", REQUESTS)
def test_a_small_call_is_one_message_each_way(send, rpc):
    status, replies = send(rpc, REQUESTS[rpc])
    assert (status, len(replies)) == (grpc.StatusCode.OK, 1)


@pytest.mark.parametrize("rpc", REQUESTS)
def test_a_stream_with_nothing_in_it_is_refused(send, rpc):
    assert send(rpc)[0] == INVALID
    assert send(rpc, {})[0] in (INVALID, grpc.StatusCode.NOT_FOUND)


@pytest.mark.parametrize(("rpc", "field"), fields_with("data"))
def test_a_tensor_may_be_cut_anywhere(send, rpc, field):
    request = REQUESTS[rpc]
    first = {**request, field: {**request[field], "data": b""}}
    rest = [{field: {"data": bytes([byte])}} for byte in request[field]["data"]]
    assert send(rpc, first, {}, *rest) == send(rpc, request)


FAULTS = {
    "cut-off data": ({"data": bytes(7)}, None),
    "surplus data": ({"data": bytes(12)}, None),
    "surplus data later": ({}, {"data": bytes(1)}),
    "no dtype": ({"dtype": 0}, None),
    "an unknown dtype": ({"dtype": 99}, None),
    "a dtype later": ({}, {"dtype": "DTYPE_FLOAT32"}),
    "a shape later": ({}, {"shape": [2]}),
    "strides later": ({}, {"strides": [1]}),
    "a negative size": ({"shape": [-2, -1]}, None),
    "too many strides": ({"strides": [1, 1, 1]}, None),
}


@pytest.mark.parametrize(("change", "later"), FAULTS.values(), ids=FAULTS)
@pytest.mark.parametrize(("rpc", "field"), fields_with("data"))
def test_a_malformed_tensor_is_refused(send, rpc, field, change, later):
    first = {**REQUESTS[rpc], field: {**REQUESTS[rpc][field], **change}}
    assert send(rpc, first, *([{field: later}] if later else []))[0] == INVALID


@pytest.mark.parametrize("stride", [2, -1, 2**62, 2**63 - 1])
@pytest.mark.parametrize(("rpc", "field"), fields_with("data"))
def test_strides_that_leave_the_bytes_are_refused(send, rpc, field, stride):
    tensor = REQUESTS[rpc][field]
    strides = [stride, 1][: len(tensor["shape"])]
    status, _ = send(rpc, {**REQUESTS[rpc], field: {**tensor, "strides": strides}})
    assert status == INVALID or (stride > 2 and status == TOO_LARGE)


@pytest.mark.parametrize("shape", [[2**40, 2], [2**32, 2**32], [2**62, 4]])
@pytest.mark.parametrize(("rpc", "field"), fields_with("data"))
def test_an_absurd_shape_is_refused(send, rpc, field, shape):
    request = {**REQUESTS[rpc], field: {**REQUESTS[rpc][field], "shape": shape}}
    assert send(rpc, request)[0] in (INVALID, TOO_LARGE)


@pytest.mark.parametrize(
    ("rpc", "later"),
    [
        ("ScatterAdd", {"dim_size": 2}),
        ("Scatter", {"reduce": "REDUCE_MAX"}),
        ("Scatter", {"weight": VALUES}),
        ("Scatter", {"weight": {"data": bytes(4)}}),
        ("ScatterReduce", {"include_self": False}),
        ("Gather", {"dim": 1}),
        ("PutFeatures", {"features": "z"}),
        ("PutFeatures", {"vertices": IDS}),
        ("GetFeatures", {"graph": "raw"}),
        ("Aggregate", {"aggregation": {"hops": 2}}),
        ("Sample", {"fanouts": [1]}),
    ],
)
def test_an_option_after_the_first_message_is_refused(send, rpc, later):
    assert send(rpc, REQUESTS[rpc], later)[0] == INVALID


@pytest.mark.parametrize(
    ("rpc", "change"),
    [
        ("Scatter", {"reduce": 99}),
        ("Scatter", {"dim": -(2**63)}),
        ("Scatter", {"weight": INDEX}),
        ("ScatterReduce", {"reduce": 99}),
        ("Aggregate", {"aggregation": {"features": "x", "reduce": 99}}),
        ("Aggregate", {"aggregation": {"features": "x", "norm": 99}}),
    ],
)
def test_an_option_out_of_range_is_refused(send, rpc, change):
    assert send(rpc, {**REQUESTS[rpc], **change})[0] == INVALID


@pytest.mark.parametrize("ids", [{"uint32s": bytes(3)}, {**IDS, "text": ["1"]}])
@pytest.mark.parametrize(("rpc", "field"), fields_with("uint32s"))
def test_malformed_ids_are_refused(send, rpc, field, ids):
    assert send(rpc, {**REQUESTS[rpc], field: ids})[0] == INVALID


@pytest.mark.parametrize(("rpc", "field"), fields_with("uint32s"))
def test_the_pieces_of_a_list_of_ids_may_differ_in_form(send, rpc, field):
    whole = {**REQUESTS[rpc], field: {"text": ["1", "0"]}}
    assert send(rpc, REQUESTS[rpc], {field: {"text": ["0"]}}) == send(rpc, whole)


def test_weights_come_with_every_edge_or_with_none(send):
    header = {"graph": "uneven", "edges": {}}
    bare = {"sources": IDS, "targets": IDS}
    weighted = {**bare, "weights": struct.pack("<d", 2)}
    for pieces in [(bare, weighted), (weighted, bare), (weighted, {**bare, "weights": bytes(16)})]:
        messages = {"header": header, "edges": pieces[0]}, {"edges": pieces[1], "last": True}
        assert send("LoadGraph", *messages)[0] == INVALID
