import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodgraph.cashtags import find_symbols
from moodgraph.masking import mask


@pytest.mark.parametrize(
    ("text", "symbols"),
    [
        ("$BRK.B and $BTC.X", ["BRK.B", "BTC.X"]),
        ("$brk-b is $BRK.B is $brk.b", ["BRK.B"]),
        ("$brk.a is dear", ["BRK.A"]),
        ("$btc.x $BTC-X $BTC", ["BTC.X", "BTC"]),
        (
            "$ES_F $6E_F $SHOP.TO $0700.HK $1INCH.X $EURUSD",
            ["ES_F", "6E_F", "SHOP.TO", "0700.HK", "1INCH.X", "EURUSD"],
        ),
        ("$LULU🚀🚀 ($F), $T's, $X.", ["LULU", "F", "T", "X"]),
        ("$AMD$NVDA/$INTC", ["AMD", "NVDA", "INTC"]),
        ("$F$gm$GOOGL$BTC.X$ETH.X bought$AMD", ["F", "GM", "GOOGL", "BTC.X", "ETH.X", "AMD"]),
        ("买入$BABA了", ["BABA"]),
        ("sold $TSLA.I think it drops", ["TSLA"]),
        ("$AMD...to the moon, $NIO.to be fair, $GE-based", ["AMD", "NIO", "GE"]),
        ("$750 $1.2k $5bn $200C $.50 $ $$$", []),
        ("A$5 US$40 C$12.00 A$AP F$CK BULL$HIT sh$t", []),
        ("https://example.com/$AAPL?q=$F", []),
        ("$café", []),
    ],
)
def test_symbols(text, symbols):
    assert find_symbols(text) == symbols


@given(st.text("$AaX.-_F1 @/:htps\ue010\ud800\u200d🚀!", max_size=40))
def test_masking_keeps_offsets_and_finds_the_same_symbols(text):
    masked = mask(text)
    assert len(masked.text) == len(text)
    assert list(dict.fromkeys(masked.symbols.values())) == find_symbols(text)


@pytest.mark.parametrize(
    "piece",
    [
        "$",
        "$A",
        "A",
        "$A.",
        "1",
        "1.",
        "@",
        "@a",
        "http://",
        "www.",
        "www..",
        "👨\u200d",
        "\ufe0f",
        "!?",
        " ",
    ],
)
def test_no_text_makes_a_pattern_backtrack(piece):
    """A pattern that is quadratic would take hours on these."""
    text = piece * 300_000 + "é $ACME"
    assert list(mask(text).symbols.values())[-1] == "ACME"
