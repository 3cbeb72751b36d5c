"""Choosing a trained network's decoding settings on validation posts."""

from collections.abc import Sequence
from dataclasses import replace

from moodgraph.decoding import Decoding
from moodgraph.model import Engine, Model
from moodgraph.training.corpus import LabelledPost
from moodgraph.training.scores import wild_scores
from moodgraph.windows import Splitter

# Each setting's candidates, and the scores whose sum judges them. Coarse, so as not to fit noise.
_SEARCH = {
    "word_threshold": ((0.2, 0.3, 0.4, 0.5), ("pair_f1", "triplet_f1")),
    "opinion_threshold": ((0.1, 0.2, 0.3, 0.4), ("pair_f1", "triplet_f1")),
    "people_weight": ((0.25, 0.5, 0.75, 1.0), ("emotion7_f1", "emotion_accuracy")),
}


def choose_decoding(engine: Engine, split: Splitter, posts: Sequence[LabelledPost]) -> Decoding:
    def merit(decoding: Decoding, judges: Sequence[str]) -> float:
        scores = wild_scores(Model(engine, split, decoding), posts)
        return sum(scores[judge] or 0 for judge in judges)

    best = Decoding()
    for setting, (values, judges) in _SEARCH.items():
        merits = {value: merit(replace(best, **{setting: value}), judges) for value in values}
        best = replace(best, **{setting: max(values, key=merits.__getitem__)})
    return best
