"""Opening a run for writing, and keeping its manifest true to its files."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import filelock
import pyarrow.parquet as pq

from moodgraph.errors import MoodgraphError
from moodgraph.pipeline.run.layout import Layout
from moodgraph.pipeline.run.manifest import Counts, Manifest, Settings, add_counts, read_manifest


@dataclass
class Run:
    layout: Layout
    manifest: Manifest

    def shards(self) -> dict[str, int]:
        """Each shard's name and size, in order."""
        return {
            name: size for addition in self.manifest.additions for name, size in addition.shards().items()
        }

    def unfinished_shards(self) -> dict[str, int]:
        published = _names_in(self.layout.posts)
        return {name: size for name, size in self.shards().items() if name not in published}

    def save(self) -> None:
        """Count what is published, and write `run.json`."""
        additions, unfinished = self.manifest.additions, self.unfinished_shards()
        with_crashes = (self.shards().keys() - unfinished.keys()) & _names_in(self.layout.rejected)
        crashed = sum(pq.read_metadata(self.layout.rejected / name).num_rows for name in with_crashes)
        pending = sum(unfinished.values())
        self.manifest.complete = bool(additions) and not unfinished
        self.manifest.counts = Counts(
            read=sum(addition.read for addition in additions),
            written=sum(addition.posts for addition in additions) - pending - crashed,
            pending=pending,
            skipped=add_counts(addition.skipped for addition in additions),
            rejected=add_counts([{"crashed": crashed}, *(addition.rejected for addition in additions)]),
        )
        with self.layout.publish(self.layout.manifest) as file:
            file.write(self.manifest.to_json())


@contextmanager
def open_run(root: Path, settings: Settings) -> Iterator[Run]:
    """Make or reopen a run, which is this process's alone until the context or the process ends."""
    layout = Layout(root.resolve())
    _refuse_other_folders(layout)
    layout.root.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(layout.lock).acquire(blocking=False)
    except filelock.Timeout:
        raise MoodgraphError(f"Another command is working on {root}. Wait for it to end.") from None
    with lock:
        manifest = read_manifest(layout.manifest) if layout.manifest.exists() else None
        if manifest and manifest.additions:
            _refuse_other_settings(root, manifest.settings, settings)
        else:
            manifest = Manifest(settings=settings)  # Nothing rests on the old settings yet.
        run = Run(layout, manifest)
        _discard_leftovers(run)
        _refuse_missing_shards(run)
        run.save()
        yield run
        shutil.rmtree(layout.scratch, ignore_errors=True)


def _refuse_other_folders(layout: Layout) -> None:
    if layout.root.is_file():
        raise MoodgraphError(f"{layout.root} is a file. A run needs a new or empty folder.")
    # A run has its lock and its scratch folder a moment before its manifest.
    contents = _names_in(layout.root) - {layout.lock.name}
    if layout.manifest.name in contents:
        read_manifest(layout.manifest)
    elif contents - {layout.scratch.name}:
        raise MoodgraphError(f"{layout.root} holds files and isn't a run. Choose a new or empty folder.")


def _refuse_other_settings(root: Path, made_with: Settings, given: Settings) -> None:
    before, now = asdict(made_with.reading), asdict(given.reading)
    differences = [
        f"--{name.replace('_', '-')} was {_shown(before[name])} and is now {_shown(now[name])}"
        for name in now
        if before[name] != now[name]
    ]
    if made_with.model != given.model:
        differences.insert(0, f"the model was {made_with.model} and is now {given.model}")
    if differences:
        raise MoodgraphError(
            f"{root} was made with other settings: {'; '.join(differences)}. "
            "Use the same ones, or choose a new folder."
        )


def _shown(option: object) -> str:
    if option in (None, ()):
        return "not given"
    return ", ".join(map(repr, option)) if isinstance(option, tuple) else repr(option)


def _discard_leftovers(run: Run) -> None:
    """Remove drafts, and the files of an ingest that didn't reach the manifest."""
    layout = run.layout
    layout.scratch.mkdir(exist_ok=True)
    marks = {layout.started_mark(shard) for shard in run.unfinished_shards()}
    for path in set(layout.scratch.iterdir()) - marks:
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)
    for folder in (layout.ingested, layout.unjoined, layout.rejected):
        for path in folder.glob(f"{len(run.manifest.additions) + 1:06}*.parquet"):
            path.unlink()


def _refuse_missing_shards(run: Run) -> None:
    if missing := run.shards().keys() - _names_in(run.layout.ingested):
        raise MoodgraphError(
            f"{run.layout.ingested / min(missing)} is missing, so the run can't go on. "
            "Put it back, or choose a new folder."
        )


def _names_in(folder: Path) -> set[str]:
    return {path.name for path in folder.glob("*")}
