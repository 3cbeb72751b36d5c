"""One post a line."""

import re
from collections.abc import Iterator

import pyarrow as pa

from moodgraph.pipeline.readers.columns import find_columns, find_kept
from moodgraph.pipeline.readers.options import ReadOptions
from moodgraph.pipeline.readers.source import Chunk, Layout, Source
from moodgraph.pipeline.readers.text_file import TextFile, is_marked, reject_text, split_lines

# What a table of one column begins with, where the name is none of the usual ones.
_POSSIBLE_HEADER = re.compile(r'"?(\w{1,40}(?: [A-Z][a-z]{1,20})?)"?[\r\n]+.')


def open_plain_text(file: TextFile, options: ReadOptions) -> Source:
    if file.head.strip():  # A column that the user named is missing here, and must be reported.
        find_columns(["text"], options.named_columns)
        find_kept([], options.keep)
    return Source(Layout("plain text", {}), lambda: _chunks(file))


def _chunks(file: TextFile) -> Iterator[Chunk]:
    if name := _POSSIBLE_HEADER.match(file.head):
        yield Chunk(
            warnings=[f"{name[1]!r} is read as a post; if it is a header, name it with --text-column"]
        )
    position = 0
    for block in file.blocks():
        positions, texts, rejects = [], [], []
        lines = split_lines(block)
        for number, line in enumerate(lines, position + 1):
            if line.isspace():
                continue
            if is_marked(line):
                rejects.append(reject_text(number, line))
            else:
                positions.append(number)
                texts.append(line.rstrip("\r\n").removeprefix("\ufeff"))
        position += len(lines)
        yield Chunk(positions, {"text": pa.array(texts, pa.string())}, raw=texts.__getitem__, rejects=rejects)
