"""What the network is trained to do, as one loss over a batch."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from moodgraph.arrays import ABSENT, EXPRESSION, Array, Batch, OpinionArrays
from moodgraph.decoding import ATTRIBUTE_SIZES, Decoding, decode_opinions
from moodgraph.graph import build_graph
from moodgraph.heads import TEXT_ONLY
from moodgraph.labels import POLARITIES
from moodgraph.network import Network
from moodgraph.network.engine import TorchEngine, to_array
from moodgraph.readings import GROUP_OF_EMOTION
from moodgraph.training.batches import Example
from moodgraph.training.corpus import TAGS
from moodgraph.training.settings import Settings
from moodgraph.training.targets import Targets, one_hot, targets_of
from moodgraph.training.teaching import STATE_COMPONENTS

_ATTRIBUTES = ("polarity", "intensity", "category", "target_count")
_WEIGHTS = {
    "tags": 2.0,
    "target": 1.0,
    "other_slots": 0.3,
    "polarity": 1.5,
    "intensity": 0.3,
    "category": 0.4,
    "target_count": 0.5,
    "emotion": 0.6,
    "people": 1.5,
    "kind": 0.4,
    "stance": 1.2,
    "tickers": 1.0,
    "states": 4.0,
    "node_polarity": 0.3,
    "label": 1.0,
    "posters_tags": 1.0,
}
_TYPICAL_TOKENS = 25


class Objective(nn.Module):
    """The network with its loss as `forward`, which is what DDP has to wrap."""

    def __init__(self, network: Network, settings: Settings, class_counts: Sequence[int] = ()) -> None:
        super().__init__()
        self.network, self._settings = network, settings
        # From the network's states to a teacher's. It is of use only in training.
        self.mimic = nn.Linear(network.encoder.tagger.in_features, STATE_COMPONENTS)
        nn.init.zeros_(self.mimic.weight)
        nn.init.zeros_(self.mimic.bias)
        counts = np.array(class_counts, float)
        weights = counts.clip(1) ** -(settings.class_balance if network.labels else 1)
        self._class_weights = weights * counts.sum() / max((weights * counts).sum(), 1e-9)

    def forward(self, examples: Sequence[Example], random: np.random.Generator) -> Tensor:
        """The sum over the examples. Long and short posts are batched apart, so a mean would be unfair."""
        windows = [example.window for example in examples]
        batch, targets = Batch.of(windows), [targets_of(*example) for example in examples]
        mask = batch.unpadded()
        ids = _with_some_words_hidden(batch, self._settings.word_dropout, random)
        states, tags = self.network.encoder(*map(self._tensor, (ids, batch.shapes, mask)))

        # In use the classifier reads imperfect graphs, so it learns on them too.
        if not self.network.labels and random.random() < 0.5:
            point = partial(TorchEngine(self.network).point, states)
            lenient = Decoding(word_threshold=0.4, opinion_threshold=0.2)
            opinions = decode_opinions(batch, to_array(tags), point, lenient)
        else:
            opinions = OpinionArrays.of(windows, [example.post.opinions for example in examples])
        graph = build_graph(batch, _with_some_wrong_polarities(opinions, self._settings.graph_noise, random))
        logits = list(self.network.classifier(states, *map(self._tensor, graph)))

        losses = {}
        if self.network.heads.fusion != TEXT_ONLY:
            weight = self._settings.extraction_weight if self.network.labels else 1.0
            wanted = np.concatenate([each.tags for each in targets]) * batch.text_tokens()[mask, None]
            losses["tags"] = self._entropy(tags[self._tensor(mask)], wanted) * weight / _TYPICAL_TOKENS
            if self.network.heads.node_encoder == "composition":
                expressions = self._tensor(graph.nodes[:, 3] // len(POLARITIES) == EXPRESSION)
                polarities = np.eye(len(POLARITIES))[opinions.labels[:, 0]]
                losses["node_polarity"] = self._entropy(logits.pop()[expressions], polarities)
        if self.network.labels:
            labels = np.array([one_hot(self.network.labels, example.post.label) for example in examples])
            losses["label"] = self._entropy(logits[0], labels * self._class_weights)
        else:
            losses |= self._pointer_losses(states, mask, targets, random)
            losses |= self._classifier_losses(targets, logits)
            if self._settings.tag_weight:
                # A tag tells bullish from bearish, and says nothing of whether the post takes a side.
                tagged = np.array([one_hot(TAGS, example.post.tag) for example in examples])
                lean = self._entropy(logits[3][: len(examples), : len(TAGS)], tagged * self._class_weights)
                losses["posters_tags"] = lean * self._settings.tag_weight
            losses |= self._state_loss(states, mask, targets)
        return torch.stack([_WEIGHTS[name] * loss for name, loss in losses.items()]).sum()

    def _pointer_losses(
        self, states: Tensor, mask: Array, targets: Sequence[Targets], random: np.random.Generator
    ) -> dict[str, Tensor]:
        rows = np.repeat(np.arange(len(targets)), [len(each.expressions) for each in targets])
        if not len(rows):
            return {}
        expressions = np.column_stack([rows, np.concatenate([each.expressions for each in targets])])
        moved = _jitter(expressions, mask.sum(1), self._settings.graph_noise, random)
        pointers, *attributes = self.network.pointer(states, self._tensor(moved))
        pointers = pointers.float().masked_fill(~self._tensor(mask[rows])[:, None, None], -1e4)

        edges = np.zeros(pointers.shape, np.float32)
        for row, each in enumerate(targets):
            edges[rows == row, ..., : len(each.tags)] = each.pointers / 2  # A slot has two.
        values = np.concatenate([each.attributes for each in targets])
        by_attribute = np.split(values, np.cumsum(ATTRIBUTE_SIZES[:-1]), axis=1)
        return {
            "target": self._entropy(pointers[:, 0], edges[:, 0]),
            "other_slots": self._entropy(pointers[:, 1:], edges[:, 1:]),
            **dict(zip(_ATTRIBUTES, map(self._entropy, attributes, by_attribute), strict=True)),
        }

    def _classifier_losses(self, targets: Sequence[Targets], logits: Sequence[Tensor]) -> dict[str, Tensor]:
        emotion, group, kind, stance = (head.float() for head in logits)
        # People label a group of emotions. Their head corrects each group's share, and leaves alone
        # how the model labels divide it.
        corrected = (emotion + group[:, GROUP_OF_EMOTION]).softmax(-1)
        of_groups = torch.zeros_like(group).index_add(1, self._tensor(GROUP_OF_EMOTION), corrected).log()
        tickers = [each.stances[1:] for each in targets]
        tickers = [each * (len(each) ** -0.5 if len(each) > 1 else 0.3) for each in tickers]
        return {
            "emotion": self._entropy(emotion, [each.emotion for each in targets]),
            "people": self._entropy(of_groups, [each.group for each in targets]),
            "kind": self._entropy(kind, [each.kind for each in targets]),
            "stance": self._entropy(stance[: len(targets)], [each.stances[0] for each in targets]),
            "tickers": self._entropy(stance[len(targets) :], np.concatenate(tickers)),
        }

    def _state_loss(self, states: Tensor, mask: Array, targets: Sequence[Targets]) -> dict[str, Tensor]:
        """A teacher's states say far more of each token than its labels do."""
        if not (wanted := [each.states for each in targets if each.states is not None]):
            return {}
        taught = mask & np.array([[each.states is not None] for each in targets])
        errors = self.mimic(states[self._tensor(taught)]).float() - self._tensor(np.concatenate(wanted))
        return {"states": errors.square().mean(-1).sum() / _TYPICAL_TOKENS}

    def _entropy(self, logits: Tensor, wanted: Array | list[Array]) -> Tensor:
        """The cross-entropy, summed. A row of zeros adds nothing."""
        return -(logits.float().log_softmax(-1) * self._tensor(np.asarray(wanted, np.float32))).sum()

    def _tensor(self, array: Array) -> Tensor:
        return torch.as_tensor(array, device=self.network.device)


def _with_some_words_hidden(batch: Batch, share: float, random: np.random.Generator) -> Array:
    """A small corpus is soon learnt by its rare words. Every encoder has a closing mark to stand in."""
    if not share:
        return batch.ids
    hidden = (random.random(batch.ids.shape) < share) & batch.text_tokens() & (batch.symbols < 0)
    return np.where(hidden, batch.ids[0, batch.lengths[0] - 1], batch.ids)


def _jitter(expressions: Array, lengths: Array, noise: float, random: np.random.Generator) -> Array:
    """Move some edges by a token, since the tagger's are seldom exact."""
    rows, first, last = expressions.T
    first_step, last_step = random.choice(
        [-1, 0, 1], (2, len(rows)), p=[0.12 * noise, 1 - 0.24 * noise, 0.12 * noise]
    )
    moved_first = np.clip(first + first_step, ABSENT + 1, last)
    moved_last = np.clip(last + last_step, np.maximum(first, moved_first), lengths[rows] - 2)
    return np.column_stack([rows, moved_first, moved_last])


def _with_some_wrong_polarities(
    opinions: OpinionArrays, noise: float, random: np.random.Generator
) -> OpinionArrays:
    """The extractor errs less on posts that it has trained on than it will on new ones."""
    labels = opinions.labels.copy()
    redrawn = random.random(len(labels)) < 0.2 * noise
    labels[redrawn, 0] = random.choice(len(POLARITIES), redrawn.sum(), p=[0.48, 0.48, 0.04])
    return replace(opinions, labels=labels)
