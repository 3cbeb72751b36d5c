import shutil
from pathlib import Path

import pytest

from moodgraph.pipeline.readers import ReadOptions

NYU = Path(__file__).parents[1] / "fixtures" / "formats" / "nyu"
METADATA = NYU / "feature_wo_messages"


@pytest.fixture(scope="module")
def at_once(enrich, read_run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    enrich([METADATA, NYU / "messages"], folder)
    return read_run(folder)


def without_source(run):
    return [post | {"source": None} for post in run.posts]


def test_metadata_wait_for_texts_that_come_later(enrich, read_run, at_once, tmp_path):
    enrich(METADATA, tmp_path)
    assert read_run(tmp_path).counts["skipped"] == {"empty_text": 5}
    for path in sorted((NYU / "messages").iterdir()):
        enrich(path, tmp_path)
    run = read_run(tmp_path)
    assert (without_source(run), run.counts) == (without_source(at_once), at_once.counts)


@pytest.mark.parametrize("together", [True, False])
def test_a_second_copy_of_the_tables_adds_nothing(enrich, read_run, at_once, tmp_path, together):
    for copy in ("a", "b"):
        shutil.copytree(NYU, tmp_path / "in" / copy, ignore=shutil.ignore_patterns("symbols"))
        if copy == "b" or not together:
            enrich(tmp_path / "in", tmp_path / "run")
    run = read_run(tmp_path / "run")
    assert without_source(run) == without_source(at_once)
    assert run.counts["skipped"] == {"duplicate": 10, "empty_text": 1}


def test_metadata_that_come_after_their_posts_are_reported(enrich, read_run, tmp_path):
    enrich(NYU / "messages", tmp_path)
    (warning,) = enrich(METADATA, tmp_path).warnings
    assert "too late for 4" in warning
    assert read_run(tmp_path).column("created_at") == [None] * 5


def test_a_kept_column_comes_from_the_half_that_has_it(enrich, read_run, at_once, tmp_path):
    enrich([METADATA, NYU / "messages"], tmp_path, options=ReadOptions(keep=("user_id",)))
    assert read_run(tmp_path).column("user_id") == at_once.column("author")
