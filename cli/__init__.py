"""The `moodgraph` command. Each command imports its machinery when it runs, to start quickly."""

import io
import sys
from typing import Any

import click

from moodgraph.cli.analyze import analyze
from moodgraph.cli.enrich import enrich
from moodgraph.cli.evaluate import evaluate
from moodgraph.cli.terminal import printable
from moodgraph.errors import MoodgraphError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except MoodgraphError as error:
            raise click.ClickException(printable(str(error))) from error  # It may quote a file.


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="moodgraph")
def main() -> None:
    """Who thinks what of which ticker, why, and with what emotion."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every terminal has emoji.


main.add_command(analyze)
main.add_command(enrich)
main.add_command(evaluate)
