"""The posts that a model is trained on, and what is checked before any worker starts."""

import hashlib
import json
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random

from moodgraph.errors import MoodgraphError
from moodgraph.training.corpus import TAGS, LabelledPost, record_of

MOST_LABELS = 1000
_MOST_HELD_OUT = 3000


@dataclass(frozen=True)
class TrainingData:
    """With `labels`, it trains a classifier of each post's `label`. Without, it trains a whole model."""

    train: list[LabelledPost]
    val: list[LabelledPost]
    test: list[LabelledPost] = field(
        default_factory=list
    )  # Training never learns from these, nor chooses by them.
    unlabelled: list[LabelledPost] = field(default_factory=list)  # For a teacher to read.
    labels: tuple[str, ...] = ()
    dates: tuple[str, str] | None = None  # Of the first and last posts, if they are known.
    notes: list[str] = field(default_factory=list)

    def class_counts(self) -> list[int]:
        """Of each label or, for a whole model, of each of the posters' tags."""
        counts = Counter(post.label if self.labels else post.tag for post in self.train)
        return [counts[label] for label in self.labels or TAGS]

    def describe_labels(self) -> str:
        return f"{len(self.labels):,} labels: {_some(self.labels)}"

    def check(self) -> None:
        for name, posts in (("train", self.train), ("val", self.val)):
            if not posts:
                raise MoodgraphError(f"The {name} split is empty.")
        if not self.labels:
            if not any(post.opinions for post in self.train):
                raise MoodgraphError(
                    "No training post has an opinion, which a whole model needs. "
                    "To learn one label, name it with --label-column."
                )
            return
        if not 2 <= len(self.labels) <= MOST_LABELS:
            raise MoodgraphError(
                f"A classifier takes 2 to {MOST_LABELS:,} labels, and the training posts have "
                f"{len(self.labels):,}: {_some(self.labels)}. Is that the right column?"
            )
        if lone := [
            label for label, count in zip(self.labels, self.class_counts(), strict=True) if count < 2
        ]:
            raise MoodgraphError(
                f"Only one training post has the label {_some(lone)}. Add more, or merge it with another."
            )
        for name, posts in (("val", self.val), ("test", self.test)):
            if unknown := sorted({str(post.label) for post in posts} - set(self.labels)):
                raise MoodgraphError(
                    f"The {name} split has the label {_some(unknown)}, which no training post has. "
                    f"Training has {_some(self.labels)}."
                )

    def overlaps(self) -> list[str]:
        """A note for each held-out split that shares texts with the training posts."""
        seen = {text_key(post.text) for post in self.train}
        shared = {
            name: [post.text for post in posts if text_key(post.text) in seen]
            for name, posts in (("val", self.val), ("test", self.test))
        }
        return [
            f"{len(texts):,} of the {name} split's texts are also in the training data, such as "
            f"{texts[0][:60]!r}. Scores on them will be too high."
            for name, texts in shared.items()
            if texts
        ]


def hold_out(posts: Sequence[LabelledPost]) -> tuple[list[LabelledPost], list[LabelledPost]]:
    """Training and validation posts. A text falls on one side only, and each label keeps two to train on."""
    texts_of_label = defaultdict(set)
    for post in posts:
        texts_of_label[post.label].add(text_key(post.text))
    share, held = min(0.1, _MOST_HELD_OUT / max(len(posts), 1)), set()
    for texts in texts_of_label.values():
        count = max(min(math.ceil(share * len(texts)), len(texts) - 2), 0)
        held.update(Random(0).sample(sorted(texts), count))
    val = [post for post in posts if text_key(post.text) in held]
    return [post for post in posts if text_key(post.text) not in held], val


def digest_of(*splits: Sequence[LabelledPost]) -> str:
    """Changes with any text, graph or label."""
    digest = hashlib.sha256()
    for posts in splits:
        for post in posts:
            digest.update(json.dumps(record_of(post)).encode())
        digest.update(b"\n")
    return digest.hexdigest()


def text_key(text: str) -> str:
    """The same for texts that differ only in case or white space."""
    return " ".join(text.casefold().split())


def _some(labels: Sequence[str]) -> str:
    return ", ".join(repr(label[:40]) for label in labels[:13]) + (", ..." if len(labels) > 13 else "")
