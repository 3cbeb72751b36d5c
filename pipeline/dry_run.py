"""What a job would read, and how long it would take, with nothing written."""

import random
import time
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import pyarrow.compute as pc

from moodgraph.cores import usable_cores
from moodgraph.folder import ModelPath
from moodgraph.pipeline.enrichment.model import MODEL_MEMORY, ModelSource
from moodgraph.pipeline.enrichment.step import Enrichment
from moodgraph.pipeline.job import Inputs, list_inputs, system_errors_explained
from moodgraph.pipeline.llm import Estimate, LlmOptions, estimate
from moodgraph.pipeline.progress import OnProgress, Progress, ignore_progress
from moodgraph.pipeline.readers import ReadOptions, describe, read
from moodgraph.pipeline.records import Batch
from moodgraph.pipeline.workers import WorkerCount, Workers
from moodgraph.storage import Location

_EXAMPLES = 3
_TIMED_POSTS = 1_000
_RAY_START_SECONDS = 8


@dataclass
class FilePreview:
    """One input. `posts` counts repeats too, since only ingest finds them."""

    path: Path | Location
    shape: str
    columns: dict[str, str]
    posts: int = 0
    metadata_rows: int = 0  # Of a split table, whose texts are in other files.
    skipped: Counter[str] = field(default_factory=Counter)
    rejected: Counter[str] = field(default_factory=Counter)
    time_range: tuple[datetime, datetime] | None = None
    examples: list[dict[str, Any]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def add(self, batch: Batch) -> None:
        metadata_rows = batch.posts["text"].null_count
        self.posts += batch.posts.num_rows - metadata_rows
        self.metadata_rows += metadata_rows
        self.skipped.update(batch.skipped)
        self.rejected.update(batch.rejects["reason"].to_pylist())
        self.examples += batch.posts.slice(0, _EXAMPLES - len(self.examples)).to_pylist()
        self.warnings += [warning.removeprefix(f"{self.path}: ") for warning in batch.warnings]
        extremes = pc.min_max(batch.posts["created_at"]).as_py().values()
        if times := [moment for moment in (*extremes, *(self.time_range or ())) if moment]:
            self.time_range = min(times), max(times)


@dataclass(frozen=True)
class Preview:
    files: list[FilePreview]
    posts: int
    workers: int
    seconds: float  # Without the LLM's.
    llm: Estimate | None = None


def preview(
    inputs: Inputs,
    *,
    model: ModelPath = None,
    symbols: ModelPath = None,
    llm: LlmOptions | None = None,
    options: ReadOptions | None = None,
    workers: WorkerCount = None,
    on_progress: OnProgress = ignore_progress,
) -> Preview:
    """Read every input, and time the model on a sample. The estimate is for a new run, on CPUs.

    An endpoint is asked for one completion, about an invented post.
    """
    options = options or ReadOptions()
    with system_errors_explained():
        paths = list_inputs(inputs)
        enrichment = Enrichment(ModelSource.at(model, symbols), llm, Workers(workers))
        probe = enrichment.probe if llm and llm.extractor == "endpoint" else None
        files, sample, records = [], _Sample(), 0
        started = time.perf_counter()
        for path in paths:
            description = describe(path, options)
            files.append(FilePreview(path.plain(), description.shape, dict(description.columns)))
            for batch in read(path, options):
                files[-1].add(batch)
                sample.add(batch)
                records += batch.posts.num_rows
                on_progress(Progress("reading", records))
        reading = time.perf_counter() - started

    posts = sum(file.posts for file in files)
    on_ray = enrichment.needs_ray(posts)
    loaded = enrichment.source.load(1 if on_ray else usable_cores())
    started = time.perf_counter()
    analysed = sum(1 for _ in loaded.pipe(sample.texts))
    in_one_process = (time.perf_counter() - started) * posts / max(analysed, 1)
    engines = enrichment.workers.within_request(1) if llm and llm.extractor == "vllm" else 1
    cost = (
        estimate(llm, round(posts * llm.share), sample.texts, engines=engines, probe=probe) if llm else None
    )
    if not on_ray:
        return Preview(files, posts, 1, reading + in_one_process, cost)
    with enrichment.workers as pool, Workers(None) as everything:
        count = pool.count(MODEL_MEMORY)
        busy_cores = count if pool.shared else min(count, everything.count(memory_each=1))
    return Preview(files, posts, count, reading + _RAY_START_SECONDS + in_one_process / busy_cores, cost)


class _Sample:
    """Texts drawn evenly from all the inputs, whose posts may differ in length."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self._seen = 0
        self._random = random.Random(0)

    def add(self, batch: Batch) -> None:
        for text in batch.posts["text"].drop_null().to_pylist():
            self._seen += 1
            if len(self.texts) < _TIMED_POSTS:
                self.texts.append(text)
            elif (slot := int(self._random.random() * self._seen)) < _TIMED_POSTS:
                self.texts[slot] = text
