"""What a user can say about input files."""

import io
from dataclasses import dataclass
from typing import Literal, get_args
from zoneinfo import ZoneInfo

from moodgraph.errors import MoodgraphError
from moodgraph.pipeline.records import RECORD_SCHEMA

DateOrder = Literal["day-first", "month-first", "year-first"]


@dataclass(frozen=True)
class ReadOptions:
    """Settles what a file leaves open. A column that is None is found by its name; "" means there is none."""

    text_column: str | None = None
    id_column: str | None = None
    time_column: str | None = None
    author_column: str | None = None
    ticker_column: str | None = None
    tag_column: str | None = None
    encoding: str | None = None
    timezone: str | None = None
    date_order: DateOrder | None = None
    keep: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "keep", tuple(dict.fromkeys(self.keep)))  # JSON gives back a list.
        if self.text_column == "":
            raise MoodgraphError("--text-column needs the name of a column")
        if self.date_order not in (None, *get_args(DateOrder)):
            raise MoodgraphError(
                f"--date-order is day-first, month-first or year-first, not {self.date_order!r}"
            )
        for name in self.keep:
            if name in RECORD_SCHEMA.names:
                raise MoodgraphError(f"--keep {name}: moodgraph has a column of that name; rename yours")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise MoodgraphError(f"--encoding {self.encoding} is unknown; try one such as cp1252") from None
        try:
            ZoneInfo(self.timezone or "UTC")
        except (KeyError, ValueError, OSError):
            raise MoodgraphError(
                f"--timezone {self.timezone} is unknown; use a name such as America/New_York"
            ) from None

    @property
    def named_columns(self) -> dict[str, str]:
        """The columns that the user named, by role."""
        named = {
            "text": self.text_column,
            "id": self.id_column,
            "time": self.time_column,
            "author": self.author_column,
            "ticker": self.ticker_column,
            "tag": self.tag_column,
        }
        return {role: name for role, name in named.items() if name is not None}
