"""Posts as windows of tokens, each short enough for the encoder."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tokenizers import Encoding, Tokenizer

from moodgraph.analysis import Span
from moodgraph.masking import TICKER_STAND_INS, Masked, mask

WINDOW_TOKENS = 128  # Nearly every training post is shorter.
LONGEST_WINDOW = WINDOW_TOKENS + 3  # With its two marks and a borrowed cashtag.
_VERDICT_TOKENS = 10  # A cut this near to a cashtag may part it from what is said of it.

# A token's shape tells an uncased encoder about capitals.
LOWER, TITLE, UPPER, INSIDE_WORD = SHAPES = range(4)

# The tokenizer breaks "don't" and "go-ahead" at these, where no span should end. "Apple's" may break.
_JOINER = re.compile(r"'(?<=[A-Za-z]')(?=(?:t|m|d|re|ve|ll)\b)|-(?<=[A-Za-z]-)(?=[A-Za-z])", re.IGNORECASE)


@dataclass(slots=True)
class Window:
    """A stretch of one post. The first and last tokens are the encoder's own marks."""

    text: str  # The whole post, which offsets count from.
    ids: list[int]
    shapes: list[int]
    starts: list[int]
    ends: list[int]
    starts_word: list[bool]
    symbols: list[str]  # Each once, in order.
    cashtags: list[tuple[int, int]]  # A token, and its place in `symbols`.
    borrows_cashtag: bool  # Token 1 stands earlier in the post, apart from the rest.
    found_by: dict[str, str]  # For the post's symbols that have no cashtag.

    def span(self, first: int, last: int) -> Span:
        """The words under a range of tokens, both ends included."""
        start = self.starts[first]
        end = self.ends[first if self.borrows_cashtag and first == 1 else last]
        while end < len(self.text) and unicodedata.combining(self.text[end]):
            end += 1
        return Span(self.text[start:end], start, end)

    def tokens(self, span: Span) -> tuple[int, int] | None:
        """The first and last tokens under a span, if any are in this window."""
        closing_mark = len(self.ids) - 1
        first = bisect_right(self.ends, span.start, 1, closing_mark)
        last = bisect_left(self.starts, span.end, 1, closing_mark) - 1
        return (first, last) if first <= last else None

    def symbols_in(self, span: Span) -> set[str]:
        within = (place for token, place in self.cashtags if span.start <= self.starts[token] < span.end)
        return {self.symbols[place] for place in within}


class Splitter:
    """Masks and tokenises posts, and cuts long ones where a reader would pause."""

    def __init__(self, tokenizer: Tokenizer, link: Callable[[str], Sequence[Any]] | None = None) -> None:
        """With `link`, the tickers that it finds are read as if they were cashtags."""
        self._link = link
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # "[SEP]" in a post is text.
        self.tokenizer = tokenizer
        self._opening, self._closing = tokenizer.encode("").ids
        self._ticker_ids = tokenizer.encode("".join(TICKER_STAND_INS), add_special_tokens=False).ids

    def __call__(self, text: str) -> list[Window]:
        masked = mask(text, self._link(text) if self._link else ())
        encoding = self.tokenizer.encode(masked.text, add_special_tokens=False)
        ids, offsets = encoding.ids, encoding.offsets
        shapes = _shapes(masked, offsets, encoding)
        starts = [start for start, _ in offsets]
        ends = [masked.true_ends.get(end, end) for _, end in offsets]
        joins = {offset for joiner in _JOINER.finditer(masked.text) for offset in joiner.span()}
        starts_word = [
            shape != INSIDE_WORD and start not in joins for shape, start in zip(shapes, starts, strict=True)
        ]
        columns: list[list[Any]] = [ids, shapes, starts, ends, starts_word]
        if len(ids) <= WINDOW_TOKENS:
            return [self._window(text, masked, *columns, borrows_cashtag=False)]

        windows = []
        last_cashtag: list[int] = []
        for stretch in _cut(text, masked, starts, ends, starts_word):
            cashtags = [token for token in stretch if starts[token] in masked.symbols]
            # "It" in a later paragraph still needs a ticker to point at.
            borrowed = [] if cashtags else last_cashtag
            last_cashtag = cashtags[-1:] or last_cashtag
            parts = ([column[token] for token in (*borrowed, *stretch)] for column in columns)
            windows.append(self._window(text, masked, *parts, borrows_cashtag=bool(borrowed)))
        return windows

    def _window(
        self,
        text: str,
        masked: Masked,
        ids: list[int],
        shapes: list[int],
        starts: list[int],
        ends: list[int],
        starts_word: list[bool],
        *,
        borrows_cashtag: bool,
    ) -> Window:
        ids = [self._opening, *ids, self._closing]
        places: dict[str, int] = {}
        cashtags = []
        for token, start in enumerate(starts, 1):
            if start in masked.symbols:
                place = places.setdefault(masked.symbols[start], len(places))
                cashtags.append((token, place))
                ids[token] = self._ticker_ids[min(place, len(self._ticker_ids) - 1)]
        return Window(
            text=text,
            ids=ids,
            shapes=[LOWER, *shapes, LOWER],
            starts=[0, *starts, 0],
            ends=[0, *ends, 0],
            starts_word=[True, *starts_word, True],
            symbols=list(places),
            cashtags=cashtags,
            borrows_cashtag=borrows_cashtag,
            found_by=masked.found_by,
        )


def _shapes(masked: Masked, offsets: Sequence[tuple[int, int]], encoding: Encoding) -> list[int]:
    shapes = []
    previous_word = None
    for (start, end), word in zip(offsets, encoding.word_ids, strict=True):
        if word == previous_word:
            shapes.append(INSIDE_WORD)
        elif masked.text[start : start + 1].isupper():
            shapes.append(UPPER if masked.text[start:end].isupper() else TITLE)
        else:
            shapes.append(LOWER)
        previous_word = word
    return shapes


def _cut(
    text: str, masked: Masked, starts: list[int], ends: list[int], starts_word: list[bool]
) -> Iterator[range]:
    def pause_before(token: int) -> tuple[bool, ...]:
        gap, previous = text[ends[token - 1] : starts[token]], text[ends[token - 1] - 1]
        return (
            "\n" in gap or (gap != "" and previous in ".!?") or previous in "。！？",
            previous in ",;:",
            not any(
                start in masked.symbols for start in starts[token - _VERDICT_TOKENS : token + _VERDICT_TOKENS]
            ),
            gap != "",
            starts_word[token],
        )

    first = 0
    while len(starts) - first > WINDOW_TOKENS:
        # Failing a pause, cut early enough that the post's closing words stay together.
        latest = min(first + WINDOW_TOKENS, len(starts) - WINDOW_TOKENS // 4)
        cut = max(range(latest, first + WINDOW_TOKENS // 4, -1), key=pause_before)
        yield range(first, cut)
        first = cut
    yield range(first, len(starts))
