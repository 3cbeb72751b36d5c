"""The spellings of ids, texts, tags and tickers, each brought to one. Every function takes a whole column."""

import html
import json
import re
from collections.abc import Callable, Sequence
from html.entities import html5
from typing import Any
from unicodedata import normalize

import pyarrow as pa
import pyarrow.compute as pc

from moodgraph.cashtags import symbol_of

NULL = pa.scalar(None, pa.string())
# What pandas, R, SQL and spreadsheets write for no value. In a text or a name, these are just words.
MISSING = (
    "",
    "NA",
    "N/A",
    "n/a",
    "#N/A",
    "<NA>",
    "NaN",
    "nan",
    "NaT",
    "None",
    "null",
    "NULL",
    "NIL",
    "\\N",
    "-",
    "character(0)",
    "set()",
)
_MISSING = pa.array(MISSING)
_EXACT_DIGITS = 15  # All that a float, and so a spreadsheet, keeps of a number.
_ENTITY = re.compile(r"&(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{2,32};)", re.ASCII)
_SURROGATE = re.compile("[\ud800-\udfff]")
_TAG = re.compile(r"""^\W*(bull|bear)(?:ish)?\W*$|["'](?:basic|class)["']: ?["'](bull|bear)""")
_SIGNED_TAGS = dict.fromkeys(["1", "1.0", "+1", "positive"], "bullish") | dict.fromkeys(
    ["-1", "-1.0", "negative"], "bearish"
)
_SYMBOL = re.compile(r"\^?[A-Z0-9][A-Z0-9._=/:&-]{0,19}")
_NO_SYMBOL = re.compile(r"([A-Z][a-z]+)+\.?|[a-z]{6,}|nan|(?i:none|null|other|inc|corp|ltd|plc)\.?")
_BETWEEN_SYMBOLS = re.compile(r"""[,;|\[\]{}()"']| - """)
_EXCHANGE = re.compile(r"\b(?:NASDAQ|NYSE|NYSEARCA|AMEX|OTC): ?|(?: [A-Z]{2})? Equity\b")
_HANDLE_IN_OBJECT = r"""(?s)^\{.*?["'](?:username|screen_name)["']: ?["']([^"']+).*"""
_SYMBOL_IN_OBJECT = re.compile(r"""["'](?:symbol|ticker|tag|text)["']: ?["']([^"']+)""")


def as_text(value: Any) -> str | None:
    """Any cell or JSON value as a string. A float too large to be exact shows its exponent."""
    if value is None or value != value:
        return None
    if isinstance(value, float) and value.is_integer():
        return str(int(value)) if abs(value) < 10**_EXACT_DIGITS else f"{value:.15e}"
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, bool | list | dict):
        try:
            value = json.dumps(value, ensure_ascii=False, default=str)
        except RecursionError:
            return None
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else str(value)


def strings(values: Sequence[Any]) -> pa.Array:
    try:
        return pa.array(values, pa.string())
    except (pa.ArrowException, UnicodeError):
        return pa.array(
            [str(value) if type(value) is int else as_text(value) for value in values], pa.string()
        )


def null_where(mask: pa.Array, column: pa.Array) -> pa.Array:
    return pc.if_else(mask, NULL, column)


def present(column: pa.Array) -> pa.Array:
    """Trimmed, and null where the cell says that there is no value."""
    column = pc.utf8_trim_whitespace(column)
    return null_where(pc.is_in(column, _MISSING), column)


def map_distinct(column: pa.Array, convert: Callable[[str], Any], to: pa.DataType) -> pa.Array:
    encoded = column.dictionary_encode()
    return pa.array(map(convert, encoded.dictionary.to_pylist()), to).take(encoded.indices)


def clean_ids(column: pa.Array) -> tuple[pa.Array, str | None]:
    """Ids to the last digit, null where digits were lost; and an example of the latter."""
    ids = present(column)
    rounded = None
    if not pc.all(pc.ascii_is_decimal(ids), min_count=0).as_py():
        ids = pc.replace_substring_regex(ids, r"""^(?:="(\d+)"|'(\d+)|(\d{1,15})[.,]0+)$""", r"\1\2\3")
        ids = null_where(pc.match_substring_regex(ids, r"^[\[{]"), ids)  # twint's `reply_to` lists users.
        rounded = pc.match_substring_regex(ids, r"^(\d([.,]\d+)?[eE]\+\d+|\d+\.0)$")
    # Shown in full, a rounded id ends in zeros. One such id is chance, but a column of them is not.
    is_long = pc.and_(pc.greater(pc.binary_length(ids), _EXACT_DIGITS + 2), pc.ascii_is_decimal(ids))
    if is_long.true_count > 1 and pc.all(pc.ends_with(ids.filter(is_long), "000")).as_py():
        rounded = is_long if rounded is None else pc.or_(rounded, is_long)
    if rounded is None or not rounded.true_count:
        return ids, None
    return null_where(rounded, ids), ids.filter(rounded)[0].as_py()


def clean_authors(column: pa.Array) -> pa.Array:
    authors = pc.utf8_trim_whitespace(column)
    if pc.ends_with(authors, ".0").true_count:  # A numeric user id, after pandas made it a float.
        authors = pc.replace_substring_regex(authors, r"^(\d+)\.0$", r"\1")
    if pc.starts_with(authors, "{").true_count:  # The API's whole user object, printed into one cell.
        authors = pc.replace_substring_regex(authors, _HANDLE_IN_OBJECT, r"\1")
    return null_where(pc.is_in(authors, pa.array(["", "[deleted]"])), authors)


def decode_entities(texts: pa.Array, where: pa.Array) -> pa.Array:
    """Only entities that end in a semicolon: `html.unescape` alone would break a link's `&copy=1`."""
    escaped = pc.and_(where, pc.match_substring_regex(texts, "&[#0-9A-Za-z]+;")).fill_null(False)
    decoded = [_ENTITY.sub(_character_of, text) for text in texts.filter(escaped).to_pylist()]
    return pc.replace_with_mask(texts, escaped, pa.array(decoded, pa.string()))


def _character_of(entity: re.Match[str]) -> str:
    return html5.get(entity[1]) or (html.unescape(entity[0]) if entity[1][0] == "#" else entity[0])


def clean_tags(column: pa.Array, accept_signs: bool) -> pa.Array:
    """`bullish`, `bearish` or null. Signs are more often a model's score, so they count only on request."""

    def tag_of(cell: str) -> str | None:
        cell = cell.strip().lower()
        if match := _TAG.search(cell):
            return f"{match[1] or match[2]}ish"
        return _SIGNED_TAGS.get(cell) if accept_signs else None

    return map_distinct(column, tag_of, pa.string())


def clean_symbols(column: pa.Array) -> pa.Array:
    """Lists of symbols, from `AAPL`, `$aapl $msft`, `['ZM', 'XOM']` or a list of StockTwits' objects."""
    return map_distinct(column, _symbols_in, pa.list_(pa.string()))


def cell_without_symbols(column: pa.Array) -> str | None:
    """An example of a cell that says something, but names no ticker."""
    cells = present(column).drop_null().unique().to_pylist()
    return next((cell for cell in cells if any(map(str.isalnum, cell)) and not _symbols_in(cell)), None)


def _symbols_in(cell: str) -> list[str]:
    if ":" in cell and "{" in cell:
        words = _SYMBOL_IN_OBJECT.findall(cell)
    elif cell.strip() in MISSING and cell.strip() != "NA":  # National Bank of Canada
        words = []
    else:
        items = map(str.split, _BETWEEN_SYMBOLS.split(_EXCHANGE.sub("", cell.removeprefix("c("))))
        words = [word for item in items if not _is_name(item) for word in item]
    symbols = (symbol_of(normalize("NFKC", word).rstrip(".")) for word in words)
    return list(dict.fromkeys(filter(_SYMBOL.fullmatch, symbols)))


def _is_name(words: list[str]) -> bool:
    """`Ford`, `TESLA INC`, `S&P 500` and `unknown`, as against `aapl`, `7203` and `AAPL MSFT`."""
    bare = [word for word in words if not word.startswith("$")]
    if len(bare) > 1:
        return not all(word.isupper() and not _NO_SYMBOL.fullmatch(word) for word in bare)
    return any(map(_NO_SYMBOL.fullmatch, bare))
