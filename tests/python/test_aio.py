"""The asyncio client."""

import asyncio

import numpy as np
import pytest

import hopwave
from support import assert_same, refused


def run(address, scenario):
    async def main():
        async with hopwave.aio.connect(address) as client:
            await scenario(client)

    asyncio.run(asyncio.wait_for(main(), 120))


def test_a_pipeline_runs_on_a_private_server():
    async def main():
        client = await hopwave.aio.connect(devices="cpu")
        await client.load("g", [[0, 1], [1, 2]])
        graph = await client.graph("g")
        assert graph.name == "g"
        assert (await graph.bfs(0)).distances.tolist() == [0, 1, 2]
        await graph.put_features("x", [1.0, 2.0, 4.0])
        assert (await graph.aggregate("x")).tolist() == [0, 1, 2]
        assert (await graph.sample([2], [1, 1])).node.tolist() == [2, 1, 0]
        await client.close()
        with pytest.raises(hopwave.FailedPrecondition):
            await graph.vertices()

    asyncio.run(main())


def test_traversals_and_sets_are_awaited(any_client):
    async def scenario(client):
        graph = await client.load("awaited", [[0, 1], [1, 2]])
        last = await graph.put_vertex_set("last", 2)
        pairs, sets, searches = await asyncio.gather(
            graph.reach([0, 2], 1),
            graph.reach_sets([([0, 1], last)], paths=True),
            graph.bfs_batch([0, 1], avoid=last),
        )
        assert pairs.hops.tolist() == [1, -1] and sets.paths[0].tolist() == [1, 2]
        assert [search.reached for search in searches] == [2, 1]
        await graph.drop_vertex_set(last)
        with pytest.raises(hopwave.NotFound):
            await graph.reach(0, last)

    run(any_client.address, scenario)


def test_concurrent_tasks_get_their_own_large_results_and_timings(client):
    async def scenario(awaited):
        async def work(value):
            src = np.full((40_000, 16), value, np.float32)
            assert_same(await awaited.scatter_add(src, np.arange(len(src))), src)
            return awaited.last_timing

        timings = await asyncio.gather(*map(work, range(6)))
        assert len({id(timing) for timing in timings if timing.elapsed_ms > 0}) == 6
        assert awaited.last_timing is None

    run(client.address, scenario)


def test_errors_are_typed_even_during_a_large_upload(any_client):
    async def scenario(client):
        with pytest.raises(hopwave.NotFound):
            await client.graph("absent")
        with refused("reduce"):
            await client.scatter([1], [0], reduce="median")
        with refused("name"):
            await client.load("not a name", np.zeros((2, 4 << 20), np.int32))

    run(any_client.address, scenario)


def reach(client):
    return hopwave.aio.Graph(hopwave.Graph(client._blocking, "g"), client._workers).reach(0, 1)


@pytest.mark.parametrize("call", [hopwave.aio.Client.describe, reach])
def test_cancelling_a_task_ends_its_call(silent, monkeypatch, call):
    monkeypatch.setattr(hopwave.aio, "_MOST_CALLS_AT_ONCE", 1)

    async def scenario(client):
        task = asyncio.create_task(call(client))
        with (await asyncio.get_running_loop().sock_accept(silent))[0]:
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task
            # The only worker is free again.
            with refused():
                await asyncio.wait_for(client.graph(None), 10)

    run(f"unix:{silent.getsockname()}", scenario)


def test_a_call_times_out(silent):
    async def scenario(client):
        with pytest.raises(hopwave.DeadlineExceeded):
            await client.describe(timeout=0.05)

    run(f"unix:{silent.getsockname()}", scenario)


def test_closing_cancels_a_running_call(silent):
    async def scenario(client):
        task = asyncio.create_task(client.describe())
        with (await asyncio.get_running_loop().sock_accept(silent))[0]:
            await client.close()
            with pytest.raises(hopwave.Cancelled):
                await task

    run(f"unix:{silent.getsockname()}", scenario)
