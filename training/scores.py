"""How well a model's analyses agree with labelled posts."""

from collections import Counter
from collections.abc import Callable, Sequence

from moodgraph.analysis import Analysis, Opinion, Span
from moodgraph.labels import EMOTION_GROUPS
from moodgraph.model import Model
from moodgraph.training.corpus import LabelledPost

Results = Sequence[tuple[LabelledPost, Analysis]]
Scores = dict[str, float | None]  # None where no post has the label.


def results_of(model: Model, posts: Sequence[LabelledPost]) -> Results:
    return list(zip(posts, model.pipe(post.text for post in posts), strict=True))


def score_model(model: Model, posts: Sequence[LabelledPost]) -> dict[str, Scores]:
    return score_sources(results_of(model, posts))


def score_sources(results: Results) -> dict[str, Scores]:
    """Each source, then `wild` and `all`."""
    sources = sorted({post.source for post, _ in results})
    groups = {source: {source} for source in sources}
    groups |= {"wild": {post.source for post, _ in results if post.is_wild}, "all": set(sources)}
    return {
        name: score([result for result in results if result[0].source in members])
        for name, members in groups.items()
        if members
    }


def wild_scores(model: Model, posts: Sequence[LabelledPost]) -> Scores:
    """What models are chosen by."""
    scores = score_model(model, posts)
    return scores.get("wild", scores["all"])


def score_table(scores: dict[str, Scores]) -> list[str]:
    def cell(value: float | None) -> str:
        return "" if value is None else str(value) if isinstance(value, int) else f"{value:.3f}"

    rows = [["", *(name.replace("_f1", "").replace("_accuracy", "") for name in next(iter(scores.values())))]]
    return markdown_table(rows + [[name, *map(cell, row.values())] for name, row in scores.items()])


def markdown_table(rows: Sequence[Sequence[str]]) -> list[str]:
    """Its lines, aligned to read well in a terminal too. The first row is the header."""
    cells = [[cell.replace("|", "\\|") for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return [f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells]


def score(results: Results) -> Scores:
    several = [(post, analysis) for post, analysis in results if has_several_tickers(post)]
    differing = [(post, analysis) for post, analysis in several if has_differing_tickers(post)]
    return {
        "posts": len(results),
        "pair_f1": opinion_f1(results, same_pair),
        "triplet_f1": opinion_f1(results, same_triplet),
        "stance_f1": macro_f1([(post.stance, analysis.stance) for post, analysis in results]),
        "emotion7_f1": macro_f1([(post.emotion7, emotion7(analysis)) for post, analysis in results]),
        "tag_f1": macro_f1([(post.tag, side(analysis)) for post, analysis in results]),
        "emotion_accuracy": accuracy([(post.emotion, analysis.emotion) for post, analysis in results]),
        "kind_f1": macro_f1([(post.kind, analysis.kind) for post, analysis in results]),
        "ticker_accuracy": accuracy([pair for result in several for pair in ticker_stances(*result)]),
        "differing_ticker_accuracy": accuracy(
            [pair for result in differing for pair in ticker_stances(*result)]
        ),
    }


def has_several_tickers(post: LabelledPost) -> bool:
    return len(post.tickers) > 1


def has_differing_tickers(post: LabelledPost) -> bool:
    return len(set(post.tickers.values())) > 1


def ticker_stances(post: LabelledPost, analysis: Analysis) -> list[tuple[str, str]]:
    """The reference and the prediction, for each ticker that both have."""
    found = (ticker for ticker in analysis.tickers if ticker.symbol in post.tickers)
    return [(post.tickers[ticker.symbol], ticker.stance) for ticker in found]


def side(analysis: Analysis) -> str:
    return "bullish" if analysis.stance_score > 0 else "bearish"


def emotion7(analysis: Analysis) -> str:
    scores = analysis.emotion_scores
    return max(EMOTION_GROUPS, key=lambda group: sum(scores[emotion] for emotion in EMOTION_GROUPS[group]))


def accuracy(pairs: Sequence[tuple[str | None, str]]) -> float | None:
    hits = [reference == predicted for reference, predicted in pairs if reference]
    return sum(hits) / len(hits) if hits else None


def macro_f1(pairs: Sequence[tuple[str | None, str]]) -> float | None:
    """The mean F1 over every label that is a reference or a prediction."""
    known = [(reference, predicted) for reference, predicted in pairs if reference]
    uses = Counter(label for pair in known for label in pair)
    hits = Counter(reference for reference, predicted in known if reference == predicted)
    return sum(2 * hits[label] / uses[label] for label in uses) / len(uses) if uses else None


def opinion_f1(results: Results, same: Callable[[Opinion, Opinion], bool]) -> float | None:
    """Micro F1, with opinions matched one to one within each post."""
    counts = [opinion_counts(post, analysis, same) for post, analysis in results if post.opinions_known]
    opinions = sum(total for _, total in counts)
    return sum(matched for matched, _ in counts) / opinions if opinions else None


def opinion_counts(
    post: LabelledPost, analysis: Analysis, same: Callable[[Opinion, Opinion], bool]
) -> tuple[int, int]:
    """Of the reference and predicted opinions together: how many are matched, and how many there are."""
    matches = _most_matches(post.opinions, analysis.opinions, same)
    return 2 * matches, len(post.opinions) + len(analysis.opinions)


def same_pair(one: Opinion, other: Opinion) -> bool:
    if one.polarity != other.polarity:
        return False
    if one.target is None or other.target is None:
        return one.target is other.target
    return _overlap(one.target, other.target) or one.target.text.casefold() == other.target.text.casefold()


def same_triplet(one: Opinion, other: Opinion) -> bool:
    return same_pair(one, other) and _overlap(one.expression, other.expression)


def _overlap(one: Span, other: Span) -> bool:
    return one.start < other.end and other.start < one.end


def _most_matches(
    references: Sequence[Opinion], predictions: Sequence[Opinion], same: Callable[[Opinion, Opinion], bool]
) -> int:
    """The size of a maximum matching, so that the score doesn't depend on the opinions' order."""
    taken_by: dict[int, Opinion] = {}

    def place(prediction: Opinion, tried: set[int]) -> bool:
        for index, reference in enumerate(references):
            if index not in tried and same(reference, prediction):
                tried.add(index)
                if index not in taken_by or place(taken_by[index], tried):
                    taken_by[index] = prediction
                    return True
        return False

    return sum(place(prediction, set()) for prediction in predictions)
