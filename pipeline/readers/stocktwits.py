"""StockTwits API pages and messages."""

from collections.abc import Iterator

from moodgraph.pipeline.readers.shapes import Json, JsonShape, Post, dig


def _is_message(record: Json) -> bool:
    if "body" not in record or dig(record, "user", "username") is None:
        return False
    return "created_at" in record and not record.keys().isdisjoint(
        ("entities", "symbols", "conversation", "mentioned_users", "source")
    )


def _recognises(record: Json) -> bool:
    is_page = "messages" in record and "cursor" in record
    is_response = dig(record, "response", "status") is not None and "text" not in record
    return _is_message(record) or is_page or is_response


def _posts(record: Json) -> Iterator[Post | None]:
    for message in record["messages"] if "messages" in record else [record.get("message", record)]:
        yield _post(message) if "body" in message else None


def _post(message: Json) -> Post:
    symbols = message.get("symbols")
    if isinstance(symbols, list):
        symbols = ",".join(symbol if isinstance(symbol, str) else symbol["symbol"] for symbol in symbols)
    return Post(
        message,
        id=message.get("id"),
        text=message["body"],
        time=message.get("created_at"),
        author=dig(message, "user", "username") or dig(message, "user", "id"),
        reply_to=dig(message, "conversation", "in_reply_to_message_id"),
        tag=dig(message, "entities", "sentiment", "basic") or dig(message, "sentiment", "class"),
        symbols=symbols,
    )


API = JsonShape(
    "StockTwits API",
    "stocktwits",
    {
        "text": "body",
        "id": "id",
        "time": "created_at",
        "author": "user.username",
        "ticker": "symbols",
        "tag": "entities.sentiment.basic",
    },
    _recognises,
    _posts,
)
