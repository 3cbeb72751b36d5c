"""moodgraph beside its peers on the same labelled posts: agreement, speed on one core, and size."""

import os
import runpy
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click
from measuring import seconds_of

import moodgraph
from moodgraph.cli.options import model_option
from moodgraph.folder import locate
from moodgraph.labels import EMOTION_GROUPS, STANCES
from moodgraph.training.corpus import LabelledPost, read_split
from moodgraph.training.scores import emotion7, macro_f1, markdown_table, opinion_f1, same_pair

CACHE = Path("build/peers")
ON_THE_HUB = {
    "DistilBERT, as tuned on film reviews": "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    "FinBERT": "ProsusAI/finbert",
    "FinTwitBERT": "StephanAkkerman/FinTwitBERT-sentiment",
}
_STANCE_OF = {"positive": "bullish", "negative": "bearish", "neutral": "none"}
_VADER_NEUTRAL = 0.05  # Its authors' threshold.


class Verdict(NamedTuple):
    lean: float  # Bullish above zero.
    stance: str
    emotion7: str | None = None
    opinions: list[moodgraph.Opinion] | None = None


class Contestant(NamedTuple):
    name: str
    judge: Callable[[Sequence[str]], list[Verdict]]
    size: int


def ours(folder: Path | None) -> Contestant:
    model = moodgraph.load(folder, threads=1)

    def judge(texts: Sequence[str]) -> list[Verdict]:
        return [
            Verdict(each.stance_score, each.stance, emotion7(each), each.opinions)
            for each in model.pipe(texts)
        ]

    return Contestant("moodgraph", judge, sum(file.stat().st_size for file in locate(folder).iterdir()))


def lexicons() -> Iterator[Contestant]:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    # Importing FinVADER downloads a file, and each call rebuilds its analyser. So only its words are taken.
    package = CACHE / "finvader"
    economics = runpy.run_path(str(package / "SentiBignomics.py"))["lexicon1"]()
    financial = {word: value / 10 for word, value in economics.items()}
    financial |= runpy.run_path(str(package / "Henry.py"))["lexicon2"]()
    for name, words in (("VADER", {}), ("FinVADER", financial)):
        analyser = SentimentIntensityAnalyzer()
        analyser.lexicon.update(words)

        def judge(texts: Sequence[str], analyser=analyser) -> list[Verdict]:
            scores = (analyser.polarity_scores(text)["compound"] for text in texts)
            # A post with no known word is given the commoner tag.
            return [
                Verdict(score or 1, "none" if abs(score) < _VADER_NEUTRAL else STANCES[score < 0])
                for score in scores
            ]

        yield Contestant(name, judge, len(repr((analyser.lexicon, analyser.emojis))))


def trained(corpus: str, epochs: int) -> Iterator[Contestant]:
    from trained_peers import distilbert, tfidf

    train, groups = read_split(corpus, "train"), list(EMOTION_GROUPS)
    for name, (classify, size) in {
        "TF-IDF and logistic regression": tfidf(train, read_split(corpus, "val")),
        "DistilBERT, fine-tuned, int8": distilbert(train, epochs, CACHE),
    }.items():

        def judge(texts: Sequence[str], classify=classify) -> list[Verdict]:
            return [
                Verdict(stances[0] - stances[1], STANCES[stances.argmax()], groups[emotions.argmax()])
                for stances, emotions in zip(*classify(texts), strict=True)
            ]

        yield Contestant(name, judge, size)


def from_the_hub() -> Iterator[Contestant]:
    from transformers import pipeline

    for name, source in ON_THE_HUB.items():
        try:
            classify = pipeline("text-classification", source, device="cpu", top_k=None)
        except OSError:
            click.echo(f"{name} is left out, since {source} can't be downloaded.", err=True)
            continue

        def verdict(answers: list[dict]) -> Verdict:
            labels = [each["label"].lower() for each in answers]
            scores = {
                _STANCE_OF.get(label, label): each["score"]
                for label, each in zip(labels, answers, strict=True)
            }
            return Verdict(scores["bullish"] - scores["bearish"], max(scores, key=scores.__getitem__))

        def judge(texts: Sequence[str], classify=classify) -> list[Verdict]:
            ordered = sorted(set(texts), key=len)
            answers = dict(zip(ordered, classify(ordered, batch_size=8, truncation=True), strict=True))
            return [verdict(answers[text]) for text in texts]

        yield Contestant(name, judge, classify.model.get_memory_footprint())


def row_of(contestant: Contestant, posts: Sequence[LabelledPost]) -> list[str]:
    texts, verdicts = [post.text for post in posts], []
    contestant.judge(texts[:16])
    seconds = seconds_of(lambda: verdicts.extend(contestant.judge(texts)))
    results = list(zip(posts, verdicts, strict=True))
    wild = [result for result in results if result[0].is_wild]

    def tag_f1(results: list) -> float | None:
        return macro_f1([(post.tag, STANCES[bool(verdict.lean <= 0)]) for post, verdict in results])

    scores = [
        tag_f1(wild),
        tag_f1([result for result in results if not result[0].is_wild]),
        verdicts[0].emotion7 and macro_f1([(post.emotion7, verdict.emotion7) for post, verdict in wild]),
        macro_f1([(post.stance, verdict.stance) for post, verdict in wild]),
        None if verdicts[0].opinions is None else opinion_f1(wild, same_pair),
    ]
    cells = ["" if score is None else f"{score:.3f}" for score in scores]
    return [contestant.name, *cells, f"{len(texts) / seconds:,.0f}", f"{contestant.size / 1e6:.1f}"]


@click.command(help=__doc__)
@click.argument("corpus")
@model_option
@click.option("--split", type=click.Choice(["val", "test"]), default="test", show_default=True)
@click.option("--epochs", default=1, show_default=True, help="For fine-tuning DistilBERT.")
def main(corpus: str, model: Path | None, split: str, epochs: int) -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # Before any library starts its threads.
    os.environ |= {"ORT_DISABLE_TELEMETRY": "1", "DISABLE_SAFETENSORS_CONVERSION": "1"}
    posts = read_split(corpus, split)
    header = ["", "Tags", "StockEmotions' tags", "Emotions", "Stance", "Pair F1", "Posts a second", "MB"]
    contestants = [ours(model), *lexicons(), *trained(corpus, epochs), *from_the_hub()]
    click.echo("\n".join(markdown_table([header, *(row_of(each, posts) for each in contestants)])))


if __name__ == "__main__":
    main()
