"""From the classifier's scores for each window to one `Analysis` of the post."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from moodgraph.analysis import Analysis, Opinion, Ticker
from moodgraph.arrays import Array, OpinionArrays, softmax
from moodgraph.decoding import Decoding
from moodgraph.labels import EMOTION_GROUPS, EMOTIONS, KINDS, STANCES
from moodgraph.windows import Window

GROUP_OF_EMOTION = np.array(
    [[emotion in members for members in EMOTION_GROUPS.values()].index(True) for emotion in EMOTIONS]
)
_BULLISH, _BEARISH = STANCES.index("bullish"), STANCES.index("bearish")

Scores = list[float]


class Reading(NamedTuple):
    """What the network made of one window."""

    window: Window
    opinions: list[Opinion]
    emotion: Scores
    kind: Scores
    stance: Scores
    tickers: dict[str, Scores]


def softened(logits: Sequence[Array], decoding: Decoding) -> list[Array]:
    """The classifier's logits for emotion, people's correction, kind and stance, each at its temperature."""
    temperatures = [decoding.temperature] * 3 + [decoding.stance_temperature or decoding.temperature]
    return [head / temperature for head, temperature in zip(logits, temperatures, strict=False)]


def by_group(emotions: Array) -> Array:
    """From the probabilities of emotions, on the last axis, to those of their groups."""
    return emotions @ np.eye(len(EMOTION_GROUPS))[GROUP_OF_EMOTION]


def read_scores(
    windows: Sequence[Window], opinions: OpinionArrays, logits: Sequence[Array], decoding: Decoding
) -> list[Reading]:
    emotion, group, kind, stance = softened(logits, decoding)
    emotions = softmax(emotion + decoding.people_weight * group[:, GROUP_OF_EMOTION]).tolist()
    kinds, stances = softmax(kind).tolist(), softmax(stance).tolist()
    of_symbols = iter(stances[len(windows) :])
    tickers = [
        dict(zip(window.symbols, islice(of_symbols, len(window.symbols)), strict=True)) for window in windows
    ]
    return list(map(Reading, windows, opinions.by_window(windows), emotions, kinds, stances, tickers))


def combine(text: str, readings: Sequence[Reading], opinions: list[Opinion], extractor: str) -> Analysis:
    whole = pool(readings)
    tickers, found_by = whole.tickers, whole.window.found_by
    if len(readings) == len(tickers) == 1:  # A short post's stance is that on its only ticker.
        tickers = dict.fromkeys(tickers, whole.stance)
    return Analysis(
        text=text,
        emotion=_likeliest(EMOTIONS, whole.emotion),
        emotion_scores=dict(zip(EMOTIONS, whole.emotion, strict=True)),
        stance=_likeliest(STANCES, whole.stance),
        stance_score=_stance_score(whole.stance),
        kind=_likeliest(KINDS, whole.kind),
        tickers=[
            Ticker(
                symbol, _likeliest(STANCES, scores), _stance_score(scores), found_by.get(symbol, "cashtag")
            )
            for symbol, scores in tickers.items()
        ],
        opinions=opinions,
        extractor=extractor,
    )


def pool(readings: Sequence[Reading]) -> Reading:
    """Windows count by their opinions, so that pages of plain facts don't drown a verdict."""
    if len(readings) == 1:
        return readings[0]
    least = 0.1 / len(readings)
    weights = [len(reading.opinions) + least for reading in readings]
    by_symbol: dict[str, tuple[list[Scores], list[float]]] = {}
    for reading in readings:
        targets = [opinion.target for opinion in reading.opinions if opinion.target]
        judged = [symbol for target in targets for symbol in reading.window.symbols_in(target)]
        for symbol, scores in reading.tickers.items():
            its_scores, its_weights = by_symbol.setdefault(symbol, ([], []))
            its_scores.append(scores)
            its_weights.append(judged.count(symbol) + (0 if reading.window.borrows_cashtag else least))
    return Reading(
        window=readings[0].window,
        opinions=[],
        emotion=_mean([reading.emotion for reading in readings], weights),
        kind=_mean([reading.kind for reading in readings], weights),
        stance=_mean([reading.stance for reading in readings], weights),
        tickers={symbol: _mean(*weighted) for symbol, weighted in by_symbol.items()},
    )


def _mean(scores: list[Scores], weights: list[float]) -> Scores:
    return np.average(scores, axis=0, weights=weights).tolist()


def _likeliest(names: Sequence[str], scores: Scores) -> str:
    return names[scores.index(max(scores))]


def _stance_score(scores: Scores) -> float:
    return scores[_BULLISH] - scores[_BEARISH]
