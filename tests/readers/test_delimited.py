"""Tables as people save them, whole and damaged."""

import csv
import io

import pytest

from moodgraph.errors import MoodgraphError

ROWS = [
    ["id", "created_at", "user", "text"],
    ["7001", "2024-03-18T14:00:00Z", "zoë", 'Long $ACME, "forever";\nor until Friday'],
    ["7002", "2024-03-18T14:05:00Z", "null", "N/A"],
]
HEADER = "id,created_at,text\n"


def written(rows=ROWS, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def row(number, text="fine"):
    return f"{number},2024-03-18T14:00:00Z,{text}\n"


@pytest.mark.parametrize(
    "content",
    [
        written(delimiter=";"),
        written(delimiter="\t"),
        written(delimiter="|"),
        written(quoting=csv.QUOTE_ALL),
        written(doublequote=False, escapechar="\\"),
        "sep=^\r\n" + written(delimiter="^"),
        "Posts\n\nExported by me, today\n" + written() + ",,,\n\n",
        written([["ID", "Created At", "USER", " Text "], *ROWS[1:]]),
        written([[*ROWS[0], ""], *ROWS[1:]]),
        written([ROWS[0], *([*cells, ""] for cells in ROWS[1:])]),
        written(
            [ROWS[0], *([number, *cells] for number, cells in enumerate(ROWS[1:]))], quoting=csv.QUOTE_ALL
        ),
        written().encode("utf-8-sig"),
        written(delimiter="\t").encode("utf-16"),
        b"\xfe\xff" + written().encode("utf-16-be"),
    ],
)
def test_another_way_of_saving_gives_the_same_posts(read_content, content):
    reading = read_content(content)
    assert [
        list(cells)
        for cells in zip(reading["id"], reading.times, reading["author"], reading["text"], strict=True)
    ] == ROWS[1:]
    assert not reading.rejects and not reading.skipped


def test_an_unquoted_tsv_keeps_its_quotes(read_content):
    texts = ['"Soft landing" they said', '"never closed', 'a 6" gap', '"all of it"']
    content = "id\ttext\n" + "".join(f"{number}\t{text}\n" for number, text in enumerate(texts))
    assert read_content(content)["text"] == texts


def test_a_single_column_keeps_its_commas(read_content):
    assert read_content('Tweet\nup, then down\n"two\nlines"\n')["text"] == ["up, then down", "two\nlines"]


def test_a_single_column_may_have_a_title(read_content):
    assert read_content("My posts\n\ntext\nup\n")["text"] == ["up"]


def test_flattened_tweets_give_their_whole_text(read_content):
    content = "id,text,extended_tweet.full_text,retweeted_status.text\n1,a,,\n2,b…,b c,\n3,RT d…,,d e\n"
    assert read_content(content)["text"] == ["a", "b c", "d e"]


def test_a_bare_na_from_r_is_missing(read_content):
    reading = read_content('"","text","user","ticker"\n"1","a",NA,NA\n"2","b","NA","NA"\n"3",NA,"c","F"\n')
    assert (reading["author"], reading["symbols"]) == ([None, "NA"], [[], ["NA"]])
    assert reading.skipped == {"empty_text": 1}


@pytest.mark.parametrize("later", ["fine", '"quoted, as it should be"', 'a gap of 6"'])
def test_an_unclosed_quote_costs_one_row(read_content, later):
    reading = read_content(HEADER + row(1) + row(2, '"never closed') + row(3) + row(4, later) + row(5))
    assert (reading["id"], reading.damage) == (["1", "3", "4", "5"], [(3, "malformed")])


def test_an_unclosed_quote_far_from_the_end_costs_one_row(read_content):
    reading = read_content(HEADER + row(0, '"never closed') + row(1, "x" * 1000) * 6000)
    assert (len(reading.posts), reading.damage) == (6000, [(2, "malformed")])


@pytest.mark.parametrize(
    "rows",
    [
        [["date", "text"], ["2024-03-18", "my log:\n2024-03-15,bought\nand that was all"]],
        [["id", "text"], ["920000001", "sold\n5,000 shares"]],
        [["id", "text", "date", "bio"], ["1", "one\ntwo, three", "2024-03-18", "four\nfive"]],
    ],
)
def test_a_line_of_a_post_is_not_taken_for_a_row(read_content, rows):
    assert read_content(written(rows))["text"] == [rows[1][1]]


@pytest.mark.parametrize("end", ['2,2024-03-18T14:00:00Z,"one\ntwo, thr', "2,2024-03-1"])
def test_a_cut_off_table_ends_with_one_reject(read_content, end):
    reading = read_content(HEADER + row(1) + end)
    assert (reading["id"], reading.damage) == (["1"], [(3, "truncated")])


def test_multi_line_posts_over_many_megabytes_are_counted_exactly(read_content):
    texts = [f'{number}, "up"\n\n' + "then down\r\n" * 30 for number in range(12_000)]
    reading = read_content(written([["id", "text"], *enumerate(texts)]))
    assert (reading["text"], reading.rejects) == (texts, [])
    assert reading["position"] == list(range(2, 2 + 33 * len(texts), 33))


def test_quotes_that_never_pair_up_are_refused(read_content):
    with pytest.raises(MoodgraphError, match="quotes don't pair up"):
        read_content("user,text\n" + 'x","y\n' * 20_000)


def test_a_table_with_no_header_is_not_read_as_posts(read_content):
    with pytest.raises(MoodgraphError, match="no header"):
        read_content(row(1) + row(2))


@pytest.mark.parametrize(
    "lines",
    [
        ["up, then down", "down, then up"],
        ["#stocks", "what a day"],
        ["[DD] $ACME is cheap", "made $1,000", "lost $2,000"],
        ["one\u2028post", "message"],
    ],
)
def test_prose_is_not_read_as_a_table(read_content, lines):
    assert read_content("\n".join(lines))["text"] == lines


@pytest.mark.parametrize("content", ['neutral,"No plans, it said"\npositive,Up\n', "$A up,1\n$B down,0\n"])
def test_a_labelled_table_with_no_header_is_not_read_as_posts(read_content, content):
    with pytest.raises(MoodgraphError, match="no header"):
        read_content(content)


def test_a_header_repeated_in_another_order_is_refused(read_content):
    with pytest.raises(MoodgraphError, match="another order"):
        read_content("id,user,text\n1,ann,up\ntext,id,user\ndown,2,bob\n")


@pytest.mark.parametrize("name", ["user", "id"])
def test_rows_that_may_have_been_swallowed_get_a_warning(read_content, name):
    [warning] = read_content(f'{name},text\n1,ok\n2,"never closed\n3,fine\n4,a gap of 6"\n').warnings
    assert "after line 3" in warning
    assert not read_content(f'{name},text\n1,"up\nthen, down"\n').warnings


def test_a_single_column_with_an_unusual_header_gets_a_warning(read_content):
    content = 'Opinion\nup, a lot\n"two\nlines"\n'
    [warning] = read_content(content).warnings
    assert "'Opinion'" in warning and "--text-column" in warning
    assert read_content(content, text_column="opinion")["text"] == ["up, a lot", "two\nlines"]
    assert not read_content("to the moon\nup\n").warnings


@pytest.mark.parametrize("short", ["ann,I would buy\n", "up we go,ACME\n"], ids=["cut", "no user"])
def test_a_short_row_is_not_padded_into_a_wrong_post(read_content, short):
    reading = read_content("id,created_at,user,text,ticker\n" + row(1, short[:-1]) + row(2, "bob,fine,F"))
    assert (reading["text"], reading.damage) == (["fine"], [(2, "malformed")])
