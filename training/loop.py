"""The training loop that each Ray Train worker runs."""

import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import ray.train
import ray.train.torch
import torch
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

from moodgraph.decoding import Decoding
from moodgraph.model import Model
from moodgraph.network import Heads, Network
from moodgraph.network.engine import TorchEngine
from moodgraph.training.batches import make_examples, shuffled_batches
from moodgraph.training.corpus import LabelledPost, read_split
from moodgraph.training.invented import invent_posts
from moodgraph.training.losses import Objective
from moodgraph.training.scores import score_table, wild_scores
from moodgraph.training.vocabulary import extend_vocabulary
from moodgraph.windows import Splitter

STATE_FILE = "state.pt"


@dataclass(frozen=True)
class Settings:
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    heads: Heads = field(default_factory=Heads)
    epochs: int = 6
    batch_size: int = 32
    encoder_rate: float = 1.5e-4
    head_rate: float = 1e-3
    invented_posts: int = 1600  # Drawn afresh for each epoch.
    seed: int = 0


def new_network(settings: Settings, posts: Sequence[LabelledPost]) -> tuple[Network, Tokenizer]:
    torch.manual_seed(settings.seed)
    tokenizer = AutoTokenizer.from_pretrained(settings.encoder).backend_tokenizer
    tokenizer.no_padding()
    transformer = AutoModel.from_pretrained(
        settings.encoder,
        dtype=torch.float32,
        add_pooling_layer=False,
        attn_implementation="eager",  # On short posts and a CPU, the fused kernel's backward pass is slower.
        attention_probs_dropout_prob=0.0,
    )
    extend_vocabulary(tokenizer, transformer, [post.text for post in posts])
    return Network(transformer, settings.heads), tokenizer


def train_worker(config: dict[str, Any]) -> None:
    settings: Settings = config["settings"]
    torch.set_num_threads(config["threads"])
    posts, val = read_split(config["corpus"], "train"), read_split(config["corpus"], "val")
    network, tokenizer = new_network(settings, posts)
    split = Splitter(tokenizer)
    examples = make_examples(posts, split)

    objective = ray.train.torch.prepare_model(Objective(network))
    optimizer = _optimizer(network, settings)
    steps = settings.epochs * -(-(len(examples) + settings.invented_posts) // settings.batch_size)
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 20, steps)
    stateful: dict[str, Any] = {"network": network, "optimizer": optimizer, "schedule": schedule}

    for epoch in range(_resume(stateful), settings.epochs):
        started = time.monotonic()
        random = np.random.default_rng([settings.seed, epoch])
        torch.manual_seed(random.integers(2**32))
        invented = invent_posts(settings.invented_posts, posts, int(random.integers(2**32)))
        network.train()
        losses = []
        for batch in shuffled_batches(examples + make_examples(invented, split), settings.batch_size, random):
            with torch.autocast(ray.train.torch.get_device().type, torch.bfloat16):
                loss = objective(batch, random)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0, foreach=True)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
            losses.append(loss.item())

        scores = wild_scores(Model(TorchEngine(network.eval()), split, Decoding()), val)
        metrics = {
            "epoch": epoch + 1,
            "loss": np.mean(losses).item(),
            "seconds": round(time.monotonic() - started),
        }
        print(*score_table({"val": metrics | scores}), sep="\n")
        with tempfile.TemporaryDirectory() as folder:
            state = {name: part.state_dict() for name, part in stateful.items()}
            torch.save({"epochs_done": epoch + 1, **state}, Path(folder, STATE_FILE))
            ray.train.report(metrics | scores, ray.train.Checkpoint.from_directory(folder))


def _optimizer(network: Network, settings: Settings) -> torch.optim.Optimizer:
    transformer = network.encoder.transformer
    words = network.encoder.word_embeddings
    pretrained = set(transformer.parameters())
    groups: list[dict[str, Any]] = [
        # The added tokens have the most to learn, and the fewest steps to learn it in.
        {"params": [words], "lr": 2 * settings.encoder_rate, "weight_decay": 0.0},
        {"params": [weights for weights in transformer.parameters() if weights is not words]},
        {
            "params": [weights for weights in network.parameters() if weights not in pretrained],
            "lr": settings.head_rate,
        },
    ]
    return torch.optim.AdamW(groups, settings.encoder_rate, weight_decay=0.01, fused=True)


def _resume(stateful: dict[str, Any]) -> int:
    """Load the run's last checkpoint, if it has one, and say how many epochs are done."""
    checkpoint = ray.train.get_checkpoint()
    if checkpoint is None:
        return 0
    with checkpoint.as_directory() as folder:
        state = torch.load(Path(folder, STATE_FILE), weights_only=True)
    for name, part in stateful.items():
        part.load_state_dict(state[name])
    return state["epochs_done"]
