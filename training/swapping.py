"""Swapping bare symbols in training posts, so that a model forms no view of any one stock.

Masking hides cashtags, but can't tell that `GME` or `#TSLA` is a ticker.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from moodgraph.cashtags import find_symbols
from moodgraph.masking import mask
from moodgraph.training.corpus import LabelledPost

_WORD = re.compile(r"(?<![\w'-])[A-Za-z]{2,5}(?![\w-])")
_LEAST_CASHTAGS = 5
_MOST_BARE_USES_FOR_EACH = 10  # `ALL` and `NOW` are symbols, but far more often words.
_JARGON = {"AI", "ATH", "CA", "DD", "DM", "ET", "MA", "NFT", "PM", "RH", "SPAC", "UN", "USD", "VIX"}


def bare_symbols(texts: Sequence[str]) -> set[str]:
    """The words that, in capitals, nearly always stand for a ticker."""
    cashtags = Counter(symbol for text in texts for symbol in find_symbols(text))
    bare = Counter(word.upper() for text in texts for word in _WORD.findall(mask(text).text))
    return {
        symbol
        for symbol, count in cashtags.items()
        if _WORD.fullmatch(symbol) and count >= max(_LEAST_CASHTAGS, bare[symbol] / _MOST_BARE_USES_FOR_EACH)
    } - _JARGON


def with_symbols_swapped(posts: Sequence[LabelledPost], symbols: set[str], seed: int) -> list[LabelledPost]:
    """Each symbol gives way to one of its length, so every offset holds."""
    random, by_length = Random(seed), defaultdict(list)
    for symbol in sorted(symbols):
        by_length[len(symbol)].append(symbol)

    def swapped(post: LabelledPost) -> LabelledPost:
        characters, others = list(post.text), dict[str, str]()
        for word in _WORD.finditer(mask(post.text).text):
            if word[0] in symbols:  # Only in capitals, since "cat" and "Snap" may be words.
                other = others.setdefault(word[0], random.choice(by_length[len(word[0])]))
                characters[word.start() : word.end()] = other
        return replace(post, text="".join(characters)) if others else post

    return [swapped(post) for post in posts]
