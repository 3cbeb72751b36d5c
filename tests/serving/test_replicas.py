"""One server's life. Its LLM holds answers back on cue, so that each step finds requests in hand."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from moodgraph.pipeline.llm import with_llm
from tests.llm.server import FaultyServer, http_error

SECRET = "zanzibar"
POISON = f"poison from {SECRET}"
REQUESTS = [[f"$ACME is up {number}% in {SECRET}", "$BOLT too"] for number in range(6)]


@pytest.fixture
def llm():
    def hold_back(post):
        if SECRET in post:
            llm.released.wait()
        return http_error(400, f"Won't read {post}") if post == POISON else None

    with FaultyServer(hold_back) as llm:
        llm.released = threading.Event()
        yield llm
        llm.released.set()


def test_it_grows_loses_a_replica_is_overloaded_shrinks_and_stops(serving, llm, tiny_model, tiny):
    options = "--model", tiny_model, "--replicas", "1:2", "--shrink-after", "3", *llm.arguments
    with ThreadPoolExecutor(8) as pool, serving(*options) as server:
        (first,) = server.processes("ServeReplica")
        held = [pool.submit(server.analyze, texts) for texts in [*REQUESTS, [POISON]]]
        server.wait_for(lambda: server.metric("moodgraph_replicas") == 2)
        first.kill()
        server.wait_for(lambda: server.metric("moodgraph_retries_total") >= len(held))

        backlog = pool.submit(server.analyze, [SECRET.ljust(40_000)] * 20)
        server.wait_for(lambda: server.analyze([]).status_code == 429)
        assert server.analyze(["$ACME"]).headers["Retry-After"] == "2"

        llm.released.set()
        *answers, failure = (request.result() for request in held)
        library = with_llm(tiny, llm.options())
        for texts, answer in zip(REQUESTS, answers, strict=True):
            assert answer.json()["results"] == [analysis.to_dict() for analysis in library.pipe(texts)]
            assert answer.json()["results"][0]["extractor"] == "endpoint"
        assert (failure.status_code, failure.headers["Retry-After"]) == (503, "10")
        assert backlog.result().ok

        server.wait_for(
            lambda: len(server.processes("ServeReplica")) == 1 == server.metric("moodgraph_replicas")
        )
        assert server.analyze([SECRET, 1]).status_code == 422
        assert server.analyze([SECRET]).ok
        assert llm.url not in server.request("GET", "/v1/model").text

        (raylet,) = server.processes("--raylet_socket_name")
        logs = next(Path(word.split("=")[1]) for word in raylet.cmdline() if word.startswith("--log_dir="))
        files = [server.log, *filter(Path.is_file, logs.rglob("*"))]
        assert any("replica" in file.name for file in files) and "LlmRefusedError" in server.log.read_text()
        assert [file for file in files if SECRET.encode() in file.read_bytes()] == []

        started = server.processes()
        assert server.press_ctrl_c() == 0
    _, alive = psutil.wait_procs(started, timeout=30)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
    assert not logs.exists()
    assert "Traceback" not in server.log.read_text()
