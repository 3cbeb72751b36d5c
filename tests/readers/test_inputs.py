import json
import os
from dataclasses import asdict

import pytest

from moodgraph.errors import MoodgraphError
from moodgraph.pipeline.readers import ReadOptions, find_inputs


@pytest.fixture
def folder(tmp_path):
    data = ["b.csv", "deep/a[1].csv"]
    others = [
        ".hidden",
        "_SUCCESS",
        "README.md",
        "~$book.xlsx",
        ".git/x.csv",
        "run/run.json",
        "run/posts/0.csv",
    ]
    for name in data + others:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    return tmp_path


@pytest.mark.parametrize("patterns", [[""], ["*"], ["**/*.csv"], ["deep/a[1].csv", "b.csv", "deep/../b.csv"]])
def test_each_data_file_is_found_once_in_order(folder, patterns):
    assert find_inputs([f"{folder}/{pattern}" for pattern in patterns]) == [
        folder / "b.csv",
        folder / "deep/a[1].csv",
    ]


def test_a_loop_of_links_ends(folder):
    (folder / "deep/up").symlink_to(folder)
    assert len(find_inputs([str(folder)])) == 2


@pytest.mark.parametrize("pattern", ["missing.csv", "*.json", "run", "pipe"])
def test_a_pattern_with_nothing_to_read_is_named(folder, pattern):
    os.mkfifo(folder / "pipe")
    with pytest.raises(MoodgraphError) as error:
        find_inputs([str(folder / pattern)])
    assert pattern in str(error.value)


def test_a_file_that_has_gone_is_named(tmp_path, read_file):
    with pytest.raises(MoodgraphError, match=r"gone\.csv: No such file"):
        read_file(tmp_path / "gone.csv")


def test_options_survive_json():
    options = ReadOptions(timezone="Europe/Berlin", keep=("likes",))
    assert ReadOptions(**json.loads(json.dumps(asdict(options)))) == options


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("timezone", "Mars/Base"),
        ("timezone", "America"),
        ("encoding", "hex"),
        ("date_order", "any"),
        ("keep", ["id"]),
    ],
)
def test_a_bad_option_is_named(name, value):
    with pytest.raises(MoodgraphError, match="--" + name.replace("_", "-")):
        ReadOptions(**{name: value})
