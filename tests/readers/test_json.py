import gzip
import json

import pytest

from moodgraph.errors import MoodgraphError

RECORDS = [
    {"id": 1808538693189933143, "created_at": 1710792060000, "user": "zoë", "text": "one\ntwo"},
    {"id": 2, "created_at": 1710792120000, "user": "ann", "text": "three"},
]
NAMES = list(RECORDS[0])


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


@pytest.mark.parametrize(
    "content",
    [
        lines(*RECORDS),
        lines(*RECORDS).replace("}\n", "}"),
        lines(*RECORDS).encode("utf-16"),
        lines(RECORDS[:1], RECORDS[1:]),
        lines(*({"data": record} for record in RECORDS)),
        lines(*(record | {"user": {"id": 5, "username": record["user"]}} for record in RECORDS)),
        lines(*(record | {"hashtags": [{"text": "no post"}], "score": float("nan")} for record in RECORDS)),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        "".join(json.dumps(record, indent=2) for record in RECORDS),
        json.dumps({"message": "ok", "count": 2, "results": RECORDS}),
        json.dumps({"ACME": RECORDS[:1], "BETA": RECORDS[1:]}, indent=1),
        json.dumps({"columns": NAMES, "data": [list(record.values()) for record in RECORDS]}),
        json.dumps({name: dict(enumerate(record[name] for record in RECORDS)) for name in NAMES}),
        json.dumps(dict(enumerate(RECORDS))),
        json.dumps({name: [record[name] for record in RECORDS] for name in NAMES}),
        json.dumps({"posts": RECORDS[:1], "tweets": RECORDS[1:], "count": 2}),
        json.dumps({"submissions": RECORDS[:1], "comments": RECORDS[1:]}),
        json.dumps(RECORDS[0] | {"messages": RECORDS[1:]}),
        json.dumps({"message": "ok", "id": 7, "created_at": 1710792180000, "data": RECORDS}),
    ],
)
def test_any_layout_gives_the_same_posts(read_content, content):
    reading = read_content(content)
    assert reading["id"] == ["1808538693189933143", "2"]
    assert (reading["text"], reading["author"]) == (["one\ntwo", "three"], ["zoë", "ann"])
    assert reading.times == ["2024-03-18T20:01:00Z", "2024-03-18T20:02:00Z"]
    assert not reading.rejects and not reading.skipped


@pytest.mark.parametrize("file", ["x_v2_pages.jsonl", "stocktwits_page.json", "x_v1/2019-10-24"])
def test_a_platform_is_recognised_pretty_printed_or_in_an_array(formats, read_file, read_content, file):
    values = [json.loads(line) for line in (formats / file).read_bytes().splitlines() if line]
    expected = [post | {"position": 0} for post in read_file(formats / file).posts]
    for content in (json.dumps(values), "\n".join(json.dumps(value, indent=4) for value in values)):
        assert [post | {"position": 0} for post in read_content(content).posts] == expected


def test_platforms_can_share_a_file(formats, read_content):
    content = b"".join(
        (formats / file).read_bytes() for file in ("x_v1/2019-10-24", "bluesky_jetstream.jsonl")
    )
    assert read_content(content)["platform"] == ["twitter"] * 4 + ["bluesky"] * 4


def test_options_reach_into_a_platforms_records(formats, read_file):
    options = {"author_column": "user.id_str", "text_column": "text", "keep": ("user.followers_count",)}
    post = read_file(formats / "x_v1/2019-10-24", **options).posts[1]
    assert (post["author"], post["user.followers_count"]) == ("7603323278", "678")
    assert post["text"].endswith("$GM here.")


def test_a_reddit_listing_is_read_with_its_replies(read_content):
    def listing(name, replies):
        comment = {"id": name, "body": name, "created_utc": 1611586800.0, "replies": replies}
        return {"kind": "Listing", "data": {"children": [{"kind": "t1", "data": comment}]}}

    assert read_content(json.dumps(listing("a", listing("b", ""))))["id"] == ["t1_a", "t1_b"]


@pytest.mark.parametrize(
    "response",
    [{"errors": [{"title": "Not Found"}]}, {"title": "Too Many", "detail": "", "type": "about:blank"}],
)
def test_a_saved_error_is_not_a_post(read_content, response):
    assert read_content(lines(response)).skipped == {"not_a_post": 1}


def test_an_array_of_strings_is_posts(read_content):
    assert read_content('["up", "down"]')["text"] == ["up", "down"]


def test_a_lone_surrogate_becomes_the_replacement_character(read_content):
    assert read_content('{"text": "cut \\ud83d"}\n')["text"] == ["cut \ufffd"]


def test_a_key_may_first_appear_late(read_content):
    assert (
        read_content(lines({"text": "a"}) * 500 + lines({"text": "b", "user": "ann"}))["author"][-1] == "ann"
    )


def test_records_with_no_text_key_are_counted_with_a_warning(read_content):
    reading = read_content(lines({"text": "a"}, {"error": 429}, {"text": None}))
    assert (reading.skipped, len(reading.warnings)) == ({"not_a_post": 1, "empty_text": 1}, 1)


def test_a_damaged_line_costs_that_line(read_content):
    deep = '{"text": "x", "deep": ' + "[" * 50_000 + "]" * 50_000 + "}\n"
    reading = read_content('ext": "half"}\n{"text": "a"}\n42\n' + deep + '{"text": "b"}\n{"text": "c')
    assert reading["text"] == ["a", "b"]
    assert reading.damage == [(1, "malformed"), (3, "malformed"), (4, "too_large"), (6, "truncated")]


def test_a_platforms_record_of_the_wrong_shape_is_rejected(read_content):
    reading = read_content(
        lines({"meta": {"result_count": 1}, "data": [{"text": "a", "referenced_tweets": 5}]})
    )
    assert reading.damage == [(1, "malformed")]


def test_a_damaged_element_of_a_pretty_array_costs_that_element(read_content):
    reading = read_content(json.dumps([{"text": text} for text in "abc"], indent=2).replace('"b"', "b"))
    assert (reading["text"], reading.damage) == (["a", "c"], [(5, "malformed")])


@pytest.mark.parametrize("end", [', {"text": "c', ", ", ""])
def test_a_cut_off_array_gives_its_whole_records(read_content, end):
    reading = read_content('[{"text": "a"}, {"text": "b"}' + end)
    assert (reading["text"], reading.damage) == (["a", "b"], [(1, "truncated")])


def test_an_array_larger_than_any_record_streams(read_content):
    reading = read_content(json.dumps([{"id": number, "text": "a" * 5000} for number in range(4000)]))
    assert (reading["id"], reading.rejects) == (list(map(str, range(4000))), [])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[["id", "text"], [1, "a"]]', "named keys"),
        ("[" * 100_000, "nested"),
        ('{"a":' * 100_000, "nested"),
        ('{\n  "posts": [\n    {"text": "a"},\n  ]\n}\n', "not valid JSON"),
        ("{'text': 'printed by Python'}\n", "is not CSV, JSON"),
    ],
    ids=range(5),
)
def test_json_that_cannot_be_read_is_refused(read_content, content, message):
    with pytest.raises(MoodgraphError, match=message):
        read_content(content)


PAGE = {"count": 3, "posts": [*RECORDS, {"text": "cut somewhere in this long post"}]}


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(PAGE)[:-20],
        json.dumps(PAGE, indent=2)[:-20],
        lines({"posts": RECORDS[:1]}, {"posts": PAGE["posts"][1:]})[:-20],
        gzip.compress(lines({"posts": RECORDS[:1]}, {"posts": PAGE["posts"][1:]}).encode(), 0)[:-28],
    ],
    ids=range(4),
)
def test_a_cut_off_wrapper_gives_its_whole_posts(read_content, content):
    reading = read_content(content)
    assert reading["text"] == ["one\ntwo", "three"]
    assert [reason for _, reason in reading.damage] == ["truncated"]


def test_a_cut_off_stocktwits_page_gives_its_whole_messages(formats, read_file, read_content):
    page = formats / "stocktwits_page.json"
    content = page.read_bytes()
    assert read_content(content[: content.rindex(b'"body"')]).posts == read_file(page).posts[:-1]


def test_a_text_that_is_a_list_is_rejected(read_content):
    reading = read_content(lines({"text": "a"}, {"id": 2, "text": [{"text": "$A"}, " up"]}))
    assert (reading["text"], reading.damage, reading.skipped) == (["a"], [(2, "malformed")], {})


SUBMISSION = {"id": "a", "title": "$ACME", "selftext": "up", "created_utc": 1710792060, "author": "zoë"}
REPLY = {"id": "c", "body": "yes", "created_utc": 1710792180, "author": "zoë"}
COMMENT = {"id": "b", "body": "no", "created_utc": 1710792120, "author": "ann"}


@pytest.mark.parametrize(
    "comments",
    [
        [COMMENT | {"replies": [REPLY | {"replies": []}]}],
        [COMMENT | {"parent_id": "t3_a", "replies": ""}, REPLY | {"parent_id": "t1_b"}],
        [{"kind": "t1", "data": COMMENT | {"parent_id": "t3_a", "replies": [REPLY]}}],
        [{"comment_id": "b", "text": "no", "created": 1710792120, "user": "ann", "comments": [REPLY]}],
    ],
)
def test_comments_nested_in_a_reddit_post_are_posts(read_content, comments):
    reading = read_content(lines(SUBMISSION | {"comments": comments}))
    assert (reading["id"], reading["reply_to"]) == (["t3_a", "t1_b", "t1_c"], [None, "t3_a", "t1_b"])
    assert (reading["text"], reading["author"]) == (["$ACME\n\nup", "no", "yes"], ["zoë", "ann", "zoë"])
    assert reading.times == [f"2024-03-18T20:0{minute}:00Z" for minute in (1, 2, 3)]
    assert not reading.rejects and not reading.warnings


@pytest.mark.parametrize(
    "record",
    [
        SUBMISSION | {"comments": ["b", "c"]},
        SUBMISSION | {"comments": [{"said": "no"}]},
        {"id": 1, "title": "$ACME", "body": "up", "comments": [{"id": 1, "body": "no"}]},
        {"post": SUBMISSION, "comments": [COMMENT]},
    ],
)
def test_replies_that_are_not_read_get_one_warning(read_content, record):
    reading = read_content(lines(record | {"padding": "x" * 10_000}) * 300)
    [warning] = reading.warnings
    assert "'comments'" in warning and reading["text"] == ["$ACME\n\nup"] * 300


@pytest.mark.parametrize("record", [SUBMISSION, RECORDS[0]])
@pytest.mark.parametrize("comments", [3, [], None])
def test_a_count_of_comments_gets_no_warning(read_content, record, comments):
    reading = read_content(lines(record | {"comments": comments}))
    assert (len(reading.posts), reading.warnings) == (1, [])


def test_a_cut_off_x_page_gives_no_posts_without_their_authors(formats, read_content):
    page = (formats / "x_v2_pages.jsonl").read_bytes().splitlines()[0]
    reading = read_content(page[: page.index(b'"includes"')])
    assert (reading.posts, reading.damage) == ([], [(1, "truncated")])
