"""Reddit comments and submissions: dumps, API listings, and tables made from them."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import pyarrow.compute as pc

from moodgraph.errors import MoodgraphError
from moodgraph.pipeline.readers.columns import find_columns
from moodgraph.pipeline.readers.shapes import REPLY_KEYS, Fields, Json, JsonShape, Post, TableShape, dig

_COMMENT, _SUBMISSION = "t1_", "t3_"
_COLUMNS = {"id": "id", "time": "created_utc", "author": "author"}


def _recognises(record: Json) -> bool:
    if "created_utc" not in record:
        return record.get("kind") in ("Listing", "t1", "t3") and type(record.get("data")) is dict
    is_reddits = not record.keys().isdisjoint(("subreddit", "link_id", "selftext", "parent_id"))
    return is_reddits and ("body" in record or "title" in record) and "text" not in record


def _posts(record: Json) -> Iterator[Post | None]:
    if "created_utc" in record:
        yield from _thread(_post(record))
    elif record["kind"] == "Listing":
        for child in record["data"]["children"]:
            yield from _posts(child)
    elif record["kind"] in ("t1", "t3"):
        yield from _thread(_post(record["data"]))
    else:
        yield None


def _thread(post: Post) -> Iterator[Post | None]:
    """A post, then the comments nested in it: the API's listing, or a scraper's list."""
    yield post
    for key in REPLY_KEYS:
        replies: Any = post.record.get(key)
        if dig(replies, "kind") == "Listing":
            yield from _posts(replies)
        for reply in replies if type(replies) is list else ():
            if type(dig(reply, "data")) is dict and "kind" in reply:
                yield from _posts(reply)
            elif type(reply) is dict and (columns := _columns_of(tuple(reply))):
                cell = {role: reply[name] for role, name in columns.items()}.get
                full_name, parent = _full_name(_COMMENT, cell("id")), cell("reply_to") or post.id
                yield from _thread(Post(reply, full_name, cell("text"), cell("time"), cell("author"), parent))


@lru_cache(256)
def _columns_of(names: tuple[str, ...]) -> dict[str, str]:
    """Scrapers choose their own names for a comment's keys."""
    try:
        return find_columns(names, {"text": "body"} if "body" in names else {})
    except MoodgraphError:
        return {}


def _post(item: Json) -> Post:
    title = None if item.get("parent_id") else item.get("title")
    return Post(
        item,
        id=_full_name(_COMMENT if title is None else _SUBMISSION, item.get("id")),
        text=item.get("selftext") or item.get("body"),
        time=item["created_utc"],
        author=item.get("author"),
        reply_to=item.get("parent_id"),
        title=title,
    )


def _full_name(prefix: str, short_id: Any) -> str | None:
    """Replies name their parent with its prefix, so ids need it too."""
    return prefix + str(short_id).removeprefix(prefix) if short_id else None


def _with_full_names(prefix: str) -> Callable[[Fields], Fields]:
    return lambda fields: (
        fields
        | {
            role: pc.replace_substring_regex(ids, "^([0-9a-z]+)$", rf"{prefix}\1")
            for role, ids in fields.items()
            if role == "id"
        }
    )


DUMP = JsonShape("Reddit", "reddit", {"text": "body, or title and selftext", **_COLUMNS}, _recognises, _posts)
COMMENTS = TableShape(
    "Reddit comments",
    "reddit",
    lambda names: names >= {"id", "body", "created_utc", "parent_id"} and "title" not in names,
    {"text": "body", "reply_to": "parent_id", **_COLUMNS},
    _with_full_names(_COMMENT),
)
SUBMISSIONS = TableShape(
    "Reddit submissions",
    "reddit",
    lambda names: names >= {"id", "title", "selftext", "created_utc"} and "body" not in names,
    {"text": "selftext", "title": "title", **_COLUMNS},
    _with_full_names(_SUBMISSION),
)
