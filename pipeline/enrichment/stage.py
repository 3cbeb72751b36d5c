"""The stage that turns one ingested shard into one published shard."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

from moodgraph.analysis import Analysis
from moodgraph.errors import MoodgraphError
from moodgraph.pipeline.enrichment.isolation import Crash, analyse_in_isolation
from moodgraph.pipeline.enrichment.model import ModelSource
from moodgraph.pipeline.enrichment.rows import build_rows
from moodgraph.pipeline.run.layout import REJECTED_SCHEMA, Layout

if TYPE_CHECKING:
    from moodgraph.model import Model


@dataclass
class ShardEnricher:
    """Safe to repeat on a shard, even in two processes at once: each publishes the same whole files."""

    layout: Layout
    source: ModelSource
    keep: Sequence[str]

    def __call__(self, shard: str) -> int:
        """Publish the shard, and say how many posts it had."""
        posts = self._read(shard)
        outcomes = self._analyse(shard, posts["text"].to_pylist())
        # The posts come last, since they are what makes a shard finished.
        self._publish_crashes(shard, posts, outcomes)
        survived = pa.array([isinstance(outcome, Analysis) for outcome in outcomes], pa.bool_())
        analyses = [outcome for outcome in outcomes if isinstance(outcome, Analysis)]
        rows = build_rows(posts.filter(survived), analyses, self.keep)
        self.layout.publish_parquet(self.layout.posts / shard, rows.schema, [rows])
        self.layout.started_mark(shard).unlink(missing_ok=True)
        return posts.num_rows

    @cached_property
    def _model(self) -> "Model":
        return self.source.load()

    def _read(self, shard: str) -> pa.Table:
        path = self.layout.ingested / shard
        try:
            return pq.ParquetFile(path).read(use_threads=False)
        except pa.ArrowInvalid as error:
            raise MoodgraphError(f"{path} is damaged ({error}). Choose a new folder.") from error

    def _analyse(self, shard: str, texts: list[str]) -> Sequence[Analysis | Crash]:
        """In this process, unless the shard has failed before or fails now: a post may be the cause."""
        mark = self.layout.started_mark(shard)
        if not mark.exists():
            model = self._model
            mark.touch()
            with suppress(Exception):
                return list(model.pipe(texts))
        return analyse_in_isolation(self.source, texts)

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
            path.unlink(missing_ok=True)
