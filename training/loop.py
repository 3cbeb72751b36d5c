"""The training loop. It runs the same alone as in each Ray Train worker."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import torch

from moodgraph.errors import MoodgraphError
from moodgraph.network import Network
from moodgraph.training.batches import Row, epoch_batches
from moodgraph.training.corpus import LabelledPost
from moodgraph.training.losses import Objective
from moodgraph.training.precision import autocast, precision
from moodgraph.training.progress import Progress
from moodgraph.training.scores import Scores
from moodgraph.training.settings import Settings
from moodgraph.training.team import Team
from moodgraph.training.validation import merit, validate
from moodgraph.windows import Splitter

_WARM_UP = 0.05
_STEPS_BETWEEN_CHECKPOINTS = 2000  # Besides the one after each epoch.


@dataclass(frozen=True)
class Lesson:
    """What a network is trained on, but for the rows themselves."""

    settings: Settings
    split: Splitter
    val: Sequence[LabelledPost]
    class_counts: Sequence[int]
    examples: int  # Over all epochs.


@dataclass
class _Record:
    """How far training has come."""

    epoch: int = 0
    step: int = 0
    examples: int = 0
    losses: list[float] = field(default_factory=list)  # Of this epoch's steps.
    history: list[Scores] = field(default_factory=list)
    best: dict[str, torch.Tensor] = field(default_factory=dict)


def fit(network: Network, lesson: Lesson, rows: Callable[[], Iterable[Row]], team: Team) -> list[Scores]:
    """Leave the network as it was after its best epoch, and give each epoch's validation scores."""
    settings = lesson.settings
    own = Objective(network, settings, lesson.class_counts)
    objective = team.share(own)
    optimizer, dtype = _optimizer(own, settings), precision(network.device, settings)
    rates = [group["lr"] for group in optimizer.param_groups]
    scaler = torch.GradScaler(network.device.type, enabled=dtype == torch.float16)
    parts: dict[str, Any] = {"objective": own, "optimizer": optimizer, "scaler": scaler}

    record = _Record()
    if state := team.restore():
        record = _Record(**state["record"])
        for name, part in parts.items():
            part.load_state_dict(state[name])
        team.tell(Progress(record.examples, lesson.examples, resumed=True))

    def save() -> None:
        team.save({"record": vars(record), **{name: part.state_dict() for name, part in parts.items()}})

    def step(batch: list[Row]) -> float:
        done = (record.examples + len(batch) / 2) / lesson.examples
        for group, rate in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        seed = [settings.seed, record.epoch, record.step]
        torch.manual_seed(np.random.default_rng([*seed, team.rank]).integers(2**32))
        # A worker with no share still has to take the step, or the others would wait for it.
        share = batch[team.rank :: team.size]
        with autocast(network.device, settings):
            loss = objective([row.example() for row in share or batch[:1]], np.random.default_rng(seed))
        loss = loss * bool(share) * team.size / len(batch)  # DDP takes the mean over workers.
        scaler.scale(loss).backward()
        scaler.unscale_(optimizer)
        torch.nn.utils.clip_grad_norm_(own.parameters(), 5.0, foreach=True)
        scaler.step(optimizer)
        scaler.update()
        optimizer.zero_grad()
        return loss.item()

    while record.epoch < settings.epochs:
        network.train()
        batches = epoch_batches(rows(), record.epoch, settings.batch_size, settings.seed)
        for batch in islice(batches, record.step, None):
            record.losses.append(step(batch))
            if not math.isfinite(record.losses[-1]):
                raise MoodgraphError("The loss is no longer a number. Lower encoder_rate and head_rate.")
            record.step += 1
            record.examples += len(batch)
            team.tell(Progress(record.examples, lesson.examples))
            if record.step % _STEPS_BETWEEN_CHECKPOINTS == 0:
                save()

        loss = np.mean(team.gather(record.losses)).item()
        with autocast(network.device, settings):
            scores = {"epoch": record.epoch + 1, "loss": loss} | validate(
                network, lesson.split, lesson.val, team
            )
        if all(merit(scores) > merit(earlier) for earlier in record.history):
            record.best = {name: each.to("cpu", copy=True) for name, each in network.state_dict().items()}
        record = _Record(record.epoch + 1, 0, record.examples, [], [*record.history, scores], record.best)
        save()
        team.tell(Progress(record.examples, lesson.examples, scores))
    network.load_state_dict(record.best)
    return record.history


def _optimizer(objective: Objective, settings: Settings) -> torch.optim.Optimizer:
    encoder = objective.network.encoder
    words, pretrained = encoder.word_embeddings, set(encoder.transformer.parameters())
    others = [weights for weights in objective.parameters() if weights is not words]
    groups: list[dict[str, Any]] = [
        # The added tokens have the most to learn, and the fewest steps to learn it in.
        {"params": [words], "lr": 2 * settings.encoder_rate, "weight_decay": 0.0},
        {"params": [weights for weights in others if weights in pretrained]},
        {"params": [weights for weights in others if weights not in pretrained], "lr": settings.head_rate},
    ]
    return torch.optim.AdamW(groups, settings.encoder_rate, weight_decay=0.01, fused=True)
