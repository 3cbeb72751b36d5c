import json
import os
import shutil
from pathlib import Path

import pytest

from moodgraph.errors import MoodgraphError
from moodgraph.folder import TOKENIZER_FILE, read_settings, write_settings
from moodgraph.pipeline.readers import ReadOptions

RELEASED = Path(__file__).parents[1] / "fixtures" / "released"


class Stop(Exception):
    pass


def stop_after_a_shard(progress):
    if progress.step == "enriching" and progress.done:
        raise Stop


def contents(folder):
    return {
        path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and "lock" not in path.name
    }


@pytest.fixture
def posts(invent_posts, write_csv, tmp_path):
    return write_csv(tmp_path / "project" / "in" / "posts.csv", invent_posts(30))


@pytest.fixture
def run(enrich, posts, tmp_path):
    enrich(posts, tmp_path / "project" / "run", shard_size=10)
    return tmp_path / "project" / "run"


def test_repeating_a_finished_run_changes_nothing(enrich, posts, run):
    before = contents(run)
    assert enrich(posts, run).enriched == 0
    assert contents(run) == before


def test_new_files_add_only_their_posts(enrich, invent_posts, write_csv, read_run, posts, run):
    published = contents(run / "posts")
    write_csv(posts.with_name("more.csv"), invent_posts(15, first=20))
    assert enrich(posts.parent, run).enriched == 5
    assert read_run(run).column("id") == [post["id"] for post in invent_posts(35)]
    assert published.items() < contents(run / "posts").items()


def test_files_of_one_name_have_different_sources(enrich, invent_posts, write_csv, read_run, run, tmp_path):
    enrich(write_csv(tmp_path / "2025" / "posts.csv", invent_posts(1, first=30)), run)
    assert set(read_run(run).column("source")) == {"posts.csv", "2025/posts.csv"}


def test_a_run_inside_its_input_folder_is_not_input(enrich, posts):
    assert [enrich(posts.parent, posts.parent / "run").counts.read for _ in range(2)] == [30, 30]


def test_an_unfinished_run_says_so(enrich, posts, tmp_path):
    with pytest.raises(Stop):
        enrich(posts, tmp_path / "run", shard_size=10, on_progress=stop_after_a_shard)
    manifest = json.loads((tmp_path / "run" / "run.json").read_text())
    assert not manifest["complete"]
    assert manifest["counts"] == {"read": 30, "written": 10, "pending": 20, "skipped": {}, "rejected": {}}


def test_a_run_resumes_after_everything_moves(enrich, read_run, posts, run, tmp_path, monkeypatch):
    with pytest.raises(Stop):
        enrich(posts, tmp_path / "stopped", shard_size=10, on_progress=stop_after_a_shard)
    (elsewhere := tmp_path / "it's [new] a=b*").mkdir()
    (tmp_path / "stopped").rename(elsewhere / "moved")
    posts.rename(elsewhere / "renamed.csv")
    monkeypatch.chdir(elsewhere)
    assert enrich("renamed.csv", "moved").enriched == 20
    shutil.copytree("moved", tmp_path / "copy")
    assert read_run(tmp_path / "copy").results() == read_run(run).results()

    Path("more.txt").write_text("one more\n")
    assert enrich(".", "moved").enriched == 1


def test_a_deleted_shard_is_made_again(enrich, read_run, posts, run):
    before = read_run(run).results()
    (run / "posts" / "000001-000002.parquet").unlink()
    assert enrich(posts, run).enriched == 10
    assert read_run(run).results() == before


def test_a_run_that_lost_its_ingested_posts_is_refused(enrich, posts, run):
    shutil.rmtree(run / "ingested")
    with pytest.raises(MoodgraphError, match=r"000001-000001\.parquet is missing"):
        enrich(posts, run)


def test_changed_options_are_refused_by_name(enrich, posts, run):
    before = contents(run)
    with pytest.raises(MoodgraphError, match="--timezone was not given and is now 'Asia/Tokyo'; --keep was"):
        enrich(posts, run, options=ReadOptions(timezone="Asia/Tokyo", keep=("note",)))
    assert contents(run) == before


def test_a_changed_model_is_refused(enrich, tiny_model, posts, run, tmp_path):
    other = shutil.copytree(tiny_model, tmp_path / "model")
    with (other / TOKENIZER_FILE).open("a") as file:
        file.write(" ")
    write_settings(other, read_settings(tiny_model))
    with pytest.raises(MoodgraphError, match=r"the model was \w+ and is now \w+"):
        enrich(posts, run, model=other)


def test_a_moved_model_is_the_same_model(enrich, tiny_model, posts, run, tmp_path):
    assert enrich(posts, run, model=shutil.copytree(tiny_model, tmp_path / "model")).enriched == 0


@pytest.mark.parametrize("moved", ["nothing", "the run", "both"])
def test_an_input_that_changed_under_its_name_is_refused(enrich, posts, run, tmp_path, moved):
    if moved == "the run":
        run = run.rename(tmp_path / "moved")
    elif moved == "both":
        project = run.parent.rename(tmp_path / "moved")
        run, posts = project / "run", project / "in" / "posts.csv"
    status = posts.stat()
    posts.write_bytes(posts.read_bytes().replace(b"user1,", b"user9,"))
    os.utime(posts, ns=(status.st_atime_ns, status.st_mtime_ns))
    with pytest.raises(MoodgraphError, match=r"posts\.csv has changed"):
        enrich(posts, run)


def test_an_input_that_grows_while_it_is_read_is_refused(enrich, posts, tmp_path):
    def append(progress):
        with posts.open("a") as file:
            file.write("\n")

    with pytest.raises(MoodgraphError, match="changed while it was read"):
        enrich(posts, tmp_path / "run", on_progress=append)
    assert enrich(posts, tmp_path / "run").enriched == 30


def test_options_may_change_until_something_is_ingested(enrich, posts, tmp_path):
    posts.with_name("second.csv").write_text("id,date,text\n1,03/04/2024,weak\n")
    with pytest.raises(MoodgraphError, match="--date-order"):
        enrich(posts.parent, tmp_path / "run")
    assert enrich(posts.parent, tmp_path / "run", options=ReadOptions(date_order="day-first")).enriched == 31


@pytest.mark.parametrize(
    ("name", "content"),
    [("thesis.tex", "mine"), ("posts/a.parquet", "mine"), ("run.json", '{"loss": 1}'), ("run.json", "[")],
)
def test_a_folder_that_is_no_run_is_left_alone(enrich, posts, tmp_path, name, content):
    (path := tmp_path / "other" / name).parent.mkdir(parents=True)
    path.write_text(content)
    before = set((tmp_path / "other").rglob("*"))
    with pytest.raises(MoodgraphError, match="Choose"):
        enrich(posts, tmp_path / "other")
    assert (set((tmp_path / "other").rglob("*")), path.read_text()) == (before, content)


def test_a_run_from_a_later_release_is_refused(enrich, posts, run):
    manifest = json.loads((run / "run.json").read_text())
    (run / "run.json").write_text(json.dumps(manifest | {"format_version": 999}))
    with pytest.raises(MoodgraphError, match="later release"):
        enrich(posts, run)


@pytest.mark.parametrize("release", sorted(path.parent.name for path in RELEASED.glob("*/run")))
def test_a_released_run_can_be_finished_and_extended(enrich, read_run, tmp_path, release):
    folder = shutil.copytree(RELEASED / release, tmp_path / release)
    options = ReadOptions(timezone="America/New_York", keep=("likes",))
    published = contents(folder / "run" / "posts")

    assert enrich(folder / "inputs", folder / "run", options=options).enriched == 2
    # Of these, one repeats each kind of key, one joins metadata that waited, and one is simply new.
    assert enrich([folder / "inputs", folder / "later"], folder / "run", options=options).enriched == 2

    run = read_run(folder / "run")
    assert published.items() < contents(folder / "run" / "posts").items()
    assert len(set(run.column("id"))) == len(run.posts) == 8
    assert [post["author"] for post in run.posts if post["id"] == "902"] == ["52"]
    assert run.counts["skipped"] == {"duplicate": 5}
    assert run.counts["rejected"] == {"bad_timestamp": 1}
