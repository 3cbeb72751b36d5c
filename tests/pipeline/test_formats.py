"""Every row of the format samples' key, from the file to the run folder."""

import json
from collections import Counter
from datetime import datetime
from functools import cache
from pathlib import Path

import pytest

FORMATS = Path(__file__).parents[1] / "fixtures" / "formats"
KEY = [json.loads(line) for line in (FORMATS / "expected.jsonl").read_text("utf-8").splitlines()]
DAMAGE = {"malformed", "bad_timestamp", "bad_encoding", "truncated"}
# Index tables hold no posts, so the key has no rows for their records.
NYU_INDEX_ROWS = len((FORMATS / "nyu" / "symbols" / "symbol_000.csv").read_text().splitlines()) - 1


def input_of(row):
    return row["file"].split("/")[0]


def rows_of(name):
    return [row for row in KEY if input_of(row) == name]


@pytest.fixture(scope="module")
def run_of(enrich, read_run, tmp_path_factory):
    @cache
    def run(name):
        folder = tmp_path_factory.mktemp("run")
        return enrich(FORMATS / name, folder), read_run(folder)

    return run


def test_the_key_is_whole():
    assert len(KEY) == 83


@pytest.mark.parametrize("row", KEY, ids=lambda row: f"{row['file']}-{KEY.index(row)}")
def test_row(row, run_of):
    _, run = run_of(input_of(row))
    alike = [other for other in rows_of(input_of(row)) if other["reject"] == row["reject"]]
    if row["reject"]:
        assert run.counts["rejected" if row["reject"] in DAMAGE else "skipped"][row["reject"]] == len(alike)
        return
    post = run.posts[alike.index(row)]
    assert post["id"] == row["id"] if row["id"] else post["id"]
    assert post["created_at"] == (row["created_at"] and datetime.fromisoformat(row["created_at"]))
    assert sorted(ticker["symbol"] for ticker in post["tickers"]) == row["tickers"]
    assert row["file"].endswith(post["source"])
    for name in ("text", "author", "tag", "reply_to", "repost_of"):
        assert post[name] == row.get(name), name


@pytest.mark.parametrize("name", sorted({input_of(row) for row in KEY}))
def test_nothing_else_comes_out(name, run_of):
    summary, run = run_of(name)
    reasons = Counter(row["reject"] for row in rows_of(name))
    assert len(set(run.column("id"))) == len(run.posts) == reasons[None]
    assert run.counts["read"] == reasons.total() + (NYU_INDEX_ROWS if name == "nyu" else 0)
    assert Counter(reject["reason"] for reject in run.rejected) == {
        r: reasons[r] for r in DAMAGE & set(reasons)
    }
    assert summary.incomplete == ([name] if reasons["truncated"] else [])


def test_a_reject_says_where_it_was_and_what_it_held(run_of):
    _, run = run_of("damaged.csv")
    assert [(reject["source"], reject["position"]) for reject in run.rejected] == [
        ("damaged.csv", line) for line in (3, 4, 6, 8)
    ]
    assert "yesterday" in run.rejected[1]["raw"]


def test_rounded_ids_get_one_warning(run_of):
    summary, _ = run_of("excel_semicolon.csv")
    (warning,) = summary.warnings
    assert warning.startswith("excel_semicolon.csv: ids such as 1,77999E+18")


def test_a_real_archive_adds_up(public_data, enrich, read_run, tmp_path):
    archive = public_data / "archive" / "stocktwits.csv.gz"
    enrich(archive, tmp_path)
    run = read_run(tmp_path)
    assert run.counts["read"] == 75_776
    assert run.counts["skipped"].keys() == {"duplicate"}
    assert len(set(run.column("id"))) == len(run.posts)
