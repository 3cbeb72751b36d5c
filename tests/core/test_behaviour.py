"""What the bundled model must get right. Many of these words are in no invented training post."""

import re
from string import ascii_uppercase

import pytest

from moodgraph.labels import EMOTION_GROUPS
from moodgraph.training.corpus import read_split
from moodgraph.training.swapping import bare_symbols, with_symbols_swapped

SIDES = ("bullish", "bearish")
NEXT_LETTER = str.maketrans(ascii_uppercase, ascii_uppercase[1:] + "A")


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


def test_a_trade_is_no_mere_repeat_of_the_verdict_behind_it(model):
    opinions = model("$NOVA is badly overvalued because growth has stalled. Selling half by Friday.").opinions
    assert {"valuation", "position"} <= {opinion.category for opinion in opinions}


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


def misread(model, expected):
    """The posts whose stance is not as expected."""
    return {text: each.stance for text in expected if (each := model(text)).stance != expected[text]}


def test_negation_turns_a_verdict_round(model):
    pairs = [
        ("$KO is a good investment", "$KO is not a good investment"),
        ("I like $WMT here", "I don't like $WMT here"),
        ("$T will bounce this week", "$T will not bounce this week"),
        ("$UBER is going to make it", "no way $UBER is going to make it"),
        ("$HD is not in trouble", "$HD is in trouble"),
        ("$MCD isn't going down", "$MCD is going down"),
        ("I'm not bearish on $PEP at all", "I'm not bullish on $PEP at all"),
    ]
    expected = {text: stance for pair in pairs for text, stance in zip(pair, SIDES, strict=True)}
    assert misread(model, expected) == {}


def test_options_are_read_by_side_and_contract(model):
    pairs = [
        ("Selling puts on $COST down here", "Buying puts on $COST up here"),
        ("$AMD I bought the 90 calls", "$AMD I bought the 90 puts"),
        ("$XOM wrote cash secured puts", "$XOM wrote naked calls"),
        ("all in on $SPY calls", "all in on $SPY puts"),
        ("$QQQ time to load calls", "$QQQ time to load puts"),
    ]
    expected = {text: stance for pair in pairs for text, stance in zip(pair, SIDES, strict=True)}
    assert misread(model, expected) == {}


def test_sarcasm_is_read_for_what_it_means(model):
    texts = [
        "$WISH wow, another reverse split. Great work everyone",
        "$BBBY down 30% in a week, what a wonderful company 🙄",
        "$RIDE oh good, more dilution. Just what I wanted",
        "$CLOV thanks for losing all my money, really appreciate it",
    ]
    assert misread(model, dict.fromkeys(texts, "bearish")) == {}


@pytest.mark.parametrize(
    "text",
    [
        "$NKLA keep falling baby, I'm short and loving it!",
        "$PTON my puts just doubled, what a day 🥳",
        "$BYND so happy I shorted this at the top",
    ],
)
def test_a_happy_short_seller_is_bearish_and_glad(model, text):
    analysis = model(text)
    assert analysis.stance == "bearish"
    assert analysis.emotion in EMOTION_GROUPS["happy"]


@pytest.mark.parametrize(
    "text",
    [
        "$DYNE what time is the call?",
        "Does anybody know when $NKE reports?",
        "$IBM is the market open on Monday?",
        "$VZ how often is the dividend paid?",
        "$MRK who is the CFO?",
    ],
)
def test_a_plain_question_takes_no_side(model, text):
    analysis = model(text)
    assert (analysis.stance, analysis.opinions) == ("none", [])


def test_another_ticker_seldom_changes_a_stance(model, public_data):
    posts = read_split(public_data / "corpus", "val")
    symbols = bare_symbols([post.text for post in read_split(public_data / "corpus", "train")])
    others = [
        re.sub(r"\$([A-Za-z]{1,5})\b", lambda match: "$" + match[1].upper().translate(NEXT_LETTER), post.text)
        for post in with_symbols_swapped(posts, symbols, seed=0)
    ]
    pairs = [(post.text, other) for post, other in zip(posts, others, strict=True) if other != post.text]
    before, after = (model.pipe(texts) for texts in zip(*pairs, strict=True))
    assert sum(one.stance != other.stance for one, other in zip(before, after, strict=True)) < 0.02 * len(
        pairs
    )
