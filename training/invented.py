"""Invented posts, for kinds that the corpus has too few of: bare emoji, options, sarcasm, long preambles."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from moodgraph.analysis import Opinion, Span
from moodgraph.cashtags import find_symbols
from moodgraph.training import phrases
from moodgraph.training.corpus import LabelledPost

_STANCE = {"positive": "bullish", "negative": "bearish"}
_OPPOSITE = {"positive": "negative", "negative": "positive"}


def invent_posts(count: int, real_posts: Sequence[LabelledPost], seed: int) -> list[LabelledPost]:
    """`real_posts` lend their opinion-free texts as preambles."""
    random = Random(seed)
    plain = [post.text for post in real_posts if post.emotion == "neutral" and not post.opinions]
    plain = [text for text in plain if text and not find_symbols(text)] or phrases.PLAIN_SENTENCES
    shares = {
        _Draft.emoji: 12,
        _Draft.aspects: 18,
        _Draft.verdicts: 20,
        _Draft.signals: 8,
        _Draft.options: 12,
        _Draft.twist: 8,
        _Draft.late_verdict: 12,
        _Draft.question: 4,
        _Draft.no_opinion: 6,
    }
    return [
        write(_Draft(random, plain)) for write in random.choices(list(shares), list(shares.values()), k=count)
    ]


class _Draft:
    """A post that is written from left to right, so that each span's offsets are known."""

    def __init__(self, random: Random, plain_texts: Sequence[str]) -> None:
        self._random = random
        self._plain_texts = plain_texts
        self._text = ""
        self._opinions: list[Opinion] = []
        self._tickers: dict[str, str] = {}

    def emoji(self) -> LabelledPost:
        """$ACME🚀🚀"""
        polarity, repeats = self._polarity(), self._random.randint(1, 5)
        emoji = self._random.choice(phrases.EMOJI[polarity]) * repeats
        if self._chance(0.3):
            emoji += self._random.choice(phrases.EMOJI[polarity])
        gap = self._random.choice(["", " "])
        if self._chance(0.8):
            target, expression = self._cashtag(_STANCE[polarity]), self._write(emoji, gap)
        else:
            expression, target = self._write(emoji), self._cashtag(_STANCE[polarity], gap)
        intensity = "strong" if repeats > 2 else "average"
        self._opinions.append(
            Opinion(
                target=target, expression=expression, polarity=polarity, intensity=intensity, category="price"
            )
        )
        return self._finish()

    def aspects(self) -> LabelledPost:
        """$ACME orders solid, cloud margins not great"""
        self._decorate()
        target, polarity = self._cashtag(), self._polarity()
        for clause in range(self._random.choice([1, 2, 2, 2, 2, 3])):
            category = self._random.choices(list(phrases.ASPECTS), [4, 4, 1, 1, 1])[0]
            name = self._random.choice(phrases.ASPECTS[category])
            if category in ("earnings", "product") and self._chance(0.35):
                name = f"{self._random.choice(phrases.ASPECT_PREFIXES)} {name}"
            aspect = self._write(name, self._random.choice(phrases.JOINS) if clause else " ")
            if self._chance(0.4):
                self._write(self._random.choice(["are", "were"] if name.endswith("s") else ["is", "was"]))
            if self._chance(0.12):
                quality = f"not {self._random.choice(phrases.QUALITIES[_OPPOSITE[polarity]][:4])}"
            else:
                quality = self._random.choice(phrases.QUALITIES[polarity])
            expression = self._write(quality)
            self._opinions.append(
                Opinion(
                    target=target, aspect=aspect, expression=expression, polarity=polarity, category=category
                )
            )
            polarity = _OPPOSITE[polarity] if self._chance(0.75) else polarity
        return self._finish()

    def verdicts(self) -> LabelledPost:
        """$ACME is a trap, buying calls on $BOLT"""
        self._decorate()
        self._verdict(" ")
        for _ in range(self._random.choice([0, 0, 1, 1, 2])):
            self._verdict(self._random.choice(phrases.JOINS))
        if self._chance(0.2):
            self._cashtag("none")
        return self._finish()

    def signals(self) -> LabelledPost:
        """$ACME -7.2% $BOLT golden cross"""
        are_moves = self._chance(0.5)
        for _ in range(self._random.choice([1, 1, 2, 3])):
            polarity = self._polarity()
            target = self._cashtag(_STANCE[polarity], self._random.choice([" ", ", "]))
            move = f"{'+' if polarity == 'positive' else '-'}{self._random.uniform(3, 30):.1f}%"
            expression = self._write(move if are_moves else self._random.choice(phrases.PATTERNS[polarity]))
            self._opinions.append(
                Opinion(target=target, expression=expression, polarity=polarity, category="price")
            )
        return replace(self._finish(), kind=None)

    def options(self) -> LabelledPost:
        """just wrote some $ACME puts"""
        side, contract = (
            self._random.choice(list(phrases.OPTION_TRADES)),
            self._random.choice(["calls", "puts"]),
        )
        polarity = "positive" if (side == "buying") == (contract == "calls") else "negative"
        place = self._random.choice(["before", "within", "after"])
        target = self._cashtag(_STANCE[polarity]) if place == "before" else None
        self._perhaps(phrases.OPENINGS)
        expression = self._write(self._random.choice(phrases.OPTION_TRADES[side]))
        self._perhaps(phrases.AMOUNTS)
        target = self._cashtag(_STANCE[polarity]) if place == "within" else target
        self._perhaps(phrases.STRIKES)
        end = self._write(contract).end
        if not target:
            self._write(self._random.choice(["on", "in"]))
            target = self._cashtag(_STANCE[polarity])
        self._perhaps(phrases.CLOSINGS)
        expression = Span(self._text[expression.start : end], expression.start, end)
        self._opinions.append(
            Opinion(target=target, expression=expression, polarity=polarity, category="position")
        )
        return self._finish()

    def twist(self) -> LabelledPost:
        """Glad words of a fall, from a short seller or in sarcasm: $ACME down again, love it"""
        emotion = self._random.choice(list(phrases.GLAD_WORDS))
        target, glad = self._cashtag("bearish"), self._random.choice(phrases.GLAD_WORDS[emotion])
        if glad_first := self._chance(0.5):
            self._write(glad + self._random.choice(",.!"))
        expression = self._write(self._random.choice(phrases.FALLS))
        if not glad_first:
            self._write(glad, self._random.choice([", ", ". "]))
        self._opinions.append(
            Opinion(target=target, expression=expression, polarity="negative", category="price")
        )
        return replace(self._finish(), emotion=emotion, emotion7="happy" if emotion == "excitement" else None)

    def question(self) -> LabelledPost:
        """$ACME when is the report?"""
        if cashtag_first := self._chance(0.7):
            self._cashtag("none")
        timing = f"{self._random.choice(phrases.ASKING)} {self._random.choice(phrases.EVENTS)}"
        self._write(f"{timing if self._chance(0.6) else self._random.choice(phrases.OPEN_QUESTIONS)}?")
        if not cashtag_first:
            self._cashtag("none")
        return replace(self._finish(), emotion="neutral", stance="none")

    def late_verdict(self) -> LabelledPost:
        """A paragraph of nothing much, with a verdict at its end or within it."""
        self._preamble()
        self._verdict(" ")
        if self._chance(0.2):
            self._text += "."
            self._preamble()
        return replace(self._finish(), kind=None)

    def no_opinion(self) -> LabelledPost:
        """Nothing at all, a bare cashtag, or a paragraph of nothing much."""
        if self._chance(0.25):
            self._cashtag("none")
        if self._chance(0.5):
            self._preamble()
        return replace(self._finish(), emotion="neutral", emotion7="neutral", stance="none")

    def _verdict(self, gap: str) -> None:
        polarity = self._polarity()
        if self._chance(0.65):
            target, category = self._cashtag(_STANCE[polarity], gap), "price"
            expression = self._write(self._random.choice(phrases.VERDICTS[polarity]))
        else:
            expression, category = self._write(self._random.choice(phrases.TRADES[polarity]), gap), "position"
            target = self._cashtag(_STANCE[polarity])
        self._opinions.append(
            Opinion(target=target, expression=expression, polarity=polarity, category=category)
        )

    def _preamble(self) -> None:
        length = len(self._text) + self._random.randint(40, 380)
        source = self._plain_texts if self._chance(0.5) else phrases.PLAIN_SENTENCES
        sentences = self._random.choices(source, k=self._random.choice([1, 2, 8]))
        while len(self._text) < length:
            self._write(self._random.choice(sentences))
        self._text = self._text[:length].rpartition(" ")[0] + self._random.choice(["", "."])

    def _perhaps(self, choices: Sequence[str]) -> None:
        if self._chance(0.35):
            self._write(self._random.choice(choices))

    def _decorate(self) -> None:
        while self._chance(0.15):
            self._write(self._random.choice(phrases.DECORATIONS))

    def _cashtag(self, stance: str | None = None, gap: str = " ") -> Span:
        symbol = "ABCDE"[len(self._tickers)]  # The model never sees a symbol, so any will do.
        if stance:
            self._tickers[symbol] = stance
        return self._write(f"${symbol}", gap)

    def _write(self, words: str, gap: str = " ") -> Span:
        start = len(self._text) + len(gap) if self._text else 0
        self._text = f"{self._text}{gap}{words}" if self._text else words
        return Span(words, start, len(self._text))

    def _finish(self) -> LabelledPost:
        polarities = {opinion.polarity for opinion in self._opinions}
        stance = _STANCE[polarities.pop()] if len(polarities) == 1 else None
        ending = self._random.choice(["", "", "", ".", "!"]) if self._opinions else ""
        return LabelledPost(
            self._text + ending, self._opinions, stance=stance, kind="talk", tickers=self._tickers
        )

    def _polarity(self) -> str:
        return self._random.choice(["positive", "negative"])

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability
