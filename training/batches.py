"""Labelled posts as training batches."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from moodgraph.training.corpus import LabelledPost
from moodgraph.windows import Splitter, Window


class Example(NamedTuple):
    window: Window
    post: LabelledPost


def make_examples(posts: Sequence[LabelledPost], split: Splitter) -> list[Example]:
    return [Example(window, post) for post in posts for window in split(post.text)]


def shuffled_batches(
    examples: Sequence[Example], size: int, random: np.random.Generator
) -> list[list[Example]]:
    """Batches of like length waste little on padding. The noise gives each epoch other batch-mates."""
    lengths = np.array([len(example.window.ids) for example in examples])
    order = np.argsort(lengths * random.uniform(0.95, 1.05, len(lengths)))
    starts = random.permutation(range(0, len(order), size))
    return [[examples[index] for index in order[start : start + size]] for start in starts]
