"""What a container (CSV, JSON, Parquet, ...) gives, before any value is interpreted."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa


@dataclass(frozen=True)
class Layout:
    """What a file was recognised as, and the column that plays each role."""

    shape: str
    columns: dict[str, str]


class Reject(NamedTuple):
    position: int
    reason: str
    detail: str
    raw: str


@dataclass
class Chunk:
    """Consecutive records as the file spells them: one array for each role and each kept column."""

    positions: Sequence[int] = ()
    fields: dict[str, pa.Array] = field(default_factory=dict)
    kept: dict[str, pa.Array] = field(default_factory=dict)
    raw: Callable[[int], str] = str  # The record at an index, made only if it is rejected.
    rejects: list[Reject] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Source:
    """A recognised file. Each call of `chunks` reads it from the start."""

    layout: Layout
    chunks: Callable[[], Iterator[Chunk]]
