"""What CSV, workbooks and Parquet share: finding the header, and picking out the columns that matter."""

from collections import Counter
from collections.abc import Callable, Sequence

import pyarrow as pa

from moodgraph.errors import MoodgraphError
from moodgraph.pipeline.readers.columns import count_roles, find_columns, find_kept, find_named, key_of
from moodgraph.pipeline.readers.options import ReadOptions
from moodgraph.pipeline.readers.platforms import TABLE_SHAPES
from moodgraph.pipeline.readers.shapes import TableShape
from moodgraph.pipeline.readers.source import Chunk, Layout
from moodgraph.pipeline.readers.values import strings

HEADER_SEARCH_ROWS = 50
Row = Sequence[str]


def find_header(rows: Sequence[Row], options: ReadOptions) -> tuple[int, int]:
    """The index of the row with the most known column names, and how many it has. Above it is a title."""
    named = options.named_columns
    scores = [count_roles(row, named) for row in rows[:HEADER_SEARCH_ROWS]]
    best = max(scores, default=0)
    if not best:
        filled = [sum(map(bool, row)) for row in rows[:HEADER_SEARCH_ROWS]]
        return filled.index(max(filled)) if filled else 0, 0
    return scores.index(best), best


def _columns(names: Row, shape: TableShape | None, named: dict[str, str]) -> dict[str, str]:
    if shape is None:
        return find_columns(names, named)
    known = {role: found for role, name in shape.columns.items() if (found := find_named(names, name))}
    if shape.half or not shape.columns:
        return known
    # Users add columns of their own, such as a ticker, to a platform's table.
    usual = find_columns(names, {role: known[role] for role in ("text", "time") if role in known} | named)
    return usual | {role: name for role, name in known.items() if role not in named}


class Table:
    """A header, understood."""

    def __init__(self, container: str, header: Row, options: ReadOptions) -> None:
        self.names = names = [name.strip() for name in header]
        lowered = {name.lower() for name in names if name and not name.startswith("Unnamed: ")}
        self._shape = shape = next((shape for shape in TABLE_SHAPES if shape.recognises(lowered)), None)
        keep = options.keep
        self.columns = _columns(names, shape, options.named_columns)
        if shape and (shape.half or not shape.columns):  # A kept column may be in the other half.
            keep = tuple(name for name in keep if find_named(names, name))
        self._kept = find_kept(names, keep)
        self.layout = Layout(shape.name if shape else container, self.columns)
        self._keys = [key_of(name) for name in names]

    @property
    def used(self) -> list[str]:
        return list(dict.fromkeys([*self.columns.values(), *self._kept.values()]))

    def is_header(self, row: Row) -> bool:
        """Files joined by hand repeat their header."""
        if key_of(row[0][:200]) not in self._keys:
            return False
        keys = [key_of(cell[:200]) for cell in row[: len(self._keys)]]
        if keys != self._keys and sorted(keys) == sorted(self._keys):
            raise MoodgraphError(
                "repeats its header in another order; give the joined tables as separate files"
            )
        return keys == self._keys

    def chunk_of_rows(
        self, positions: Sequence[int], rows: Sequence[Row], raw: Callable[[int], str]
    ) -> Chunk:
        def column(name: str) -> pa.Array:
            index = self.names.index(name)
            return strings([row[index] for row in rows])

        return self.chunk(positions, column, raw)

    def chunk(
        self, positions: Sequence[int], column: Callable[[str], pa.Array], raw: Callable[[int], str]
    ) -> Chunk:
        if not self.columns:
            return Chunk(skipped=Counter(not_a_post=len(positions)))
        fields = {role: column(name) for role, name in self.columns.items()}
        fields = {
            role: cells if role == "time" else cells.cast(pa.string()) for role, cells in fields.items()
        }
        if shape := self._shape:
            fields = shape.adjust(fields)
            for role, constant in (("platform", shape.platform), ("half", shape.half)):
                fields[role] = pa.repeat(pa.scalar(constant, pa.string()), len(positions))
        kept = {name: column(found).cast(pa.string()) for name, found in self._kept.items()}
        return Chunk(positions, fields, kept, raw)
