import json
import shutil

import pytest

import moodgraph
from moodgraph.folder import describe_model, locate


@pytest.fixture
def copy(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "a copy é")


def change_settings(folder, **changes):
    path = folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_model_of_format_1_opens_from_anywhere(copy, tiny_model):
    model = moodgraph.load(str(copy))
    (opinion,) = model("$ACME is a strong sell").opinions
    assert (opinion.target.text, opinion.polarity) == ("$ACME", "negative")
    assert model.fingerprint == describe_model(tiny_model).fingerprint


def test_a_loaded_model_needs_its_files_no_more(copy, tmp_path):
    blob = (copy / "weights.safetensors").rename(tmp_path / "blob")
    (copy / "weights.safetensors").symlink_to(blob)  # As model caches keep them.
    model = moodgraph.load(copy)
    before = model("$ACME is a strong sell")
    blob.write_bytes(b"")
    assert model("$ACME is a strong sell") == before


def test_the_training_dates_are_told_but_change_no_fingerprint(copy, tiny_model):
    change_settings(copy, training_dates=["2020-01-01", "2020-12-31"])
    model = moodgraph.load(copy)
    assert (model.training_dates, model.fingerprint) == (
        ("2020-01-01", "2020-12-31"),
        describe_model(tiny_model).fingerprint,
    )


def test_the_fingerprint_covers_decoding(copy, tiny_model):
    change_settings(copy, decoding={"word_threshold": 0.9})
    assert describe_model(copy).fingerprint != describe_model(tiny_model).fingerprint


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "no model folder"),
        (lambda folder: (folder / "pointer.onnx").unlink(), "lacks pointer.onnx"),
        (
            lambda folder: (folder / "weights.safetensors").write_bytes(b"cut"),
            "weights.safetensors is damaged",
        ),
        (lambda folder: (folder / "model.json").write_text("{"), "model.json is damaged"),
        (lambda folder: change_settings(folder, decoding={"speed": 1}), "model.json is damaged"),
        (lambda folder: change_settings(folder, format_version=99), "Upgrade moodgraph"),
    ],
)
def test_a_damaged_model_is_refused(copy, damage, message):
    damage(copy)
    with pytest.raises(moodgraph.MoodgraphError, match=message):
        moodgraph.load(copy)


def test_the_bundled_model_fits_its_allowance():
    assert sum(file.stat().st_size for file in locate(None).iterdir()) < 48e6


def test_a_model_of_format_3_opens(tiny_model):
    (opinion,) = moodgraph.load(tiny_model.parent / "released" / "format-3")("$ACME margins awful").opinions
    assert (opinion.target.text, opinion.aspect.text, opinion.polarity) == ("$ACME", "margins", "negative")


def test_a_model_of_format_2_opens_with_its_labels(tiny_model):
    analysis = moodgraph.load(tiny_model.parent / "released" / "format-2" / "model")("$ACME is a strong sell")
    assert (analysis.label, list(analysis.label_scores)) == ("bearish", ["bearish", "bullish", "none"])
