"""Which layers get a fixed int8 scale, and that the exported network still computes the same."""

import pytest
import torch

from moodgraph.arrays import Batch
from moodgraph.network.int8 import Int8Linear, StaticInt8Linear, rebuild_network
from moodgraph.runtime import OnnxEngine
from moodgraph.training.encoders import new_network
from moodgraph.training.export import export_network
from moodgraph.training.invented import invent_posts
from moodgraph.training.probing import sample_of
from moodgraph.training.quantizing import quantize
from moodgraph.training.settings import PRESETS
from moodgraph.windows import Splitter

TEXTS = [post.text for post in invent_posts(200, [], seed=0)]


@pytest.fixture
def with_an_outlier():
    """One neuron fires far above the rest, as some do in real encoders."""
    network, tokenizer = new_network(PRESETS["tiny"], TEXTS, ())
    with torch.no_grad():
        network.encoder.layers[0].intermediate.dense.bias[0] = 20
        network.encoder.layers[0].output.dense.weight[:, 0] /= 100
    return network.eval(), tokenizer


def test_a_small_sample_fixes_no_scale(with_an_outlier):
    network, tokenizer = with_an_outlier
    layer = quantize(network, sample_of(TEXTS[:5], tokenizer)).encoder.layers[0]
    assert type(layer.attention.self.query) is Int8Linear


def test_an_outlier_is_evened_out_and_both_engines_agree_with_floats(with_an_outlier, tmp_path):
    network, tokenizer = with_an_outlier
    layer = quantize(network, sample_of(TEXTS, tokenizer)).encoder.layers[0]
    assert isinstance(layer.attention.self.query, StaticInt8Linear)
    assert layer.attention.self.query.gains is None
    assert layer.output.dense.gains[0] < 0.1

    settings = export_network(network, tokenizer, TEXTS, tmp_path)
    batch = Batch.of(Splitter(tokenizer)("$ZZZ quite unlike the sample 🚀"))
    inputs = torch.as_tensor(batch.ids), torch.as_tensor(batch.shapes)
    with torch.no_grad():
        expected, rebuilt = (
            each.encoder(*inputs)[0] for each in (network, rebuild_network(tmp_path, settings))
        )
    assert OnnxEngine(tmp_path, settings).encode(batch)[0] == pytest.approx(expected.numpy(), abs=0.06)
    assert rebuilt.numpy() == pytest.approx(expected.numpy(), abs=0.06)
