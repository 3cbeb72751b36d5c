"""The bundled weights serve both onnxruntime and torch."""

import pytest
import torch

from moodgraph.network.engine import TorchEngine
from moodgraph.network.int8 import load_network
from moodgraph.runtime import load_model
from moodgraph.training.corpus import read_split
from moodgraph.training.encoders import new_network
from moodgraph.training.scores import wild_scores
from moodgraph.training.settings import PRESETS


@pytest.fixture(scope="module")
def on_torch():
    return load_model(None, lambda folder, _: TorchEngine(load_network(folder)), threads=1)


@pytest.mark.parametrize("text", ["", "$ACME margins look awful, buying $BOLT", "$A is a buy. " * 50])
def test_torch_reads_graphs_of_any_size_as_onnxruntime_does(model, on_torch, text):
    expected, rebuilt = model(text), on_torch(text)
    assert rebuilt.emotion_scores == pytest.approx(expected.emotion_scores, abs=0.08)
    assert rebuilt.stance_score == pytest.approx(expected.stance_score, abs=0.08)


def test_the_default_preset_starts_from_all_of_the_bundled_weights():
    network, _ = new_network(PRESETS["default"], [], ())
    torch.testing.assert_close(network.state_dict(), load_network().state_dict())


def test_the_scores_agree_on_real_posts(model, on_torch, public_data):
    posts = read_split(public_data / "corpus", "val")
    expected, rebuilt = wild_scores(model, posts), wild_scores(on_torch, posts)
    for name in ("pair_f1", "triplet_f1", "stance_f1", "emotion7_f1"):
        assert rebuilt[name] == pytest.approx(expected[name], abs=0.02)
