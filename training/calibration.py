"""Choosing a trained network's decoding settings and temperatures on validation posts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from moodgraph.arrays import Array, Batch, softmax
from moodgraph.batching import Engine
from moodgraph.decoding import Decoding
from moodgraph.labels import EMOTION_GROUPS, EMOTIONS, STANCES
from moodgraph.model import Model
from moodgraph.readings import by_group, pool
from moodgraph.training.corpus import LabelledPost
from moodgraph.training.scores import results_of, score
from moodgraph.training.targets import one_hot
from moodgraph.windows import Splitter

Judge = Callable[[Model, Sequence[LabelledPost]], float]

_MOST_POSTS = 3000  # Their states are held in memory.
_TEMPERATURES = (1.0, 0.7, 0.8, 0.9, 1.1, 1.25, 1.5, 2.0, 2.5)
_BINS = 10


def _sum_of(*names: str) -> Judge:
    def judge(model: Model, posts: Sequence[LabelledPost]) -> float:
        return sum(value or 0 for name, value in score(results_of(model, posts)).items() if name in names)

    return judge


def _likelihood(*tasks: str) -> Judge:
    def judge(model: Model, posts: Sequence[LabelledPost]) -> float:
        found = _forecasts(model, posts)
        return sum(np.log((found[task][0] * found[task][1]).sum(1) + 1e-12).sum() for task in tasks)

    return judge


_OPINIONS = _sum_of("pair_f1", "triplet_f1")
# In turn: a setting, its candidates, and what judges them. They are coarse, so as not to fit noise.
_SEARCH: list[tuple[str, tuple[float, ...], Judge]] = [
    ("word_threshold", (0.2, 0.1), _OPINIONS),
    ("repeat_discount", (0.0, 0.25, 0.5), _OPINIONS),
    ("opinion_threshold", (0.3, 0.35, 0.4, 0.5, 0.6), _OPINIONS),
    ("people_weight", (0.25, 0.5, 0.75, 1.0), _sum_of("emotion7_f1", "emotion_accuracy")),
    ("temperature", _TEMPERATURES, _likelihood("emotion", "emotion7")),
    ("stance_temperature", _TEMPERATURES, _likelihood("stance")),
]


class _EncodingOnce:
    """Decoding settings change nothing before the tags, and the encoder is most of the work."""

    def __init__(self, engine: Engine) -> None:
        self.batch_tokens, self.point, self.classify = engine.batch_tokens, engine.point, engine.classify
        self._engine = engine
        self._encoded: dict[tuple[object, ...], tuple[Any, Array]] = {}

    def encode(self, batch: Batch) -> tuple[Any, Array]:
        key = batch.lengths.tobytes(), batch.ids.tobytes(), batch.shapes.tobytes()
        if key not in self._encoded:
            self._encoded[key] = self._engine.encode(batch)
        return self._encoded[key]


def choose_decoding(engine: Engine, split: Splitter, posts: Sequence[LabelledPost]) -> Decoding:
    remembering, posts = _EncodingOnce(engine), posts[:: -(-len(posts) // _MOST_POSTS)]

    best = Decoding()
    for setting, values, judge in _SEARCH:
        models = {value: Model(remembering, split, replace(best, **{setting: value})) for value in values}
        merits = {value: judge(model, posts) for value, model in models.items()}
        if len(set(merits.values())) > 1:  # Or the posts lack the labels that would tell.
            best = replace(best, **{setting: max(values, key=merits.__getitem__)})
    return best


def calibration_errors(model: Model, posts: Sequence[LabelledPost]) -> dict[str, float]:
    """For each task, how far the likeliest label's probability is from how often it is right."""
    return {task: calibration_error(*both) for task, both in _forecasts(model, posts).items() if len(both[0])}


def calibration_error(probabilities: Array, references: Array) -> float:
    """The expected calibration error, over bins of equal width. Both are [post, class]."""
    sureness, right = probabilities.max(1), references[np.arange(len(references)), probabilities.argmax(1)]
    bins = np.minimum(sureness * _BINS, _BINS - 1).astype(int)
    return np.abs(np.bincount(bins, sureness - right)).sum().item() / len(bins)


def _forecasts(model: Model, posts: Sequence[LabelledPost]) -> dict[str, tuple[Array, Array]]:
    """For each task, the probabilities and the one-hot references of the posts that have its label."""
    readings = [pool(each) for each in model.readings([post.text for post in posts])]
    emotions = np.array([each.emotion for each in readings])
    tasks = {
        "stance": (STANCES, np.array([each.stance for each in readings])),
        "emotion": (EMOTIONS, emotions),
        "emotion7": (tuple(EMOTION_GROUPS), by_group(emotions)),
    }
    found = {}
    for task, (names, probabilities) in tasks.items():
        references = np.array([one_hot(names, getattr(post, task)) for post in posts])
        found[task] = probabilities[references.any(1)], references[references.any(1)]
    return found


def choose_temperature(logits: Array, answers: Sequence[int]) -> float:
    """The one that makes the right answers likeliest."""

    def likelihood(temperature: float) -> float:
        return np.log(softmax(logits / temperature)[np.arange(len(answers)), answers] + 1e-12).sum()

    return max((*_TEMPERATURES, 3.0), key=likelihood)
