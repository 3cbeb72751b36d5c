"""From the many spellings of a time to an instant, and how far it can be trusted."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.compute as pc

from moodgraph.errors import MoodgraphError
from moodgraph.pipeline.readers.options import DateOrder
from moodgraph.pipeline.readers.values import NULL, present

INSTANT = pa.timestamp("us", "UTC")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_EXCEL_EPOCH = datetime(1899, 12, 30)
_EARLIEST, _LATEST = (pa.scalar(datetime(year, 1, 1, tzinfo=UTC), INSTANT) for year in (1971, 2200))
_NANOSECONDS_BY_DIGITS = {9: 10**9, 10: 10**9, 12: 10**6, 13: 10**6, 16: 1000, 19: 1}

_EITHER_ORDER = (
    r"^(?:[A-Za-z]+,? )?(?P<first>\d\d?)[./ -] ?(?P<second>\d\d?)[./ -] ?(?P<year>\d{4}|\d\d)(?:$|[ ,T])"
)
_DAY_AND_MONTH = re.compile(_EITHER_ORDER, re.ASCII)
_MAY_BE_YEAR_FIRST = r"^\D*\d\d\D+(0?[1-9]|1[0-2])\D+(0[1-9]|[12]\d|3[01])($|\D)"
_MOST_YEARS = 25  # A part of the dates that takes more values than this is the day.
_YEAR_FIRST = re.compile(r"(\d{4})[./-](\d\d?)[./-](\d\d?)(?:$|[ ,T])", re.ASCII)
_CLOCK = re.compile(r" ?(\d\d?)[:.](\d\d)(?:[:.](\d\d))?(?:\s?([AP])M)?", re.ASCII | re.IGNORECASE)
_NUMBER = re.compile(r"(\d+)(?:[.,]\d+)?", re.ASCII)
_X_TIME = r"^\w{3} \w{3} \d\d \d\d:\d\d:\d\d \+0000 \d{4}$"
_ZONE_HOURS: dict[str, float] = {"UTC": 0, "GMT": 0, "Z": 0, "z": 0}
_ZONE_HOURS |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7}
_ZONE_HOURS |= {"MDT": -6, "PST": -8, "PDT": -7, "BST": 1, "CET": 1, "CEST": 2, "JST": 9, "HKT": 8, "SGT": 8}
_ZONE_NAMES = {"ET": "America/New_York", "CT": "America/Chicago", "PT": "America/Los_Angeles"}
_ZONE_NAMES |= {"Eastern Time": "America/New_York", "Central Time": "America/Chicago"}
_ZONE_NAMES |= {"Pacific Time": "America/Los_Angeles"}
# Windows spells zones out, as "Eastern Daylight Time", and so does twint when it runs there.
_REGION_HOURS = {"Eastern": -5, "Central": -6, "Mountain": -7, "Pacific": -8, "GMT": 0, "W. Europe": 1}
_REGION_HOURS |= {"Romance": 1, "Central Europe": 1, "Central European": 1, "GTB": 2, "FLE": 2, "China": 8}
_REGION_HOURS |= {"Tokyo": 9, "Korea": 9, "AUS Eastern": 10}
_ZONE_HOURS |= {
    f"{region} {season} Time": hours + (season != "Standard")
    for region, hours in _REGION_HOURS.items()
    for season in ("Standard", "Daylight", "Summer")
} | {
    "Coordinated Universal Time": 0,
    "Greenwich Mean Time": 0,
    "British Summer Time": 1,
    "India Standard Time": 5.5,
}
_LONG_ZONE = re.compile(r"(.*\d(?: ?[AaPp][Mm])?) ([A-Za-z. ]+ Time)")
_ZONE_IN_BRACKETS = re.compile(r" \(([A-Z]{2,4}|[A-Za-z. ]+ Time)\)$")


class Times(NamedTuple):
    instants: pa.Array
    bases: pa.Array
    is_bad: pa.Array


class TimeParser:
    def __init__(self, zone: str | None, date_order: Callable[[], DateOrder]) -> None:
        self._zone = ZoneInfo(zone) if zone and zone != "UTC" else UTC
        self._basis_without_zone = "exact" if zone else "assumed_utc"
        self._date_order = cache(date_order)  # It reads the whole file, so it waits for a date that needs it.

    def parse(self, column: pa.Array) -> Times:
        if pa.types.is_timestamp(column.type):
            cells = column
            instants, bases = column.cast(INSTANT, safe=False), pa.scalar("exact")
        else:
            cells = present(column)
            instants, bases = self._parse_at_once(cells) or self._parse_each(cells)
        is_good = pc.and_(pc.greater(instants, _EARLIEST), pc.less(instants, _LATEST)).fill_null(False)
        return Times(instants, pc.if_else(is_good, bases, NULL), pc.and_not(cells.is_valid(), is_good))

    def _parse_at_once(self, cells: pa.Array) -> tuple[pa.Array, pa.Scalar] | None:
        """The spellings of large archives, which Arrow reads ten times as fast."""
        exact = pa.scalar("exact")
        if _all_match(cells, r"^\d{4}-[\d :.-]+ UTC$"):
            cells = pc.replace_substring(cells, " UTC", "Z")
        with suppress(pa.ArrowInvalid):
            cells.drop_null()[:1].cast(INSTANT)  # A cast that fails is slow, so one value goes first.
            return cells.cast(INSTANT), exact
        for digits in (10, 13, 16):
            if _all_match(cells, rf"^\d{{{digits}}}$"):
                scale = _NANOSECONDS_BY_DIGITS[digits] // 1000
                return pc.multiply(cells.cast(pa.int64()), scale).cast(INSTANT), exact
        with suppress(pa.ArrowInvalid):
            if _all_match(cells, _X_TIME):
                instants = pc.strptime(cells, "%a %b %d %H:%M:%S +0000 %Y", "us")
                days = pc.utf8_slice_codeunits(cells, 8, 10).cast(pa.int64())
                if pc.day(instants).equals(days):  # strptime turns 30 February into March.
                    return instants.cast(INSTANT), exact
            elif self._zone is UTC and _all_match(cells, r"^\d{4}-\d\d-\d\d[ T]\d\d:[\d:.]+$"):
                return cells.cast(pa.timestamp("us")).cast(INSTANT), pa.scalar(self._basis_without_zone)
        return None

    def _parse_each(self, cells: pa.Array) -> tuple[pa.Array, pa.Array]:
        distinct = cells.dictionary_encode()
        instants, bases = zip(*map(self._parse_one, distinct.dictionary.to_pylist()), strict=True)
        return (
            pa.array(instants, pa.int64()).cast(INSTANT).take(distinct.indices),
            pa.array(bases, pa.string()).take(distinct.indices),
        )

    def _parse_one(self, cell: str) -> tuple[int | None, str | None]:
        try:
            if len(cell) > 100:
                return None, None
            moment, has_clock = _from_number(cell) if _NUMBER.fullmatch(cell) else self._from_words(cell)
            if not has_clock:
                moment, basis = moment.replace(tzinfo=UTC), "date_only"
            elif moment.tzinfo is None:
                moment, basis = moment.replace(tzinfo=self._zone), self._basis_without_zone
            else:
                basis = "exact"
            return (moment - _EPOCH) // _MICROSECOND, basis
        except (ValueError, ArithmeticError):
            return None, None

    def _from_words(self, cell: str) -> tuple[datetime, bool]:
        if date := _DAY_AND_MONTH.match(cell):
            month, day, year = map(int, date.groups())
            order = self._date_order() if day != month or year < 100 else None
            if order == "day-first":
                day, month = month, day
            elif order == "year-first":
                year, month, day = month, day, year
            if year < 100:
                year += 1900 if year > 70 else 2000
            return _at(datetime(year, month, day), cell[date.end() :])
        with suppress(ValueError):
            return datetime.fromisoformat(cell), len(cell) > len("2024-03-18")
        if date := _YEAR_FIRST.match(cell):
            return _at(datetime(int(date[1]), int(date[2]), int(date[3])), cell[date.end() :])
        if not re.search("[A-Za-z]{3}", cell) or re.search(r"\d[./]\d\d?[./]\d", cell):
            raise ValueError("without the month's name, dateutil would guess the order")
        return _from_dateutil(cell)


def _all_match(cells: pa.Array, pattern: str) -> bool:
    return all(
        pc.all(pc.match_substring_regex(part, pattern)).as_py() is not False for part in (cells[:1], cells)
    )


def _from_number(cell: str) -> tuple[datetime, bool]:
    number = Decimal(cell.replace(",", "."))
    digits = str(int(number))
    if len(digits) == 5:  # A spreadsheet's count of days
        return _EXCEL_EPOCH + timedelta(seconds=round(number * 86400)), digits != cell
    if len(digits) in (8, 12, 14) and digits.startswith("20"):
        return datetime.strptime(digits.ljust(14, "0"), "%Y%m%d%H%M%S"), len(digits) > 8
    if len(digits) not in _NANOSECONDS_BY_DIGITS:
        raise ValueError("no epoch time has that many digits")
    return _EPOCH + int(number * _NANOSECONDS_BY_DIGITS[len(digits)]) // 1000 * _MICROSECOND, True


def _at(day: datetime, rest: str) -> tuple[datetime, bool]:
    if not rest:
        return day, False
    clock = _CLOCK.fullmatch(rest)
    if not clock or (clock[4] and int(clock[1]) > 12):
        return _from_dateutil(f"{day.date()} {rest}")
    hour = int(clock[1]) % 12 + 12 * (clock[4] in "Pp") if clock[4] else int(clock[1])
    return day.replace(hour=hour, minute=int(clock[2]), second=int(clock[3] or 0)), True


def _from_dateutil(cell: str) -> tuple[datetime, bool]:
    from dateutil import parser

    name = match[1] if (match := _ZONE_IN_BRACKETS.search(cell)) else None
    # dateutil reads GMT-0400 as POSIX does, with the sign turned round. JavaScript and people don't.
    cell = re.sub(r"\b(?:GMT|UTC) ?(?=[+-]\d)| \([A-Za-z. ]+\)$", "", cell.replace("·", " "))
    if match := _LONG_ZONE.fullmatch(cell):
        cell, name = match.groups()
    moment = parser.parse(cell, default=datetime(1, 1, 1), tzinfos=_zone_of)
    moment = moment.replace(tzinfo=moment.tzinfo or _zone_of(name, None))
    if moment.day == 1 or moment.month == 1 or moment.hour == 0:  # Written, or only the default?
        other = parser.parse(cell, default=datetime(1, 3, 3, 3), tzinfos=_zone_of)
        if other.date() != moment.date():
            raise ValueError("the date is not whole")
        return moment, other.hour == moment.hour
    return moment, True


def _zone_of(name: str | None, offset: int | None) -> tzinfo | None:
    """Given to dateutil, which would otherwise consult the machine's own zone."""
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name in _ZONE_HOURS:
        return timezone(timedelta(hours=_ZONE_HOURS[name]))
    if name in _ZONE_NAMES:
        return ZoneInfo(_ZONE_NAMES[name])
    if name:
        raise ValueError(f"unknown zone {name}")
    return None


def find_date_order(columns: Iterable[pa.Array]) -> DateOrder:
    """Whether a whole column of dates such as 03/04/2024 puts the day, the month or the year first."""
    examples: dict[DateOrder | None, str] = {}
    firsts, lasts = set[int](), set[int]()
    may_be_year_first, doubtful = True, None
    for column in columns:
        cells = present(column)
        parts = pc.extract_regex(cells, _EITHER_ORDER)
        first, second, last = (pc.struct_field(parts, index).cast(pa.int16()) for index in range(3))
        smaller, larger = pc.min_element_wise(first, second), pc.max_element_wise(first, second)
        is_date = pc.and_(pc.less_equal(smaller, 12), pc.less_equal(larger, 31))
        is_date = pc.and_(is_date, pc.greater(second, 0))  # A database's 00-00-00 shows no order.
        signs: dict[DateOrder | None, pa.Array] = {
            "day-first": pc.greater(first, 12),
            "month-first": pc.greater(second, 12),
            None: pc.not_equal(first, second),
        }
        for order, sign in signs.items():
            if len(found := cells.filter(pc.and_(is_date, sign))):
                examples.setdefault(order, found[0].as_py())
        if may_be_year_first := may_be_year_first and _all_match(cells.filter(is_date), _MAY_BE_YEAR_FIRST):
            firsts.update(first.filter(is_date).unique().to_pylist())
            lasts.update(last.filter(is_date).unique().to_pylist())
            doubtful = doubtful or next(iter(cells.filter(pc.and_(is_date, pc.not_equal(first, last)))), None)
    if may_be_year_first and doubtful:
        if len(lasts) > _MOST_YEARS >= len(firsts):
            return "year-first"
        # Spreadsheets write 18/03/24 and 18.03.24, and nearly nothing puts a short year first in those.
        is_usual = len(firsts) >= len(lasts) and not re.match(r"\D*\d+-", doubtful.as_py())
        if not (is_usual or len(firsts) > _MOST_YEARS >= len(lasts)):
            raise MoodgraphError(
                f"every date, such as {doubtful.as_py()!r}, could have its year first or last; "
                "choose with --date-order day-first, month-first or year-first"
            )
    orders = [order for order in examples if order]
    if len(orders) == 1 or not examples:
        return orders[0] if orders else "month-first"
    cause = (
        f"has dates both day first ({examples['day-first']!r}) and month first ({examples['month-first']!r})"
        if orders
        else f"every date, such as {examples[None]!r}, could be day first or month first"
    )
    raise MoodgraphError(f"{cause}; choose with --date-order day-first or month-first")
