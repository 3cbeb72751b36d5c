"""`moodgraph train`"""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from moodgraph.cli.terminal import printable
from moodgraph.cli.training_options import Request, training_options
from moodgraph.errors import needs_extra

if TYPE_CHECKING:
    from moodgraph.training.progress import OnProgress, Progress
    from moodgraph.training.scores import Scores


@click.command()
@training_options
@click.option(
    "--workers", type=click.IntRange(min=1), default=1, metavar="N", help="DDP workers. Default: 1."
)
@click.option("--teacher", "teachers", multiple=True, metavar="DIR", help="A model to distil. Repeatable.")
@click.option("--unlabelled", multiple=True, metavar="PATH", help="An archive for the teachers. Repeatable.")
@click.option("--checkpoints", metavar="DIR", help="Where checkpoints wait. Default: beside the result.")
@click.option(
    "--dates",
    type=click.DateTime(["%Y-%m-%d"]),
    nargs=2,
    metavar="FIRST LAST",
    help="When the posts were written, so that panels can mark those days. A run knows its own.",
)
def train(
    request: Request,
    output: str,
    dates: tuple[datetime, datetime] | None,
    unlabelled: tuple[str, ...],
    **options: Any,
) -> None:
    """Train a model on labelled posts, distil an LLM's run, or learn your own labels.

    The same command finishes an interrupted job.
    """
    if bool(options["teachers"]) != bool(unlabelled):
        raise click.UsageError("--teacher and --unlabelled go together.")
    try:
        settings = request.settings
        with needs_extra("train"):
            from moodgraph.storage import Location
            from moodgraph.training import job
            from moodgraph.training.sources import read_unlabelled
        job.refuse_full_folder(Location.of(output))
        data = request.load_data()
        if unlabelled:
            job.check_teachers(options["teachers"], data)  # Before a large archive is read.
            # More than will be taught, since many are repeats. A run's dates don't cover them.
            data = replace(
                data, unlabelled=read_unlabelled(unlabelled, 2 * settings.taught_posts), dates=None
            )
        if dates:
            data = replace(data, dates=(min(dates).date().isoformat(), max(dates).date().isoformat()))
        with _progress_display() as show:
            best = job.train(
                data, output, settings, base=request.model, llm=request.llm, on_progress=show, **options
            )
    except KeyboardInterrupt:
        click.echo("Stopped. The same command resumes from the last checkpoint.", err=True)
        sys.exit(128 + signal.SIGINT)
    click.echo(printable(f"Saved epoch {best['epoch']} in {output}. Use it with --model."))


def describe_scores(scores: "Scores") -> str:
    shown = {name: value for name, value in scores.items() if isinstance(value, float)}
    return ", ".join(
        f"{name.replace('_', ' ').replace('f1', 'F1')} {value:.3f}" for name, value in shown.items()
    )


@contextmanager
def _progress_display() -> Iterator["OnProgress"]:
    from rich.console import Console
    from rich.progress import Progress as Bars

    console = Console(stderr=True, highlight=False, soft_wrap=True)
    with Bars(
        console=console, transient=True, speed_estimate_period=600, disable=not console.is_terminal
    ) as bars:
        bar = bars.add_task("training", total=None)
        waited: list[bool] = []

        def show(progress: "Progress") -> None:
            bars.update(
                bar, description=progress.stage, completed=progress.done, total=progress.total or None
            )
            if not (progress.total or waited):
                waited.append(True)
                console.print("Waiting for the cluster to have room for the workers.")
            if progress.resumed:
                console.print(f"Resuming from a checkpoint, at {progress.done / progress.total:.0%}.")
            if progress.scores:
                console.print(f"Epoch {progress.scores['epoch']}: {describe_scores(progress.scores)}")

        yield show
