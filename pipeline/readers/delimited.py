"""CSV and its kin. A damaged row costs that row alone: reading starts again on the line after it."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

from moodgraph.errors import MoodgraphError
from moodgraph.pipeline.readers.dialects import Dialect
from moodgraph.pipeline.readers.limits import MAX_RECORD_CHARS, MAX_TEXT_CHARS
from moodgraph.pipeline.readers.options import ReadOptions
from moodgraph.pipeline.readers.source import Chunk, Reject, Source
from moodgraph.pipeline.readers.tables import Table
from moodgraph.pipeline.readers.text_file import CUT, TextFile, is_marked, reject_text, split_lines

_MAX_QUOTED_CHARS = 4 * MAX_TEXT_CHARS  # A quote still open after this many was never closed.
_MAX_REREADS = 30  # Of each line, on average. More would make the time grow with the square of the size.
_UNCLOSED = "a quote is not closed, or text follows the closing quote"


def open_delimited(file: TextFile, dialect: Dialect, options: ReadOptions) -> Source:
    csv.field_size_limit(2 * MAX_RECORD_CHARS)
    table = Table("TSV" if dialect.separator == "\t" else "CSV", dialect.header, options)
    return Source(table.layout, lambda: _chunks(file, dialect, table))


def _chunks(file: TextFile, dialect: Dialect, table: Table) -> Iterator[Chunk]:
    blocks = file.blocks()
    text: str | None = next(blocks)
    offset, start, has_warned = 0, dialect.header_end, False
    for following in chain(blocks, [None]):
        block = _Block(
            dialect, table, split_lines(text or ""), offset, following is None, is_marked(text or "")
        )
        end = block.parse(start)
        chunk = block.chunk()
        if block.doubtful_line and not has_warned:
            has_warned = True
            chunk.warnings.append(
                f"the lines after line {block.doubtful_line} look like rows, but are read as its post; "
                "check that line for an unclosed quote"
            )
        yield chunk
        text, offset, start = "".join(block.lines[end:]) + (following or ""), offset + end, 0


@dataclass
class _Block:
    """Some lines of the file, and the records found in them."""

    dialect: Dialect
    table: Table
    lines: list[str]
    offset: int  # Lines of the file before these
    is_last: bool
    has_marks: bool
    rows: list[list[str]] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)
    headers: int = 0
    lines_reread: int = 0
    doubtful_line: int | None = None

    def parse(self, start: int) -> int:
        """Read records from a line on, and return where the one that runs into the next block begins."""
        if self.is_last and self.lines and CUT in self.lines[-1]:
            start = min(start, len(self.lines) - 1)  # A cut inside the header must be reported too.
        while start < len(self.lines):
            start, is_open = self._read_rows(start)
            if start == len(self.lines):
                break
            if is_open and not self.is_last and sum(map(len, self.lines[start:])) < _MAX_QUOTED_CHARS:
                break
            if is_open and self.is_last and self._is_cut_off(start):
                self._reject(start, len(self.lines), "the file ends inside a quoted field", "truncated")
                return len(self.lines)
            if self.lines_reread > _MAX_REREADS * len(self.lines):
                raise MoodgraphError(
                    f"from line {self.offset + 1 + start}, its quotes don't pair up; save it again"
                )
            self._take_unquoted(start)
            start += 1
        return start

    def chunk(self) -> Chunk:
        positions = [self.offset + 1 + start for start in self.starts]
        chunk = self.table.chunk_of_rows(positions, self.rows, self._raw)
        chunk.rejects += self.rejects
        chunk.skipped["not_a_post"] += self.headers
        return chunk

    def _reader(self, start: int) -> Any:
        return csv.reader(
            map(self.lines.__getitem__, range(start, len(self.lines))),
            delimiter=self.dialect.separator,
            quoting=csv.QUOTE_MINIMAL if self.dialect.is_quoted else csv.QUOTE_NONE,
            escapechar=self.dialect.escape if self.dialect.is_quoted else None,
            skipinitialspace=self.dialect.has_padding,
            strict=True,
        )

    def _read_rows(self, first: int) -> tuple[int, bool]:
        """Read until a quote goes wrong. Returns its row's first line, and whether it is still open."""
        reader = self._reader(first)
        names, rows, starts = self.table.names, self.rows, self.starts
        # A row of the right width needs no more checks, unless its text is blank or repeats the header.
        width = -1 if self.has_marks else len(names)
        name = self.table.columns.get("text") or names[-1]
        probe, suspects = names.index(name), {"", *names, name.lower(), name.title(), f"\ufeff{name}"}
        is_from_r = self.dialect.is_from_r
        start, is_open = first, False
        try:
            for row in reader:
                end = first + reader.line_num
                if end - start > 1:
                    if self._has_swallowed_rows(row):
                        break
                    if self.doubtful_line is None and self._may_be_rows(row, start, end):
                        self.doubtful_line = self.offset + 1 + start
                if (
                    len(row) == width
                    and row[probe].strip() not in suspects
                    and not (is_from_r and "NA" in row)
                ):
                    rows.append(row)
                    starts.append(start)
                elif row:
                    self._take(row, start, end)
                start = end
        except csv.Error as error:
            is_open = "unexpected end" in str(error)
        self.lines_reread += first + reader.line_num - start
        return start, is_open

    def _take(self, row: list[str], start: int, end: int) -> None:
        width = len(self.table.names)
        raw = "".join(self.lines[start:end])
        if not "".join(row).strip():
            return
        if not any(self.table.names[len(row) :]):  # The header ends in a separator, and this row doesn't.
            row += [""] * (width - len(row))
        if width == 1 and len(row) > 1 and end - start == 1:
            row = [raw.rstrip("\r\n")]
        if len(row) >= width and self.table.is_header(row) and CUT not in raw:
            self.headers += 1
        elif len(row) < width and not raw.endswith(("\n", "\r")):
            self._reject(start, end, "the file ends inside this row", "truncated")
        elif len(row) < width or "".join(row[width:]).strip() or is_marked(raw):
            self._reject(start, end, f"{len(row)} fields, where the header has {width}")
        else:
            is_bare = self.dialect.is_from_r and '"NA"' not in raw
            self.rows.append(["" if cell == "NA" else cell for cell in row] if is_bare else row)
            self.starts.append(start)

    def _take_unquoted(self, start: int) -> None:
        """A TSV, or a single column, may never have been quoted: then the quote is part of the text."""
        if self.dialect.separator == "\t" or len(self.table.names) == 1:
            self._take(self._split(start), start, start + 1)
        else:
            self._reject(start, start + 1, _UNCLOSED)

    def _has_swallowed_rows(self, row: list[str]) -> bool:
        """An unclosed quote pairs with a later stray one, and the rows between look like one long cell."""
        key, separator = self._key_index, self.dialect.separator
        if key is None or key >= len(row):
            return False
        models = [known[key] for known in (row, *self.rows[-1:])]
        for index, cell in enumerate(row):
            if separator in cell and "\n" in cell:
                lines = [line.split(separator) for line in cell.split("\n")[1:] if line.strip()]
                if key >= index:  # The stray quote cut the last line short, before its key.
                    lines = lines[:-1]
                if lines and all(
                    len(cells) > max(key, index) and any(_are_alike(cells[key], model) for model in models)
                    for cells in lines
                ):
                    return True
        return False

    def _may_be_rows(self, row: list[str], start: int, end: int) -> bool:
        """With no time or long id to know a row by, only the lines' widths hint at an unclosed quote."""
        key, width = self._key_index, len(self.table.names)
        if width == 1 or (key is not None and key < len(row) and _are_alike(row[key], row[key])):
            return False
        is_telling = width > 2 or end - start > 2  # Two lines with a comma each are common in posts.
        return is_telling and all(len(self._split(line)) == width for line in range(start, end))

    def _is_cut_off(self, start: int) -> bool:
        """Whether the lines after an open quote are the rest of its cell, rather than rows."""
        key = self._key_index
        return not any(
            len(cells) == len(self.table.names) and (key is None or "0" in _outline(cells[key]))
            for cells in map(self._split, range(start + 1, len(self.lines)))
        )

    @cached_property
    def _key_index(self) -> int | None:
        """The column by which a line is known for a row."""
        name = self.table.columns.get("time") or self.table.columns.get("id")
        return self.table.names.index(name) if name else None

    def _split(self, line: int) -> list[str]:
        return self.lines[line].rstrip("\r\n").split(self.dialect.separator)

    def _reject(self, start: int, end: int, detail: str, reason: str = "malformed") -> None:
        self.rejects.append(
            reject_text(self.offset + 1 + start, "".join(self.lines[start:end]), detail, reason)
        )

    def _raw(self, index: int) -> str:
        start = self.starts[index]
        reader = self._reader(start)
        try:
            is_whole = next(reader) == self.rows[index] or self.dialect.is_from_r
        except csv.Error:
            is_whole = False
        return "".join(self.lines[start : start + (reader.line_num if is_whole else 1)]).rstrip("\r\n")


def _are_alike(cell: str, model: str) -> bool:
    """Whether two times, or two ids, are written in the same way."""
    cell, model = cell.strip(), model.strip()
    if model.isdecimal():  # A line of a post may begin "5,000 shares".
        return cell.isdecimal() and len(cell) == len(model) > 3
    return "0" in _outline(cell) and _outline(cell) == _outline(model)


def _outline(cell: str) -> str:
    return re.sub("[A-Za-z]+", "a", re.sub(r"\d+", "0", cell))
