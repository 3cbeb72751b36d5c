"""Choosing a trained network's decoding settings on validation posts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import log

from moodgraph.decoding import Decoding
from moodgraph.model import Engine, Model
from moodgraph.training.corpus import LabelledPost
from moodgraph.training.scores import Results, results_of, score
from moodgraph.windows import Splitter

Judge = Callable[[Results], float]


def _sum_of(*names: str) -> Judge:
    return lambda results: sum(value or 0 for name, value in score(results).items() if name in names)


def _emotion_likelihood(results: Results) -> float:
    return sum(log(analysis.emotion_scores[post.emotion]) for post, analysis in results if post.emotion)


# Each setting's candidates, and what judges them. They are coarse, so as not to fit noise.
_SEARCH: dict[str, tuple[tuple[float, ...], Judge]] = {
    "opinion_threshold": ((0.3, 0.4, 0.5, 0.6), _sum_of("pair_f1", "triplet_f1")),
    "people_weight": ((0.25, 0.5, 0.75, 1.0), _sum_of("emotion7_f1", "emotion_accuracy")),
    "temperature": ((1.0, 1.5, 2.0, 2.5), _emotion_likelihood),
}


def choose_decoding(engine: Engine, split: Splitter, posts: Sequence[LabelledPost]) -> Decoding:
    def analyse(decoding: Decoding) -> Results:
        return results_of(Model(engine, split, decoding), posts)

    best = Decoding()
    for setting, (values, judge) in _SEARCH.items():
        merits = {value: judge(analyse(replace(best, **{setting: value}))) for value in values}
        best = replace(best, **{setting: max(values, key=merits.__getitem__)})
    return best
