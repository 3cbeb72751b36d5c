import json
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from click.testing import CliRunner

from moodgraph.cli import main

FORMATS = Path(__file__).parents[1] / "fixtures" / "formats"


@pytest.fixture
def invoke(tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        arguments = ["enrich", "--model", *map(str, (tiny_model, *arguments))]
        return CliRunner().invoke(main, arguments, catch_exceptions=False, color=True)

    return run


def test_the_summary_adds_up_and_names_an_incomplete_file(invoke):
    result = invoke(FORMATS / "damaged.csv", "-o", "run")
    assert result.exit_code == 0
    first, *counts = result.stdout.splitlines()
    assert first.startswith("Enriched 2 posts in ")
    assert counts == [
        "  read      7",
        "  written   2  in run/posts",
        "  skipped   1  1 not_a_post",
        "  rejected  4  1 bad_encoding, 1 bad_timestamp, 1 malformed, 1 truncated, in run/rejected",
    ]
    assert "Warning: damaged.csv is incomplete" in result.stderr
    assert invoke(FORMATS / "damaged.csv", "-o", "run").stdout.startswith("No new posts.")


def test_reader_options_reach_the_rows(invoke, read_run, tmp_path):
    Path("odd.csv").write_bytes(
        "a,b,c,d,e,f,g\n7,3/4/2024 4:01 PM,zoë,café is weak,SBUX,bearish,x\n".encode("cp1252")
    )
    roles = {"id": "a", "time": "b", "author": "c", "text": "d", "ticker": "e", "tag": "f"}
    options = ["--encoding=cp1252", "--timezone=America/New_York", "--date-order=month-first", "--keep=g"]
    invoke("odd.csv", "-o", "run", *options, *(f"--{role}-column={name}" for role, name in roles.items()))
    (post,) = read_run(tmp_path / "run").posts
    assert [post[name] for name in ("id", "author", "text", "tag", "g")] == [
        "7",
        "zoë",
        "café is weak",
        "bearish",
        "x",
    ]
    assert (post["created_at"].isoformat(), post["tickers"][0]["symbol"]) == (
        "2024-03-04T21:01:00+00:00",
        "SBUX",
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.csv", "-o", "run"], "absent.csv"),
        (["posts.csv", "-o", "run", "--text-column", "body"], "body"),
        (["posts.csv", "-o", "run", "--timezone", "Mars"], "Mars"),
        (["posts.csv", "-o", "run", "--model", "absent"], "absent"),
        (["posts.csv", "-o", "posts.csv"], "is a file"),
        (["posts.csv", "-o", "posts.csv/run"], "Not a directory"),
        (["absent.csv", "--dry-run"], "absent.csv"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(invoke, tmp_path, arguments, cause):
    Path("posts.csv").write_text("id,text\n1,weak\n")
    result = invoke(*arguments)
    (line,) = result.stderr.splitlines()
    assert (result.exit_code, result.stdout) == (1, "")
    assert line.startswith("Error: ") and cause in line
    assert [path.name for path in tmp_path.iterdir()] == ["posts.csv"]


@pytest.mark.parametrize("workers", ["0", "4:2", "2:", "1:2:3", "many"])
def test_a_bad_range_of_workers_is_bad_usage(invoke, workers):
    result = invoke("posts.csv", "-o", "run", "--workers", workers)
    assert result.exit_code == 2 and "a range such as 2:16" in result.stderr


def test_a_dry_run_describes_each_input_and_writes_nothing(invoke, tmp_path):
    result = invoke(FORMATS / "stocktwits_page.json", FORMATS / "posts.parquet", "-o", "run", "--dry-run")
    table, page, estimate = result.stdout.split("\n\n")
    assert "StockTwits" in page and "2024-03-12 13:30:00 to 2024-03-12 20:00:01 UTC" in page
    assert "text: " in table and "1 empty_text" in table and "$JPM will do fine" in table
    assert page.count("example") == table.count("example") == 3
    assert re.fullmatch(r"9 posts, repeats included, would take about [\d.]+ s on 1 worker\.\n", estimate)
    assert not list(tmp_path.iterdir())


def test_users_text_stays_text(invoke):
    post = {"id": "1", "author": "\x1b]0;title\x07", "text": "[bold red]:rocket:[/] \x1b[2J\x9b\u202e"}
    Path("posts\x1b[1m.jsonl").write_text(json.dumps(post))
    shown = invoke(".", "--dry-run").output + invoke(".", "-o", "run", "--text-column", "body").output
    assert r"[bold red]:rocket:[/] \x1b[2J\x9b\u202e" in shown
    assert "Error: " in shown
    assert shown.replace("\n", "").isprintable()


def test_a_terminal_shows_a_bar_and_none_of_rays_logging(start, invent_posts, write_csv, tmp_path):
    posts = write_csv(tmp_path / "posts.csv", invent_posts(2_001))
    screen, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "120"}
    command = start(
        posts, "-o", "run", "--workers", "1", stdout=terminal, stderr=terminal, cwd=tmp_path, env=environment
    )
    os.close(terminal)
    shown = b""
    with suppress(OSError):
        while more := os.read(screen, 4096):
            shown += more
    os.close(screen)
    assert command.wait() == 0

    lines = [line for line in re.split(r"[\r\n]", re.sub(r"\x1b\[[\d;?]*\w", "", shown.decode())) if line]
    assert any(
        re.match(r"Enriching .*━.* [\d,]+/2,001 posts, [\d,.]+/s, [\d.]+ s left", line) for line in lines
    )
    bar = r"(Reading|Sorting|Enriching) [━╸╺ -]* [\d,/]+ (records|posts)(, [\d,.]+/s)?(, [\d.]+ \w+ left)?"
    others = [line.split()[0] for line in lines if not re.fullmatch(bar, line)]
    assert others == ["Enriched", "read", "written", "skipped", "rejected"]


def test_a_small_job_imports_no_ray(tiny_model, tmp_path):
    program = """if True:
        import sys
        from moodgraph.cli import main
        assert not {"pyarrow", "duckdb"} & sys.modules.keys()
        main(sys.argv[1:], standalone_mode=False)
        assert "ray" not in sys.modules
    """
    arguments = ["enrich", FORMATS / "posts.txt", "-o", tmp_path, "--model", tiny_model]
    assert subprocess.call([sys.executable, "-c", program, *arguments]) == 0
