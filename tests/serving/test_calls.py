"""How pieces share calls, with a stand-in for the replicas that answers when it is told to."""

import asyncio
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ray.exceptions import RayActorError

from moodgraph.serving.batches import Answer
from moodgraph.serving.calls import CallCancelledError, SharedCalls
from moodgraph.serving.dispatch import Dispatcher


class Replicas:
    def __init__(self):
        self.calls = []

    async def __call__(self, pieces):
        self.calls.append((pieces, answer := asyncio.get_running_loop().create_future()))
        await answer
        return [texts[0] for texts in pieces]

    def open(self):
        return [answer for _, answer in self.calls if not answer.done()]


async def settle():
    for _ in range(10):
        await asyncio.sleep(0)


async def asked(*texts):
    shared = SharedCalls(replicas := Replicas(), most_open=2)
    asking = [asyncio.create_task(shared.ask([text])) for text in texts]
    await settle()
    return replicas, asking


def test_pieces_leave_at_once_while_they_may_and_then_share_a_call():
    async def run():
        replicas, asking = await asked(*"abcde")
        asking[3].cancel()
        replicas.open()[0].set_result(None)
        await settle()
        assert [pieces for pieces, _ in replicas.calls] == [[["a"]], [["b"]], [["c"], ["e"]]]

        replicas.open()[-1].set_exception(OSError("lost"))
        for task in (asking[2], asking[4]):
            with pytest.raises(OSError, match="lost"):
                await task

        replicas.open()[0].cancel()
        with pytest.raises(CallCancelledError):
            await asking[1]

    asyncio.run(run())


def test_a_post_that_kills_replicas_fails_no_request_that_shared_its_call():
    calls = []

    async def remote(pieces):
        calls.append(pieces)
        await settle()
        if ["poison"] in pieces:
            raise RayActorError
        return [Answer(texts[0].encode(), 0) for texts in pieces]

    async def run():
        dispatcher = Dispatcher(SimpleNamespace(remote=remote), 1, share_calls=True)
        asking = (dispatcher.analyze([text]) for text in [*"123456", "poison"])
        return await asyncio.gather(*asking, return_exceptions=True)

    *answers, refusal = asyncio.run(run())
    assert [["4"], ["5"], ["6"], ["poison"]] in calls
    assert (answers, refusal.status_code) == ([b"[%d]" % number for number in range(1, 7)], 503)


@given(st.lists(st.sampled_from([1, 5000, 40_000]), max_size=12), st.randoms(use_true_random=False))
def test_each_piece_gets_its_own_answer_whoever_leaves_and_no_call_outlives_its_askers(lengths, random):
    texts = [f"{number} ".ljust(length) for number, length in enumerate(lengths)]

    async def run():
        replicas, asking = await asked(*texts)
        left = set()
        while waiting := [task for task in asking if not task.done()]:
            assert 1 <= len(replicas.open()) <= 2
            if random.random() < 0.3:
                left.add(leaving := random.choice(waiting))
                leaving.cancel()
            else:
                random.choice(replicas.open()).set_result(None)
            await settle()
        assert not replicas.open()
        assert all(task in left or task.result() == text for task, text in zip(asking, texts, strict=True))

    asyncio.run(run())
