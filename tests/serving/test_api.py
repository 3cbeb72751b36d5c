"""One server with no token, as its clients see it."""

import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import moodgraph
from moodgraph.serving.contract import MAX_BODY_BYTES, MAX_TEXT_LENGTH, MAX_TEXTS
from moodgraph.serving.dispatch import MAX_PENDING_REQUESTS

POSTS = ["$ACME margins look awful, selling half", "", " \n", "🚀 Boltworks to the moon 🚀", "株\x00<b>"]


@pytest.fixture(scope="module")
def symbols(tmp_path_factory):
    path = tmp_path_factory.mktemp("symbols") / "symbols.csv"
    path.write_text("symbol,name\nBOLT,Boltworks Inc.\n")
    return path


@pytest.fixture(scope="module")
def library(symbols):
    return moodgraph.load(symbols=symbols, threads=1)


@pytest.fixture(scope="module")
def server(serving, symbols):
    with serving("--symbols", symbols, "--replicas", "1") as server:
        yield server


@contextmanager
def begun_request(server, header):
    address = urlsplit(server.url)
    with socket.create_connection((address.hostname, address.port), timeout=20) as connection:
        connection.sendall(f"POST /v1/analyze HTTP/1.1\r\nHost: localhost\r\n{header}\r\n\r\n".encode())
        yield connection


def test_results_equal_the_librarys(server, library):
    texts = [*POSTS, "I love $ACME. " * 700, *POSTS]  # Long enough to go in pieces.
    results = server.analyze(texts).json()
    assert results == {"results": [analysis.to_dict() for analysis in library.pipe(texts)]}
    assert results["results"][3]["tickers"][0]["symbol"] == "BOLT"
    assert server.analyze([]).json() == {"results": []}


def test_requests_share_batches_and_bad_ones_fail_alone(server, library):
    requests = [[f"$ACME is up {n}%", POSTS[n % 5]] if n % 4 else ["fine", "\ud83d"] for n in range(64)]
    batches = server.metric("moodgraph_batch_posts_count")
    with ThreadPoolExecutor(32) as pool:
        responses = list(pool.map(server.analyze, requests))
    for n, (texts, response) in enumerate(zip(requests, responses, strict=True)):
        assert response.status_code == (200 if n % 4 else 400)
        assert not response.ok or response.json()["results"] == [library(text).to_dict() for text in texts]
    assert 0 < server.metric("moodgraph_batch_posts_count") - batches < 48


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "Invalid JSON"),
        (b'{"texts": ["a"', 400, "Invalid JSON"),
        (b'{"texts": ["caf\xe9"]}', 400, "UTF-8"),
        (rb'{"texts": ["\udc00"]}', 400, "surrogate"),
        (b"[" * 100_000, 400, "Invalid JSON"),
        (b'["a"]', 422, "The body"),
        (b'{"texts": "a"}', 422, "array"),
        (b'{"texts": ["a", null]}', 422, "texts.1"),
        (b'{"texts": [NaN]}', 422, "string"),
        (b'{"texts": [], "model": "other"}', 422, "model"),
        (json.dumps({"texts": [""] * (MAX_TEXTS + 1)}), 422, str(MAX_TEXTS)),
        (json.dumps({"texts": ["", "a" * (MAX_TEXT_LENGTH + 1)]}), 422, str(MAX_TEXT_LENGTH)),
        (b" " * (MAX_BODY_BYTES + 1), 413, f"{MAX_BODY_BYTES:,}"),
        (b" " * 2**24, 413, "fewer posts"),
    ],
    ids=lambda value: value if isinstance(value, int) else repr(value[:24]),
)
def test_a_bad_body_is_told_why(server, body, status, cause):
    response = server.request("POST", "/v1/analyze", data=body)
    assert response.status_code == status
    assert cause in response.json()["detail"]


def test_the_limits_themselves_and_a_bom_are_accepted(server):
    texts = [""] * (MAX_TEXTS - 1) + ["🚀".ljust(MAX_TEXT_LENGTH)]
    body = json.dumps({"texts": texts}).encode("utf-8-sig").ljust(MAX_BODY_BYTES)
    results = server.request("POST", "/v1/analyze", data=body).json()["results"]
    assert [result["text"] for result in results] == texts


def test_a_huge_body_is_refused_before_it_is_sent(server):
    with begun_request(server, f"Content-Length: {2**40}") as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"
    with begun_request(server, "Transfer-Encoding: chunked") as connection:
        connection.sendall(b"%x\r\n%b" % (2**30, b" " * (MAX_BODY_BYTES + 1)))
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_a_client_that_hangs_up_frees_its_place(server):
    body = json.dumps({"texts": ["$ACME".ljust(400)] * 1000}).encode()
    (replica,) = server.processes("ServeReplica")
    replica.suspend()
    try:
        with begun_request(server, f"Content-Length: {len(body)}") as connection:
            connection.sendall(body)
            server.wait_for(lambda: server.analyze([]).status_code == 429)
        server.wait_for(lambda: server.analyze([]).ok)
    finally:
        replica.resume()
    assert server.metric("moodgraph_requests_total", status="499") == 1
    assert server.analyze(["a"]).ok


def test_requests_that_share_a_call_outlive_its_replica(server, library):
    texts = [f"$ACME is up {number}%" for number in range(12)]
    (replica,) = server.processes("ServeReplica")
    replica.suspend()
    with ThreadPoolExecutor(len(texts)) as pool:
        held = [pool.submit(server.analyze, [text]) for text in texts]
        server.wait_for(lambda: server.metric("moodgraph_pending_requests") == len(texts))
        replica.kill()
    assert [each.result().json()["results"] for each in held] == [[library(text).to_dict()] for text in texts]


def test_too_many_requests_are_told_to_come_back(server):
    with ExitStack() as connections:
        for _ in range(MAX_PENDING_REQUESTS):
            connections.enter_context(begun_request(server, "Content-Length: 99"))
        server.wait_for(lambda: server.metric("moodgraph_pending_requests") == MAX_PENDING_REQUESTS)
        refusal = server.analyze(["a"])
        assert (refusal.status_code, refusal.headers["Retry-After"]) == (429, "2")
        assert server.request("GET", "/health").ok
    server.wait_for(lambda: server.metric("moodgraph_pending_requests") == 0)
    assert server.analyze(["a"]).ok


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "localhost.example:8000", "Origin": "http://localhost.example:8000"},
        {"Host": "127.0.0.1.example"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_other_sites_and_names_get_nothing(server, headers):
    for method, path in ("POST", "/v1/analyze"), ("POST", "/view"), ("GET", "/v1/model"), ("GET", "/metrics"):
        assert server.request(method, path, headers, json={"texts": ["a"]}).status_code == 403


def test_it_describes_itself(server, library):
    assert server.request("GET", "/ready").json() == {"status": "ready"}
    identity = server.request("GET", "/v1/model").json()
    assert (identity["fingerprint"], identity["extractor"]) == (library.fingerprint, "bundled")
    assert identity["limits"] == {"body_bytes": 2**20, "texts": 1024, "text_length": 40_000}

    posts = server.metric("moodgraph_posts_total")
    server.analyze(POSTS)
    server.request("GET", "/a-secret")
    assert server.metric("moodgraph_posts_total") == posts + len(POSTS)
    assert server.metric("moodgraph_requests_total", route="/v1/analyze", status="200") >= 1
    assert server.metric("moodgraph_replicas") == 1
    assert "secret" not in server.request("GET", "/metrics").text


def test_it_keeps_to_its_openapi_description(server, tmp_path):
    command = [Path(sys.executable).with_name("schemathesis")]
    command += ["--config-file", Path(__file__).with_name("schemathesis.toml")]
    subprocess.run([*command, "run", f"{server.url}/openapi.json"], cwd=tmp_path, check=True)


def test_the_page_and_the_docs_need_nothing_else(server, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(server.url)
    page.get_by_role("button", name="Try examples").click()
    expect(page.get_by_role("article")).to_have_count(3, timeout=60_000)
    page.get_by_role("link", name="API reference").click()
    expect(page.get_by_text("/v1/analyze")).to_be_visible(timeout=60_000)
    assert [url for url in asked if not url.startswith((server.url, "data:"))] == []
