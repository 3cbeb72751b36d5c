"""Finding columns by name, and reading what is in them."""

import pytest

from moodgraph.errors import MoodgraphError
from moodgraph.pipeline.readers.columns import find_columns


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("Datetime,Tweet Id,Text,Username", {"time": "Datetime", "id": "Tweet Id", "author": "Username"}),
        ("_id,id,body,user.name,user.username", {"id": "id", "author": "user.username"}),
        ("user_created,date,text,full_text", {"time": "date", "text": "full_text"}),
        ("Message Text,Posted (UTC),updated_date", {"text": "Message Text", "time": "Posted (UTC)"}),
        ("cleanText,publishDate,context", {"text": "cleanText", "time": "publishDate"}),
        (
            "doc.id,doc.message,doc.user.id",
            {"text": "doc.message", "id": "doc.id", "author_id": "doc.user.id"},
        ),
    ],
)
def test_usual_names_are_found(names, expected):
    assert find_columns(names.split(","), {}).items() >= expected.items()


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("id,text,body\n1,a,b\n", {}, "'text', 'body'.*--text-column"),
        ("id,text,text\n1,a,b\n", {}, "--text-column"),
        ("foo,bar\n1,a\n", {}, "'foo', 'bar'.*--text-column"),
        ("text,start_date,end_date\na,,\n", {}, "--time-column"),
        ("id,text\n1,a\n", {"author_column": "who"}, "'who' for --author-column"),
        ("id,text\n1,a\n", {"keep": ("likes",)}, "'likes' for --keep"),
        ("just some words\n", {"text_column": "words"}, "--text-column"),
        ('{"foo": "a"}\n', {}, "--text-column"),
    ],
)
def test_an_unclear_column_names_the_file_and_the_option(read_content, content, options, message):
    with pytest.raises(MoodgraphError, match=f"input: .*{message}"):
        read_content(content, **options)


def test_options_name_columns_in_any_case(read_content):
    reading = read_content(
        "Ref,Said,When,Who,About,View,Likes,id\n9,hello,1710770460,ann,$brk-b,-1,007,1\n",
        text_column="said",
        id_column="ref",
        time_column="When",
        author_column="Who",
        ticker_column="About",
        tag_column="View",
        keep=("Likes",),
    )
    expected = {
        "id": "9",
        "text": "hello",
        "author": "ann",
        "symbols": ["BRK.B"],
        "tag": "bearish",
        "Likes": "007",
    }
    assert reading.posts[0].items() >= expected.items()
    assert reading.times == ["2024-03-18T14:01:00Z"]


def test_an_empty_option_leaves_a_column_out(read_content):
    assert read_content("id,text\n1,a\n", id_column="")["id"] == [None]


@pytest.mark.parametrize(
    ("column", "cell", "field", "expected"),
    [
        ("id", "1808538693189933143", "id", "1808538693189933143"),
        ("id", "920000001.0", "id", "920000001"),
        ("id", "'1808538693189933143", "id", "1808538693189933143"),
        ("id", "1e5", "id", "1e5"),
        ("id", "1.78E+18", "id", None),
        ("id", "1808538693189933056.0", "id", None),
        ("id", "nan", "id", None),
        ("user", "N/A", "author", "N/A"),
        ("user", "{'id': 4, 'username': 'ann'}", "author", "ann"),
        ("user_id", "42.0", "author", "42"),
        ("sentiment", " BULLISH", "tag", "bullish"),
        ("sentiment", "{'basic': 'Bearish'}", "tag", "bearish"),
        ("sentiment", "NIL", "tag", None),
        ("sentiment", "1", "tag", None),
        ("symbols", "$aapl, msft|BTC.X", "symbols", ["AAPL", "MSFT", "BTC.X"]),
        ("symbols", "[{'id': 6, 'symbol': 'F', 'title': 'Ford'}]", "symbols", ["F"]),
        ("symbols", "character(0)", "symbols", []),
        ("symbols", "[nan]", "symbols", []),
        ("stock_name", "Tesla Inc", "symbols", []),
    ],
)
def test_a_cell_is_brought_to_one_spelling(read_content, column, cell, field, expected):
    assert read_content(f'text,{column}\na,"{cell}"\n')[field] == [expected]


def test_long_ids_that_all_end_in_zeros_were_rounded(read_content):
    reading = read_content("id,text\n1729138001886280000,a\n1729138001886290000,b\n7,c\n")
    assert (reading["id"], len(reading.warnings)) == ([None, None, "7"], 1)


def test_entities_are_decoded_once(read_content):
    assert read_content("text\n&amp;lt; &#39; &notes; a?b&copy=1\n")["text"] == ["&lt; ' &notes; a?b&copy=1"]


def test_a_title_leads_its_body(read_content):
    reading = read_content("title,body\nWhy,Because\nLink,\nGone,[removed]\n,[deleted]\n")
    assert (reading["text"], reading.skipped) == (["Why\n\nBecause", "Link", "Gone"], {"deleted": 1})


def test_a_table_of_reddit_comments_gets_ids_that_replies_can_join(read_content):
    reading = read_content(
        "id,parent_id,created_utc,body\nzz1,t3_zz0,1611586800,a\nzz2,t1_zz1,1611586801,b\n"
    )
    assert reading["id"] == ["t1_zz1", "t1_zz2"] and reading["platform"] == ["reddit"] * 2


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Ford", []),
        ("Coca Cola", []),
        ("TESLA INC", []),
        ("bank of america", []),
        ("S&P 500", []),
        ("unknown", []),
        ("Apple Inc. (NASDAQ: AAPL)", ["AAPL"]),
        ("AAPL US Equity", ["AAPL"]),
        ("F - Ford Motor", ["F"]),
        ("AAPL MSFT", ["AAPL", "MSFT"]),
        ("$aapl $Msft", ["AAPL", "MSFT"]),
        ("7203, RELIANCE", ["7203", "RELIANCE"]),
    ],
)
def test_a_name_in_a_ticker_column_is_left_out_with_a_warning(read_content, cell, expected):
    reading = read_content(f'text,ticker\na,"{cell}"\nb,[]\nc,N/A\n')
    assert reading["symbols"] == [expected, [], []]
    assert [cell in warning for warning in reading.warnings] == ([] if expected else [True])


@pytest.mark.parametrize("name", ["label", "stance"])
def test_a_label_is_the_posters_tag_only_on_request(read_content, name):
    assert read_content(f"text,{name}\na,bullish\n")["tag"] == [None]
    assert read_content(f"text,{name}\na,bullish\n", tag_column=name)["tag"] == ["bullish"]


def test_a_title_beside_a_text_is_not_lost(read_content):
    content = "title,text\nWhy,Because\nLink,\n"
    assert read_content(content)["text"] == ["Why\n\nBecause", "Link"]
    assert read_content(content, text_column="text")["text"] == ["Because"]
    assert read_content("comment_id,title,text\n1,Thread,Reply\n")["text"] == ["Reply"]
