"""Whether text is a table, and if so its separator, its quoting and its header.

`csv.Sniffer` is misled by the punctuation in posts, so the separator is the one that reveals known names.
"""

import csv
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from moodgraph.errors import MoodgraphError
from moodgraph.pipeline.readers.columns import find_named, is_text_name
from moodgraph.pipeline.readers.options import ReadOptions
from moodgraph.pipeline.readers.tables import HEADER_SEARCH_ROWS, find_header
from moodgraph.pipeline.readers.text_file import split_lines

_SEPARATORS = ",;\t|"
_EXCEL_HINT = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*[\r\n]', re.IGNORECASE)
_NAME = re.compile(r"([^\W\d][\w .:()#/%-]{0,60})?")
_ID_OR_TIME = re.compile(r"\d[\d:./+ TZ-]*|\w{3} \w{3} \d\d [\d: +]+\w* \d{4}")
_LABEL = re.compile(r"positive|negative|neutral|bullish|bearish|-1|[012]", re.IGNORECASE)
_ESCAPED_QUOTE = re.compile(r'(?:^|[,;\t|])"[^"\n]*\\"\w', re.MULTILINE)
_DOUBLED_QUOTE = re.compile(r'""\w')
_QUOTED_CELL = re.compile(r'"([^"]|"")*"')


@dataclass(frozen=True)
class Dialect:
    separator: str
    header: list[str]
    header_end: int  # The lines up to here hold no records.
    is_quoted: bool
    escape: str | None  # Spark writes \" for a quote.
    has_padding: bool  # As in `a, b, "c"`
    is_from_r: bool  # R quotes every string, so a bare NA is a missing value.


@dataclass(frozen=True)
class _Trial:
    """The start of a file, split on one separator."""

    separator: str
    roles: int
    header: list[str]
    header_end: int
    is_first: bool  # Or set off from a title by a blank line
    has_text: bool
    rows: list[list[str]]

    @property
    def is_regular(self) -> bool:
        width = len(self.header)
        widths = Counter(map(len, self.rows))
        return width > 1 and widths[width] >= 0.7 * len(self.rows)

    @property
    def is_table(self) -> bool:
        if len(self.header) == 1:
            return self.is_first and self.has_text
        has_names = all(map(_NAME.fullmatch, self.header))
        has_rows = self.is_regular and bool(self.rows)
        return self.roles > 1 or has_names + has_rows + (self.is_first and self.roles) >= 2

    @property
    def lacks_header(self) -> bool:
        rows = [self.header, *(row for row in self.rows if len(row) == len(self.header))]
        has_data_column = any(
            all(map(_LABEL.fullmatch, column))
            or (
                all(map(_ID_OR_TIME.fullmatch, column))
                and (index == 0 or min(map(len, column)) > 4)  # Not $1,000
            )
            for index, column in enumerate(zip(*rows, strict=True))
        )
        return len(rows) > 1 and self.is_regular and has_data_column


def find_dialect(head: str, options: ReadOptions) -> Dialect | None:
    """None for text that is no table."""
    hint = _EXCEL_HINT.match(head)
    lines = split_lines(head)
    trials = [_try(lines, separator, bool(hint), options) for separator in (hint[1] if hint else _SEPARATORS)]
    tables = [trial for trial in trials if trial.is_table or hint]
    if not tables:
        if any(trial.lacks_header for trial in trials):
            raise MoodgraphError("is a table with no header; add a first line of names, such as id,date,text")
        return None
    best = max(tables, key=lambda trial: (trial.roles, trial.is_regular, len(trial.header)))
    header_line = lines[best.header_end - 1].rstrip("\r\n") if best.header_end else ""
    cells = header_line.split(best.separator)
    header = [name.strip().strip('"') for name in best.header]
    is_from_r = all(map(_QUOTED_CELL.fullmatch, cells))
    if is_from_r and best.rows and all(len(row) == len(header) + 1 for row in best.rows[:10]):
        header.insert(0, "")  # write.table has no header for its row names.
    return Dialect(
        best.separator,
        header,
        best.header_end,
        is_quoted=not (best.separator == "\t" and _is_unquoted(lines[best.header_end :], len(cells))),
        escape="\\" if _ESCAPED_QUOTE.search(head) and not _DOUBLED_QUOTE.search(head) else None,
        has_padding=len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:]),
        is_from_r=is_from_r,
    )


def _try(lines: list[str], separator: str, has_hint: bool, options: ReadOptions) -> _Trial:
    reader = csv.reader(lines[has_hint:], delimiter=separator)
    rows, ends = [], []
    with suppress(csv.Error):
        for row in islice((row for row in reader if "".join(row).strip()), HEADER_SEARCH_ROWS):
            rows.append(row)
            ends.append(reader.line_num + has_hint)
    if not rows:
        return _Trial(separator, 0, [], 0, True, False, [])
    index, roles = find_header(rows, options)
    has_text = any(
        is_text_name(name) or find_named([name], options.text_column or "") for name in rows[index]
    )
    is_first = index == 0 or (index < 3 and ends[index] - ends[index - 1] > 1)
    return _Trial(separator, roles, rows[index], ends[index], is_first, has_text, rows[index + 1 :])


def _is_unquoted(lines: list[str], width: int) -> bool:
    """A writer that quotes would have quoted every cell that holds a quote."""
    rows = [line.rstrip("\r\n").split("\t") for line in lines if line.strip("\r\n") and line[-1] in "\r\n"]
    has_bare_quote = any('"' in cell and not _QUOTED_CELL.fullmatch(cell) for row in rows for cell in row)
    return has_bare_quote and all(len(row) == width for row in rows)
