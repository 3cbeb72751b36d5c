"""`make model`: train, tune, export and describe the bundled model."""

from pathlib import Path

import click

import moodgraph
from moodgraph.cores import usable_cores
from moodgraph.errors import needs_extra
from moodgraph.model import Model
from moodgraph.training.corpus import read_split
from moodgraph.training.scores import score_model, score_table, wild_scores
from moodgraph.windows import Splitter

with needs_extra("train"):
    from moodgraph.network.engine import TorchEngine
    from moodgraph.training.export import export
    from moodgraph.training.loop import Settings
    from moodgraph.training.trainer import train
    from moodgraph.training.tuning import choose_decoding

_CARD_FILE = "README.md"
_SCORES_MARK = "<!-- `make model` writes what follows. -->"


@click.command()
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--checkpoints", type=click.Path(path_type=Path), required=True)
def bundle(corpus: Path, folder: Path, checkpoints: Path) -> None:
    """Train on CORPUS, and write the model and its card's scores to FOLDER."""
    network, tokenizer = train(corpus, Settings(), checkpoints, usable_cores())
    engine, split, val = TorchEngine(network), Splitter(tokenizer), read_split(corpus, "val")
    decoding = choose_decoding(engine, split, val)
    export(network, tokenizer, decoding, folder)

    scores = score_model(moodgraph.load(folder), val)
    scores["wild, before int8"] = wild_scores(Model(engine, split, decoding), val)
    table = "\n".join(score_table(scores))
    click.echo(table)
    card = folder / _CARD_FILE
    prose = card.read_text().partition(_SCORES_MARK)[0] if card.exists() else ""
    card.write_text(f"{prose}{_SCORES_MARK}\n\n{table}\n")


if __name__ == "__main__":
    bundle()
