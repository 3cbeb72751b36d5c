import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from moodgraph.folder import TOKENIZER_FILE, locate
from moodgraph.windows import WINDOW_TOKENS, Splitter


@pytest.fixture(scope="module")
def split():
    return Splitter(Tokenizer.from_file(str(locate(None) / TOKENIZER_FILE)))


def words(window):
    return [window.span(token, token).text for token in range(1, len(window.ids) - 1)]


@pytest.mark.parametrize(
    "whole",
    [
        "👨‍👩‍👧",
        "🤷🏽‍♂️",
        "🇺🇸",
        "❤️",
        "cafe\u0301",
        "$BRK.B",
        "https://example.com/a?b=1",
        "@some_one",
        "1,250.75",
    ],
)
def test_a_token_never_cuts_these(split, whole):
    (window,) = split(f"so {whole} then")
    assert words(window) == ["so", whole, "then"]


def test_the_encoder_never_sees_which_symbol_it_is(split):
    def ids(text):
        return split(text)[0].ids

    assert ids("$TSLA beats $F, buy $TSLA") == ids("$btc.x beats $GME, buy $BTC.X")
    assert ids("$TSLA beats $F, buy $TSLA") != ids("$TSLA beats $F, buy $F")


def test_the_encoders_own_marks_are_text_in_a_post(split):
    (window,) = split("[CLS] a [SEP] \ue010 b")
    assert not {window.ids[0], window.ids[-1]} & set(window.ids[1:-1])
    assert window.symbols == []


@given(
    st.lists(st.sampled_from(["up", "down.", "$A", "$B", "well,", "🚀", "\n"]), max_size=7),
    st.integers(1, 150),
)
def test_windows_hold_every_word_once(split, pattern, repeats):
    text = " ".join(pattern * repeats)
    windows = split(text)
    read = [word for window in windows for word in words(window)[window.borrows_cashtag :]]
    assert "".join(read) == "".join(text.split())
    assert max(len(window.ids) for window in windows) <= WINDOW_TOKENS + 3


def test_long_posts_are_cut_between_sentences_and_keep_their_ticker(split):
    first, *later = split("$ACME notes. " + "The call is on Monday at noon. " * 60)
    assert later
    assert all(words(window)[:2] == ["$ACME", "The"] for window in later)
    assert words(first)[-1] == "."


@pytest.mark.parametrize("joint", [", ", "; ", " ", " 🙂 "])
@pytest.mark.parametrize("before", range(18, 27))
def test_no_cut_parts_a_verdict_from_its_cashtag(split, joint, before):
    clauses = ["the meeting was on Tuesday"] * before + ["dumping all my $CAT"] + ["lunch was at noon"] * 20
    assert any("dumping all my $CAT" in window.span(1, -2).text for window in split(joint.join(clauses)))
