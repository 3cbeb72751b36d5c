"""How `moodgraph enrich` scales, beside peers that are timed in the same run.

    python benchmarks/scale.py ARCHIVE ingest   # Against a bare decompress-and-parse
    python benchmarks/scale.py ARCHIVE rate     # Against the model alone; then the finished run again
    python benchmarks/scale.py ARCHIVE growth   # Against a tenth of the posts, and all of `rate`
    python benchmarks/scale.py ARCHIVE files    # Thousands of small files against one large one

ARCHIVE is a folder of posts in any form that moodgraph reads. Their texts are reused, each with a
number, until there are enough distinct posts. Name several measurements to share their jobs.
"""

import csv
import gzip
import io
import multiprocessing
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path

import click
import orjson
import psutil
import pyarrow.csv
from measuring import archive_texts, seconds_of

import moodgraph
from moodgraph.cli.options import model_option
from moodgraph.pipeline import enrich
from moodgraph.pipeline.progress import Progress

Post = tuple[int, datetime, str, str]

MODEL_SAMPLE = 10_000


def write_csv(path: Path, posts: Iterable[Post]) -> None:
    with gzip.open(path, "wt", compresslevel=1, encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("id", "created_at", "author", "text"))
        writer.writerows(posts)


def write_tweets(path: Path, posts: Iterable[Post]) -> None:
    with gzip.open(path, "wb", compresslevel=1) as file:
        for number, moment, author, text in posts:
            tweet = {
                "created_at": f"{moment:%a %b %d %H:%M:%S %z %Y}",
                "id": number,
                "id_str": str(number),
                "text": text,
                "in_reply_to_status_id_str": None,
                "user": {"id": int(author.removeprefix("user")), "screen_name": author},
            }
            file.write(orjson.dumps(tweet) + b"\n")


def parse_csv(path: Path) -> None:
    one_thread = pyarrow.csv.ReadOptions(use_threads=False)
    for _ in pyarrow.csv.open_csv(path, one_thread, pyarrow.csv.ParseOptions(newlines_in_values=True)):
        pass


def parse_tweets(path: Path) -> None:
    with io.BufferedReader(gzip.open(path)) as file:
        for line in file:
            orjson.loads(line)


def model_rate(model: Path | None, texts: list[str]) -> float:
    loaded = moodgraph.load(model, threads=1)
    return len(texts) / seconds_of(lambda: sum(1 for _ in loaded.pipe(texts)))


def memory_of(process: psutil.Process) -> int:
    """With its descendants. Where the system can tell, shared pages count once."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for member in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                memory = member.memory_full_info()
                total += getattr(memory, "pss", memory.rss)
    return total


class IngestEnded(Exception):
    pass


def stop_after_ingest(progress: Progress) -> None:
    if progress.step == "enriching":
        raise IngestEnded


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


@dataclass
class Bench:
    texts: list[str]
    folder: Path
    model: Path | None
    posts: int
    small_files: int
    workers: int

    def ingest(self) -> None:
        tweets = self.folder / "tweets.jsonl.gz"
        write_tweets(tweets, self._posts(self.posts))
        for name, path, parse in (("CSV", self._csv, parse_csv), ("X JSON", tweets, parse_tweets)):
            bare, seconds = seconds_of(parse, path), self._ingest_seconds(path)
            print(
                f"ingest, {name}: {seconds:.1f} s, {seconds / bare:.1f} times a bare parse,",
                self._share(seconds),
            )
        seconds = self._ingest_seconds(self._csv_folder)
        print(f"ingest, {self.small_files:,} CSV files: {seconds:.1f} s, {self._share(seconds)}")

    def rate(self) -> None:
        rate = self.posts / self._large_job.seconds
        print(f"job, {self.posts:,} posts: {self._large_job}, {rate:,.0f} posts/s")
        print(f"  {rate / (self.workers * self._one_core_rate):.0%} of {self.workers} times one core's rate")
        print(f"  {rate / self._all_cores_rate:.0%} of the model in {self.workers} processes at once")
        print(f"the finished run again: {self._job(self._csv).seconds:.1f} s")

    def growth(self) -> None:
        self.rate()
        tenth = self.folder / "tenth.csv.gz"
        write_csv(tenth, self._posts(self.posts // 10))
        small, large = self._job(tenth), self._large_job
        print(f"job, {self.posts // 10:,} posts: {small}")
        print(
            f"  ten times the posts take {large.seconds / small.seconds:.1f} times as long, "
            f"in {large.megabytes / small.megabytes:.2f} times the memory"
        )

    def files(self) -> None:
        many, one = self._job(self._csv_folder), self._large_job
        print(f"job, {self.small_files:,} files: {many}, {many.seconds / one.seconds:.2f} times one file")
        print(f"the finished run again: {self._job(self._csv_folder).seconds:.1f} s")

    def _posts(self, count: int) -> Iterator[Post]:
        start = datetime(2021, 1, 1, tzinfo=UTC)
        for number, text in enumerate(islice(cycle(self.texts), count)):
            yield (
                10**18 + number,
                start + timedelta(seconds=number),
                f"user{number % 9973}",
                f"{text} {number}",
            )

    @cached_property
    def _csv(self) -> Path:
        path = self.folder / "posts.csv.gz"
        write_csv(path, self._posts(self.posts))
        return path

    @cached_property
    def _csv_folder(self) -> Path:
        folder, posts = self.folder / "small-files", self._posts(self.posts)
        folder.mkdir()
        for number in range(self.small_files):
            size = len(range(number, self.posts, self.small_files))
            write_csv(folder / f"{number:06}.csv.gz", islice(posts, size))
        return folder

    @cached_property
    def _one_core_rate(self) -> float:
        return self._model_rate(1)

    @cached_property
    def _all_cores_rate(self) -> float:
        return self._model_rate(self.workers)

    def _model_rate(self, processes: int) -> float:
        every = max(self.posts // MODEL_SAMPLE, 1)
        sample = [text for *_, text in islice(self._posts(self.posts), 0, None, every)]
        with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn")) as pool:
            rate = sum(pool.map(model_rate, [self.model] * processes, [sample] * processes))
        print(f"model alone, {processes} at once: {rate:,.0f} posts/s")
        return rate

    def _share(self, ingest_seconds: float) -> str:
        """Of a job that otherwise ran at the model's own rate. A real job's share is lower."""
        return (
            f"at most {ingest_seconds / (ingest_seconds + self.posts / self._all_cores_rate):.1%} of the job"
        )

    def _ingest_seconds(self, path: Path) -> float:
        run, started = self.folder / f"ingest-{path.name}", time.perf_counter()
        with suppress(IngestEnded):
            enrich(path, run, model=self.model, workers=self.workers, on_progress=stop_after_ingest)
        return time.perf_counter() - started

    @cached_property
    def _large_job(self) -> Cost:
        return self._job(self._csv)

    def _job(self, path: Path) -> Cost:
        """The command as a user runs it, start-up included."""
        command = [
            Path(sys.executable).with_name("moodgraph"),
            "enrich",
            path,
            "--workers",
            str(self.workers),
        ]
        command += ["-o", self.folder / f"run-{path.name}", *(["--model", self.model] if self.model else [])]
        started, peak = time.perf_counter(), 0
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as job:
            process = psutil.Process(job.pid)
            while job.returncode is None:
                peak = max(peak, memory_of(process))
                with suppress(subprocess.TimeoutExpired):
                    job.wait(timeout=2)
        if job.returncode:
            raise click.ClickException(f"The job ended with status {job.returncode}.")
        return Cost(time.perf_counter() - started, peak / 1e6)


@click.command(help="\b\n" + (__doc__ or ""))
@click.argument("archive")
@click.argument(
    "measurements", nargs=-1, required=True, type=click.Choice(["ingest", "rate", "growth", "files"])
)
@model_option
@click.option("--posts", default=1_000_000, show_default=True)
@click.option("--small-files", default=4_000, show_default=True)
@click.option("--workers", default=2, show_default=True)
def main(
    archive: str, measurements: list[str], model: Path | None, posts: int, small_files: int, workers: int
) -> None:
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(archive_texts(archive), Path(folder), model, posts, small_files, workers)
        for measurement in measurements:
            getattr(bench, measurement)()


if __name__ == "__main__":
    main()
