"""What the bundled model must get right. Many of these words are in no invented training post."""

import pytest


def verdicts(analysis):
    return [(opinion.target and opinion.target.text, opinion.polarity) for opinion in analysis.opinions]


@pytest.mark.parametrize("prefix", ["👨‍👩‍👧 café", "🇯🇵 naïve 𝒜", "e\u0301\u200b\t", "\ud83d"])
def test_odd_characters_before_an_opinion_move_only_its_offsets(model, prefix):
    (opinion,) = model(f"{prefix} $SBUX is weak").opinions
    assert (opinion.target.text, opinion.target.start) == ("$SBUX", len(prefix) + 1)
    assert opinion.polarity == "negative"


@pytest.mark.parametrize(
    ("text", "target", "polarity", "stance"),
    [
        ("$LULU🚀🚀", "$LULU", "positive", "bullish"),
        ("$nvda 🚀🚀🚀🚀🚀🚀🚀🚀", "$nvda", "positive", "bullish"),
        ("📈📈$BRK.B", "$BRK.B", "positive", "bullish"),
        ("$GME💪🏽", "$GME", "positive", "bullish"),
        ("$BTC.X📉📉", "$BTC.X", "negative", "bearish"),
        ("$F 💩", "$F", "negative", "bearish"),
    ],
)
def test_emoji_alone_carry_an_opinion(model, text, target, polarity, stance):
    analysis = model(text)
    assert verdicts(analysis) == [(target, polarity)]
    assert analysis.stance == analysis.tickers[0].stance == stance


@pytest.mark.parametrize(
    ("text", "polarities"),
    [
        ("$AAPL margins great, China sales awful", ["positive", "negative"]),
        ("$NKE inventory horrible, brand excellent", ["negative", "positive"]),
        ("$DIS parks wonderful but streaming sucks", ["positive", "negative"]),
        ("$F trucks look fantastic; debt is scary", ["positive", "negative"]),
    ],
)
def test_one_ticker_gets_opinions_of_opposite_sign(model, text, polarities):
    assert verdicts(model(text)) == [(text.split()[0], polarity) for polarity in polarities]


def test_one_expression_has_several_targets(model):
    analysis = model("$AMD and $NVDA both look great")
    assert verdicts(analysis) == [("$AMD", "positive"), ("$NVDA", "positive")]
    assert len({opinion.expression for opinion in analysis.opinions}) == 1


def test_each_ticker_has_its_own_stance(model):
    tickers = model("dumped $ACME and loaded up on $BOLT $SPY").tickers
    assert [(ticker.symbol, ticker.stance) for ticker in tickers[:2]] == [
        ("ACME", "bearish"),
        ("BOLT", "bullish"),
    ]


@pytest.mark.parametrize(
    "filler", ["The train left the station at noon. ", "one two three ", "x", "天气", "a\n"]
)
@pytest.mark.parametrize("length", [700, 6000, 6011])
def test_a_long_post_is_read_to_its_end(model, filler, length):
    text = (filler * length)[:length] + " $CAT is a sell"
    analysis = model(text)
    assert verdicts(analysis)[-1] == ("$CAT", "negative")
    assert analysis.opinions[-1].target.start == length + 1
    assert [(ticker.symbol, ticker.stance) for ticker in analysis.tickers] == [("CAT", "bearish")]


def test_a_ticker_takes_no_stance_from_distant_words_about_others(model):
    plain = "The meeting was on Tuesday. " * 40
    (ticker,) = model("Apple is wonderful. Apple will soar. " * 8 + plain + "$CAT is a sell").tickers
    assert ticker.stance == "bearish"
    tickers = model(f"$CAT $DE report on Tuesday. {plain} Apple is wonderful.").tickers
    assert [ticker.stance for ticker in tickers] == ["none", "none"]


@pytest.mark.parametrize("words", ["𝐢𝐬 𝐚 𝐬𝐞𝐥𝐥", "ｉｓ ａ ｓｅｌｌ", "is a\vsell"])
def test_styled_letters_read_as_plain_ones(model, words):
    assert model(f"$ACME {words}").stance_score == model("$ACME is a sell").stance_score


@pytest.mark.parametrize("text", ["", " ", "\n\t", "\u200b", "$DYNE"])
def test_saying_nothing_is_neutral(model, text):
    analysis = model(text)
    assert (analysis.emotion, analysis.stance, analysis.opinions) == ("neutral", "none", [])
