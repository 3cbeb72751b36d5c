"""Block lists and id maps, as people save them."""

from datetime import date

import pandas as pd
import pytest

from moodgraph.errors import MoodgraphError
from moodgraph.pipeline.panel.block_list import read_block_list
from moodgraph.pipeline.panel.id_map import read_id_map
from tests.panel.runs import post

MAP = [("FB", "13407", date(2012, 5, 18), date(2022, 6, 8)), ("META", "13407", date(2022, 6, 9), date.max)]


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "list.txt").write_bytes(text.encode(encoding))
        return tmp_path / "list.txt"

    return save


def spells(path):
    return [tuple(row.values()) for row in read_id_map(path).drop_columns("line").to_pylist()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "symbol,permanent_id,start,end\nFB,13407,2012-05-18,2022-06-08\nMETA,13407,2022-06-09,\n",
        'Ids, by hand\r\n\r\n Ticker ; PERMNO ; From ; To\r\n"$fb" ; 13407.0;18.05.2012;08.06.2022\r\n;;;\r\n'
        "META;13407;09.06.2022;NA\r\n",
        "sep=|\nPERMNO|NAMEDT|NAMEENDT|COMNAM|TICKER\n13407|20120518|20150101|FACEBOOK, INC|FB\n"
        "13407|20140101|20220608|FACEBOOK|FB\n13407|20220609|E|META|META\n10001|19251231|19600101|OLD|\n",
        "symbol\tid\tstart_date\tend_date\rFB\t13407\t18may2012\t08jun2022\rMETA\t13407\t09jun2022\t9999-12-31",
        "symbol,id,start,end\nFB,13407,5/18/2012,6/8/2022\nMETA,13407,6/9/2022\n",
    ],
)
def test_maps_read_alike(saved, text, encoding):
    assert spells(saved(text, encoding)) == MAP


@pytest.mark.parametrize(
    ("suffix", "method"), [("xlsx", "to_excel"), ("parquet", "to_parquet"), ("dta", "to_stata")]
)
def test_maps_in_binary_tables(tmp_path, suffix, method):
    days = {
        "namedt": pd.to_datetime(["2012-05-18", "2022-06-09"]),
        "nameendt": pd.to_datetime(["2022-06-08", None]),
    }
    getattr(pd.DataFrame({"ticker": ["FB", "META"], "permno": [13407.0] * 2, **days}), method)(
        tmp_path / f"a.{suffix}"
    )
    assert spells(tmp_path / f"a.{suffix}") == MAP


def test_ids_that_share_a_symbol_take_their_share_class(saved):
    crsp = (
        "PERMNO,NAMEDT,NAMEENDT,TICKER,SHRCLS\n17778,19761014,19960508,BRK,\n17778,19960509,20241231,BRK,A\n"
        "83443,19960509,20241231,BRK,B\n13407,20120518,20220608,FB,A\n10001,19900101,19991231,FB,\n"
    )
    assert [spell[:2] for spell in spells(saved(crsp))] == [
        ("BRK", "17778"),
        ("BRK.A", "17778"),
        ("BRK.B", "83443"),
        ("FB", "10001"),
        ("FB", "13407"),
    ]


def test_a_stata_map_that_is_cut_off_is_refused(tmp_path):
    pd.DataFrame({"ticker": ["FB"], "permno": [13407]}).to_stata(path := tmp_path / "ids.dta")
    path.write_bytes(path.read_bytes()[:5])
    with pytest.raises(MoodgraphError, match=r"--ids .*ids\.dta"):
        read_id_map(path)


def test_a_spell_with_no_end_lasts_until_the_symbol_is_reused(saved):
    assert spells(saved("symbol,id,start\nMETA,2,2022-06-09\nMETA,1,19251231\n")) == [
        ("META", "1", date(1925, 12, 31), date(2022, 6, 8)),
        ("META", "2", date(2022, 6, 9), date.max),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs a header"),
        ("FB,13407\n", "needs a header"),
        ("symbol,id\n", "no rows"),
        ("symbol,id\nBRK,1\nBRK,2\n", "rows 2 and 3 give BRK both 1 and 2"),
        ("symbol,id,start\nFB,1,03/04/2012\n", "more than one order"),
        ("symbol,id,start\nFB,1,soon\n", "'soon' is not a date"),
        ("symbol,id,start,end\nFB,1,2022-01-01,2012-01-01\n", "row 2 starts on 2022-01-01"),
        ("symbol,id,listed,gone\nFB,1,2012-05-18,2022-06-08\n", "head them start and end"),
        ("symbol,id,listed,gone\nFB,1,20120518,20220608\n", "head them start and end"),
        ("symbol,id,listed\nFB,1,18may2012\n", "head them start and end"),
        ("symbol,id\nFB,\nMETA,\n", "no row with both"),
        ("symbol,id\nFB,4.2959E+11\n", "rounded"),
        ('symbol,id\n"FB,1\nMETA,1\n', "unexpected end"),
    ],
)
def test_a_doubtful_map_is_refused(saved, text, message):
    with pytest.raises(MoodgraphError, match=f"--ids .*list.txt: .*{message}"):
        read_id_map(saved(text))


@pytest.mark.parametrize(
    "text",
    [
        "ann\nuser\n007\n",
        "\ufeff# Bots, by hand\r\n ann \r\n\r\nuser  # since May\r\n007",
        "Handle\nann\nuser\n007\n",
        "Blocked in March\nHandle\nann\nuser\n007\n",
        "ann, user, 007",
        "#bots, by hand\nann # spam, mostly\nuser\n007\n",
        "Handle\nann # spam\nuser\n007\n",
        'why;Screen Name\n"spam; mostly";ann\n;user\n;007\n',
    ],
)
def test_block_lists_read_alike(saved, text):
    assert read_block_list(saved(text))["author"].to_pylist() == ["ann", "user", "007"]


def test_a_block_list_that_cant_be_read_is_refused(saved, tmp_path):
    for path, message in [
        (saved("ann,spam\nbob,bot\n"), "headed author"),
        (tmp_path / "none", "No such file"),
    ]:
        with pytest.raises(MoodgraphError, match=message):
            read_block_list(path)
    with pytest.raises(MoodgraphError, match="CSV UTF-8"):
        read_block_list(saved("zoë\n", "cp1252"))


def test_blocking_ignores_case_and_prefixes_and_can_keep_to_a_platform(panel, saved):
    writers = [("ann", "reddit"), ("Bob", "twitter"), ("bob", "reddit"), ("cy", "reddit")]
    posts = [
        post("2024-03-04T15:00Z", f"{author} {site}", author=author, platform=site)
        for author, site in writers
    ]
    rows, summary = panel(posts, block=saved("author,platform\nu/ANN,\n@bob,X\n"))
    assert [row["symbol"] for row in rows] == ["bob reddit", "cy reddit"]
    assert (summary.left_out, summary.warnings) == ({"blocked": 2}, [])
    _, summary = panel(posts, block=saved(""))
    assert "No post" in summary.warnings[0]
