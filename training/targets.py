"""What the network should say of one window, from labels or from teachers' beliefs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from moodgraph.arrays import EXPRESSION, TARGET, Array, OpinionArrays
from moodgraph.decoding import ATTRIBUTE_SIZES, BEGINS, CONTINUES, MOST_TARGETS, OUTSIDE, TAGS
from moodgraph.labels import EMOTION_GROUPS, EMOTIONS, KINDS, SLOTS, STANCES
from moodgraph.training.beliefs import Beliefs
from moodgraph.training.corpus import LabelledPost
from moodgraph.windows import Window


class Targets(NamedTuple):
    """Probabilities. They add up to less than one where they should count for less, and to 0 if unknown."""

    tags: Array  # [token, tag]
    expressions: Array  # [expression, first and last token]
    pointers: Array  # [expression, slot, first and last, token]
    attributes: Array  # [expression, the values of each attribute in turn]
    emotion: Array
    group: Array
    kind: Array
    stances: Array  # [the window and then each symbol, stance]
    states: Array | None = None  # [token, principal component]: a teacher's.


def targets_of(window: Window, post: LabelledPost) -> Targets:
    if not post.beliefs:
        return _labelled(window, post)
    taught = [_taught(window, beliefs) for beliefs in post.beliefs]
    # Teachers differ on where expressions lie, so each brings its own, at a share of the weight.
    return Targets(
        tags=np.mean([each.tags for each in taught], 0),
        expressions=np.concatenate([each.expressions for each in taught]),
        pointers=np.concatenate([each.pointers for each in taught]) / len(taught),
        attributes=np.concatenate([each.attributes for each in taught]) / len(taught),
        emotion=np.mean([each.emotion for each in taught], 0),
        group=np.mean([each.group for each in taught], 0),
        kind=np.mean([each.kind for each in taught], 0),
        stances=np.mean([each.stances for each in taught], 0),
        states=taught[0].states,
    )


def _labelled(window: Window, post: LabelledPost) -> Targets:
    opinions, length = OpinionArrays.of([window], [post.opinions]), len(window.ids)
    tags = np.full(length, OUTSIDE)
    for first, last in opinions.spans[:, EXPRESSION]:
        tags[first], tags[first + 1 : last + 1] = BEGINS, CONTINUES

    # Opinions that share an expression share its outputs, and its weight.
    expressions, owners, counts = np.unique(
        opinions.spans[:, EXPRESSION], axis=0, return_inverse=True, return_counts=True
    )
    shares = (owners == np.arange(len(expressions))[:, None]) / counts[:, None]
    values = np.column_stack([opinions.labels, np.minimum(counts[owners], MOST_TARGETS) - 1])
    attributes = np.hstack([np.eye(size)[each] for size, each in zip(ATTRIBUTE_SIZES, values.T, strict=True)])
    return Targets(
        tags=np.eye(len(TAGS))[tags] * post.opinions_known,
        expressions=expressions,
        pointers=np.tensordot(shares, np.eye(length)[opinions.spans[:, TARGET:]], 1),
        attributes=shares @ attributes,
        emotion=one_hot(EMOTIONS, post.emotion),
        group=one_hot(tuple(EMOTION_GROUPS), post.emotion7),
        kind=one_hot(KINDS, post.kind),
        stances=np.array(
            [one_hot(STANCES, each) for each in (post.stance, *map(post.tickers.get, window.symbols))]
        ),
    )


def _taught(window: Window, beliefs: Beliefs) -> Targets:
    own, its = np.column_stack([window.starts, window.ends]), beliefs.offsets
    under = np.r_[0, _covering(its, own[1:-1])[:, 0], len(its) - 1]
    # Each of the teacher's tokens hands its probability to ours. The marks stand for an empty slot.
    heirs = np.pad(_covering(own, its[1:-1]), ((1, 1), (0, 0)))
    pointers = np.zeros((len(beliefs.expressions), len(SLOTS), 2, len(own)), np.float32)
    for edge in range(2):
        pointers[:, :, edge] = beliefs.pointers[:, :, edge] @ np.eye(len(own))[heirs[:, edge]]
    return Targets(
        tags=beliefs.tags[under],
        expressions=np.sort(_covering(own, beliefs.expressions)),
        pointers=pointers,
        attributes=beliefs.attributes,
        emotion=beliefs.emotion,
        group=beliefs.group,
        kind=beliefs.kind,
        stances=beliefs.stances,
        states=None if beliefs.states is None else beliefs.states[under],
    )


def _covering(tokens: Array, spans: Array) -> Array:
    """The first and last of the tokens under each span. Both are given as a start and an end."""
    starts, ends = tokens[1:-1].T
    found = [np.searchsorted(ends, spans[:, 0], "right") + 1, np.searchsorted(starts, spans[:, 1])]
    return np.column_stack(found).clip(1, len(starts))


def one_hot(names: Sequence[str], label: str | None) -> Array:
    return np.array([name == label for name in names], np.float32)
