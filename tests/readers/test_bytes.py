"""Compression, encodings and limits."""

import bz2
import gzip
import io
import lzma
import random
import zipfile

import pytest

from moodgraph.errors import MoodgraphError
from moodgraph.pipeline.readers.compression import zstd
from moodgraph.pipeline.readers.limits import MAX_RECORD_CHARS, MAX_TEXT_CHARS

COMPRESSORS = [gzip.compress, bz2.compress, lzma.compress, zstd.compress]
TABLE = "id,text\n1,café\n2,plain\n"


def zipped(**files):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_every_member_of_a_stream_is_read(read_content, compress):
    assert read_content(compress(TABLE.encode()) + compress(b"3,more\n"))["id"] == ["1", "2", "3"]


@pytest.mark.parametrize("compress", COMPRESSORS)
@pytest.mark.parametrize("line", ["{},more\n", '{{"id": {}, "text": "more"}}\n'])
def test_a_cut_off_stream_gives_its_whole_records(read_content, compress, line):
    header = "" if "text" in line else "id,text\n"
    first, second = ("".join(map(line.format, range(start, start + 500))) for start in (0, 500))
    tail = compress(second.encode())
    reading = read_content(compress((header + first).encode()) + tail[: len(tail) // 2])
    count = len(reading.posts)
    assert count >= 500 and reading["id"] == list(map(str, range(count)))
    assert set(reading["text"]) == {"more"} and [reason for _, reason in reading.damage] == ["truncated"]


def test_a_zip_is_read_if_it_holds_one_file(read_content):
    assert read_content(zipped(posts=TABLE))["text"] == ["café", "plain"]
    with pytest.raises(MoodgraphError, match="unpack"):
        read_content(zipped(one=TABLE, two=TABLE))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_another_encoding_takes_the_option(read_content, encoding):
    with pytest.raises(MoodgraphError, match="--encoding"):
        read_content(TABLE.encode(encoding))
    assert read_content(TABLE.encode(encoding), encoding=encoding)["text"] == ["café", "plain"]


def test_a_byte_order_mark_overrules_the_option(read_content):
    assert read_content(TABLE.encode("utf-8-sig"), encoding="cp1252")["text"] == ["café", "plain"]


def test_naming_utf8_rejects_the_records_that_are_not(read_content):
    assert read_content(TABLE.encode("cp1252"), encoding="utf-8").damage == [(2, "bad_encoding")]


def test_bad_bytes_in_a_one_line_array_cost_one_record(read_content):
    reading = read_content(b'[{"text": "\xff"}, {"text": "caf\xc3\xa9"}]')
    assert (reading["text"], reading.damage) == (["café"], [(1, "bad_encoding")])


@pytest.mark.parametrize("content", [b"", b"\n\n", b"[]", b"id,text\n", gzip.compress(b""), b'{"posts": []}'])
def test_an_empty_file_has_no_records(read_content, content):
    reading = read_content(content)
    assert (reading.posts, reading.rejects, reading.skipped) == ([], [], {})


@pytest.mark.parametrize(
    "content", [random.Random(0).randbytes(5000), b"<!DOCTYPE html>\n<p>Not found"], ids=range(2)
)
def test_another_kind_of_file_is_refused(read_content, content):
    with pytest.raises(MoodgraphError, match="is not CSV"):
        read_content(content)


@pytest.mark.parametrize("size", [MAX_TEXT_CHARS + 1, MAX_RECORD_CHARS + 2_000_000])
@pytest.mark.parametrize("line", ["{}\n", '{{"text": "{}"}}\n'])
def test_a_record_that_is_too_large_costs_that_record(read_content, size, line):
    reading = read_content("".join(map(line.format, ["a", "x" * size, "b"])))
    assert (reading["text"], reading.damage) == (["a", "b"], [(2, "too_large")])


@pytest.mark.parametrize("filling", [b"x", b"\n", b'{"text": "a"}\n'])
def test_a_file_that_expands_without_end_is_refused(read_content, filling):
    with pytest.raises(MoodgraphError, match="expands"):
        read_content(zstd.compress(filling * (10_000_000 // len(filling))) * 100)
