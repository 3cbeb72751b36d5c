"""The NYU dump of StockTwits, whose text and metadata lie in separate tables."""

from collections.abc import Set

from moodgraph.pipeline.readers.shapes import TableShape

_FEATURES = {"message_id", "user_id", "created_at", "sentiment", "symbol_list"}
_THREAD = {"parent_message_id", "in_reply_to_message_id"}


def _is_derived(names: Set[str]) -> bool:
    """`symbols/`, `sentiments/` and `msg_info/` repeat what the other two tables say."""
    known = _FEATURES | {"sym_number", "symbol", "length", "important_words"}
    return (
        "message_id" in names and names <= known and not names.isdisjoint({"symbol_list", "important_words"})
    )


MESSAGES = TableShape(
    "NYU StockTwits text",
    "stocktwits",
    lambda names: names == {"message_id", "message_body"},
    {"id": "message_id", "text": "message_body"},
    half="text",
)
FEATURES = TableShape(
    "NYU StockTwits metadata",
    "stocktwits",
    lambda names: {"message_id", "in_reply_to_message_id"} <= names <= _FEATURES | _THREAD,
    {
        "id": "message_id",
        "time": "created_at",
        "author": "user_id",
        "tag": "sentiment",
        "symbols": "symbol_list",
        "reply_to": "in_reply_to_message_id",
    },
    half="metadata",
)
DERIVED = TableShape("NYU StockTwits index, with no posts", "stocktwits", _is_derived)
