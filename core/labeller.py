"""A classifier for the user's own labels. It has its own encoder, so it changes no other field."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from moodgraph.analysis import Analysis
from moodgraph.arrays import Array, OpinionArrays, softmax
from moodgraph.batching import Encoded, Engine, Given, read_posts
from moodgraph.graph import build_graph
from moodgraph.windows import Splitter


@dataclass(frozen=True)
class Labeller:
    engine: Engine
    split: Splitter
    labels: Sequence[str]
    temperature: float = 1.0
    threads: int = 1

    def label(self, analyses: Sequence[Analysis]) -> list[Analysis]:
        logits = self.logits([each.text for each in analyses], [each.opinions for each in analyses])
        return [
            replace(
                analysis,
                label=self.labels[scores.index(max(scores))],
                label_scores=dict(zip(self.labels, scores, strict=True)),
            )
            for analysis, scores in zip(analyses, softmax(logits / self.temperature).tolist(), strict=True)
        ]

    def logits(self, texts: Sequence[str], opinions: Given) -> Array:
        """[post, label]. A long post's are the mean of its windows'."""
        posts = [self.split(text) for text in texts]
        by_window = read_posts(posts, opinions, self.engine, self._read, self.threads)
        return np.reshape([sum(post) / len(post) for post in by_window], (-1, len(self.labels)))

    def _read(self, encoded: Encoded) -> list[Array]:
        windows, batch, states, _, given = encoded
        assert given
        return list(self.engine.classify(states, build_graph(batch, OpinionArrays.of(windows, given)))[0])
