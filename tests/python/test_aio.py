"""The asyncio client."""

import asyncio
import threading

import numpy as np
import pandas as pd
import pytest

import hopwave
from operation import Upload, Watched, eventually
from support import assert_same, endless_scatter, refused


def run(address, scenario, **options):
    async def main():
        async with hopwave.aio.connect(address, **options) as client:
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
        for _ in range(20):  # The refusal races with a write.
            with refused("name"):
                await client.load("not a name", np.zeros((2, 4 << 20), np.int32))

    run(any_client.address, scenario)


def reach(client):
    return hopwave.aio.Graph(client, "g").reach(0, 1)


def search(client):
    return hopwave.aio.Graph(client, "g").bfs(0)


def upload(client):
    return client.gather(np.zeros(1 << 20), 0, [0])


EACH_FORM = pytest.mark.parametrize("call", [reach, search, upload])


def test_cancelling_a_task_ends_its_call_at_the_server():
    async def scenario(client):
        task = asyncio.create_task(client.scatter_add(*endless_scatter()))
        await asyncio.to_thread(server.await_calls, running=1)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        await asyncio.to_thread(server.await_calls, running=0)
        assert eventually(lambda: server.events("call_failed"))[0]["code"] == "CANCELLED"

    with Watched() as server:
        run(server.address, scenario)


def test_waiting_calls_take_no_threads(silent):
    async def scenario(client):
        tasks = [asyncio.create_task(reach(client))]
        with (await asyncio.get_running_loop().sock_accept(silent))[0]:
            threads = threading.active_count()
            tasks += [asyncio.create_task(call(client)) for call in [reach, search] * 100]
            assert not (await asyncio.wait(tasks, timeout=0))[0]
            assert threading.active_count() <= threads
            await client.close()
            await asyncio.gather(*tasks, return_exceptions=True)

    run(f"unix:{silent.getsockname()}", scenario)


def test_a_burst_of_calls_waits_in_the_client_and_none_is_turned_away():
    async def scenario(client):
        blocker = Upload(server.channel)
        await asyncio.to_thread(server.await_calls, running=1)
        burst = asyncio.gather(*(client.scatter([value], [0]) for value in range(400)))
        await asyncio.to_thread(server.await_calls, running=1, queued=64)
        with pytest.raises(hopwave.DeadlineExceeded):
            await client.describe(timeout=0.05)
        blocker.finish()
        assert np.concatenate(await burst).tolist() == list(range(400))

    with Watched("--max-calls", 1) as server:
        run(server.address, scenario)


def test_a_burst_of_tables_loads():
    async def scenario(client):
        table = pd.DataFrame({"from": [1], "to": [2]})
        await asyncio.gather(*(client.load(f"g{number}", table) for number in range(150)))
        assert len(await client.graphs()) == 150

    with Watched(devices="cpu") as server:
        run(server.address, scenario)


def test_a_client_serves_one_event_loop_after_another(any_client):
    client = asyncio.run(hopwave.aio.connect(any_client.address).__aenter__())
    for _ in range(2):
        assert asyncio.run(client.scatter([1, 2], [0, 0])).tolist() == [3]
    asyncio.run(client.close())


def test_tables_and_files_load_and_a_missing_part_loads_nothing(any_client, tmp_path):
    (tmp_path / "first").write_text("1 2\n")

    async def scenario(client):
        graph = await client.load("table", pd.DataFrame({"to": [2], "from": [1]}))
        await graph.change_edges(pd.DataFrame({"to": [3], "from": [2]}))
        assert (await graph.reach(1, 3)).hops.tolist() == [2]
        with pytest.raises(hopwave.NotFound, match="second"):
            await client.load("table", [tmp_path / "first", tmp_path / "second"])
        assert (await graph.describe()).edges == 2
        assert (await (await client.load("table", tmp_path / "first")).describe()).edges == 1

    run(any_client.address, scenario)


def test_an_empty_array_is_shared(any_client):
    async def scenario(client):
        src = await client.empty((1 << 16, 2), np.int32)
        src[:] = 1
        assert client.shares_memory
        assert (await client.scatter_add(src, np.zeros(len(src), int))).tolist() == [[1 << 16] * 2]

    run(any_client.address, scenario)


@EACH_FORM
def test_a_call_times_out(silent, call):
    async def scenario(client):
        with pytest.raises(hopwave.DeadlineExceeded):
            await call(client)

    run(f"unix:{silent.getsockname()}", scenario, timeout=0.05)


@EACH_FORM
def test_closing_cancels_a_running_call(silent, call):
    async def scenario(client):
        task = asyncio.create_task(call(client))
        with (await asyncio.get_running_loop().sock_accept(silent))[0]:
            await client.close()
            with pytest.raises(hopwave.Cancelled):
                await task

    run(f"unix:{silent.getsockname()}", scenario)
