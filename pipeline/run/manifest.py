"""`run.json`. Later releases must read this, so a new field needs a default."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from moodgraph.errors import MoodgraphError
from moodgraph.pipeline.readers import ReadOptions
from moodgraph.pipeline.run.layout import file_name

FORMAT = "moodgraph run"
FORMAT_VERSION = 1


class Counts(msgspec.Struct, kw_only=True):
    """Every record read is written, pending, skipped or rejected. The last two go by reason."""

    read: int = 0
    written: int = 0
    pending: int = 0
    skipped: dict[str, int] = {}
    rejected: dict[str, int] = {}


class Input(msgspec.Struct, kw_only=True):
    """A file that was ingested, and where it was last seen."""

    source: str
    sha256: str
    path: str
    path_from_run: str
    stamp: str  # While this stays the same, the file isn't hashed again.
    incomplete: bool = False


class Addition(msgspec.Struct, kw_only=True):
    """What one command ingested. It is part of the run from the moment that `run.json` lists it."""

    number: int
    posts: int
    shard_size: int
    read: int
    skipped: dict[str, int]
    rejected: dict[str, int]
    warnings: list[str]
    inputs: list[Input]

    def shards(self) -> dict[str, int]:
        """Each shard's name and size. A run without posts has an empty one, so that `posts/` can be read."""
        starts = range(0, max(self.posts, self.number == 1), self.shard_size)
        return {
            file_name(self.number, shard): min(self.shard_size, self.posts - start)
            for shard, start in enumerate(starts, 1)
        }


class Settings(msgspec.Struct, kw_only=True):
    """All that changes results. A run keeps its settings for good."""

    model: str  # Its fingerprint.
    reading: ReadOptions


class Manifest(msgspec.Struct, kw_only=True):
    format: str = FORMAT
    format_version: int = FORMAT_VERSION
    complete: bool = False
    counts: Counts = msgspec.field(default_factory=Counts)
    settings: Settings
    additions: list[Addition] = []

    def inputs(self) -> list[Input]:
        return [file for addition in self.additions for file in addition.inputs]

    def to_json(self) -> bytes:
        return json.dumps(msgspec.to_builtins(self), indent=2).encode() + b"\n"


def read_manifest(path: Path) -> Manifest:
    try:
        fields = json.loads(path.read_bytes())
        if not isinstance(fields, dict) or fields.get("format") != FORMAT:
            raise ValueError("another program wrote it")
        if msgspec.convert(fields.get("format_version"), int) > FORMAT_VERSION:
            raise MoodgraphError(f"{path.parent} was made by a later release. Upgrade moodgraph to use it.")
        return msgspec.convert(fields, Manifest)
    except (ValueError, msgspec.ValidationError) as error:
        raise MoodgraphError(f"{path} doesn't describe a run ({error}). Choose another folder.") from error


def add_counts(by_reason: Iterable[Mapping[str, int]]) -> dict[str, int]:
    """The total for each reason. Unlike `+` on counters, this lets a count be taken back."""
    totals: Counter[str] = Counter()
    for counts in by_reason:
        totals.update(counts)
    return {reason: count for reason, count in sorted(totals.items()) if count}
