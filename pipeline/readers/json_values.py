"""The values in a JSON file: one a line, or in an array, or pretty-printed one after another."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import orjson

from moodgraph.errors import MoodgraphError
from moodgraph.pipeline.readers import x
from moodgraph.pipeline.readers.json_wrappers import WRAPPER_KEYS, has_text
from moodgraph.pipeline.readers.limits import BATCH_CHARS, MAX_NESTING, MAX_RECORD_CHARS
from moodgraph.pipeline.readers.source import Reject
from moodgraph.pipeline.readers.text_file import TextFile, is_marked, reject_text, split_lines

# Slower than orjson, but it takes NaN, lone surrogates and raw control characters.
_LENIENT = json.JSONDecoder(strict=False)
_OPENING = re.compile(r'\s*(\[\s*)?\{\s*["}]|\s*\[\s*(\[\s*[\[{"\d]|\]\s*$|"([^"\\]|\\.)*"\s*(,\s*"|\]\s*$))')
_PRETTY_OBJECT = re.compile(r'^ *\{\r?\n\s+"\w+" ?: ', re.MULTILINE)
_BETWEEN_OBJECTS = re.compile(r"[\s,\ufeff\x1e]*")
_BETWEEN_VALUES = re.compile(r"[\s,\[\]\ufeff]*")
_WRAPPED_LIST = re.compile(r'"(\w+)"\s*:\s*\[')
_TOO_DEEP = f"the JSON is nested about {MAX_NESTING:,} levels deep, or more"
_LINES_TO_TRY = 5
_LONGEST_TOKEN = 20  # An error this near the end may only mean that the text read so far stops there.

# A batch of values: each with the line that it starts on, and a reject in place of a damaged one.
Values = list[tuple[int, Any]]


def is_json(head: str) -> bool:
    return bool(_OPENING.match(head) or _PRETTY_OBJECT.search(head[:1024])) or _is_json_lines(head)


def json_values(file: TextFile) -> Iterator[Values]:
    return _lines(file) if _is_json_lines(file.head) else _Document(file).batches()


def _is_json_lines(head: str) -> bool:
    """The first line may be damaged, as when a file was split by size, or too long to see whole."""
    if head.lstrip().startswith("["):
        return False
    for line in head.lstrip().split("\n", _LINES_TO_TRY)[:_LINES_TO_TRY]:
        with suppress(ValueError, RecursionError):
            if line.startswith("{") and _LENIENT.decode(line):
                return True
    return False


def _lines(file: TextFile) -> Iterator[Values]:
    offset = 0
    for block in file.blocks():
        lines = split_lines(block)
        values: Values = []
        for position, line in enumerate(lines, offset + 1):
            if not line.isspace():
                try:
                    values.append((position, orjson.loads(line)))
                except orjson.JSONDecodeError:
                    values += [(position, value) for value in _odd_line(position, line)]
        offset += len(lines)
        yield values


def _odd_line(position: int, line: str) -> Iterator[Any]:
    """The values on a line that orjson refused. There may be several, where files were joined."""
    if is_marked(line):
        yield from _rescue(reject_text(position, line), line)
        return
    start = 0
    while (start := _skip(_BETWEEN_OBJECTS, line, start)) < len(line):
        try:
            value, end = _LENIENT.raw_decode(line, start)
            if not isinstance(value, dict | list):
                raise ValueError("expected an object")
        except RecursionError:
            yield reject_text(position, line[start:], _TOO_DEEP, "too_large")
            return
        except ValueError as error:
            reason = "malformed" if line.endswith(("\n", "\r")) else "truncated"
            yield from _rescue(reject_text(position, line[start:], _cause(error), reason), line[start:])
            return
        yield value
        start = end


def _rescue(reject: Reject, text: str) -> list[Any]:
    """The whole posts of a page or wrapper that was cut off, then the reject."""
    posts = []
    lists = (match for match in _WRAPPED_LIST.finditer(text) if match[1] in WRAPPER_KEYS)
    if reject.reason == "truncated" and (match := next(lists, None)):
        end = match.end()
        with suppress(ValueError, RecursionError):
            while True:
                start = _skip(_BETWEEN_OBJECTS, text, end)
                post, end = _LENIENT.raw_decode(text, start)
                # An X v2 tweet isn't whole without the end of its page, which holds authors and retweets.
                if type(post) is not dict or not has_text(post) or x.V2.recognises(post):
                    break
                raw = text[start:end]
                posts.append(reject_text(reject.position, raw) if is_marked(raw) else post)
    return [*posts, reject]


def _skip(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start


def _cause(error: ValueError) -> str:
    return f"not valid JSON: {getattr(error, 'msg', error)}"


class _Document:
    """Takes values off the front of the text. Brackets between them are passed over, so arrays stream."""

    def __init__(self, file: TextFile) -> None:
        self._blocks = file.blocks(whole_lines=False)
        self._text = ""
        self._at = 0
        self._line = 1
        self._open_arrays = 0
        self._indent: str | None = ""  # Of the value at hand, if it begins a line.
        self._first_type: type | None = None

    def batches(self) -> Iterator[Values]:
        values: Values = []
        size = 0
        while self._find_value():
            value, end = self._decode()
            record = self._as_record(value)
            found = _rescue(record, self._text[self._at : end]) if isinstance(record, Reject) else [record]
            values += [(self._line, each) for each in found]
            size += end - self._at
            self._move_to(end)
            if size > BATCH_CHARS:
                yield values
                values, size = [], 0
        if self._open_arrays > 0:
            values.append((self._line, Reject(self._line, "truncated", "the file ends inside an array", "")))
        yield values

    def _as_record(self, value: Any) -> Any:
        if self._open_arrays > 1 and not isinstance(value, dict | Reject):
            raise MoodgraphError("holds arrays of bare values; save each post as an object with named keys")
        self._first_type = self._first_type or type(value)
        return {"text": value} if type(value) is self._first_type is str else value

    def _find_value(self) -> bool:
        gap = "" if self._first_type else "\n"
        while True:
            end = _skip(_BETWEEN_VALUES, self._text, self._at)
            passed = self._text[self._at : end]
            self._open_arrays += passed.count("[") - passed.count("]")
            if self._open_arrays > MAX_NESTING:
                raise MoodgraphError(f"line {self._line}: {_TOO_DEEP}")
            gap = (gap + passed)[-200:]
            self._move_to(end)
            if self._at < len(self._text):
                _, newline, indent = gap.rpartition("\n")
                self._indent = indent.replace("[", "") if newline else None
                return True
            if not self._read_more():
                return False

    def _decode(self) -> tuple[Any, int]:
        while True:
            try:
                value, end = _LENIENT.raw_decode(self._text, self._at)
            except RecursionError:
                return self._give_up(_TOO_DEEP, "too_large")
            except ValueError as error:
                at = getattr(error, "pos", self._at)
                if "Unterminated" not in str(error) and len(self._text) - at > _LONGEST_TOKEN:
                    line = self._line + self._text.count("\n", self._at, at)
                    return self._give_up(f"{_cause(error)} on line {line}", "malformed")
                if len(self._text) - self._at > MAX_RECORD_CHARS:
                    raise MoodgraphError(
                        f"the JSON value on line {self._line} is over {MAX_RECORD_CHARS:,} characters; "
                        "save the posts as JSON lines or as one array"
                    ) from None
                if not self._read_more():
                    is_whole = "Unterminated" not in str(error) and self._text[at:].rstrip().endswith(
                        ("}", "]")
                    )
                    return self._give_up(_cause(error), "malformed" if is_whole else "truncated")
            else:
                raw = self._text[self._at : end]
                return reject_text(self._line, raw) if is_marked(raw) else value, end

    def _give_up(self, detail: str, reason: str) -> tuple[Reject, int]:
        """Reject up to the next object with this one's indent. Without one, the rest can't be read."""
        sibling = re.compile(rf"\n(?={re.escape(self._indent or '')}\{{)")
        while not (match := sibling.search(self._text, self._at)):
            if len(self._text) - self._at > MAX_RECORD_CHARS or not self._read_more():
                if not self._first_type and reason != "truncated":
                    raise MoodgraphError(detail)
                self._blocks, self._open_arrays = iter(()), 0
                rest = self._text[self._at :]
                return reject_text(self._line, rest, f"{detail}; nothing after it is read", "truncated"), len(
                    self._text
                )
        reason = "malformed" if reason == "truncated" else reason
        return reject_text(self._line, self._text[self._at : match.start()], detail, reason), match.start()

    def _read_more(self) -> bool:
        """Double the unread text, so that a large value is parsed only a few times."""
        unread = self._text[self._at :]
        room = MAX_RECORD_CHARS - len(unread)
        if blocks := list(islice(self._blocks, 1 + max(0, min(len(unread), room)) // BATCH_CHARS)):
            self._text, self._at = "".join([unread, *blocks]), 0
        return bool(blocks)

    def _move_to(self, index: int) -> None:
        self._line += self._text.count("\n", self._at, index)
        self._at = index
