from dataclasses import replace

import numpy as np
import pytest

from moodgraph import Opinion, Span
from moodgraph.training.calibration import calibration_error, calibration_errors
from moodgraph.training.corpus import LabelledPost, read_split
from moodgraph.training.scores import macro_f1, opinion_f1, same_pair, same_triplet, score, wild_scores


def opinion(target, expression=(20, 25), polarity="positive"):
    return Opinion(target=target and Span(*target), expression=Span("", *expression), polarity=polarity)


@pytest.mark.parametrize(
    ("other", "pair", "triplet"),
    [
        (opinion(("$F trucks", 0, 9), (24, 30)), True, True),
        (opinion(("$f", 40, 42), (25, 30)), True, False),
        (opinion(("$F", 0, 2), polarity="negative"), False, False),
        (opinion(("$T", 2, 4)), False, False),
        (opinion(None), False, False),
    ],
)
def test_what_matches(other, pair, triplet):
    reference = opinion(("$F", 0, 2))
    assert (same_pair(reference, other), same_triplet(reference, other)) == (pair, triplet)


def test_opinions_match_one_to_one_in_any_order():
    def f1(references, predictions):
        return opinion_f1([(LabelledPost("", references), LabelledPost("", predictions))], same_triplet)

    left, right, both = opinion(None, (0, 5)), opinion(None, (5, 9)), opinion(None, (0, 9))
    assert f1([left, right], [both, left]) == 1
    assert f1([left], [left, left]) == pytest.approx(2 / 3)


def test_macro_f1_skips_posts_with_no_label():
    assert macro_f1([("a", "a"), ("a", "b"), ("b", "b"), (None, "c")]) == pytest.approx(2 / 3)
    assert macro_f1([(None, "c")]) is None


def test_the_bundled_model_keeps_its_scores(model, public_data):
    scores = wild_scores(model, read_split(public_data / "corpus", "val"))
    floors = {"pair_f1": 0.64, "triplet_f1": 0.59, "stance_f1": 0.75, "emotion7_f1": 0.49}
    assert {name: scores[name] for name, floor in floors.items() if scores[name] < floor} == {}


def test_calibration_error_is_the_gap_between_sureness_and_being_right():
    sure, references = np.array([[0.75, 0.25]] * 4 + [[0.05, 0.95]] * 4), np.eye(2)[[0, 0, 0, 1, 1, 1, 1, 0]]
    assert calibration_error(sure, references) == pytest.approx((0 + 0.2) / 2)


def test_the_bundled_model_is_calibrated(model, public_data):
    errors = calibration_errors(model, read_split(public_data / "corpus", "val"))
    assert max(errors["stance"], errors["emotion"]) < 0.05


def test_tickers_are_scored_in_posts_with_several_and_again_where_they_differ(model):
    analysis = model("$A $B")
    said = replace(analysis, tickers=[replace(ticker, stance="bullish") for ticker in analysis.tickers])
    references = [{"A": "bearish"}, {"A": "bullish", "B": "bullish"}, {"A": "bullish", "B": "none"}]
    scores = score([(LabelledPost("", tickers=tickers), said) for tickers in references])
    assert (scores["ticker_accuracy"], scores["differing_ticker_accuracy"]) == (3 / 4, 1 / 2)


def test_unknown_opinions_are_not_taken_for_none():
    found = LabelledPost("", [opinion(None)])
    assert opinion_f1([(found, found), (LabelledPost("", opinions_known=False), found)], same_pair) == 1
