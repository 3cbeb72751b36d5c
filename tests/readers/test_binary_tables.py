"""Parquet files and workbooks."""

import gzip
import io
from datetime import date, datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from moodgraph.errors import MoodgraphError


def parquet(columns, **options):
    out = io.BytesIO()
    pq.write_table(pa.table(columns), out, **options)
    return out.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(out := io.BytesIO())
    return out.getvalue()


def test_parquet_columns_of_any_type_are_read(read_content):
    columns = {
        "id": [12345678901.0, 1.8e18],
        "text": pa.array([b"a", b"b"]),
        "date": pa.array([datetime(2024, 3, 18, 16, 1), None], pa.timestamp("ns")),
        "user": [{"username": "ann"}, None],
        "likes": [3, None],
    }
    reading = read_content(parquet(columns), timezone="America/New_York", keep=("likes",))
    assert (reading["id"], reading["text"]) == (["12345678901", None], ["a", "b"])
    assert (reading["author"], reading["likes"]) == (["ann", None], ["3", None])
    assert reading.times == ["2024-03-18T20:01:00Z", None]


def test_parquet_rows_are_rejected_alone(read_content):
    texts = pa.array([b"a", b"\xff", b"c"]).view(pa.string())
    reading = read_content(parquet({"text": texts, "date": ["2024-03-18", "2024-03-18", "soon"]}))
    assert (reading["text"], reading.damage) == (["a"], [(2, "bad_encoding"), (3, "bad_timestamp")])
    assert reading.rejects[1]["raw"] == '{"text": "c", "date": "soon"}'


def test_parquet_that_repeats_one_huge_value_is_refused(read_content):
    texts = pa.DictionaryArray.from_arrays([0] * 100_000, ["a" * 900_000])
    with pytest.raises(MoodgraphError, match="expand"):
        read_content(parquet({"text": texts}, store_schema=False))


@pytest.mark.parametrize("file", ["posts.parquet", "posts.xlsx"])
def test_compressed_it_reads_the_same_and_cut_off_it_is_refused(formats, read_file, read_content, file):
    content = (formats / file).read_bytes()
    assert read_content(gzip.compress(content)).posts == read_file(formats / file).posts
    with pytest.raises(MoodgraphError, match=r"Parquet|workbook"):
        read_content(content[:-100])


def test_every_sheet_of_posts_is_read(read_content):
    header = ["Id", "Date", "Text"]
    content = workbook(
        Notes=[["Comment"], ["Collected in March"]],
        March=[["My posts"], [], header, [1, date(2024, 3, 18), "a"], [], header],
        April=[header, [1729138001886285671, datetime(2024, 4, 1), 42]],
    )
    reading = read_content(content)
    assert (reading["id"], reading["text"]) == (["1", None], ["a", "42"])
    assert reading["time_basis"] == ["date_only", "assumed_utc"]
    assert len(set(reading["position"])) == 2 and reading.skipped == {"not_a_post": 1}
    assert "'Notes'" in reading.warnings[0] and "rounded" in reading.warnings[1]
