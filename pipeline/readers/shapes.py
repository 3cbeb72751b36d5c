"""What the file of a platform declares: how its records are recognised, and where a post lies in them."""

from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pyarrow as pa

Json = dict[str, Any]
Fields = dict[str, pa.Array]
REPLY_KEYS = ("comments", "replies")  # Where scrapers nest a post's thread.


class Post(NamedTuple):
    """A post's values as the platform spells them. They are cleaned later, a column at a time."""

    record: Json
    id: Any
    text: Any
    time: Any
    author: Any
    reply_to: Any = None
    repost_of: Any = None
    title: Any = None
    tag: Any = None
    symbols: Any = None


@dataclass(frozen=True, eq=False)
class JsonShape:
    name: str
    platform: str
    columns: Mapping[str, str]  # Shown to the user; `posts` does the reading.
    recognises: Callable[[Json], bool]
    posts: Callable[[Json], Iterable[Post | None]]  # None stands for a record that is not a post.


@dataclass(frozen=True)
class TableShape:
    name: str
    platform: str
    recognises: Callable[[Set[str]], bool]  # Given the column names, in lower case.
    columns: Mapping[str, str] = field(default_factory=dict)  # Empty if the table holds no posts.
    adjust: Callable[[Fields], Fields] = dict
    half: str | None = None


def dig(record: Any, *keys: str) -> Any:
    """A nested value, or None where the path ends early."""
    for key in keys:
        if type(record) is not dict:
            return None
        record = record.get(key)
    return record
