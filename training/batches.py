"""Labelled posts as training batches."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from moodgraph.training.corpus import LabelledPost
from moodgraph.training.invented import invent_posts
from moodgraph.training.settings import Settings
from moodgraph.training.swapping import bare_symbols, with_symbols_swapped
from moodgraph.windows import Splitter, Window

EVERY_EPOCH = -1
_SHUFFLED_TOGETHER = 65_536


class Example(NamedTuple):
    window: Window
    post: LabelledPost


class Row(NamedTuple):
    """An example on its way to the workers. Each sees every row, and unpacks only its share."""

    epoch: int
    length: int
    packed: bytes

    def example(self) -> Example:
        return pickle.loads(self.packed)


def posts_by_epoch(posts: Sequence[LabelledPost], settings: Settings) -> list[tuple[int, LabelledPost]]:
    """The real posts, and those that are made for one epoch, all shuffled."""
    if settings.swap_symbols:
        posts = with_symbols_swapped(posts, bare_symbols([post.text for post in posts]), settings.seed)
    dated = [(EVERY_EPOCH, post) for post in posts]
    random = np.random.default_rng(settings.seed)
    for epoch, seed in enumerate(random.integers(2**32, size=settings.epochs).tolist()):
        dated += [(epoch, post) for post in invent_posts(settings.invented_posts, posts, seed)]
    return [dated[index] for index in random.permutation(len(dated))]


def make_rows(posts: Iterable[tuple[int, LabelledPost]], split: Splitter) -> list[Row]:
    """Beliefs are of a whole post, so a taught post that needs several windows is left out."""
    return [
        Row(epoch, len(window.ids), pickle.dumps(Example(window, post)))
        for epoch, post in posts
        if is_whole(windows := split(post.text)) or not post.beliefs
        for window in windows
    ]


def is_whole(windows: Sequence[Window]) -> bool:
    """Whether a post fills one window, with more than the encoder's own two marks."""
    return len(windows) == 1 and len(windows[0].ids) > 2


def epoch_batches(rows: Iterable[Row], epoch: int, size: int, seed: int) -> Iterator[list[Row]]:
    """Batches of like length waste little on padding. The noise gives each epoch other batch-mates."""
    random = np.random.default_rng([seed, epoch])
    due = (row for row in rows if row.epoch in (EVERY_EPOCH, epoch))
    while pool := list(islice(due, max(_SHUFFLED_TOGETHER // size, 1) * size)):
        order = np.argsort([row.length for row in pool] * random.uniform(0.95, 1.05, len(pool)))
        for start in random.permutation(range(0, len(order), size)):
            yield [pool[index] for index in order[start : start + size]]
