"""From what `--data` names to training data."""

import heapq
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from moodgraph.errors import MoodgraphError
from moodgraph.pipeline.readers import ReadOptions, find_inputs, read
from moodgraph.storage import Address, Location
from moodgraph.training.corpus import SPLITS, TAGS, LabelledPost, is_corpus, read_split
from moodgraph.training.data import TrainingData, hold_out
from moodgraph.training.invented import invent_posts
from moodgraph.training.runs import is_run, read_run
from moodgraph.training.tables import UNSPLIT, read_table

_CORPUS_LABELS = ("label", "emotion12", "emotion7", "tag", "emotion", "stance", "kind")


def load_data(
    address: Address, text_column: str | None = None, label_column: str | None = None
) -> TrainingData:
    """A corpus, a run or a table, checked. A table's posts have no graphs yet."""
    source = Location.of(address)
    if not source.exists():
        raise MoodgraphError(f"There is nothing at {source}.")
    if is_run(source):
        data = read_run(source)
    elif is_corpus(source) and text_column in (None, "text") and label_column in (None, *_CORPUS_LABELS):
        train, val, test = (
            read_split(source, split) if split != "test" or (source / "test.jsonl").exists() else []
            for split in SPLITS
        )
        data = TrainingData(train, val, test)
        label_column = label_column or ("label" if any(post.label for post in train) else None)
    else:
        splits = read_table(source, text_column, label_column)
        train = splits.get(UNSPLIT) or splits.get("train", [])
        train, val = (train, splits["val"]) if "val" in splits else hold_out(train)
        data, label_column = TrainingData(train, val, splits.get("test", [])), "label"

    if label_column:
        data = with_labels(data, label_column)
    data.check()
    return replace(data, notes=data.notes + data.overlaps())


def read_unlabelled(inputs: Sequence[str], most: int) -> list[LabelledPost]:
    """Up to `most` posts of any archives, drawn evenly from all, with their posters' tags."""
    batches = (batch.posts for path in find_inputs(inputs) for batch in read(path, ReadOptions()))
    posts = (
        LabelledPost(text, tag=tag if tag in TAGS else None)
        for batch in batches
        for text, tag in zip(batch["text"].to_pylist(), batch["tag"].to_pylist(), strict=True)
        if text
    )
    random = Random(0)
    if not (drawn := heapq.nsmallest(most, posts, key=lambda _: random.random())):
        raise MoodgraphError(f"There are no posts for the teacher in {', '.join(inputs)}.")
    return drawn


def invented_data() -> TrainingData:
    """Enough to see training work."""
    return TrainingData(invent_posts(1500, [], seed=0), invent_posts(200, [], seed=1))


def with_labels(data: TrainingData, name: str) -> TrainingData:
    """The posts that have this label, as data for a classifier of it."""
    if name not in _CORPUS_LABELS:
        raise MoodgraphError(f"In a corpus or a run, --label-column is one of {', '.join(_CORPUS_LABELS)}.")
    splits = (data.train, data.val, data.test)
    train, val, test = (
        [replace(post, label=label) for post in posts if (label := getattr(post, name))] for posts in splits
    )
    if not train and data.train:
        raise MoodgraphError(f"No training post has a value for {name}.")
    unlabelled = sum(map(len, splits)) - len(train + val + test)
    notes = [f"{unlabelled:,} posts have no {name}, and are left out."] if unlabelled else []
    labels = tuple(sorted({str(post.label) for post in train}))
    return replace(data, train=train, val=val, test=test, labels=labels, notes=data.notes + notes)
