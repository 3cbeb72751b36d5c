"""Start-up times, and the rate on posts of unusual kinds, on one core."""

import os
import statistics
import subprocess
import sys
import tempfile
from collections import deque
from pathlib import Path

import click
from measuring import archive_texts, seconds_of

import moodgraph

COMMAND = Path(sys.executable).with_name("moodgraph")
EXAMPLES = Path(__file__).parents[1] / "examples" / "posts.csv"


def kinds_of(texts: list[str]) -> dict[str, list[str]]:
    """Each is made of the same words, so that their times can be compared."""
    return {
        "as they are": texts,
        "joined into posts of 100": [
            " ".join(texts[start : start + 100]) for start in range(0, len(texts), 100)
        ],
        "joined into one post": [" ".join(texts)],
        "with 12 emoji each": [f"🚀💎🙌🏽📈 {text} 😂😂👨‍👩‍👧🇺🇸🌕🔥🐻💩" for text in texts],
        "with 12 more cashtags each": [f"{text} $A $B $C $D $E $F $G $H $I $J $K $L" for text in texts],
    }


def run(*command: str | Path, given: bytes = b"") -> None:
    subprocess.run(command, input=given, check=True, capture_output=True)


@click.command(help=__doc__)
@click.argument("archive")
@click.option("--posts", default=2000, show_default=True)
def main(archive: str, posts: int) -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    texts = [" ".join(text.split()) for text in archive_texts(archive)[-posts:]]
    model = moodgraph.load()
    times = {
        f"pipe, {name}": seconds_of(deque, model.pipe(kind), 0) for name, kind in kinds_of(texts).items()
    }
    times["pipe, 32 at a time"] = seconds_of(deque, model.pipe(texts, batch_size=32), 0)
    times["analyze --json -"] = seconds_of(
        lambda: run(COMMAND, "analyze", "--json", "-", given="\n".join(texts).encode(errors="replace"))
    )
    for name, seconds in times.items():
        print(f"{name:40} {seconds:5.1f} s, {seconds / times['pipe, as they are']:.2f} times")

    for name, command in {
        "import moodgraph": (sys.executable, "-c", "import moodgraph"),
        "load, and a first result": (
            sys.executable,
            "-c",
            "import moodgraph; moodgraph.load()('$A is weak')",
        ),
        "moodgraph --help": (COMMAND, "--help"),
        "analyze, one post": (COMMAND, "analyze", "$ACME margins look awful"),
    }.items():
        print(f"{name:40} {statistics.median(seconds_of(run, *command) for _ in range(3)):5.2f} s")
    with tempfile.TemporaryDirectory() as folder:
        for name, source, output in (
            ("enrich", EXAMPLES, "run"),
            ("panel", Path(folder, "run"), "panel.csv"),
            ("report", Path(folder, "run"), "report.html"),
        ):
            seconds = seconds_of(run, COMMAND, name, source, "-o", Path(folder, output))
            print(f"{name + ', on the examples':40} {seconds:5.2f} s")


if __name__ == "__main__":
    main()
