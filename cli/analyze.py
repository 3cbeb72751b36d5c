"""`moodgraph analyze`"""

import codecs
import json
import sys
from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path
from typing import cast

import click

import moodgraph
from moodgraph.cli.analysis_view import render
from moodgraph.cli.options import model_option
from moodgraph.errors import MoodgraphError


@click.command()
@click.argument("texts", nargs=-1, required=True, metavar="TEXT...")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@model_option
def analyze(texts: tuple[str, ...], as_json: bool, model: Path | None) -> None:
    """Show the opinions, emotion and stances in each TEXT.

    `-` reads standard input, one post a line. Use single quotes, or the shell will take $AAPL for a
    variable, and put `--` before a post that starts with a dash.
    """
    loaded = moodgraph.load(model)
    for text in texts:
        for posts in _lines_as_they_arrive() if text == "-" else [[text]]:
            for analysis in loaded.pipe(posts):
                click.echo(json.dumps(analysis.to_dict()) if as_json else render(analysis))


def _lines_as_they_arrive() -> Iterator[list[str]]:
    """A file comes in large batches, and a live feed is answered without waiting for one to fill."""
    stream = cast(BufferedReader, sys.stdin.buffer)
    pending: list[str] = []
    try:
        for piece in codecs.iterdecode(iter(lambda: stream.read1(2**18), b""), "utf-8-sig"):
            whole, newline, rest = piece.rpartition("\n")
            if newline:
                yield [line.removesuffix("\r") for line in "".join([*pending, whole]).split("\n")]
                pending.clear()
            pending.append(rest)
    except UnicodeDecodeError as error:
        raise MoodgraphError(
            f"Standard input is not UTF-8 ({error.reason}). Convert it with iconv."
        ) from error
    if last := "".join(pending):
        yield [last]
