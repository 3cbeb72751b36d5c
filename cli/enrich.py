"""`moodgraph enrich`."""

import signal
import sys
from typing import TYPE_CHECKING, Any

import click

from moodgraph.cli.extractor_options import extractor_options
from moodgraph.cli.options import count_or_range, model_option, symbols_option

if TYPE_CHECKING:
    from moodgraph.pipeline.llm import LlmOptions

_INTERRUPTED = 128 + signal.SIGINT


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("-o", "--output", metavar="RUN", help="The run folder to make, finish or extend.")
@click.option("--dry-run", is_flag=True, help="Show what each input holds and how long the job would take.")
@model_option
@symbols_option
@click.option(
    "--workers",
    callback=count_or_range,
    metavar="N|MIN:MAX",
    help="Model actors on Ray, or vLLM engines. A range grows with the cluster. "
    "Default: as many as fit, or no Ray for up to 20,000 posts.",
)
@click.option("--gpus", is_flag=True, help="Run the model on GPUs.")
@click.option(
    "--shard-size",
    type=click.IntRange(min=1),
    metavar="N",
    help="Posts in each new output file. Default: 1,000 to 20,000 by the input, and fewer with an LLM.",
)
@click.option("--text-column", metavar="NAME", help="The column of texts, if its name is unusual.")
@click.option("--id-column", metavar="NAME", help="The column of ids.")
@click.option("--time-column", metavar="NAME", help="The column of times.")
@click.option("--author-column", metavar="NAME", help="The column of authors.")
@click.option("--ticker-column", metavar="NAME", help="The column of tickers.")
@click.option("--tag-column", metavar="NAME", help="The column of posters' own bullish or bearish tags.")
@click.option("--keep", multiple=True, metavar="NAME", help="Copy this column to the output. Repeatable.")
@click.option("--encoding", metavar="NAME", help="For files with no byte-order mark. Default: UTF-8.")
@click.option("--timezone", metavar="ZONE", help="For times with no zone, as America/New_York. Default: UTC.")
@click.option(
    "--date-order",
    type=click.Choice(["day-first", "month-first", "year-first"]),
    help="For dates such as 03/04/2024 or 24-03-18.",
)
@extractor_options
def enrich(
    inputs: tuple[str, ...],
    output: str | None,
    dry_run: bool,
    model: str | None,
    symbols: str | None,
    llm: "LlmOptions | None",
    workers: tuple[int, int] | None,
    gpus: bool,
    shard_size: int | None,
    **reading: Any,
) -> None:
    """Turn files, folders or globs of posts into a run folder of opinion graphs and emotions.

    The same command finishes an interrupted run, and new files add only their posts.
    Inputs, the run, the model and the symbols may be s3:// addresses.
    """
    if not (output or dry_run):
        raise click.UsageError("Name the run folder with -o RUN, or give --dry-run.")
    try:
        from moodgraph import pipeline
        from moodgraph.cli.enrich_progress import progress_display
        from moodgraph.cli.enrich_report import show_preview, show_summary
        from moodgraph.pipeline.readers import ReadOptions

        options = ReadOptions(**{name: value for name, value in reading.items() if value is not None})
        job: dict[str, Any] = {"model": model, "symbols": symbols, "llm": llm}
        job |= {"options": options, "workers": workers}
        if output and not dry_run:
            job |= {"gpus": gpus, "shard_size": shard_size}
            with progress_display() as (show, tell):
                summary = pipeline.enrich(inputs, output, on_progress=show, on_estimate=tell, **job)
            show_summary(summary)
        else:
            with progress_display() as (show, _):
                preview = pipeline.preview(inputs, on_progress=show, **job)
            show_preview(preview)
    except KeyboardInterrupt:
        click.echo("Stopped." if dry_run else "Stopped. The same command resumes the run.", err=True)
        sys.exit(_INTERRUPTED)
