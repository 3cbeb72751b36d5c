"""The whole analysis beside peers that give one label, on one core and the same posts."""

import os
import statistics
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path

import click
from measuring import archive_texts, seconds_of

import moodgraph
from moodgraph.cli.options import model_option


@click.command(help=__doc__)
@click.argument("archive")
@model_option
@click.option("--also", multiple=True, metavar="DIR", help="Another model to time. Repeatable.")
@click.option("--posts", default=2048, show_default=True, help="In each round.")
@click.option("--rounds", default=3, show_default=True)
def main(archive: str, model: Path | None, also: list[str], posts: int, rounds: int) -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # Before any library starts its threads.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from peers import int8_distilbert, stock_bert

    texts, ours = archive_texts(archive), moodgraph.load(model)
    baseline = "DistilBERT, int8 ONNX, sorted batches of 8"
    # With the share of each round's posts that each is given: the slowest would take minutes on all.
    contestants: dict[str, tuple[Callable[[Sequence[str]], object], int]] = {
        "bert-base, transformers pipeline": (stock_bert(), posts // 32),
        baseline: (int8_distilbert(Path("build/peers/distilbert-int8.onnx")), posts),
        "moodgraph, model(text)": (lambda sample: deque(map(ours, sample), 0), posts),
        "moodgraph, model.pipe(texts)": (lambda sample: deque(ours.pipe(sample), 0), posts),
    }
    for folder in also:
        other = moodgraph.load(folder)
        contestants[folder] = (lambda sample, other=other: deque(other.pipe(sample), 0), posts)
    for run, _ in contestants.values():
        run(texts[-32:])

    # They take turns, so that a drift in the machine's speed falls on all alike.
    rates: dict[str, list[float]] = {name: [] for name in contestants}
    for start in range(0, rounds * posts, posts):
        for name, (run, count) in contestants.items():
            sample = texts[start : start + count]
            rates[name].append(len(sample) / seconds_of(run, sample))

    print(f"\n{'':44} posts/s  ratio to DistilBERT (range)")
    for name, own in rates.items():
        ratios = [rate / peer for rate, peer in zip(own, rates[baseline], strict=True)]
        spread = f"({min(ratios):.2f} to {max(ratios):.2f})"
        print(f"{name:44} {statistics.median(own):7.0f}  {statistics.median(ratios):.2f} {spread}")


if __name__ == "__main__":
    main()
