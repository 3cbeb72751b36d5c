"""Rewrite the scores in a model's card."""

from pathlib import Path

import click

import moodgraph
from moodgraph.training.calibration import calibration_errors
from moodgraph.training.corpus import read_split
from moodgraph.training.scores import score_model, score_table

_SCORES_MARK = "<!-- `make model` writes what follows. -->"


@click.command(help=__doc__)
@click.argument("corpus")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def write_card(corpus: str, folder: Path) -> None:
    model, posts = moodgraph.load(folder), read_split(corpus, "val")
    errors = calibration_errors(model, [post for post in posts if post.is_wild])
    table = "\n".join(score_table(score_model(model, posts)))
    table += "\n\nExpected calibration error on the wild posts, in ten bins: "
    table += ", ".join(f"{task} {error:.3f}" for task, error in errors.items()) + "."
    click.echo(table)
    card = folder / "README.md"
    card.write_text(
        f"{card.read_text('utf-8').partition(_SCORES_MARK)[0]}{_SCORES_MARK}\n\n{table}\n", "utf-8"
    )


if __name__ == "__main__":
    write_card()
