"""Which column plays which role, by the names that people give them."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from moodgraph.errors import MoodgraphError

# Two text columns of one rank are ambiguous.
_TEXT_RANKS = (
    "full_text raw_content",
    "text body message tweet content selftext message_body message_text tweet_text tweet_body tweet_content"
    " post_text post_body post_content comment_text comment_body",
    "post comment msg twit sentence original raw_text tweets messages posts texto texte nachricht mensaje",
    "title headline post_title",
)
# For the other roles, the earliest name wins.
_NAMES = {
    "id": "id_str tweet_id message_id msg_id status_id comment_id twit_id id post_id submission_id uri",
    "time": "created_at created_utc tweet_created_at post_created_at created created_time created_date"
    " created_on date_created creation_date datetime timestamp posted_at published_at posted published"
    " post_date tweet_date date_posted date time timestamp_ms epoch utc ts datum fecha",
    "author": "screen_name user.screen_name user.username author.username username author_handle user_handle"
    " handle author.screen_name author user author_name user.user_name poster posted_by writer account"
    " twitter_handle autor",
    "author_id": "author_id user_id_str user_id did",
    "ticker": "ticker tickers symbol symbols symbol_list ticker_symbol stock_symbol stock_ticker stock stocks"
    " stock_name cashtag cashtags",
    # A `label` or a `stance` is mostly an annotator's or a model's, not the poster's own.
    "tag": "bear_bull_tag bull_bear entities.sentiment.basic sentiment.basic sentiment_tag user_sentiment"
    " sentiment entities.sentiment senti_label tag entities",
    "reply_to": "reply_to reply_to_id in_reply_to_status_id_str in_reply_to_status_id in_reply_to_message_id"
    " conversation.in_reply_to_message_id in_reply_to_tweet_id in_reply_to_id in_reply_to reply_to_status_id"
    " parent_id",
    "repost_of": "repost_of retweeted_status.id_str retweeted_status.id retweet_id retweet_status_id",
    "platform": "platform",
}
# Where no usual name is present, a single column that matches will do.
_LIKELY = {
    "text": re.compile(r"(?<!con)text$|(body|content)$|^textof"),
    "time": re.compile(
        r"(?<!up)(?<!candi)date$|^date|time(stamp)?(utc|gmt|et|est|ms)?$|created|(sent|posted)(at|on)"
    ),
}
_NOT_OF_THE_POST = re.compile(
    "user|author|account|profile|join|flair|edit|update|retriev|scrap|crawl|collect|fetch|quoted|retweeted|zone"
)


@lru_cache(4096)
def key_of(name: str) -> str:
    """One spelling for `Created At (UTC)`, `createdAt` and `created_at`."""
    return re.sub(r"\([^()]*\)|\[[^\[\]]*\]|[\W_]", "", name.casefold())


_TEXT_KEYS = [[key_of(name) for name in rank.split()] for rank in _TEXT_RANKS]
_KEYS = {role: [key_of(name) for name in names.split()] for role, names in _NAMES.items()}
_ROLE_OF_KEY = {key: role for role, keys in _KEYS.items() for key in keys} | {
    key: "text" for rank in _TEXT_KEYS for key in rank
}


def count_roles(names: Sequence[str], named: Mapping[str, str]) -> int:
    """How much a row looks like a header."""
    roles = _ROLE_OF_KEY | {key_of(name) or name: role for role, name in named.items() if name}
    return len({roles.get(key_of(name) or name) for name in names if len(name) < 200} - {None})


def is_text_name(name: str) -> bool:
    return _ROLE_OF_KEY.get(key_of(name[:200])) == "text"


def find_columns(names: Sequence[str], named: Mapping[str, str]) -> dict[str, str]:
    """The column for each role that has one. `named` are the user's own choices."""
    columns = {role: _require(names, name, f"--{role}-column") for role, name in named.items() if name}
    free = [name for name in names if name not in columns.values()]
    if "text" not in columns:
        columns["text"] = _find_text(free)
        free.remove(columns["text"])
    # In a nested record, `post.id` belongs with `post.text`.
    parent = "".join(columns["text"].rpartition(".")[:2])
    by_key = {key_of(name): name for name in reversed(free)}
    by_key |= {key_of(name.removeprefix(parent)): name for name in reversed(free) if name.startswith(parent)}
    by_key |= {name: name for name in free if name in _ROLE_OF_KEY}  # `id`, rather than a database's `_id`
    for role, keys in _KEYS.items():
        if role not in named and (name := next((by_key[key] for key in keys if key in by_key), None)):
            columns[role] = name
    if "time" not in named and "time" not in columns and (name := _only(_likely(free, "time"), "time")):
        columns["time"] = name
    if "author" in named:
        columns.pop("author_id", None)
    if key_of(columns.get("time", "")) in ("date", "postdate", "tweetdate") and "time" in by_key:
        columns["clock"] = by_key["time"]
    elif key_of(columns.get("time", "")) == "createdtime" and "createddate" in by_key:
        columns |= {"time": by_key["createddate"], "clock": columns["time"]}
    text_key = key_of(columns["text"].removeprefix(parent))
    is_body = text_key in ("body", "selftext", "text", "content") and "text" not in named
    is_comment = "parentid" in by_key or "commentid" in by_key  # Its title is its thread's.
    if is_body and "title" in by_key and by_key["title"].startswith(parent) and not is_comment:
        columns["title"] = by_key["title"]
    return columns


def find_kept(names: Sequence[str], keep: Sequence[str]) -> dict[str, str]:
    return {name: _require(names, name, "--keep") for name in keep}


def find_named(names: Collection[str], wanted: str) -> str | None:
    """The column that a user means, who may not match its case or spacing."""
    if wanted in names:
        return wanted
    return next((name for name in names if key_of(name) == key_of(wanted) != ""), None)


def _require(names: Sequence[str], wanted: str, option: str) -> str:
    if name := find_named(names, wanted):
        return name
    raise MoodgraphError(f"has no column {wanted!r} for {option}; its columns are {_listed(names)}")


def _find_text(names: Sequence[str]) -> str:
    ranks = [[name for name in names if key_of(name) in rank] for rank in _TEXT_KEYS]
    ranks.insert(-1, _likely(names, "text"))
    nested = [name for name in names if "." in name and not _NOT_OF_THE_POST.search(key_of(name))]
    ranks.append([name for name in nested if key_of(name.rpartition(".")[2]) in _TEXT_KEYS[1]])
    if name := _only(next(filter(None, ranks), []), "text"):
        return name
    raise MoodgraphError(f"has no usual text column among {_listed(names)}; name it with --text-column")


def _likely(names: Sequence[str], role: str) -> list[str]:
    keys = {name: key_of(name) for name in names}
    return [
        name for name, key in keys.items() if _LIKELY[role].search(key) and not _NOT_OF_THE_POST.search(key)
    ]


def _only(candidates: Sequence[str], role: str) -> str | None:
    if len(candidates) > 1:
        raise MoodgraphError(f"the {role} could be any of {_listed(candidates)}; choose with --{role}-column")
    return next(iter(candidates), None)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:30]) + ", ..." * (len(names) > 30) or "none"
