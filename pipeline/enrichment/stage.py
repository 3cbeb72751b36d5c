"""The stage that turns one ingested shard into one published shard."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa

from moodgraph.analysis import Analysis
from moodgraph.pipeline.enrichment.isolation import Crash, analyse_in_isolation
from moodgraph.pipeline.enrichment.model import ModelSource
from moodgraph.pipeline.enrichment.rows import build_rows
from moodgraph.pipeline.run.layout import LLM_COUNTS, REJECTED_SCHEMA, Layout

if TYPE_CHECKING:
    from moodgraph.model import Model
    from moodgraph.pipeline.llm import Extraction


@dataclass(frozen=True)
class Work:
    """A shard on its way through the stages, with what those before the model have found."""

    shard: str
    chosen: list[str | None] | None = None  # In a cascade, the text of each post that goes to the LLM.
    extractions: "list[Extraction | None] | None" = None
    extractor: str = "bundled"
    llm_counts: dict[str, int] = field(default_factory=dict)


class Published(NamedTuple):
    shard: str
    posts: int
    llm_counts: dict[str, int]


@dataclass
class ShardAnalyser:
    """Runs the model in this process, unless the shard has failed before or fails now."""

    layout: Layout
    source: ModelSource
    threads: int = 1

    def __call__(self, work: Work, texts: list[str]) -> Sequence[Analysis | Crash]:
        mark = self.layout.started_mark(work.shard)
        posts = list(zip(texts, work.extractions or [None] * len(texts), strict=True))
        analyse = partial(_analyse, extractor=work.extractor)
        outcomes: Sequence[Analysis | Crash] | None = None
        if not mark.exists():
            model = self._model
            self.layout.mark_started(work.shard)
            with suppress(Exception):
                outcomes = analyse(model, posts)
        if outcomes is None:  # A post may be the cause.
            outcomes = analyse_in_isolation(self.source, posts, analyse)
        mark.remove()
        return outcomes

    @cached_property
    def _model(self) -> "Model":
        return self.source.load(self.threads)


def _analyse(
    model: "Model", posts: Sequence[tuple[str, "Extraction | None"]], extractor: str
) -> list[Analysis]:
    texts = [text for text, _ in posts]
    if extractor == "bundled":
        return list(model.pipe(texts))
    from moodgraph.pipeline.llm import merge

    return merge(model, texts, [extraction for _, extraction in posts], extractor)


@dataclass
class ShardEnricher:
    """Safe to repeat on a shard, even in two processes at once: each publishes whole files."""

    layout: Layout
    analyse: ShardAnalyser
    keep: Sequence[str]

    def __call__(self, work: Work) -> Published:
        posts = self.layout.read_ingested(work.shard)
        outcomes = self.analyse(work, posts["text"].to_pylist())
        # The posts come last, since they are what makes a shard finished.
        self._publish_crashes(work.shard, posts, outcomes)
        survived = pa.array([isinstance(outcome, Analysis) for outcome in outcomes], pa.bool_())
        analyses = [outcome for outcome in outcomes if isinstance(outcome, Analysis)]
        rows = build_rows(posts.filter(survived), analyses, self.keep, self.analyse.source.description.labels)
        notes = {LLM_COUNTS: json.dumps(work.llm_counts)} if work.llm_counts else {}
        self.layout.publish_parquet(self.layout.posts / work.shard, rows.schema, [rows], notes)
        return Published(work.shard, posts.num_rows, work.llm_counts)

    def _publish_crashes(self, shard: str, posts: pa.Table, outcomes: Sequence[Analysis | Crash]) -> None:
        rejects = [
            {
                "source": posts["source"][row].as_py(),
                "position": posts["position"][row].as_py(),
                "reason": "crashed",
                "detail": outcome.detail,
                "raw": posts["text"][row].as_py(),
            }
            for row, outcome in enumerate(outcomes)
            if isinstance(outcome, Crash)
        ]
        path = self.layout.rejected / shard
        if rejects:
            self.layout.publish_parquet(
                path, REJECTED_SCHEMA, [pa.Table.from_pylist(rejects, REJECTED_SCHEMA)]
            )
        else:
            path.remove()
