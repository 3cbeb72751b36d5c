"""Labelled posts, and the JSON-lines files that hold them."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from moodgraph.analysis import Opinion, Span
from moodgraph.cashtags import symbol_of
from moodgraph.errors import MoodgraphError
from moodgraph.labels import (
    EMOTION_GROUPS,
    EMOTIONS,
    KINDS,
    SLOTS,
    STANCES,
    one_of,
)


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
    emotion7: str | None = None  # A person's label.
    tag: str | None = None  # The poster's own.


def read_split(folder: Path, split: str) -> list[LabelledPost]:
    path = folder / f"{split}.jsonl"
    if not path.is_file():
        raise MoodgraphError(f"{path} is missing. A corpus is a folder with train, val and test.jsonl.")
    posts = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            if line.strip():
                posts.append(_post(json.loads(line)))
        except KeyError as error:
            raise MoodgraphError(f"{path}, line {number}: the field {error} is missing.") from error
        except (ValueError, TypeError, AttributeError) as error:
            raise MoodgraphError(f"{path}, line {number}: {error}") from error
    if not posts:
        raise MoodgraphError(f"{path} holds no posts.")
    return posts


def _post(record: dict[str, Any]) -> LabelledPost:
    text, human = record["text"], record.get("human") or {}
    if not isinstance(text, str):
        raise TypeError("the text is not a string")
    return LabelledPost(
        text=text,
        opinions=[_opinion(text, opinion) for opinion in record["opinions"]],
        emotion=one_of(EMOTIONS, record["emotion"]),
        stance=one_of(STANCES, record["stance"]),
        kind=one_of(KINDS, record["kind"]),
        tickers={symbol_of(name): one_of(STANCES, stance) for name, stance in record["tickers"].items()},
        source=str(record["id"]).partition("-")[0],
        emotion7=human.get("emotion7") and one_of(tuple(EMOTION_GROUPS), human["emotion7"]),
        tag=human.get("tag") and one_of(("bullish", "bearish"), human["tag"]),
    )


def _opinion(text: str, record: dict[str, Any]) -> Opinion:
    def span(start: int, end: int) -> Span:
        return Span(text[start:end], start, end)

    fields = {label: record[label] for label in ("polarity", "intensity", "category")}
    fields |= {slot: span(*record[slot]) for slot in SLOTS if record.get(slot)}
    opinion = Opinion(expression=span(*record["expression"]), **fields)
    opinion.check(text)
    return opinion
