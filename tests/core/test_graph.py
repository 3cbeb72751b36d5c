from tokenizers import Tokenizer

from moodgraph import Opinion, Span
from moodgraph.arrays import Batch, OpinionArrays
from moodgraph.graph import WINDOW_NODE, build_graph
from moodgraph.windows import Splitter


def test_opinions_are_stars_that_feed_their_window_and_ticker(tiny_model):
    def span(words):
        return Span(words, text.index(words), text.index(words) + len(words))

    text = "$A margins weak unlike $B"
    split = Splitter(Tokenizer.from_file(str(tiny_model / "tokenizer.json")))
    windows = [*split("hello $C"), *split(text)]
    opinion = Opinion(target=span("$A"), aspect=span("margins"), expression=span("weak"), polarity="negative")
    opinions = OpinionArrays.of(windows, [[], [opinion]])
    graph = build_graph(Batch.of(windows), opinions)

    names = [
        f"window {row}" if kind == WINDOW_NODE else windows[row].span(first, last).text
        for row, first, last, kind in graph.nodes
    ]
    assert [names[node] for node in graph.subjects] == ["window 0", "window 1", "$C", "$A", "$B"]
    assert sorted((names[a], names[b]) for a, b in graph.edges.T if a != b) == [
        ("$A", "weak"),
        ("margins", "weak"),
        ("weak", "$A"),
        ("weak", "$A"),  # Once as the opinion's target, and once as a ticker.
        ("weak", "margins"),
        ("weak", "window 1"),
    ]
    assert opinions.by_window(windows)[1][0].to_dict() == opinion.to_dict() | {"confidence": 1.0}
