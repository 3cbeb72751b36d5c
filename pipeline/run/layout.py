"""Where a run keeps each thing, and how a file gets there whole."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from moodgraph.pipeline.records import REJECT_SCHEMA

REJECTED_SCHEMA = REJECT_SCHEMA.insert(0, pa.field("source", pa.string()))


def file_name(addition: int, shard: int | None = None) -> str:
    """The name of an addition's file, or of one of its shards. Names sort in input order."""
    return f"{addition:06}.parquet" if shard is None else f"{addition:06}-{shard:06}.parquet"


@dataclass(frozen=True)
class Layout:
    """The paths of a run. A shard has one name in `ingested`, `posts` and `rejected`."""

    root: Path

    @property
    def manifest(self) -> Path:
        return self.root / "run.json"

    @property
    def lock(self) -> Path:
        return self.root / ".moodgraph-lock"

    @property
    def posts(self) -> Path:
        return self.root / "posts"

    @property
    def rejected(self) -> Path:
        return self.root / "rejected"

    @property
    def ingested(self) -> Path:
        return self.root / "ingested"

    @property
    def unjoined(self) -> Path:
        return self.root / "unjoined"

    @property
    def scratch(self) -> Path:
        return self.root / ".moodgraph-scratch"

    def started_mark(self, shard: str) -> Path:
        """Exists from a worker's start on a shard until its end, so it outlives only a failure."""
        return self.scratch / f"{shard}.started"

    @contextmanager
    def publish(self, path: Path) -> Iterator[BinaryIO]:
        """A file that appears at `path` whole, or not at all."""
        draft = self.scratch / secrets.token_hex(8)
        try:
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            path.parent.mkdir(exist_ok=True)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def publish_parquet(
        self, path: Path, schema: pa.Schema, parts: Iterable[pa.Table | pa.RecordBatch]
    ) -> None:
        with self.publish(path) as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
            for part in parts:
                writer.write(part)
