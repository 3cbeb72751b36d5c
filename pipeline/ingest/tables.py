"""The shapes of a record on its way from a reader to a shard."""

import pyarrow as pa

from moodgraph.pipeline.records import RECORD_SCHEMA

# A record's ordinal is its file's number times this, plus its own number within the file.
ROWS_PER_FILE = 2**40


def kept_columns(count: int) -> list[str]:
    """Kept columns go by number until a row is written, since their own names could be anything."""
    return [f"kept_{number}" for number in range(1, count + 1)]


def staged_schema(kept: int) -> pa.Schema:
    origin = [("ordinal", pa.int64()), ("source", pa.string()), ("file_sha256", pa.string())]
    return pa.schema([*origin, *RECORD_SCHEMA, *((name, pa.string()) for name in kept_columns(kept))])


def shard_schema(kept: int) -> pa.Schema:
    fields = [field for field in staged_schema(kept) if field.name not in ("ordinal", "file_sha256", "half")]
    return pa.schema([("key", pa.binary()), *fields])
