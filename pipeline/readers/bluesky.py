"""Bluesky Jetstream events."""

from moodgraph.pipeline.readers.shapes import Json, JsonShape, Post, dig

_POSTS = "app.bsky.feed.post"


def _posts(event: Json) -> tuple[Post | None]:
    commit = event.get("commit") or {}
    if commit.get("collection") != _POSTS or commit.get("operation") != "create":
        return (None,)
    post = Post(
        event,
        id=f"at://{event['did']}/{_POSTS}/{commit['rkey']}",
        text=commit["record"].get("text"),
        time=event["time_us"],  # Authors can set `createdAt` to anything.
        author=event["did"],
        reply_to=dig(commit, "record", "reply", "parent", "uri"),
    )
    return (post,)


JETSTREAM = JsonShape(
    "Bluesky Jetstream",
    "bluesky",
    {"text": "commit.record.text", "id": "commit.rkey", "time": "time_us", "author": "did"},
    lambda event: "did" in event and "time_us" in event and "kind" in event,
    _posts,
)
