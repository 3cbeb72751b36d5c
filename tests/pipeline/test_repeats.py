import shutil

from hypothesis import given, settings
from hypothesis import strategies as st

POST = {"id": "71", "created_at": "2024-03-01T10:00:00Z", "author": "wren", "text": "margins look awful"}


def symbols(post):
    return [ticker["symbol"] for ticker in post["tickers"]]


def test_the_first_copy_wins_however_the_files_are_named(enrich, write_csv, read_run, tmp_path):
    first = write_csv(tmp_path / "a.csv", [POST])
    second = write_csv(tmp_path / "b.csv", [POST | {"author": "renamed"}])
    enrich([second, first], tmp_path / "run")
    run = read_run(tmp_path / "run")
    assert [(post["source"], post["author"]) for post in run.posts] == [("a.csv", "wren")]
    assert run.counts["skipped"] == {"duplicate": 1}


def test_different_posts_with_one_id_are_kept_with_one_warning(enrich, write_csv, read_run, tmp_path):
    posts = [POST, POST | {"text": "love it"}, POST | {"created_at": "2024-03-02T10:00:00Z"}, POST]
    summary = enrich(write_csv(tmp_path / "a.csv", posts), tmp_path / "run")
    assert read_run(tmp_path / "run").column("id") == ["71"] * 3
    assert len(summary.warnings) == 1

    later = enrich(write_csv(tmp_path / "b.csv", [POST | {"text": "sold"}]), tmp_path / "run")
    assert later.enriched == 1
    assert "share an id" in later.warnings[0]


def test_a_post_listed_for_each_ticker_has_them_all(enrich, write_csv, read_run, tmp_path):
    post = {"created_at": POST["created_at"], "text": "$BOLT beats both"}
    write_csv(tmp_path / "in" / "a.csv", [post | {"ticker": "ZED"}, post | {"ticker": "BOLT"}])
    write_csv(tmp_path / "in" / "b.csv", [post | {"ticker": "ACME"}, post | {"ticker": "ZED"}])
    enrich(tmp_path / "in", tmp_path / "run")
    assert [symbols(post) for post in read_run(tmp_path / "run").posts] == [["BOLT", "ACME", "ZED"]]


def test_bare_texts_repeat_only_in_a_copy_of_their_file(enrich, read_run, tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "a.txt").write_text("to the moon\nto the moon\n")
    (folder / "b.txt").write_text("to the moon\n")
    shutil.copy(folder / "a.txt", folder / "c.txt")
    enrich(folder, tmp_path / "run")
    run = read_run(tmp_path / "run")
    assert run.column("source") == ["a.txt", "a.txt", "b.txt"]
    assert len(set(run.column("id"))) == 3
    assert run.counts["skipped"] == {"duplicate": 2}


posts = st.fixed_dictionaries(
    {
        "id": st.sampled_from(["", "1", "2"]),
        "created_at": st.sampled_from(["2024-03-01T10:00:00+00:00", "2024-03-02T10:00:00+00:00"]),
        "author": st.sampled_from(["", "wren"]),
        "text": st.sampled_from(["weak", "strong"]),
    }
)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.lists(posts, min_size=1, max_size=12), min_size=1, max_size=3), st.integers(1, 5))
def test_each_post_comes_once_in_order_whether_files_come_together_or_in_turn(
    enrich, write_csv, read_run, tmp_path_factory, files, shard_size
):
    folder = tmp_path_factory.mktemp("repeats")
    for number, rows in enumerate(files):
        write_csv(folder / "in" / f"{number}.csv", rows)
        enrich(folder / "in", folder / "in-turn", shard_size=shard_size)
    enrich(folder / "in", folder / "together")
    in_turn, together = read_run(folder / "in-turn"), read_run(folder / "together")

    firsts = {}
    for row in (row for rows in files for row in rows):
        firsts.setdefault((row["id"] or row["author"], row["created_at"], row["text"]), row)
    assert [
        (post["created_at"].isoformat(), post["author"] or "", post["text"]) for post in together.posts
    ] == [(row["created_at"], row["author"], row["text"]) for row in firsts.values()]
    assert (in_turn.posts, in_turn.counts) == (together.posts, together.counts)


def test_a_long_id_and_its_text_are_one_post_with_its_best_time(enrich, write_csv, read_run, tmp_path):
    times = ["", "2024-03-01", "2024-03-01 10:00", "2024-03-01T10:00:07Z", "2024-03-01T10:00:07.250Z"]
    copies = [POST | {"id": "920000001", "created_at": time} for time in times]
    summary = enrich(write_csv(tmp_path / "a.csv", copies), tmp_path / "run")
    run = read_run(tmp_path / "run")
    assert [time.isoformat() for time in run.column("created_at")] == ["2024-03-01T10:00:07+00:00"]
    assert (run.counts["skipped"], summary.warnings) == ({"duplicate": 4}, [])
