"""Posts in JSON values: in a platform's own shape, or else as the rows of a table with dotted names."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import pyarrow as pa

from moodgraph.errors import MoodgraphError
from moodgraph.pipeline.readers.columns import find_columns, find_kept, find_named, is_text_name
from moodgraph.pipeline.readers.json_values import Values, json_values
from moodgraph.pipeline.readers.json_wrappers import unwrap
from moodgraph.pipeline.readers.options import ReadOptions
from moodgraph.pipeline.readers.platforms import shape_of
from moodgraph.pipeline.readers.shapes import REPLY_KEYS, Json, JsonShape, Post, dig
from moodgraph.pipeline.readers.source import Chunk, Layout, Reject, Source
from moodgraph.pipeline.readers.text_file import TextFile
from moodgraph.pipeline.readers.values import as_text, strings

_SAMPLE_RECORDS = 200
_COLUMN_DEPTH = 5
_WRONG_TYPES = (AttributeError, LookupError, TypeError, RecursionError)


def open_json(file: TextFile, options: ReadOptions) -> Source:
    records = (record for _, record in chain.from_iterable(map(_records_in, json_values(file))))
    sample = [record for record in islice(records, _SAMPLE_RECORDS) if type(record) is dict]
    shapes = Counter(filter(None, map(shape_of, sample)))
    reader: _PlatformReader | _TableReader
    if shapes and (shapes.total() * 2 >= len(sample) or not _has_text_column(sample, options)):
        reader = _PlatformReader(shapes.most_common(1)[0][0], sample, options)
    else:
        reader = _TableReader(sample, options)
    return Source(reader.layout, lambda: _warning_once(map(reader.chunk, json_values(file))))


def _warning_once(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    given = set[str]()
    for chunk in chunks:
        chunk.warnings = [warning for warning in chunk.warnings if warning not in given]
        given.update(chunk.warnings)
        yield chunk


class _PlatformReader:
    def __init__(self, shape: JsonShape, sample: list[Json], options: ReadOptions) -> None:
        self._shape = shape
        self._unset = [role for role, name in options.named_columns.items() if not name]
        self._named: dict[str, str] = {}
        self._kept: dict[str, str] = {}
        if options.named_columns or options.keep:
            posts, *_ = self._posts(list(enumerate(sample)))
            names = _names(_flatten(post.record) for post in posts)
            # Names meant for the tables among the inputs need not fit a platform's own files.
            found = {role: find_named(names, name) for role, name in options.named_columns.items() if name}
            self._named = {
                role: name for role, name in found.items() if name and not _is_usual(shape, role, name)
            }
            self._kept = find_kept(names, options.keep) if posts else {}
        self.layout = Layout(shape.name, {**shape.columns, **self._named})

    def chunk(self, values: Values) -> Chunk:
        posts, platforms, chunk = self._posts(values)
        if not posts:
            return chunk
        records, *columns = zip(*posts, strict=True)
        chunk.fields = dict(zip(Post._fields[1:], map(strings, columns), strict=True))
        chunk.fields["platform"] = strings(platforms)
        chunk.warnings += _unread_replies(records, REPLY_KEYS)
        chunk.raw = lambda index: as_text(records[index]) or ""
        if self._named or self._kept:
            rows = list(map(_flatten, records))
            chunk.fields |= _pick(rows, self._named)
            chunk.kept = _pick(rows, self._kept)
        for role in self._unset:
            chunk.fields.pop("symbols" if role == "ticker" else role)
        return chunk

    def _posts(self, values: Values) -> tuple[list[Post], list[str], Chunk]:
        posts, platforms, positions = [], [], list[int]()
        chunk = Chunk(positions)
        usual = self._shape
        for position, value in values:
            is_usual = type(value) is dict and usual.recognises(value)
            for record in (value,) if is_usual else unwrap(value):
                if type(record) is not dict:
                    _set_aside(position, record, chunk)
                    continue
                shape = usual if is_usual else shape_of(record)
                try:
                    # A record that lacks the platform's optional keys may still be one of its posts.
                    found = tuple(shape.posts(record)) if shape else _try_posts(usual, record)
                except _WRONG_TYPES:
                    detail = f"not the shape of a {(shape or usual).name} record"
                    chunk.rejects.append(Reject(position, "malformed", detail, as_text(record) or ""))
                    continue
                for post in found:
                    if post is None:
                        chunk.skipped["not_a_post"] += 1
                    else:
                        posts.append(post)
                        positions.append(position)
                        platforms.append((shape or usual).platform)
        return posts, platforms, chunk


class _TableReader:
    def __init__(self, sample: list[Json], options: ReadOptions) -> None:
        self._options = options
        names = _names(map(_flatten, sample))
        self._columns = find_columns(names, options.named_columns) if names else {}
        self._kept = find_kept(names, options.keep) if names else {}
        self.layout = Layout("JSON", self._columns)

    def chunk(self, values: Values) -> Chunk:
        chunk = Chunk()
        found = []
        for position, record in _records_in(values):
            if type(record) is dict:
                found.append((position, record, _flatten(record)))
            else:
                _set_aside(position, record, chunk)
        names = _names(row for *_, row in found)
        columns = self._columns or (find_columns(names, self._options.named_columns) if names else {})
        if not columns:
            return chunk
        text = columns["text"]
        with suppress(MoodgraphError):  # An optional key may first appear far into the file.
            columns = find_columns(names, {"text": text} | self._options.named_columns) | columns
        for position, record, row in found:
            if type(row.get(text)) is list:
                chunk.rejects.append(
                    Reject(position, "malformed", "the text is a list", as_text(record) or "")
                )
        found = [entry for entry in found if type(entry[2].get(text)) is not list]
        if posts := [entry for entry in found if text in entry[2]]:
            chunk.positions, records, rows = zip(*posts, strict=True)
            chunk.fields, chunk.kept = _pick(rows, columns), _pick(rows, self._kept)
            chunk.raw = lambda index: as_text(records[index]) or ""
        if len(posts) < len(found):
            chunk.skipped["not_a_post"] += len(found) - len(posts)
            chunk.warnings.append(f"records with no key {text!r} are skipped as not posts")
        # With no platform to say so, these may be notes on a post rather than posts.
        keys = [name for name in names if name.rpartition(".")[2] in REPLY_KEYS]
        chunk.warnings += _unread_replies([row for *_, row in found], keys)
        return chunk


def _unread_replies(records: Sequence[Json], keys: Iterable[str]) -> Iterator[str]:
    """A warning for each key that lists replies which are not themselves among the records."""
    for key in keys:
        replies = [reply for record in records if type(record.get(key)) is list for reply in record[key]]
        read = set(map(id, records)) if replies else ()
        replies = [dig(reply, "data") or reply for reply in replies if dig(reply, "kind") != "more"]
        if any(type(reply) in (str, dict) and id(reply) not in read for reply in replies):
            yield f"replies listed under {key!r} are not read; to include them, save each as its own record"


def _records_in(values: Values) -> Values:
    return [(position, record) for position, value in values for record in unwrap(value)]


def _is_usual(shape: JsonShape, role: str, name: str) -> bool:
    """Naming a tweet's `text` must not lose the full text that lies elsewhere in it."""
    return name == shape.columns.get(role) or (role == "text" and is_text_name(name))


def _try_posts(shape: JsonShape, record: Json) -> Sequence[Post | None]:
    with suppress(*_WRONG_TYPES):
        return tuple(shape.posts(record)) or (None,)
    return (None,)


def _has_text_column(sample: list[Json], options: ReadOptions) -> bool:
    with suppress(MoodgraphError):
        return bool(
            find_columns(_names(_flatten(row) for row in sample if not shape_of(row)), options.named_columns)
        )
    return False


def _set_aside(position: int, value: Any, chunk: Chunk) -> None:
    if not isinstance(value, Reject):
        value = Reject(position, "malformed", "expected a JSON object", as_text(value) or "null")
    chunk.rejects.append(value)


def _flatten(record: Json, prefix: str = "", depth: int = 1) -> Json:
    if not prefix and dict not in map(type, record.values()):
        return record
    row = {}
    for key, value in record.items():
        if type(value) is dict and depth < _COLUMN_DEPTH:
            row.update(_flatten(value, f"{prefix}{key}.", depth + 1))
        else:
            row[prefix + key] = value
    return row


def _names(rows: Iterable[Json]) -> list[str]:
    names = dict.fromkeys(chain.from_iterable(rows))
    parents = {name.partition(".")[0] for name in names if "." in name}
    return [name for name in names if name not in parents]  # A null `user` beside `user.name` is no column.


def _pick(rows: Sequence[Json], columns: dict[str, str]) -> dict[str, pa.Array]:
    return {role: strings([row.get(name) for row in rows]) for role, name in columns.items()}
