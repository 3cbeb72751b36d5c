"""Ingest from end to end: new files become one addition to a run."""

import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq

from moodgraph.pipeline.ingest.database import Database, count, scratch_database, stream, view_files
from moodgraph.pipeline.ingest.halves import UNJOINED, join_halves
from moodgraph.pipeline.ingest.repeats import NEW_POSTS, drop_repeats
from moodgraph.pipeline.ingest.shards import cut, shard_size_for, with_texts
from moodgraph.pipeline.ingest.staging import Staged, group_files, stage_group
from moodgraph.pipeline.ingest.tables import kept_columns, shard_schema, staged_schema
from moodgraph.pipeline.progress import OnProgress, Progress
from moodgraph.pipeline.readers import ReadOptions
from moodgraph.pipeline.run.folder import Run
from moodgraph.pipeline.run.layout import REJECTED_SCHEMA, file_name
from moodgraph.pipeline.run.manifest import Addition, Input, add_counts
from moodgraph.pipeline.workers import Workers

_BYTES_WORTH_A_POOL = 64 * 2**20
_READER_MEMORY = 3 * 2**30  # A Reddit dump needs a window of 2 GiB.


def ingest(
    run: Run, files: list[Input], shard_size: int | None, workers: Workers, report: OnProgress
) -> None:
    """Add the files' new posts to the run as unfinished shards: all of them or, if interrupted, none."""
    with tempfile.TemporaryDirectory(dir=run.layout.scratch, ignore_cleanup_errors=True) as scratch:
        groups = _stage(files, run.manifest.settings.reading, Path(scratch), workers, report)
        addition = _tally(len(run.manifest.additions) + 1, files, groups)
        report(Progress("sorting", addition.read))
        with scratch_database(Path(scratch), addition.read + run.manifest.counts.read) as database:
            _join(database, run, groups, addition)
            _write_shards(database, run, groups, addition, shard_size)
        rejects = (batch for group in groups for batch in pq.ParquetFile(group.rejects).iter_batches(1_000))
        run.layout.publish_parquet(run.layout.rejected / file_name(addition.number), REJECTED_SCHEMA, rejects)
    run.manifest.additions.append(addition)
    run.save()


def _stage(
    files: list[Input], options: ReadOptions, folder: Path, workers: Workers, report: OnProgress
) -> list[Staged]:
    groups = group_files(files)
    stage = partial(stage_group, options=options, folder=folder)
    read = 0

    def on_read(records: int) -> None:
        report(Progress("reading", read + records))

    on_read(0)
    large = len(groups) > 1 and sum(group.size for group in groups) >= _BYTES_WORTH_A_POOL
    if large and workers.count(_READER_MEMORY) > 1:
        results = workers.map(stage, groups, _READER_MEMORY)
    else:
        results = (stage(group, on_read=on_read) for group in groups)
    staged = []
    for result in results:
        staged.append(result)
        read += result.read
        on_read(0)
    return sorted(staged, key=lambda result: result.first)


def _tally(number: int, files: list[Input], groups: list[Staged]) -> Addition:
    """The addition as the readers saw it, before joins and repeats."""
    incomplete = {source for group in groups for source in group.incomplete}
    for file in files:
        file.incomplete = file.source in incomplete
    sources: dict[str, list[str]] = defaultdict(list)
    for group in groups:
        for warning, names in group.warnings.items():
            sources[warning] += names
    return Addition(
        number=number,
        posts=0,
        shard_size=1,
        read=sum(group.read for group in groups),
        skipped=add_counts(group.skipped for group in groups),
        rejected=add_counts(group.rejected for group in groups),
        warnings=[f"{_first_and_others(names)}: {warning}" for warning, names in sources.items()],
        inputs=files,
    )


def _first_and_others(sources: list[str]) -> str:
    others = len(set(sources)) - 1
    return f"{sources[0]} and {others:,} more" if others else sources[0]


def _join(database: Database, run: Run, groups: list[Staged], addition: Addition) -> None:
    layout, kept = run.layout, len(run.manifest.settings.reading.keep)
    schema = staged_schema(kept)
    view_files(database, "records", [group.posts for group in groups], schema)
    view_files(database, "earlier", [layout.ingested / name for name in run.shards()], shard_schema(kept))
    if not count(database, "records WHERE half IS NOT NULL"):
        database.execute("CREATE VIEW posts AS FROM records")
        return

    view_files(database, "waiting", sorted(layout.unjoined.glob("*.parquet")), schema)
    joined = join_halves(database, kept_columns(kept))
    if joined.unjoined:
        unjoined = (rows.cast(schema) for rows in stream(database, f"{UNJOINED} ORDER BY ordinal"))
        layout.publish_parquet(layout.unjoined / file_name(addition.number), schema, unjoined)
    addition.read -= joined.absorbed
    skipped = {"duplicate": joined.repeats, "empty_text": joined.unjoined - joined.absorbed_from_earlier}
    addition.skipped = add_counts([addition.skipped, skipped])
    if joined.late:
        addition.warnings.append(
            f"Metadata came too late for {joined.late:,} of the run's posts, which stay without a time. "
            "To join them, give both tables to a new run."
        )


def _write_shards(
    database: Database, run: Run, groups: list[Staged], addition: Addition, shard_size: int | None
) -> None:
    distinct = drop_repeats(database)
    addition.posts = distinct.posts
    addition.shard_size = shard_size or shard_size_for(distinct.posts)
    addition.skipped = add_counts([addition.skipped, {"duplicate": distinct.repeats}])
    if distinct.shared_ids:
        addition.warnings.append(
            f"Different posts share an id ({distinct.shared_ids:,} in all). All are kept as they are."
        )
    schema, shards = shard_schema(len(run.manifest.settings.reading.keep)), addition.shards()
    posts = with_texts(stream(database, NEW_POSTS), [group.posts for group in groups])
    for name, table in zip(shards, cut(posts, shards.values(), schema), strict=True):
        run.layout.publish_parquet(run.layout.ingested / name, schema, [table])
