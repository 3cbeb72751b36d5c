"""What holds for any input."""

import csv
import io
import json
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moodgraph.errors import MoodgraphError
from moodgraph.pipeline.readers import text_file

FORMATS = Path(__file__).parents[1] / "fixtures/formats"
SAMPLES = [
    path.read_bytes() for path in sorted(FORMATS.rglob("*")) if path.is_file() and path.stem != "expected"
]
REASONS = {"malformed", "bad_timestamp", "bad_encoding", "truncated", "too_large"}
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)

texts = st.text(st.sampled_from(list('ab1 ,;\t"\n\r$é🚀\u2028')), max_size=20)
times = st.datetimes(datetime(2005, 1, 1), datetime(2040, 1, 1), timezones=st.just(UTC))
posts = st.lists(st.tuples(st.integers(0, 10**17 - 1).map(str), times, texts), max_size=8)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["id", "text", "data"]), inner)
    ),
    max_leaves=5,
)


def as_table(rows, separator):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows([("id", "date", "text"), *rows])
    return out.getvalue()


def as_objects(rows):
    return [{"id": int(key), "date": str(time), "text": text} for key, time, text in rows]


WRITERS = [
    lambda rows: as_table(rows, ","),
    lambda rows: as_table(rows, "\t"),
    lambda rows: "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in as_objects(rows)),
    lambda rows: json.dumps(as_objects(rows), indent=1),
    lambda rows: json.dumps(as_objects(rows)),
]


@quick
@given(posts, st.sampled_from(WRITERS), st.integers(20, 400))
def test_what_is_written_is_read_back_wherever_the_blocks_end(read_content, rows, write, block_size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text_file, "BATCH_CHARS", block_size)
        reading = read_content(write(rows))
    expected = [row for row in rows if row[2].strip()]
    assert list(zip(reading["id"], reading["created_at"], reading["text"], strict=True)) == expected
    assert (reading.rejects, reading.skipped.total()) == ([], len(rows) - len(expected))


@quick
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["2024-03-18", "soon", "2024-03-18,x"]),
            st.sampled_from(["a", '"a', '"a,b"', " "]),
        )
    )
)
def test_each_line_of_a_damaged_table_is_counted_once(read_content, rows):
    lines = [f"{number},{time},{text}\n" for number, (time, text) in enumerate(rows)]
    reading = read_content("id,date,text\n0,2024-03-18,first\n" + "".join(lines) + "0,2024-03-18,last\n")
    assert len(reading.posts) + len(reading.rejects) + reading.skipped.total() == len(rows) + 2


def assert_read_or_refused(read_content, content):
    try:
        reading = read_content(content)
    except MoodgraphError as error:
        assert "input: " in str(error) and "\n" not in str(error)
    else:
        assert {reason for _, reason in reading.damage} <= REASONS
        assert all(post["half"] or post["text"].strip(" \n") for post in reading.posts)


@settings(quick, max_examples=400)
@given(
    st.sampled_from(SAMPLES), st.randoms(use_true_random=False), st.lists(st.binary(max_size=3), max_size=4)
)
def test_damaged_bytes_are_read_or_refused(read_content, sample, random, insertions):
    content = bytearray(sample)
    for insertion in [*insertions, random.choice([b'"', b"\n", b",", b"{", b"]", b"\xff"])]:
        start = random.randrange(len(content) + 1)
        content[start : start + random.choice([0, len(insertion), 40, 10_000])] = insertion
    assert_read_or_refused(read_content, bytes(content))


@settings(quick, max_examples=300)
@given(st.sampled_from([sample for sample in SAMPLES if sample.startswith(b'{"')]), json_values, st.data())
def test_a_value_of_the_wrong_type_is_read_or_refused(read_content, sample, value, data):
    lines = [line for line in sample.splitlines() if line]
    record = inner = json.loads(data.draw(st.sampled_from(lines)))
    while True:
        key = data.draw(st.sampled_from(list(inner) if isinstance(inner, dict) else range(len(inner))))
        if not (inner[key] and isinstance(inner[key], dict | list) and data.draw(st.booleans())):
            break
        inner = inner[key]
    inner[key] = value
    assert_read_or_refused(read_content, b"\n".join([json.dumps(record).encode(), *lines]))


@quick
@given(st.lists(st.text("0123456789 /.:-+,TZaMrPM", max_size=24), min_size=1, max_size=4))
def test_any_time_gives_a_post_or_a_reject(read_content, cells):
    reading = read_content(
        json.dumps([{"text": "a", "date": cell} for cell in cells]), date_order="day-first"
    )
    assert len(reading.posts) + len(reading.rejects) == len(cells)
