"""CSV and its kin. A damaged row costs that row alone: reading starts again on the line after it."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

from moodgraph.pipeline.readers.dialects import Dialect
from moodgraph.pipeline.readers.limits import MAX_RECORD_CHARS, MAX_TEXT_CHARS
from moodgraph.pipeline.readers.options import ReadOptions
from moodgraph.pipeline.readers.source import Chunk, Reject, Source
from moodgraph.pipeline.readers.tables import Table
from moodgraph.pipeline.readers.text_file import CUT, TextFile, is_marked, reject_text, split_lines

_MAX_QUOTED_CHARS = 4 * MAX_TEXT_CHARS  # A quote still open after this many was never closed.
_UNCLOSED = "a quote is not closed, or text follows the closing quote"


def open_delimited(file: TextFile, dialect: Dialect, options: ReadOptions) -> Source:
    csv.field_size_limit(2 * MAX_RECORD_CHARS)
    table = Table("TSV" if dialect.separator == "\t" else "CSV", dialect.header, options)
    return Source(table.layout, lambda: _chunks(file, dialect, table))


def _chunks(file: TextFile, dialect: Dialect, table: Table) -> Iterator[Chunk]:
    blocks = file.blocks()
    text: str | None = next(blocks)
    offset, start = 0, dialect.header_end
    for following in chain(blocks, [None]):
        block = _Block(
            dialect, table, split_lines(text or ""), offset, following is None, is_marked(text or "")
        )
        end = block.parse(start)
        yield block.chunk()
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
            self._take_unquoted(start)
            start += 1
        return start

    def chunk(self) -> Chunk:
        positions = [self.offset + 1 + start for start in self.starts]
        chunk = self.table.chunk_of_rows(positions, self.rows, self._raw)
        chunk.rejects += self.rejects
        chunk.skipped["not_a_post"] += self.headers
        return chunk

    def _reader(self, start: int) -> "csv.Reader":
        return csv.reader(
            map(self.lines.__getitem__, range(start, len(self.lines))),
            delimiter=self.dialect.separator,
            quoting=csv.QUOTE_MINIMAL if self.dialect.is_quoted else csv.QUOTE_NONE,
            skipinitialspace=self.dialect.has_padding,
            strict=True,
        )

    def _read_rows(self, first: int) -> tuple[int, bool]:
        """Read until a quote goes wrong. Returns its row's first line, and whether it is still open."""
        reader = self._reader(first)
        names, rows, starts = self.table.names, self.rows, self.starts
        # A row of the right width needs no more checks, unless its text is blank or repeats the header.
        width = -1 if self.has_marks or self.dialect.is_from_r else len(names)
        probe = names.index(self.table.columns.get("text") or names[-1])
        suspects = {"", names[probe], names[probe].lower(), names[probe].upper(), names[probe].title()}
        start = first
        try:
            for row in reader:
                end = first + reader.line_num
                if end - start > 1 and self._has_swallowed_rows(start, end, row):
                    return start, False
                if len(row) == width and row[probe].strip() not in suspects:
                    rows.append(row)
                    starts.append(start)
                elif row:
                    self._take(row, start, end)
                start = end
        except csv.Error as error:
            return start, "unexpected end" in str(error)
        return start, False

    def _take(self, row: list[str], start: int, end: int) -> None:
        width = len(self.table.names)
        raw = "".join(self.lines[start:end])
        if not "".join(row).strip():
            return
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

    def _has_swallowed_rows(self, start: int, end: int, row: list[str]) -> bool:
        """An unclosed quote pairs with a later stray one, and the rows between look like one long cell."""
        width, separator = len(self.table.names), self.dialect.separator
        if width == 1 or "".join(row).count(separator) < width - 1:
            return False
        # The last line of a true multi-line cell looks like a row if that cell comes first.
        last = end - ("\n" in row[0] or "\r" in row[0])
        return len(row) != width or any(self._is_row(line, row) for line in range(start + 1, last))

    def _is_cut_off(self, start: int) -> bool:
        """Whether the lines after an open quote are the rest of its cell, rather than rows."""
        model = self.rows[-1] if self.rows else self._split(start)
        has_key = self._key_index() is not None
        return not any(
            self._is_row(line, model) if has_key else len(self._split(line)) == len(self.table.names)
            for line in range(start + 1, len(self.lines))
        )

    def _is_row(self, line: int, model: list[str]) -> bool:
        """Whether a line has a row's width, and a time or id written as that of a known row."""
        index = self._key_index()
        cells = next(csv.reader([self.lines[line]], delimiter=self.dialect.separator), [])
        if index is None or len(cells) != len(self.table.names) or index >= len(model):
            return False
        pattern, known = (re.sub("[A-Za-z]+", "a", re.sub(r"\d+", "0", row[index])) for row in (cells, model))
        return "0" in pattern and pattern == known

    def _key_index(self) -> int | None:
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
