"""All that a teacher makes of a post, before any of it is rounded to a label."""

from typing import NamedTuple

from moodgraph.arrays import Array


class Beliefs(NamedTuple):
    """Probabilities, over the teacher's own tokens. Their offsets carry them to any other tokenizer's."""

    offsets: Array  # [token, start and end]
    states: Array | None  # [token, principal component]. Only the first teacher's are kept.
    tags: Array  # [token, tag]
    expressions: Array  # [expression, start and end], in characters.
    pointers: Array  # [expression, slot, first and last, token], times the expression's own probability.
    attributes: Array  # [expression, the values of each attribute in turn], likewise.
    emotion: Array
    group: Array  # Of emotions, as people would label it.
    kind: Array
    stances: Array  # [the post and then each symbol, stance]
