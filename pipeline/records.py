"""What every reader gives to ingest."""

from collections import Counter
from dataclasses import dataclass, field

import pyarrow as pa

# Columns named with `--keep` follow these, as strings.
RECORD_SCHEMA = pa.schema(
    {
        "position": pa.int64(),  # Line or row in the file, from 1. Posts of one API page share it.
        "id": pa.string(),  # Null where the file has no usable id.
        "platform": pa.string(),  # Null where the file doesn't say.
        "text": pa.string(),  # Null only in the metadata half of a split table.
        "created_at": pa.timestamp("us", "UTC"),
        "time_basis": pa.string(),
        "author": pa.string(),
        "tag": pa.string(),
        "reply_to": pa.string(),
        "repost_of": pa.string(),
        "symbols": pa.list_(pa.string()),  # From metadata, upper case, with no `$`.
        "symbols_replace_cashtags": pa.bool_(),  # A platform's own list, not a ticker column.
        "half": pa.string(),  # `text` or `metadata` in a split table, to be joined on id; else null.
    }
)
REJECT_SCHEMA = pa.schema(
    {"position": pa.int64(), "reason": pa.string(), "detail": pa.string(), "raw": pa.string()}
)


@dataclass
class Batch:
    """Consecutive records of one file. Each is a post, a reject or a count in `skipped`."""

    posts: pa.Table
    rejects: pa.Table
    skipped: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)
