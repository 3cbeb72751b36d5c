"""Merging the symbols of a post's metadata with its cashtags."""

from collections.abc import Iterable
from dataclasses import replace

from moodgraph.analysis import Analysis, Ticker


def merge_tickers(analysis: Analysis, symbols: Iterable[str], replace_cashtags: bool) -> list[Ticker]:
    """Cashtags in the order of the text, then symbols known only from metadata, in alphabetical order."""
    listed, cashtags = set(symbols), analysis.tickers
    only_listed = sorted(listed - {ticker.symbol for ticker in cashtags})
    if replace_cashtags:
        unmatched = [ticker for ticker in cashtags if ticker.symbol not in listed]
        cashtags = [ticker for ticker in cashtags if ticker.symbol in listed]
        if len(unmatched) == len(only_listed) == 1:  # A renamed symbol: `$FB` filed under META.
            return [*cashtags, replace(unmatched[0], symbol=only_listed[0], found_by="metadata")]
    alone = len(cashtags) + len(only_listed) == 1
    stance, score = (analysis.stance, analysis.stance_score) if alone else ("none", 0.0)
    return [*cashtags, *(Ticker(symbol, stance, score, "metadata") for symbol in only_listed)]
