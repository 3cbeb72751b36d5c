"""Every sample file against its key, and the real archives."""

import json
from collections import Counter
from datetime import datetime
from pathlib import Path

import pytest

from moodgraph.cashtags import find_symbols
from moodgraph.pipeline.readers import ReadOptions, describe

KEY = Path(__file__).parents[1] / "fixtures/formats/expected.jsonl"
ROWS = [json.loads(line) for line in KEY.read_text(encoding="utf-8").splitlines()]
WHOLE_FILES = sorted({row["file"] for row in ROWS if not row["file"].startswith("nyu/")})
SKIPPED = ("not_a_post", "deleted", "empty_text")
DAMAGE = ("malformed", "bad_timestamp", "bad_encoding", "truncated")


def rows_of(file, *rejects):
    return [row for row in ROWS if row["file"] == file and row["reject"] in rejects]


def assert_matches(post, row):
    cashtags = [] if post["symbols_replace_cashtags"] else find_symbols(post["text"])
    assert sorted({*cashtags, *post["symbols"]}) == row["tickers"]
    assert post["created_at"] == (row["created_at"] and datetime.fromisoformat(row["created_at"]))
    for name in ("id", "text", "author", "tag", "reply_to", "repost_of"):
        assert post[name] == row.get(name), name


@pytest.mark.parametrize("file", WHOLE_FILES)
def test_a_file_gives_the_rows_of_its_key(file, formats, read_file):
    reading = read_file(formats / file)
    earlier = []
    for post, row in zip(reading.posts, rows_of(file, None, "duplicate"), strict=True):
        identity = post["id"] or (post["created_at"], post["text"])
        if row["reject"]:
            assert identity in earlier  # Ingest drops it.
        else:
            assert_matches(post, row)
        earlier.append(identity)
    assert [reason for _, reason in reading.damage] == [row["reject"] for row in rows_of(file, *DAMAGE)]
    assert reading.skipped == Counter(row["reject"] for row in rows_of(file, *SKIPPED))


def test_the_nyu_halves_hold_the_rows_of_their_key(formats, read_file):
    posts = [post for path in (formats / "nyu").rglob("*.csv") for post in read_file(path).posts]
    texts = {post["id"]: post for post in posts if post["half"] == "text"}
    metadata = {post["id"]: post for post in posts if post["half"] == "metadata"}
    rows = [row for row in ROWS if row["file"].startswith("nyu/")]
    assert len(texts) + len(metadata) == len(posts)
    assert texts.keys() == {row["id"] for row in rows if not row["reject"]}
    for row in rows:
        if row["reject"]:
            assert metadata[row["id"]]["text"] is None
        else:
            text = texts[row["id"]]
            assert_matches(metadata.get(row["id"], text) | {"text": text["text"]}, row)


def test_rejects_give_their_line_and_raw_record(formats, read_file):
    rejects = read_file(formats / "damaged.csv").rejects
    assert [reject["position"] for reject in rejects] == [3, 4, 6, 8]
    assert rejects[1]["raw"] == "7003,yesterday,wold_scalp3,$PINS breaking out"
    assert rejects[2]["raw"].endswith(r"$ETSY \xff\xfe\x81 fees again")


def test_rounded_ids_give_one_warning(formats, read_file):
    [warning] = read_file(formats / "excel_semicolon.csv").warnings
    assert "excel_semicolon.csv" in warning and "1,77999E+18" in warning


@pytest.mark.parametrize(
    ("file", "shape", "text"),
    [
        ("x_v1/2019-10-24", "X v1.1", "full_text"),
        ("stocktwits_page.json", "StockTwits API", "body"),
        ("twarc.csv", "twarc CSV", "text"),
        ("excel_semicolon.csv", "CSV", "Message"),
        ("posts.xlsx", "Excel workbook", "Text"),
        ("posts.txt", "plain text", None),
    ],
)
def test_describe_names_the_shape_and_columns(formats, file, shape, text):
    layout = describe(formats / file, ReadOptions())
    assert (layout.shape, layout.columns.get("text")) == (shape, text)


@pytest.mark.parametrize(
    ("file", "posts", "tagged"),
    [
        ("stocktwits.csv.gz", 75_776, 28_190),
        ("tweets.jsonl.gz", 71_831, 0),
        ("mixed.parquet", 175_748, 32_488),
    ],
)
def test_real_archives_need_no_options(public_data, read_file, file, posts, tagged):
    path = public_data / "archive" / file
    reading = read_file(path)
    assert (len(reading.posts), reading.rejects) == (posts, [])
    assert sum(map(bool, reading["tag"])) == tagged
    assert set(reading["time_basis"]) - {None} == {"exact"}
