"""What holds for any text, whatever the model makes of it."""

import json
import subprocess
import sys
from itertools import count, islice

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import moodgraph
from moodgraph import Opinion, Span
from moodgraph.cashtags import find_symbols
from moodgraph.labels import ROLES
from moodgraph.schema import ANALYSIS_SCHEMA
from moodgraph.training.corpus import read_split

PIECES = [
    "$ACME",
    "$bolt",
    "is weak",
    "looks great",
    "margins",
    "by Friday",
    "and",
    "🚀",
    "👨‍👩‍👧",
    "İß",
    "\ud83d",
]
posts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=12).map(" ".join)


@given(posts, st.sampled_from([1, 1, 1, 25]))
def test_offsets_count_code_points(model, post, repeats):
    text = post * repeats
    analysis = model(text)
    assert analysis.text == text
    for span in filter(None, (getattr(opinion, role) for opinion in analysis.opinions for role in ROLES)):
        assert text[span.start : span.end] == span.text == span.text.strip() != ""
    assert [ticker.symbol for ticker in analysis.tickers] == find_symbols(text)
    assert sum(analysis.emotion_scores.values()) == pytest.approx(1)
    json.dumps(analysis.to_dict(), allow_nan=False)


@settings(max_examples=25)
@given(st.lists(posts, max_size=30))
def test_a_post_gets_the_same_result_alone_or_in_any_batch(model, texts):
    assert list(model.pipe(texts)) == [model(text) for text in texts]


def test_real_posts_get_the_same_results_in_any_batch_on_any_threads(model, public_data):
    texts = [post.text for post in read_split(public_data / "corpus", "val")][::2]
    alone = [model(text) for text in texts]
    assert list(moodgraph.load(threads=1).pipe(texts)) == alone
    assert list(moodgraph.load(threads=3).pipe(texts[::-1], batch_size=257)) == alone[::-1]


def test_pipe_is_lazy_and_in_order(model):
    numbers = count()
    first = islice(model.pipe((f"post {number}" for number in numbers), batch_size=4), 6)
    assert [analysis.text for analysis in first] == [f"post {number}" for number in range(6)]
    assert next(numbers) == 8


def test_what_is_not_text_is_refused(model):
    with pytest.raises(TypeError, match="many posts"):
        model.pipe("$ACME is weak")
    with pytest.raises(TypeError, match="column of texts"):
        model.pipe(pa.table({"text": ["hello"]}))
    with pytest.raises(TypeError, match="Post 1 must be a str, not float: nan"):
        list(model.pipe(["fine", float("nan")]))


def test_a_result_is_a_row_of_the_schema(model):
    result = model("Harbor says $ACME margins look awful, but $BOLT is a buy by Friday").to_dict()
    assert result["opinions"]
    assert pa.Table.from_pylist([result], ANALYSIS_SCHEMA).to_pylist() == [result]


def test_the_classifier_reads_opinions_from_elsewhere(model):
    text = "$ACME is doing that thing again"

    def given_polarity(polarity):
        opinion = Opinion(
            target=Span("$ACME", 0, 5), expression=Span(text[9:], 9, len(text)), polarity=polarity
        )
        (analysis,) = model.classify([text], [[opinion]], extractor="mine")
        assert (analysis.opinions, analysis.extractor) == ([opinion], "mine")
        return analysis.stance_score

    assert given_polarity("positive") > given_polarity("negative")


@pytest.mark.parametrize(
    ("span", "polarity", "cause"),
    [
        (Span("weak", 3, 7), "bearish", "'bearish' is not one of positive"),
        (Span("weak", 2, 6), "negative", "no 'weak' at"),
        (Span("weak", 30, 34), "negative", "not within the text"),
    ],
)
def test_opinions_that_do_not_fit_their_post_are_refused(model, span, polarity, cause):
    with pytest.raises(ValueError, match=cause):
        model.classify(["$F weak"], [[Opinion(expression=span, polarity=polarity)]], extractor="mine")


def test_its_own_opinions_give_the_classifier_the_same_result(model):
    analyses = list(model.pipe(["$ACME margins awful, buying $BOLT", "", "so " * 300 + "$CAT is a sell"]))
    texts, opinions = [each.text for each in analyses], [each.opinions for each in analyses]
    assert model.classify(texts, opinions, extractor="bundled") == analyses


def test_the_runtime_imports_no_framework():
    program = "import sys, moodgraph; moodgraph.load()('$A is weak'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "onnxruntime" in modules
    assert not {"torch", "transformers", "ray", "pyarrow"} & set(modules)
