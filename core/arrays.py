"""Windows and their opinions as arrays, the form that the network reads and writes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from moodgraph.analysis import Opinion
from moodgraph.labels import CATEGORIES, INTENSITIES, POLARITIES, ROLES
from moodgraph.windows import Window

Array = NDArray[Any]

EXPRESSION, TARGET = ROLES.index("expression"), ROLES.index("target")
ABSENT = 0  # An empty slot points at the window's opening mark.


@dataclass(slots=True)
class Batch:
    """Windows side by side, padded to the longest, or to a given width."""

    ids: Array  # [window, token]
    shapes: Array  # [window, token]
    starts_word: Array  # [window, token]
    lengths: Array  # [window]
    symbols: Array  # [window, token]: under a cashtag, its place among all the windows' symbols; else -1.

    @classmethod
    def of(cls, windows: Sequence[Window], width: int | None = None) -> "Batch":
        lengths = np.array([len(window.ids) for window in windows])
        ids, shapes = np.zeros((2, len(windows), width or lengths.max()), np.int64)
        symbols = np.full_like(ids, -1)
        starts_word = np.ones_like(ids, bool)
        symbols_before = 0
        for row, window in enumerate(windows):
            ids[row, : len(window.ids)] = window.ids
            shapes[row, : len(window.ids)] = window.shapes
            starts_word[row, 2 : len(window.ids)] = window.starts_word[2:]  # A cut may fall within a word.
            for token, place in window.cashtags:
                symbols[row, token] = symbols_before + place
            symbols_before += len(window.symbols)
        return cls(ids, shapes, starts_word, lengths, symbols)

    def unpadded(self) -> Array:
        """[window, token]: true but for the padding."""
        return np.arange(self.ids.shape[1]) < self.lengths[:, None]

    def text_tokens(self) -> Array:
        """[window, token]: true but for the two marks and the padding."""
        tokens = np.arange(self.ids.shape[1])
        return (tokens > 0) & (tokens < self.lengths[:, None] - 1)


@dataclass(slots=True)
class OpinionArrays:
    """The opinions of a batch, in the order of its windows."""

    rows: Array  # [opinion]: its window.
    spans: Array  # [opinion, role, first and last token]
    labels: Array  # [opinion, polarity, intensity and category]
    confidences: Array  # [opinion]

    @classmethod
    def of(cls, windows: Sequence[Window], opinions: Sequence[Sequence[Opinion]]) -> "OpinionArrays":
        """Place each window's post's opinions. One whose expression lies in another window is left out."""
        rows, spans, labels = [], [], []
        for row, (window, of_post) in enumerate(zip(windows, opinions, strict=True)):
            for opinion in of_post:
                if not window.tokens(opinion.expression):
                    continue
                rows.append(row)
                by_role = (getattr(opinion, role) for role in ROLES)
                spans.append([(span and window.tokens(span)) or (ABSENT, ABSENT) for span in by_role])
                labels.append(
                    (
                        POLARITIES.index(opinion.polarity),
                        INTENSITIES.index(opinion.intensity),
                        CATEGORIES.index(opinion.category),
                    )
                )
        return cls(
            np.array(rows, np.int64),
            np.array(spans, np.int64).reshape(-1, len(ROLES), 2),
            np.array(labels, np.int64).reshape(-1, 3),
            np.ones(len(rows)),
        )

    def by_window(self, windows: Sequence[Window]) -> list[list[Opinion]]:
        opinions: list[list[Opinion]] = [[] for _ in windows]
        columns = (self.rows, self.spans, self.labels, self.confidences)
        for row, spans, labels, confidence in zip(*(column.tolist() for column in columns), strict=True):
            by_role: dict[str, Any] = {
                role: windows[row].span(first, last)
                for role, (first, last) in zip(ROLES, spans, strict=True)
                if first != ABSENT
            }
            polarity, intensity, category = labels
            opinions[row].append(
                Opinion(
                    **by_role,
                    polarity=POLARITIES[polarity],
                    intensity=INTENSITIES[intensity],
                    category=CATEGORIES[category],
                    confidence=confidence,
                )
            )
        return opinions


def softmax(logits: Array) -> Array:
    """Over the last axis, in double precision, so that the scores add up to one."""
    weights = np.exp(logits - logits.max(-1, keepdims=True), dtype=np.float64)
    return weights / weights.sum(-1, keepdims=True)
