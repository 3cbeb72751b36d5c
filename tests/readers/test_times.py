import time

import pytest

from moodgraph.errors import MoodgraphError


def table(*cells):
    return "date,text\n" + "".join(f'"{cell}",a\n' for cell in cells)


@pytest.fixture(autouse=True)
def machine_far_from_utc():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "EST+11")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize("neighbours", [(), ("1 March 2020",)], ids=["alone", "among other spellings"])
@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-18T20:01:00.000Z",
        "2024-03-18 16:01:00-04:00",
        "2024-03-18 20:01:00 UTC",
        "2024-03-18 15:01:00 EST",
        "2024-03-18 4:01 PM ET",
        "2024-03-18 16:01:00 Eastern Daylight Time",
        "2024-03-18 15:01:00 Eastern Standard Time",
        "2024-03-18 20:01:00 GMT Standard Time",
        "2024-03-18 21:01:00 W. Europe Standard Time",
        "2024-03-18 20:01:00 Coordinated Universal Time",
        "2024-03-19 01:31:00 India Standard Time",
        "2024-03-19 07:01:00 AUS Eastern Daylight Time",
        "3/18/2024 1:01 PM Pacific Time",
        "2024-03-18 16:01:00 (Eastern Daylight Time)",
        "March 18, 2024 4:01 PM (EDT)",
        "Mon Mar 18 2024 17:01:00 GMT-0300 (Brasilia Standard Time)",
        "Mon Mar 18 20:01:00 +0000 2024",
        "Mon, 18 Mar 2024 20:01:00 GMT",
        "Mon Mar 18 2024 16:01:00 GMT-0400 (Eastern Daylight Time)",
        "Mar 18, 2024 · 8:01 PM UTC",
        "18/03/2024 21:01 +0100",
        "1710792060",
        "1710792060.0",
        "1710792060000",
        "1710792060000000",
        "1710792060000000000",
    ],
)
def test_a_time_with_a_zone_is_exact(read_content, cell, neighbours):
    reading = read_content(table(cell, *neighbours), timezone="Asia/Tokyo")
    assert (reading.times[0], reading["time_basis"][0]) == ("2024-03-18T20:01:00Z", "exact")


@pytest.mark.parametrize(
    "cell",
    [
        "3/18/2024 4:01 PM",
        "3/18/24 16:01",
        "18.03.2024 16.01",
        "2024-03-18 16:01:00",
        "2024/3/18 16:01",
        "March 18, 2024 at 4:01pm",
        "18-Mar-24 16:01",
        "20240318160100",
        "45369.667361111",
    ],
)
def test_a_time_with_no_zone_is_utc_until_one_is_named(read_content, cell):
    assumed, named = read_content(table(cell)), read_content(table(cell), timezone="America/New_York")
    assert (assumed.times, assumed["time_basis"]) == (["2024-03-18T16:01:00Z"], ["assumed_utc"])
    assert (named.times, named["time_basis"]) == (["2024-03-18T20:01:00Z"], ["exact"])


@pytest.mark.parametrize("cell", ["2024-03-18", "20240318", "18/3/2024", "March 18, 2024", "45369"])
def test_a_date_alone_keeps_its_day(read_content, cell):
    reading = read_content(table(cell), timezone="Asia/Tokyo")
    assert (reading.times, reading["time_basis"]) == (["2024-03-18T00:00:00Z"], ["date_only"])


@pytest.mark.parametrize(
    "cell",
    [
        "yesterday",
        "16:01",
        "March 2024",
        "Mar 18",
        "2024",
        "0",
        "1.71E+09",
        "2024-02-30",
        "13/13/2024",
        "Fri Feb 30 20:01:00 +0000 2024",
        "2024-03-18 16:01 XYZ",
        "2024-03-18 16:01 (XYZ)",
        "2024-03-18 16:01 SA Pacific Standard Time",
        "0001-01-01T00:00:00Z",
    ],
)
def test_a_time_is_never_guessed(read_content, cell):
    assert read_content(table(cell)).damage == [(2, "bad_timestamp")]


def test_a_missing_time_keeps_the_post(read_content):
    assert read_content(table("", "NaT", "NA")).times == [None] * 3


def test_a_column_of_clock_times_joins_the_dates(read_content):
    reading = read_content("Date,Time,Text\n3/18/2024,12:01 AM,a\n2024-03-19,,b\n")
    assert reading.times == ["2024-03-18T00:01:00Z", "2024-03-19T00:00:00Z"]
    assert reading["time_basis"] == ["assumed_utc", "date_only"]


def test_the_last_row_can_settle_the_order_of_day_and_month(read_content):
    content = table() + f"03/04/2024,{'a' * 1000}\n" * 2500 + "15/04/2024,b\n"
    assert read_content(content).times[0] == "2024-04-03T00:00:00Z"


@pytest.mark.parametrize("cells", [("03/04/2024", "05/04/2024"), ("03/04/2024", "13/04/2024", "04/13/2024")])
def test_an_open_order_of_day_and_month_takes_the_option(read_content, cells):
    with pytest.raises(MoodgraphError, match="--date-order"):
        read_content(table(*cells))
    assert read_content(table(*cells), date_order="month-first").times[0] == "2024-03-04T00:00:00Z"


def test_a_column_that_holds_no_times_is_refused(read_content):
    with pytest.raises(MoodgraphError, match=r"'soon'.*--time-column"):
        read_content(table(*["soon"] * 30))


def test_a_bare_number_for_a_clock_never_replaces_the_date(read_content):
    reading = read_content("date,time,text\n2024-03-18,143000,a\n2024-03-18,93000,b\n")
    assert (reading.times, reading.damage) == (["2024-03-18T14:30:00Z"], [(3, "bad_timestamp")])


def test_created_date_is_joined_to_created_time(read_content):
    reading = read_content("created_date,created_time,text\n2024-03-18,14:30:00,a\n")
    assert reading.times == ["2024-03-18T14:30:00Z"]


def test_a_short_year_may_be_in_the_last_century(read_content):
    assert read_content("date,text\n3/18/99,a\n3/18/00,b\n").times == [
        "1999-03-18T00:00:00Z",
        "2000-03-18T00:00:00Z",
    ]


@pytest.mark.parametrize(
    ("header", "hour"), [("Date (UTC)", 16), ("created_utc", 16), ("timeGMT", 16), ("Date (UTC-4)", 20)]
)
def test_a_header_that_names_utc_overrules_the_timezone(read_content, header, hour):
    reading = read_content(f"{header},text\n2024-03-18 16:01:00,a\n", timezone="America/New_York")
    assert reading.times == [f"2024-03-18T{hour}:01:00Z"]


@pytest.mark.parametrize("cell", ["24-03-18", "24-3-18 09:30"])
def test_a_short_year_that_could_be_at_either_end_takes_the_option(read_content, cell):
    with pytest.raises(MoodgraphError, match=f"{cell}.*--date-order.*year-first"):
        read_content(table(cell))
    assert read_content(table(cell), date_order="year-first").times[0].startswith("2024-03-18")
    assert read_content(table(cell), date_order="day-first").times[0].startswith("2018-03-24")


@pytest.mark.parametrize("mark", "/.")
def test_a_spreadsheets_short_year_is_last_unless_that_end_varies_more(read_content, mark):
    usual, doubtful = (
        cells.replace("/", mark).split() for cells in ("18/03/24 19/03/24", "24/03/18 24/03/19")
    )
    assert read_content(table(*usual)).times == ["2024-03-18T00:00:00Z", "2024-03-19T00:00:00Z"]
    with pytest.raises(MoodgraphError, match="year first or last"):
        read_content(table(*doubtful))


def test_a_day_that_equals_its_month_may_be_a_year(read_content):
    with pytest.raises(MoodgraphError, match="year first or last"):
        read_content(table("12-12-18"))
    assert read_content(table("12-12-18"), date_order="year-first").times == ["2012-12-18T00:00:00Z"]


@pytest.mark.parametrize("spelling", ["24-03-{:02}", "{:02}-03-24", "{:02}.03.24", "03/{:02}/24"])
def test_a_month_of_dates_shows_where_the_year_is(read_content, spelling):
    days = range(1, 29)
    reading = read_content(table(*map(spelling.format, days), "", "00-00-00"))
    assert reading.times == [*(f"2024-03-{day:02}T00:00:00Z" for day in days), None]
    assert reading.damage == [(31, "bad_timestamp")]


@pytest.mark.parametrize("other", ["5/03/24", "18/03/99", "18/03/2024"])
def test_one_date_can_show_that_the_year_is_last(read_content, other):
    assert read_content(table("18/03/24", other)).times[0] == "2024-03-18T00:00:00Z"
