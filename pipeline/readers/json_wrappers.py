"""The records inside a JSON value: a list, a wrapper such as {"posts": [...]}, or a data frame."""

from collections.abc import Iterator
from typing import Any

from moodgraph.pipeline.readers.columns import is_text_name
from moodgraph.pipeline.readers.platforms import shape_of
from moodgraph.pipeline.readers.shapes import Json

WRAPPER_KEYS = frozenset(
    ["data", "posts", "messages", "tweets", "statuses", "submissions", "results", "items", "records", "rows"]
)
_MAX_WRAPPERS = 4


def unwrap(value: Any, depth: int = 0) -> Iterator[Any]:
    rows = None
    if type(value) is list and all(type(item) is dict for item in value[:1]):
        rows = value
    elif type(value) is dict and (inner := _frame_rows(value) or _wrapped_rows(value)) is not None:
        rows = None if shape_of(value) else inner  # A platform reads its own pages.
    if rows is None or depth == _MAX_WRAPPERS:
        yield value
    else:
        for row in rows:
            yield from unwrap(row, depth + 1)


def _frame_rows(value: Json) -> list[Any] | None:
    """The `split`, `columns` and `index` layouts of pandas' `to_json`, and a list for each column."""
    if type(value.get("columns")) is list and type(value.get("data")) is list:
        names = list(map(str, value["columns"]))
        return [dict(zip(names, row, strict=False)) if type(row) is list else row for row in value["data"]]
    first = next(iter(value.values()), None)
    if type(first) is list and all(
        type(cells) is list and len(cells) == len(first) for cells in value.values()
    ):
        rows = [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
        return rows if any(map(has_text, rows)) else None
    if type(first) is not dict or not all(type(item) is dict for item in value.values()):
        return None
    if all(map(str.isdigit, first)) and len(first) * len(value) <= 2 * sum(map(len, value.values())):
        return [{name: cells.get(key) for name, cells in value.items()} for key in first]
    return list(value.values()) if all(map(str.isdigit, value)) else None


def _wrapped_rows(value: Json, depth: int = 0) -> list[Any] | None:
    """Lists under other keys are a post's own, such as its hashtags, unless there is nothing beside them."""
    lists = {}
    for key in filter(WRAPPER_KEYS.__contains__, value):
        inner = value[key]
        if type(inner) is dict and depth < _MAX_WRAPPERS:
            inner = _wrapped_rows(inner, depth + 1)
        if _is_rows(inner) and (not has_text(value) or any(map(has_text, inner[:1]))):
            lists[key] = inner
    if lists:
        if _is_rows(value.get("comments")):
            lists["comments"] = value["comments"]
        rows = [row for inner in lists.values() for row in inner]
        is_post = any(_starts_thread(value, row) for row in rows[:1])
        return [{key: value[key] for key in value if key not in lists}, *rows] if is_post else rows
    if value and all(map(_is_rows, value.values())):
        return [row for rows in value.values() for row in rows]
    return None


def _starts_thread(value: Json, reply: Json) -> bool:
    """A first post has its replies' text key, and more of theirs. A wrapper may only have a title."""
    shared = {key: value[key] for key in reply if key in value and reply[key] and key != "title"}
    return len(shared) > 1 and has_text(shared)


def _is_rows(value: Any) -> bool:
    return type(value) is list and (not value or type(value[0]) is dict)


def has_text(record: Json) -> bool:
    return any(type(value) is str and is_text_name(name) for name, value in record.items())
