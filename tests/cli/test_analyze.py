import json
import subprocess
import sys

import click
from click.testing import CliRunner

from moodgraph.cli import main


def analyze(*arguments, **options):
    return CliRunner().invoke(main, ["analyze", *arguments], **options)


def test_json_equals_the_library(model):
    texts = ["$ACME margins look awful 😩", "", "two\nlines \udcff"]
    lines = analyze("--json", *texts).stdout.splitlines()
    assert [json.loads(line) for line in lines] == [model(text).to_dict() for text in texts]


def test_standard_input_gives_one_result_a_line():
    result = analyze("--json", "-", input="\ufeffcafé\r\n\r\na\u2028b\nlast".encode())
    assert [json.loads(line)["text"] for line in result.stdout.splitlines()] == [
        "café",
        "",
        "a\u2028b",
        "last",
    ]


def test_a_live_feed_is_answered_line_by_line():
    command = [sys.executable, "-c", "from moodgraph.cli import main; main()", "analyze", "--json", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for text in ("one", "two"):
            process.stdin.write(f"{text}\n".encode())
            assert json.loads(process.stdout.readline())["text"] == text


def test_spans_are_in_colour_and_the_post_cannot_drive_the_terminal():
    output = analyze("$ACME is a strong sell \x1b[2J", color=True).stdout
    assert click.style("$ACME", fg="cyan", bold=True) in output
    assert "\x1b[2J" not in output
    assert "bearish" in click.unstyle(output)


def test_mistakes_get_one_line():
    for result, cause in [
        (analyze("-", input=b"caf\xe9 ok\n"), "not UTF-8"),
        (analyze("hello", "--model", "nowhere"), "no model folder at nowhere"),
    ]:
        assert result.exit_code == 1
        (line,) = result.stderr.splitlines()
        assert cause in line
