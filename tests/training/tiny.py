"""An encoder and a corpus small enough to train on in seconds, with nothing downloaded."""

import json
import string

from transformers import BertConfig, BertModel, BertTokenizer

from moodgraph.arrays import ROLES
from moodgraph.network import Heads
from moodgraph.training.invented import invent_posts
from moodgraph.training.loop import Settings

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
