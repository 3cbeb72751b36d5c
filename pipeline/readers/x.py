"""Tweets from the X API: v1.1 statuses, v2 pages and stream events, and tables made from them."""

from collections.abc import Iterator, Set

import pyarrow.compute as pc

from moodgraph.pipeline.readers.shapes import Fields, Json, JsonShape, Post, TableShape, dig
from moodgraph.pipeline.readers.values import null_where

_V1_NOTICES = ("delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect")
_V2_KEYS = ("edit_history_tweet_ids", "referenced_tweets", "note_tweet", "public_metrics")


# Where a flattened tweet's text may be whole, the best place first.
_LONG_TEXTS = {
    "long_original": "retweeted_status.extended_tweet.full_text",
    "full_original": "retweeted_status.full_text",
    "original": "retweeted_status.text",
    "long_text": "extended_tweet.full_text",
    "note": "note_tweet.text",
    "full_text": "full_text",
}


def _is_v1(record: Json) -> bool:
    if "text" in record or "full_text" in record:
        if "id_str" in record and "created_at" in record and type(record.get("user")) is dict:
            return True
        return type(record.get("retweeted_status") or record.get("extended_tweet")) is dict
    return len(record) == 1 and any(type(record.get(notice)) is dict for notice in _V1_NOTICES)


def _v1_posts(status: Json) -> tuple[Post | None]:
    if "text" not in status and "full_text" not in status:
        return (None,)
    original = status.get("retweeted_status")
    written = original or status
    extended = written.get("extended_tweet")
    user = status.get("user") or {}
    post = Post(
        status,
        status.get("id_str") or status.get("id"),
        (extended and extended.get("full_text")) or written.get("full_text") or written.get("text"),
        status.get("created_at") or status.get("timestamp_ms"),
        user.get("screen_name") or user.get("id_str") or user.get("id"),
        status.get("in_reply_to_status_id_str") or status.get("in_reply_to_status_id"),
        (original.get("id_str") or original.get("id")) if original else None,
    )
    return (post,)


def _is_v2_tweet(record: Json) -> bool:
    return "text" in record and "id" in record and not record.keys().isdisjoint(_V2_KEYS)


def _is_v2_error(record: Json) -> bool:
    return record.keys() == {"errors"} or record.keys() >= {"title", "detail", "type"}


def _is_v2(record: Json) -> bool:
    if _is_v2_error(record) or dig(record, "meta", "result_count") is not None:
        return True
    data = record.get("data")
    first = data[0] if data and type(data) is list else data
    if type(first) is not dict:
        return _is_v2_tweet(record)
    return _is_v2_tweet(first) or ("text" in first and "includes" in record)


def _v2_posts(page: Json) -> Iterator[Post | None]:
    if _is_v2_error(page):
        yield None
    tweets = page.get("data") or ([page] if "text" in page else [])
    users = {user["id"]: user for user in dig(page, "includes", "users") or ()}
    included = {tweet["id"]: tweet for tweet in dig(page, "includes", "tweets") or ()}
    for tweet in [tweets] if type(tweets) is dict else tweets:
        references = {reference["type"]: reference for reference in tweet.get("referenced_tweets") or ()}
        original = references.get("retweeted", {})  # twarc's flatten puts the original's text here.
        author = users.get(tweet.get("author_id")) or tweet.get("author")
        yield Post(
            tweet,
            id=tweet.get("id"),
            text=_v2_text(included.get(original.get("id"), original)) or _v2_text(tweet),
            time=tweet.get("created_at"),
            author=dig(author, "username") or tweet.get("username") or tweet.get("author_id"),
            reply_to=dig(references, "replied_to", "id"),
            repost_of=original.get("id"),
        )


def _v2_text(tweet: Json) -> str | None:
    return dig(tweet, "note_tweet", "text") or tweet.get("text")


def _is_table(names: Set[str]) -> bool:
    return "id" in names and any("." in name and name in names for name in _LONG_TEXTS.values())


def _with_longest_text(fields: Fields) -> Fields:
    texts = [fields[role] for role in (*_LONG_TEXTS, "text") if role in fields]
    return fields | {"text": pc.coalesce(*(null_where(pc.equal(text, ""), text) for text in texts))}


TABLE = TableShape(
    "X table",
    "twitter",
    _is_table,
    {
        "text": "text",
        **_LONG_TEXTS,
        "id": "id",
        "time": "created_at",
        "author": "user.screen_name",
        "author_id": "author_id",
        "reply_to": "in_reply_to_status_id_str",
        "repost_of": "retweeted_status.id_str",
    },
    _with_longest_text,
)
V1 = JsonShape(
    "X v1.1",
    "twitter",
    {"text": "full_text", "id": "id_str", "time": "created_at", "author": "user.screen_name"},
    _is_v1,
    _v1_posts,
)
V2 = JsonShape(
    "X v2",
    "twitter",
    {"text": "text", "id": "id", "time": "created_at", "author": "includes.users.username"},
    _is_v2,
    _v2_posts,
)
