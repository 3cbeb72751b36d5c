"""`moodgraph evaluate`"""

import json
from pathlib import Path

import click

import moodgraph
from moodgraph.cli.options import model_option
from moodgraph.cli.terminal import printable


@click.command()
@click.option(
    "--data",
    type=click.Path(path_type=Path),
    required=True,
    metavar="DIR",
    help="A folder of labelled posts.",
)
@click.option("--split", type=click.Choice(["train", "val", "test"]), default="val", show_default=True)
@click.option("--json", "as_json", is_flag=True, help="Print the scores as JSON, unrounded.")
@model_option
def evaluate(data: Path, split: str, as_json: bool, model: Path | None) -> None:
    """Score a model against labelled posts, by source."""
    from moodgraph.training.corpus import read_split
    from moodgraph.training.scores import score_model, score_table

    posts = read_split(data, split)
    scores = score_model(moodgraph.load(model), posts)
    click.echo(json.dumps(scores, indent=2) if as_json else "\n".join(map(printable, score_table(scores))))
