"""Tweets exported by twarc-csv."""

import pyarrow.compute as pc

from moodgraph.pipeline.readers.shapes import Fields, TableShape


def _restore_newlines(fields: Fields) -> Fields:
    return fields | {"text": pc.replace_substring(fields["text"], "\\n", "\n")}


CSV = TableShape(
    "twarc CSV",
    "twitter",
    lambda names: (
        "text" in names and any(name.startswith(("__twarc", "referenced_tweets.")) for name in names)
    ),
    {
        "text": "text",
        "id": "id",
        "time": "created_at",
        "author": "author.username",
        "author_id": "author_id",
        "reply_to": "referenced_tweets.replied_to.id",
        "repost_of": "referenced_tweets.retweeted.id",
    },
    _restore_newlines,
)
