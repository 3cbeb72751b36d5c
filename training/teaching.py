"""Distillation: other models read unlabelled posts, and their beliefs become their labels."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from random import Random

import numpy as np
import torch

from moodgraph.analysis import Opinion
from moodgraph.arrays import Array, softmax
from moodgraph.batching import Encoded, Engine, read_posts
from moodgraph.cores import usable_cores
from moodgraph.decoding import Decoding, decode_opinions, find_expressions, on_word_edges
from moodgraph.errors import MoodgraphError
from moodgraph.folder import ModelPath, locate, read_settings
from moodgraph.graph import build_graph
from moodgraph.masking import mask
from moodgraph.network.engine import to_array
from moodgraph.readings import GROUP_OF_EMOTION, by_group, softened
from moodgraph.runtime import engine_for, read_decoding, read_tokenizer
from moodgraph.training.batches import is_whole
from moodgraph.training.beliefs import Beliefs
from moodgraph.training.corpus import LabelledPost
from moodgraph.training.data import TrainingData
from moodgraph.training.progress import OnProgress, Progress
from moodgraph.windows import Splitter

STATE_COMPONENTS = 128
_POSTS_AT_ONCE = 2048
# Feeds repeat a few openings thousands of times, and teach nothing after the first.
_OPENING_WORDS, _MOST_WITH_ONE_OPENING = 4, 2
_WORD_OR_EMOJI = re.compile(r"[^\W\d]+|[^\x00-\x7f\ue000-\ue01f]")


def with_teaching(
    data: TrainingData, folders: Sequence[ModelPath], most: int, device: str, on_progress: OnProgress
) -> TrainingData:
    """Up to `most` of the unlabelled posts join the training posts, with every teacher's beliefs."""
    chosen = worth_teaching(data.unlabelled, (*data.train, *data.val, *data.test))[:most]
    train, teachers = list(data.train), [Teacher.load(folder, device) for folder in folders]
    for start in range(0, len(chosen), _POSTS_AT_ONCE):
        on_progress(Progress(start, len(chosen), stage="teaching"))
        posts = chosen[start : start + _POSTS_AT_ONCE]
        for teacher in teachers:
            posts = teacher.teach(posts)
        train += posts
    if len(train) == len(data.train):
        raise MoodgraphError("No unlabelled post can be taught: each is too long, or is among the labelled.")
    return replace(data, train=train, unlabelled=[])


def worth_teaching(posts: Iterable[LabelledPost], known: Iterable[LabelledPost]) -> list[LabelledPost]:
    """Shuffled, with tagged posts early. Left out are near repeats, of each other or of the `known`."""
    random = Random(0)
    seen, openings = {_words(post.text) for post in known}, Counter[tuple[str, ...]]()
    chosen = []
    for post in sorted(posts, key=lambda post: random.random() * (0.25 if post.tag else 1)):
        words = _words(post.text)
        if words and words not in seen and openings[words[:_OPENING_WORDS]] < _MOST_WITH_ONE_OPENING:
            seen.add(words)
            openings[words[:_OPENING_WORDS]] += 1
            chosen.append(post)
    return chosen


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD_OR_EMOJI.findall(mask(text).text.lower()))


class Teacher:
    def __init__(self, engine: Engine, split: Splitter, decoding: Decoding, threads: int = 1) -> None:
        self._engine, self._split, self._decoding, self._threads = engine, split, decoding, threads
        self._components: tuple[Array, Array] | None = None  # The mean state, and the axes.

    @classmethod
    def load(cls, path: ModelPath, device: str = "cpu") -> "Teacher":
        folder = locate(path)
        settings = read_settings(folder)
        engine, split = engine_for(device)(folder, settings), Splitter(read_tokenizer(folder))
        return cls(engine, split, read_decoding(folder, settings), usable_cores())

    def teach(self, posts: Sequence[LabelledPost]) -> list[LabelledPost]:
        """Those that fit one window, with its beliefs. The first teacher gives opinions and states too."""
        whole = [(post, windows) for post in posts if is_whole(windows := self._split(post.text))]
        windows_of_posts = [windows for _, windows in whole]
        read = [its for (its,) in read_posts(windows_of_posts, None, self._engine, self._read, self._threads)]
        taught = []
        for (post, _), (opinions, states, beliefs) in zip(whole, read, strict=True):
            if post.beliefs:
                taught.append(replace(post, beliefs=(*post.beliefs, beliefs)))
                continue
            if self._components is None:
                self._components = _principal_components(np.concatenate([its for _, its, _ in read]))
            mean, axes = self._components
            beliefs = beliefs._replace(states=((states - mean) @ axes).astype(np.float16))
            taught.append(replace(post, opinions=opinions, beliefs=(beliefs,)))
        return taught

    def _read(self, encoded: Encoded) -> list[tuple[list[Opinion], Array, Beliefs]]:
        engine, decoding, (windows, batch, states, tags, _) = self._engine, self._decoding, encoded
        expressions, peaks = find_expressions(batch, tags, decoding.word_threshold)
        # A network can't point from no expressions, so each batch has one more, which is dropped.
        pointed = [logits[1:] for logits in engine.point(states, np.r_[[[0, 1, 1]], expressions])]
        opinions = decode_opinions(batch, tags, lambda _: pointed, decoding)
        logits = engine.classify(states, build_graph(batch, opinions))
        emotion, group, kind, stance = softened(logits, decoding)

        rows = expressions[:, 0]
        pointers = np.stack(on_word_edges(batch, rows, pointed[0]), 2) * peaks[:, None, None, None]
        attributes = np.hstack([softmax(each) for each in pointed[1:]]) * peaks[:, None]
        groups = by_group(softmax(emotion + group[:, GROUP_OF_EMOTION]))
        symbols = pairwise(np.cumsum([len(windows), *(len(window.symbols) for window in windows)]))
        states, posts = to_array(torch.as_tensor(states)), []
        for row, (window, found) in enumerate(zip(windows, opinions.by_window(windows), strict=True)):
            offsets, own = np.column_stack([window.starts, window.ends]).astype(np.int32), rows == row
            length = len(offsets)
            beliefs = Beliefs(
                offsets=offsets,
                states=None,
                tags=softmax(tags[row, :length]).astype(np.float16),
                expressions=offsets[expressions[own, 1:], [0, 1]],
                pointers=pointers[own, ..., :length].astype(np.float16),
                attributes=attributes[own].astype(np.float16),
                emotion=softmax(emotion[row]),
                group=groups[row],
                kind=softmax(kind[row]),
                stances=softmax(stance[[row, *range(*next(symbols))]]),
            )
            posts.append((found, states[row, :length], beliefs))
        return posts


def _principal_components(states: Array) -> tuple[Array, Array]:
    """The mean, and the axes that hold most of the variance, scaled so that it averages one."""
    variances, axes = np.linalg.eigh(np.cov(states.T))
    kept = axes[:, ::-1][:, :STATE_COMPONENTS] / variances[-STATE_COMPONENTS:].mean() ** 0.5
    return states.mean(0), np.pad(kept, ((0, 0), (0, STATE_COMPONENTS - kept.shape[1]))).astype(np.float32)
