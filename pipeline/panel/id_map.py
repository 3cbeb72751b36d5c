"""The dated map from symbols to permanent ids, such as CRSP's PERMNO."""

import re
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import groupby, zip_longest

import pyarrow as pa
import pyarrow.compute as pc

from moodgraph.cashtags import symbol_of
from moodgraph.errors import MoodgraphError
from moodgraph.pipeline.panel.tables import Roles, find_columns, naming, read_rows, records
from moodgraph.pipeline.readers.options import DateOrder
from moodgraph.pipeline.readers.times import TimeParser, find_date_order
from moodgraph.pipeline.readers.values import clean_ids, present
from moodgraph.storage import Address

_ROLES: Roles = {
    "symbol": "symbol ticker tickersymbol tic tsymbol cashtag",
    "id": "permanentid permid permno lpermno gvkey permco figi cik isin cusip securityid firmid id",
    "start": "start startdate from fromdate datefrom validfrom effectivefrom effectivedate begin begindate "
    "firstdate namedt secinfostartdt linkdt since",
    "end": "end enddate to todate dateto validto effectiveto until validuntil thru through lastdate "
    "nameendt nameenddt secinfoenddt linkenddt",
    "share_class": "shareclass shrcls",
}
_SCHEMA = pa.schema(
    {
        "symbol": pa.string(),
        "permanent_id": pa.string(),
        "first_day": pa.date32(),
        "last_day": pa.date32(),
        "line": pa.int64(),
    }
)
_NO_DATE = r"(?i)^(\.[a-z]?|[BCE]|present|current|now)$"  # Stata and SAS, then people.
_A_DATE = re.compile(r"\d{1,4}[./-]\d\d?[./-]\d{2,4}.*|\d\d-?[A-Za-z]{3}-?\d{4}|(19|20)\d\d[01]\d[0-3]\d")


@dataclass
class _Entry:
    symbol: str
    permanent_id: str
    first_day: date
    last_day: date
    line: int
    share_class: str


def read_id_map(address: "Address | None") -> pa.Table:
    """On any day a symbol has one entry at most. Both days are inclusive."""
    entries: list[_Entry] = []
    if address is not None:
        with naming("--ids", address):
            entries = _entries(address)
            for mend in (_with_classes, _without_overlaps):
                entries.sort(key=lambda entry: (entry.symbol, entry.first_day))
                by_symbol = groupby(entries, lambda entry: entry.symbol)
                entries = [entry for _, history in by_symbol for entry in mend(list(history))]
    return pa.Table.from_pylist(list(map(vars, entries)), _SCHEMA)


def _entries(address: Address) -> list[_Entry]:
    rows = read_rows(address, _ROLES)
    header, columns = find_columns(rows, _ROLES)
    if not {"symbol", "id"} <= columns.keys():
        raise MoodgraphError("needs a header such as symbol,permanent_id,start,end; the dates are optional")
    found = dict(records(rows, header, columns))
    if not found:
        raise MoodgraphError("has no rows under its header")
    if not {"start", "end"} <= columns.keys():
        _refuse_unused_dates([rows[line - 1] for line in found], set(columns.values()))

    cells = {role: pa.array([record.get(role, "") for record in found.values()]) for role in _ROLES}
    ids, rounded = clean_ids(cells["id"])
    if rounded:
        raise MoodgraphError(f"a spreadsheet has rounded ids such as {rounded}; save that column as text")
    days = _dates(pa.concat_arrays([cells["start"], cells["end"]]))
    entries = []
    for (line, record), id_, first, last in zip(
        found.items(), ids.to_pylist(), days, days[len(found) :], strict=False
    ):
        if first and last and first > last:
            raise MoodgraphError(f"row {line} starts on {first}, after it ends")
        if record["symbol"] and id_:  # CRSP has spells with no ticker.
            symbol = symbol_of(re.sub(r"[/ ](?=[A-Za-z]$)", ".", record["symbol"]))
            share_class = record.get("share_class", "").upper()
            entries.append(_Entry(symbol, id_, first or date.min, last or date.max, line, share_class))
    if not entries:
        raise MoodgraphError("has no row with both a symbol and an id")
    return entries


def _refuse_unused_dates(rows: list[list[str]], used: set[int]) -> None:
    """A map whose dates were passed over would give a symbol its id for all time."""
    for column, cells in enumerate(zip_longest(*rows, fillvalue="")):
        dates = list(filter(_A_DATE.fullmatch, cells))
        # A few among other numbers are chance: a CUSIP can look like 20120518.
        if column not in used and len(dates) > sum(cell.isdigit() for cell in cells) / 2:
            raise MoodgraphError(
                f"has dates such as {dates[0]} in column {column + 1}; head them start and end"
            )


def _dates(column: pa.Array) -> list[date | None]:
    cells = present(pc.replace_substring_regex(column, _NO_DATE, ""))
    cells = pc.replace_substring_regex(cells, r"^(\d{4})-?(\d\d)-?(\d\d)(?:[ T].*)?$", r"\1-\2-\3")

    def date_order() -> DateOrder:
        try:
            return find_date_order([cells])
        except MoodgraphError:
            raise MoodgraphError(
                "its dates could be read in more than one order; write them as 2022-06-09"
            ) from None

    if cells.null_count == len(cells):
        return [None] * len(cells)
    days = TimeParser("UTC", date_order).parse(cells).instants.cast(pa.timestamp("us")).cast(pa.date32())
    if len(bad := cells.filter(pc.and_not(cells.is_valid(), days.is_valid()))):
        raise MoodgraphError(f"{bad[0].as_py()!r} is not a date; write it as 2022-06-09")
    return days.to_pylist()


def _with_classes(history: list[_Entry]) -> list[_Entry]:
    """CRSP lists both classes of Berkshire as BRK. Ids that share a symbol at one time take their class."""
    if len({entry.share_class for entry in history}) == 1:
        return history
    shared: set[str] = set()
    latest: dict[str, _Entry] = {}
    for entry in history:
        for other in latest.values():
            if other.permanent_id != entry.permanent_id and entry.first_day <= other.last_day:
                shared |= {entry.permanent_id, other.permanent_id}
        latest[entry.permanent_id] = entry
    return [
        replace(entry, symbol=f"{entry.symbol}.{entry.share_class}")
        if entry.permanent_id in shared and re.fullmatch("[A-Z]", entry.share_class)
        else entry
        for entry in history
    ]


def _without_overlaps(history: list[_Entry]) -> list[_Entry]:
    """Spells of one id are joined, and a spell with no end lasts until another id's begins."""
    kept = history[:1]
    for entry in history[1:]:
        before = kept[-1]
        if entry.first_day > before.last_day:
            kept.append(entry)
        elif entry.permanent_id == before.permanent_id:
            before.last_day = max(before.last_day, entry.last_day)
        elif before.last_day == date.max and entry.first_day > before.first_day:
            before.last_day = entry.first_day - timedelta(days=1)
            kept.append(entry)
        else:
            raise MoodgraphError(
                f"rows {before.line} and {entry.line} give {entry.symbol} both {before.permanent_id} and "
                f"{entry.permanent_id} on the same days. Drop one, or mend their dates, which are inclusive"
            )
    return kept
