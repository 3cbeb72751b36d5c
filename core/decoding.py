"""From the network's scores to opinions, a whole batch at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from moodgraph.arrays import ABSENT, EXPRESSION, TARGET, Array, Batch, OpinionArrays, softmax
from moodgraph.labels import CATEGORIES, INTENSITIES, POLARITIES, ROLES, SLOTS

OUTSIDE, BEGINS, CONTINUES = TAGS = range(3)
MOST_TARGETS = 3
ATTRIBUTE_SIZES = [len(POLARITIES), len(INTENSITIES), len(CATEGORIES), MOST_TARGETS]
# A tagger that is unsure where one expression begins marks several words, so only a sure mark splits a run.
_SURELY_BEGINS = 0.9
_MOST_TOKENS = {"target": 8, "aspect": 8, "holder": 8, "qualifier": 16, "reason": 24}
_FITS = np.array([np.arange(max(_MOST_TOKENS.values())) < _MOST_TOKENS[slot] for slot in SLOTS])

# From [expression, window, first and last token] to logits: the pointers [expression, slot, first and
# last, token], then polarity, intensity, category and the number of targets.
Pointer = Callable[[Array], Sequence[Array]]


@dataclass(frozen=True)
class Decoding:
    """Settings that are chosen on validation data, after training."""

    word_threshold: float = 0.2  # A word is in an expression above this probability.
    opinion_threshold: float = 0.4  # An opinion is kept above this confidence.
    repeat_discount: float = 0.0  # How far an opinion counts against a less sure one that says the same.
    people_weight: float = 1.0  # How far emotions move from the model labels toward people's.
    temperature: float = 1.0  # Softens the classifier, which training leaves too sure of itself.
    stance_temperature: float | None = None  # If stances need another.


def decode_opinions(batch: Batch, tag_logits: Array, point: Pointer, decoding: Decoding) -> OpinionArrays:
    expressions, peaks = find_expressions(batch, tag_logits, decoding.word_threshold)
    if not len(expressions):
        return OpinionArrays.of([], [])
    pointers, polarity, intensity, category, target_count = point(expressions)
    rows = expressions[:, 0]
    firsts, lasts = on_word_edges(batch, rows, pointers)

    spans = np.empty((len(rows), len(ROLES), 2), np.int64)
    spans[:, EXPRESSION] = expressions[:, 1:]
    spans[:, TARGET:], slot_scores = _best_spans(firsts, lasts)
    labels = np.stack([polarity.argmax(-1), intensity.argmax(-1), category.argmax(-1)], axis=1)

    # Several targets share the pointer's probability.
    counts = np.where(spans[:, TARGET, 0] == ABSENT, 1, target_count.argmax(-1) + 1)
    confidences = peaks * softmax(polarity).max(-1) * np.minimum(slot_scores[:, 0] * counts, 1)
    # An opinion in another category says something new, so it is only half a repeat.
    verdicts = np.column_stack([rows, spans[:, TARGET, 0], labels[:, 0], labels[:, 2]])
    rivals = (_surer_repeats(verdicts, confidences) + _surer_repeats(verdicts[:, :-1], confidences)) / 2
    kept = np.flatnonzero(confidences * (1 - decoding.repeat_discount * rivals) > decoding.opinion_threshold)

    targets = [
        _several_targets(firsts[index, 0], lasts[index, 0], count) if count > 1 else [spans[index, TARGET]]
        for index, count in zip(kept.tolist(), counts[kept].tolist(), strict=True)
    ]
    source = np.repeat(kept, [len(found) for found in targets])
    spans = spans[source]
    spans[:, TARGET] = np.reshape([target for found in targets for target in found], (-1, 2))
    return OpinionArrays(rows[source], spans, labels[source], confidences[source])


def find_expressions(batch: Batch, tag_logits: Array, threshold: float) -> tuple[Array, Array]:
    """Runs of whole words that are likely in an expression, and the likeliest word's probability in each."""
    starts_word = batch.starts_word
    word_starts = np.maximum.accumulate(starts_word * np.arange(starts_word.shape[1]), axis=1)
    tags = np.take_along_axis(softmax(tag_logits), word_starts[..., None], axis=1)
    likelihood = (1 - tags[..., OUTSIDE]) * batch.text_tokens()
    inside = likelihood > threshold

    # The marks at a window's ends are never inside, so nothing rolls over them.
    begins_anew = starts_word & (tags[..., BEGINS] > _SURELY_BEGINS)
    opens = inside & (begins_anew | ~np.roll(inside, 1, axis=1))
    closes = inside & np.roll(opens | ~inside, -1, axis=1)
    rows, firsts = np.nonzero(opens)
    peaks = np.maximum.reduceat((likelihood * inside).ravel(), np.flatnonzero(opens))
    return np.stack([rows, firsts, np.nonzero(closes)[1]], axis=1), peaks


def on_word_edges(batch: Batch, rows: Array, pointers: Array) -> tuple[Array, Array]:
    """Each token's probability of being a slot's first, and its last, where no word is cut."""
    allowed = batch.text_tokens()[rows]
    starts_word = batch.starts_word[rows]
    edges = np.stack([allowed & starts_word, allowed & np.roll(starts_word, -1, axis=1)], axis=1)
    edges[:, :, ABSENT] = True
    probabilities = softmax(np.where(edges[:, None], pointers, -np.inf))
    return probabilities[:, :, 0], probabilities[:, :, 1]


def _best_spans(firsts: Array, lasts: Array) -> tuple[Array, Array]:
    """Each slot's likeliest first and last tokens, chosen together, and the first's probability."""
    ends = np.arange(firsts.shape[-1])[:, None] + np.arange(_FITS.shape[1])
    possible = _FITS[:, None] & (ends < firsts.shape[-1])
    possible[:, ABSENT, 1:] = False
    scores = firsts[..., None] * lasts.take(ends, axis=-1, mode="clip") * possible
    first, extent = np.divmod(scores.reshape(*firsts.shape[:2], -1).argmax(-1), _FITS.shape[1])
    probabilities = np.take_along_axis(firsts, first[..., None], -1)[..., 0]
    return np.stack([first, first + extent], axis=-1), probabilities


def _surer_repeats(verdicts: Array, confidences: Array) -> Array:
    """For each opinion, the confidence of the surest with its verdict, or 0 if that is itself."""
    keys = np.ravel_multi_index(verdicts.T, verdicts.max(0) + 1)
    surest = np.zeros(keys.max() + 1)
    np.maximum.at(surest, keys, confidences)
    return np.where(surest[keys] > confidences, surest[keys], 0)


def _several_targets(firsts: Array, lasts: Array, count: int) -> list[tuple[int, int]]:
    """The likeliest first tokens, each with its likeliest last before the next target starts."""
    likeliest = np.argsort(-firsts, kind="stable")[:count]
    starts = sorted(token for token in likeliest if token != ABSENT and firsts[token] > firsts.max() / 5)
    limits = [*starts[1:], len(firsts)]
    return [
        (first, first + lasts[first : min(limit, first + _MOST_TOKENS["target"])].argmax())
        for first, limit in zip(starts, limits, strict=True)
    ]
