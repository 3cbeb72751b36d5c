"""`moodgraph train` and `tune`, on one real Ray."""

import csv
import json

import pyarrow.parquet as pq
import pytest
import torch
from click.testing import CliRunner

import moodgraph
from moodgraph.cli import main
from moodgraph.cluster.local import local_ray
from moodgraph.folder import locate
from moodgraph.network.engine import TorchEngine
from moodgraph.network.int8 import load_network
from moodgraph.pipeline import enrich
from moodgraph.runtime import load_model
from moodgraph.training.corpus import write_split
from moodgraph.training.invented import invent_posts
from moodgraph.training.scores import wild_scores


@pytest.fixture(scope="module", autouse=True)
def ray():
    with local_ray(2, quiet=True):
        yield


@pytest.fixture
def table(stance_data, tmp_path):
    with (tmp_path / "labels.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(
            [("text", "label"), *((post.text, post.label) for post in stance_data.train)]
        )
    return tmp_path / "labels.csv"


def run(*arguments, succeeds=True):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert (result.exit_code == 0) == succeeds, result.output
    return result.output


def test_a_corpus_becomes_a_model_folder(tmp_path):
    val = invent_posts(150, [], seed=1)
    write_split(tmp_path / "corpus", "train", invent_posts(1200, [], seed=0))
    write_split(tmp_path / "corpus", "val", val)
    command = ["train", "--data", tmp_path / "corpus", "--preset", "tiny", "-o", folder := tmp_path / "model"]
    assert "Epoch 4: loss" in run(*command, "--dates", "2020-01-01", "2021-06-30")

    model = moodgraph.load(folder)
    exported = wild_scores(model, val)
    rebuilt = wild_scores(load_model(folder, lambda part, _: TorchEngine(load_network(part))), val)
    assert exported["triplet_f1"] > 0.6
    assert rebuilt["triplet_f1"] == pytest.approx(exported["triplet_f1"], abs=0.04)
    assert model.training_dates == ("2020-01-01", "2021-06-30")
    assert not any(b"site-packages" in file.read_bytes() for file in folder.iterdir())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["corpus", "model"]
    assert "is not empty" in run(*command, succeeds=False)


def test_a_table_adds_a_label_and_changes_nothing_else(table, tiny_model, tmp_path):
    options = ["--preset", "tiny", "--set", "graph_noise=0", "--set", "batch-size=8", "--model", tiny_model]
    run("train", "--data", table, "-o", folder := tmp_path / "model", *options)

    text = "dumped $ACME"
    result = json.loads(run("analyze", "--json", "--model", folder, text))
    assert result.pop("label") == "bearish"
    assert sum(result.pop("label_scores").values()) == pytest.approx(1)
    assert result == moodgraph.load(tiny_model)(text).to_dict()

    enrich(table, tmp_path / "run", model=folder)
    row = pq.read_table(tmp_path / "run" / "posts").to_pylist()[0]
    assert row["label_scores"] == moodgraph.load(folder)(row["text"]).label_scores


def test_tune_ranks_trials_and_leaves_what_is_set(table, tiny_model, tmp_path):
    options = ["--preset", "tiny", "--epochs", 1, "--set", "graph_layers=1", "--model", tiny_model]
    output = run("tune", "--data", table, "-o", tmp_path / "search", "--trials", 3, *options)
    (file,) = (tmp_path / "search").iterdir()
    trials = json.loads(file.read_text())["trials"]
    merits = [trial["merit"] for trial in trials]
    assert len(trials) == 3
    assert merits == sorted(merits, reverse=True)
    assert trials[0]["settings"].keys() == {"fusion", "node_encoder", "graph_heads", "encoder_rate"}
    assert f"--set fusion={trials[0]['settings']['fusion']}" in output


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_a_missing_gpu_is_said_at_once(tmp_path):
    assert "torch sees 0" in run("train", "--preset", "tiny", "--gpus", "-o", tmp_path, succeeds=False)
    with pytest.raises(moodgraph.MoodgraphError, match="no CUDA GPU"):
        moodgraph.load(device="cuda")


def test_a_teacher_teaches_what_the_corpus_lacks(tmp_path):
    val = [post for post in invent_posts(200, [], seed=1) if len(post.text) < 70]
    write_split(tmp_path / "corpus", "train", invent_posts(8, [], seed=0))
    write_split(tmp_path / "corpus", "val", val)
    texts = (post.text for post in invent_posts(2000, [], seed=2) if len(post.text) < 70)
    (archive := tmp_path / "archive.txt").write_text("\n".join(texts), "utf-8")
    command = ["train", "--data", tmp_path / "corpus", "--preset", "tiny", "--set", "batch_size=16"]
    command += ["-o", tmp_path / "model", "--teacher", locate(None)]
    assert "go together" in run(*command, succeeds=False)
    run(*command, "--unlabelled", archive)
    assert wild_scores(moodgraph.load(tmp_path / "model"), val)["triplet_f1"] > 0.5
