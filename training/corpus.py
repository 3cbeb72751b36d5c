"""Labelled posts, and the JSON-lines files that hold them."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from moodgraph.analysis import Opinion, Span
from moodgraph.cashtags import symbol_of
from moodgraph.errors import MoodgraphError
from moodgraph.labels import EMOTION_GROUPS, EMOTIONS, KINDS, ROLES, SLOTS, STANCES, one_of
from moodgraph.storage import Address, Location
from moodgraph.training.beliefs import Beliefs
from moodgraph.training.evaluation.roll_ups import EMOTIONS12

SPLITS = ("train", "val", "test")
TAGS = ("bullish", "bearish")
_MODEL_LABELS = {"emotion": EMOTIONS, "stance": STANCES, "kind": KINDS}
_PEOPLES_LABELS = {"emotion12": EMOTIONS12, "emotion7": tuple(EMOTION_GROUPS), "tag": TAGS}
_ATTRIBUTES = ("polarity", "intensity", "category")
_OUR_FIELD = re.compile(rb'"(opinions|tickers|human|emotion|stance|kind)"\s*:')


@dataclass(frozen=True)
class LabelledPost:
    """A label that is None is unknown, and is neither learnt nor scored."""

    text: str
    opinions: list[Opinion] = field(default_factory=list)
    emotion: str | None = None
    stance: str | None = None
    kind: str | None = None
    tickers: dict[str, str] = field(default_factory=dict)
    source: str = "invented"
    emotion7: str | None = None  # A person's label, as in EmTract.
    tag: str | None = None  # The poster's own.
    emotion12: str | None = None  # A person's label, as in StockEmotions.
    label: str | None = None  # One of the user's own.
    opinions_known: bool = True  # If not, `opinions` is empty because nobody has looked.
    id: str | None = field(default=None, compare=False)
    beliefs: tuple[Beliefs, ...] = field(default=(), compare=False)  # Teachers', which stand in for labels.

    @property
    def is_wild(self) -> bool:
        """Whether it is like an archive's posts. StockEmotions' all have emoji, and none is neutral."""
        return self.source != "stockemotions"


def is_corpus(folder: Location) -> bool:
    """Whether its JSON lines are ours. A table of texts and labels is often saved under the same names."""
    for file in (folder / f"{split}.jsonl" for split in SPLITS):
        if file.is_file():
            with file.open() as lines:
                first = next((line for line in lines if line.strip()), None)
            return first is None or bool(_OUR_FIELD.search(first))
    return False


def read_split(folder: Address, split: str) -> list[LabelledPost]:
    """The posts of `SPLIT.jsonl`, in a folder on disk or on S3."""
    file = Location.of(folder) / f"{split}.jsonl"
    if not file.is_file():
        raise MoodgraphError(f"{file} is missing. A corpus is a folder with train, val and test.jsonl.")
    posts = []
    for number, line in enumerate(file.read_bytes().splitlines(), 1):
        try:
            if line.strip():
                posts.append(post_of(json.loads(line)))
        except KeyError as error:
            raise MoodgraphError(f"{file}, line {number}: the field {error} is missing.") from error
        except (ValueError, TypeError, AttributeError) as error:
            raise MoodgraphError(f"{file}, line {number}: {error}") from error
    if not posts:
        raise MoodgraphError(f"{file} holds no posts.")
    return posts


def write_split(folder: Address, split: str, posts: Iterable[LabelledPost]) -> None:
    """The inverse of `read_split`. A post with no id is numbered."""
    records = (
        {"id": post.id or f"{post.source}-{split}{number}", **record_of(post)}
        for number, post in enumerate(posts, 1)
    )
    lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    # A lone surrogate's backslash escape is valid JSON.
    (Location.of(folder) / f"{split}.jsonl").write_bytes(lines.encode(errors="backslashreplace"))


def post_of(record: dict[str, Any]) -> LabelledPost:
    text, label, opinions = record["text"], record.get("label"), record.get("opinions")
    if not isinstance(text, str):
        raise TypeError("the text is not a string")
    if not isinstance(label, str | int | None):
        raise TypeError("the label is not a string")
    tickers = record.get("tickers") or {}
    return LabelledPost(
        id=str(record["id"]),
        source=str(record["id"]).partition("-")[0],
        text=text,
        opinions=[_opinion(text, opinion) for opinion in opinions or ()],
        opinions_known=opinions is not None,
        tickers={symbol_of(name): one_of(STANCES, stance) for name, stance in tickers.items()},
        label=None if label is None else str(label).strip() or None,
        **_labels(record, _MODEL_LABELS),
        **_labels(record.get("human") or {}, _PEOPLES_LABELS),
    )


def record_of(post: LabelledPost) -> dict[str, Any]:
    """All that is known of a post, but for its id."""
    return _known(
        text=post.text,
        **{name: getattr(post, name) for name in _MODEL_LABELS},
        tickers=post.tickers,
        opinions=[_opinion_record(opinion) for opinion in post.opinions] if post.opinions_known else None,
        label=post.label,
        human=_known(**{name: getattr(post, name) for name in _PEOPLES_LABELS}) or None,
    )


def _known(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _labels(record: dict[str, Any], choices: dict[str, tuple[str, ...]]) -> dict[str, Any]:
    return {name: one_of(labels, record[name]) for name, labels in choices.items() if record.get(name)}


def _opinion(text: str, record: dict[str, Any]) -> Opinion:
    def span(start: int, end: int) -> Span:
        return Span(text[start:end], start, end)

    fields = {label: record[label] for label in _ATTRIBUTES}
    fields |= {slot: span(*record[slot]) for slot in SLOTS if record.get(slot)}
    opinion = Opinion(expression=span(*record["expression"]), confidence=record.get("confidence"), **fields)
    opinion.check(text)
    return opinion


def _opinion_record(opinion: Opinion) -> dict[str, Any]:
    spans = {role: [span.start, span.end] for role in ROLES if (span := getattr(opinion, role))}
    return _known(
        **{label: getattr(opinion, label) for label in _ATTRIBUTES}, **spans, confidence=opinion.confidence
    )
