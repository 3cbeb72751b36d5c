"""The main job: ingest what is new, then enrich what is unfinished."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from moodgraph.errors import MoodgraphError
from moodgraph.pipeline.enrichment.model import MODEL_MEMORY, ModelSource
from moodgraph.pipeline.enrichment.stage import ShardEnricher
from moodgraph.pipeline.ingest.addition import ingest
from moodgraph.pipeline.ingest.inputs import match_inputs
from moodgraph.pipeline.progress import OnProgress, Progress, ignore_progress
from moodgraph.pipeline.readers import ReadOptions, describe, find_inputs
from moodgraph.pipeline.run.folder import Run, open_run
from moodgraph.pipeline.run.layout import Layout
from moodgraph.pipeline.run.manifest import Counts, Settings
from moodgraph.pipeline.workers import Workers

Inputs = str | Path | Iterable[str | Path]

MOST_POSTS_WITHOUT_RAY = 2_000  # Ray takes longer to start than these take to do.


@dataclass(frozen=True, kw_only=True)
class Summary:
    """How a job ended. The counts are those of the whole run, and the rest is about this call."""

    folder: Path
    counts: Counts
    enriched: int
    seconds: float
    incomplete: list[str]  # Inputs that were cut off.
    warnings: list[str]


def enrich(
    inputs: Inputs,
    output: str | Path,
    *,
    model: str | Path | None = None,
    options: ReadOptions | None = None,
    workers: int | None = None,
    shard_size: int | None = None,
    on_progress: OnProgress = ignore_progress,
) -> Summary:
    """Enrich the posts of files, folders and globs into the run folder `output`.

    The same call finishes an interrupted run, and new files add only their posts. Whatever the
    caller can put right raises `MoodgraphError`.
    """
    started = time.monotonic()
    for name, number in (("workers", workers), ("shard_size", shard_size)):
        if number is not None and number < 1:
            raise MoodgraphError(f"{name} must be at least 1, not {number}.")
    output, options = Path(output), options or ReadOptions()
    with system_errors_explained():
        paths = list_inputs(inputs)
        source = ModelSource.at(model)
        if not Layout(output).manifest.exists():  # The likeliest mistakes leave no folder behind.
            describe(paths[0], options)
        with open_run(output, Settings(model=source.fingerprint, reading=options)) as run:
            seen, new = match_inputs(paths, run.manifest.inputs(), run.layout.root)
            try:
                with Workers(workers) as pool:
                    if new:
                        ingest(run, new, shard_size, pool, on_progress)
                    enriched = _finish_shards(run, source, pool, on_progress)
            finally:
                run.save()
    named = {file.source for file in (*seen, *new)}
    additions = [each for each in run.manifest.additions if any(file.source in named for file in each.inputs)]
    return Summary(
        folder=output,
        counts=run.manifest.counts,
        enriched=enriched,
        seconds=time.monotonic() - started,
        incomplete=[file.source for file in (*seen, *new) if file.incomplete],
        warnings=[warning for addition in additions for warning in addition.warnings],
    )


def list_inputs(inputs: Inputs) -> list[Path]:
    """The input files by absolute path, in an order that doesn't depend on how they were named."""
    patterns = [inputs] if isinstance(inputs, str | Path) else inputs
    if not (found := find_inputs([str(pattern) for pattern in patterns])):
        raise MoodgraphError("There are no input files.")
    return sorted(path.parent.resolve() / path.name for path in found)  # A link keeps its own name.


@contextmanager
def system_errors_explained() -> Iterator[None]:
    """A full disk or a missing permission is the user's to put right, and needs no traceback."""
    try:
        yield
    except OSError as error:
        cause = f"{error.strerror}: {error.filename}" if error.filename else error.strerror or str(error)
        raise MoodgraphError(f"{cause}. Put that right and repeat the command, which resumes.") from error


def _finish_shards(run: Run, source: ModelSource, workers: Workers, report: OnProgress) -> int:
    unfinished = run.unfinished_shards()
    if not unfinished:
        return 0
    stage = ShardEnricher(run.layout, source, run.manifest.settings.reading.keep)
    total, pending = sum(run.shards().values()), sum(unfinished.values())
    done = total - pending
    report(Progress("enriching", done, total))
    on_ray = pending > (0 if workers.requested else MOST_POSTS_WITHOUT_RAY)
    for posts in workers.map(stage, list(unfinished), MODEL_MEMORY) if on_ray else map(stage, unfinished):
        done += posts
        report(Progress("enriching", done, total))
    return pending
