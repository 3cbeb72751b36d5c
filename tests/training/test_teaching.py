"""Distillation, and the steps that make a student."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st

from moodgraph import MoodgraphError
from moodgraph.arrays import Batch
from moodgraph.cashtags import find_symbols
from moodgraph.decoding import Decoding
from moodgraph.labels import SLOTS
from moodgraph.model import Model
from moodgraph.network.engine import TorchEngine
from moodgraph.runtime import read_tokenizer
from moodgraph.training.alone import train_alone
from moodgraph.training.batches import make_rows
from moodgraph.training.corpus import LabelledPost
from moodgraph.training.data import TrainingData
from moodgraph.training.encoders import new_network
from moodgraph.training.invented import invent_posts
from moodgraph.training.settings import PRESETS
from moodgraph.training.sources import read_unlabelled
from moodgraph.training.swapping import bare_symbols, with_symbols_swapped
from moodgraph.training.targets import targets_of
from moodgraph.training.teaching import Teacher, worth_teaching
from moodgraph.windows import Splitter


@pytest.fixture(scope="module")
def by_letters(tiny_model):
    """A student whose tokens are nothing like the teacher's."""
    return Splitter(read_tokenizer(tiny_model))


@pytest.fixture(scope="module")
def teach():
    teacher = Teacher.load(None)
    return lambda *posts: teacher.teach(posts)


def test_beliefs_fall_on_the_same_words_under_other_tokens(teach, by_letters):
    (post,) = teach(LabelledPost("honestly $ACME profitability looks awful"))
    (window,) = by_letters(post.text)
    targets = targets_of(window, post)
    (opinion,), (expression,), (pointers,) = post.opinions, targets.expressions, targets.pointers
    assert window.span(*expression) == opinion.expression
    assert window.span(*pointers[SLOTS.index("target")].argmax(-1)).text == "$ACME"
    assert window.span(*pointers[SLOTS.index("aspect")].argmax(-1)).text == "profitability"
    assert pointers[SLOTS.index("holder")].argmax(-1).tolist() == [0, 0]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(["$A", "is", "awful", "🚀", "天气", "1,200", "e\u0301", "\u200b", " ", "!"])))
@example(["$A"])
def test_no_probability_is_lost_between_tokenizers(teach, by_letters, words):
    for post in teach(LabelledPost(" ".join(words))):
        (window,) = by_letters(post.text)
        targets = targets_of(window, post)
        assert targets.pointers.sum(-1) == pytest.approx(post.beliefs[0].pointers.sum(-1), abs=0.01)
        assert targets.tags.sum(-1) == pytest.approx(np.ones(len(window.ids)), abs=0.01)
        assert len(targets.stances) == 1 + len(window.symbols)


def test_two_teachers_share_the_weight(teach, tiny_model, by_letters):
    post, other = LabelledPost("$ACME is a strong sell"), Teacher.load(tiny_model)
    (window,) = by_letters(post.text)
    first, second, both = (
        targets_of(window, each) for (each,) in (teach(post), other.teach([post]), other.teach(teach(post)))
    )
    assert both.emotion == pytest.approx((first.emotion + second.emotion) / 2)
    assert both.pointers.sum() == pytest.approx((first.pointers.sum() + second.pointers.sum()) / 2)
    assert (both.states == first.states).all()


def test_posters_tags_teach_the_lean_but_not_the_stance_however_uneven_they_are():
    texts = {"bullish": "$A zig", "bearish": "$A quux"}
    posts = [LabelledPost(texts[tag], stance="none", tag=tag) for tag in ["bullish"] * 7 + ["bearish"]]
    settings = replace(PRESETS["tiny"], tag_weight=1.0, epochs=1, batch_size=8)
    network, split, _ = train_alone(TrainingData(posts * 60, posts), settings)
    bullish, bearish = Model(TorchEngine(network), split, Decoding()).pipe(texts.values())
    assert bullish.stance == bearish.stance == "none"
    assert bullish.stance_score > 0 > bearish.stance_score


def test_posts_that_need_windows_are_not_taught(teach):
    assert teach(LabelledPost(""), LabelledPost("word " * 200)) == []


def test_a_taught_post_that_the_student_would_cut_is_left_out(teach, by_letters):
    (taught,) = teach(LabelledPost("$A is wonderful " * 20))
    assert make_rows([(0, taught)], by_letters) == []
    assert len(make_rows([(0, replace(taught, beliefs=()))], by_letters)) > 1


def test_repeats_and_known_posts_are_not_taught():
    texts = ["$A to 150!", "$B TO 2000", "sold my $C", *(f"Insider trade alert for {name}" for name in "xyz")]
    chosen = worth_teaching(map(LabelledPost, texts), known=[LabelledPost("Sold my $ZZZ")])
    assert sorted(post.text[0] for post in chosen) == ["$", "I", "I"]


def test_an_archive_is_sampled_from_end_to_end(tmp_path):
    (file := tmp_path / "posts.csv").write_text(
        "text,sentiment\n" + "".join(f"post {number},Bearish\n" for number in range(1000))
    )
    posts = read_unlabelled([str(file)], 50)
    assert len(posts) == 50
    assert max(int(post.text.split()[1]) for post in posts) > 800
    assert {post.tag for post in posts} == {"bearish"}


def test_only_bare_symbols_are_swapped_and_offsets_hold():
    symbols = bare_symbols(["$GME $AMD $ALL $ATH"] * 5 + ["all of it"] * 60)
    assert symbols == {"GME", "AMD"}
    posts = with_symbols_swapped([LabelledPost("ALL in GME, #GME, $GME at ATH")] * 20, symbols, seed=0)
    assert {post.text for post in posts} == {f"ALL in {each}, #{each}, $GME at ATH" for each in symbols}
    assert all(find_symbols(post.text) == ["GME"] for post in posts)


def test_a_narrowed_encoder_keeps_its_states():
    texts, whole = [post.text for post in invent_posts(100, [], seed=0)], PRESETS["default"]
    states = []
    for width in (0, 512):
        network, tokenizer = new_network(
            replace(whole, dropped_layers=1, feed_forward_width=width), texts, ()
        )
        batch = Batch.of(Splitter(tokenizer)("$ACME margins look awful"))
        states.append(network.eval().encoder(torch.as_tensor(batch.ids), torch.as_tensor(batch.shapes))[0])
    assert network.encoder.layers[0].intermediate.dense.weight.shape == (512, 384)
    assert torch.cosine_similarity(*states, dim=-1).mean() > 0.85


@pytest.mark.parametrize("change", [{"dropped_layers": 1}, {"feed_forward_width": 65}])
def test_an_encoder_is_not_shrunk_past_its_size(change):
    with pytest.raises(MoodgraphError, match=r"only 1|narrowed"):
        new_network(PRESETS["tiny"].changed(change), ["a post"], ())
