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


@pytest.mark.parametrize("outlier", [0, 1e5])
def test_half_precision_keeps_the_results_even_past_its_range(outlier):
    network = load_network()
    network.encoder.layers[0].intermediate.dense.bias.data[0] += outlier
    on_torch, halved = (
        load_model(None, lambda *_, half=half: TorchEngine(network, half=half)) for half in (False, True)
    )
    texts = ["", "$A 🚀", "$ACME margins look awful", "dumped $ACME and loaded up on $BOLT $SPY"]
    for text, together in zip(texts, halved.pipe(texts), strict=True):
        assert together.emotion_scores == pytest.approx(on_torch(text).emotion_scores, abs=0.01)


def test_the_default_preset_starts_from_all_of_the_bundled_weights():
    network, _ = new_network(PRESETS["default"], [], ())
    torch.testing.assert_close(network.state_dict(), load_network().state_dict())


def test_the_scores_agree_on_real_posts(model, on_torch, public_data):
    posts = read_split(public_data / "corpus", "val")
    expected, rebuilt = wild_scores(model, posts), wild_scores(on_torch, posts)
    for name in ("pair_f1", "triplet_f1", "stance_f1", "emotion7_f1"):
        assert rebuilt[name] == pytest.approx(expected[name], abs=0.02)
