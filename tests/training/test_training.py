"""The real path from a corpus to a model folder, on an encoder that trains in seconds."""

import json
import string

import pytest
from transformers import BertConfig, BertModel, BertTokenizer

import moodgraph
from moodgraph.labels import ROLES
from moodgraph.model import Model
from moodgraph.network import Heads
from moodgraph.network.engine import TorchEngine
from moodgraph.network.int8 import load_network
from moodgraph.training.corpus import read_split
from moodgraph.training.export import export
from moodgraph.training.invented import invent_posts
from moodgraph.training.loop import Settings
from moodgraph.training.scores import wild_scores
from moodgraph.training.trainer import train
from moodgraph.training.tuning import choose_decoding
from moodgraph.windows import Splitter

EMOTION_OF_STANCE = {"bullish": "optimism", "bearish": "disgust", "none": "neutral"}


def write_corpus(folder, sizes):
    folder.mkdir()
    for seed, (split, size) in enumerate(sizes.items()):
        lines = [json.dumps(as_record(post)) + "\n" for post in invent_posts(size, [], seed)]
        (folder / f"{split}.jsonl").write_text("".join(lines))
    return folder


def as_record(post):
    stance = post.stance or "none"
    return {
        "id": "invented-0",
        "text": post.text,
        "emotion": EMOTION_OF_STANCE[stance],
        "stance": stance,
        "kind": "talk",
        "tickers": post.tickers,
        "opinions": [
            opinion.to_dict()
            | {role: [span.start, span.end] for role in ROLES if (span := getattr(opinion, role))}
            for opinion in post.opinions
        ],
    }


def tiny_settings(folder, epochs):
    letters = string.ascii_lowercase + string.digits
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.punctuation, *letters]
    tokens += [f"##{letter}" for letter in letters]
    BertTokenizer(vocab={token: index for index, token in enumerate(tokens)}).save_pretrained(folder)
    config = BertConfig(
        vocab_size=len(tokens),
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=1,
        num_attention_heads=2,
        max_position_embeddings=136,
    )
    BertModel(config, add_pooling_layer=False).save_pretrained(folder)
    heads = Heads(pointer_width=16, graph_width=16, graph_layers=1, graph_heads=2)
    return Settings(str(folder), heads, epochs, encoder_rate=5e-3, head_rate=5e-3, invented_posts=32)


def test_a_model_learns_on_ray_train_and_survives_export(tmp_path):
    corpus = write_corpus(tmp_path / "corpus", {"train": 1500, "val": 200})
    network, tokenizer = train(corpus, tiny_settings(tmp_path / "encoder", 4), tmp_path / "checkpoints", 1)
    val, split = read_split(corpus, "val"), Splitter(tokenizer)
    decoding = choose_decoding(TorchEngine(network), split, val)
    export(network, tokenizer, decoding, tmp_path / "model")

    trained = wild_scores(Model(TorchEngine(network), split, decoding), val)
    exported = wild_scores(moodgraph.load(tmp_path / "model"), val)
    rebuilt = wild_scores(Model(TorchEngine(load_network(tmp_path / "model")), split, decoding), val)
    assert trained["triplet_f1"] > 0.6
    assert exported == pytest.approx(trained, abs=0.04)
    assert rebuilt == pytest.approx(trained, abs=0.04)
    assert not any(b"site-packages" in file.read_bytes() for file in (tmp_path / "model").iterdir())
