"""What decides the weights that training gives, and the presets. It imports no torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import msgspec

from moodgraph.errors import MoodgraphError
from moodgraph.heads import FUSIONS, NODE_ENCODERS, TEXT_ONLY, Heads

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
TINY, BUNDLED = "tiny", "bundled"  # Encoders that need no download: a new small one, and our own.


@dataclass(frozen=True)
class Settings:
    encoder: str = MINILM  # A name on the hub, a transformers folder, a model folder, or one of the above.
    heads: Heads = field(default_factory=Heads)
    epochs: int = 4
    batch_size: int = 32  # Over all workers, so their number doesn't change the result.
    encoder_rate: float = 1.5e-4
    head_rate: float = 1e-3
    dropped_layers: int = 0  # This many of the encoder's highest layers are taken off.
    feed_forward_width: int = 0  # Each layer is narrowed to this many neurons; 0 leaves it whole.
    slang_tokens: bool = True  # Common words that a new encoder would split get a token of their own.
    frozen_layers: int = 0  # The embeddings and this many of the lowest layers stay as they are.
    graph_noise: float = 1.0  # Scales the errors that are put into training graphs.
    word_dropout: float = 0.0  # The share of words that are hidden from the encoder.
    mixed_precision: bool = True  # Where the hardware has it.
    seed: int = 0
    # For a whole model: posts that are made afresh for each epoch.
    invented_posts: int = 0
    taught_posts: int = 200_000  # The most unlabelled posts that a teacher reads.
    tag_weight: float = 0.0  # Of posters' own tags, as weak labels for the side that a post leans to.
    swap_symbols: bool = False  # Bare symbols give way to others, at random.
    # For a classifier of labels.
    class_balance: float = 0.0  # From 0, where every post counts alike, to 1, where every class does.
    extraction_weight: float = 0.0  # Of finding expressions, as a second task.

    def __post_init__(self) -> None:
        values = self.flat()
        for name, value in values.items():
            least = 1 if name in _AT_LEAST_ONE else 0
            if isinstance(value, int | float) and not least <= value < float("inf"):
                raise MoodgraphError(f"{name} must be at least {least}, not {value}.")
        for name, choices in (("fusion", (*FUSIONS, TEXT_ONLY)), ("node_encoder", NODE_ENCODERS)):
            if values[name] not in choices:
                raise MoodgraphError(f"{name} is one of {', '.join(choices)}, not {values[name]!r}.")
        if self.heads.graph_width % self.heads.graph_heads:
            raise MoodgraphError(f"graph_heads must divide graph_width, which is {self.heads.graph_width}.")
        if max(self.heads.dropout, self.word_dropout) >= 1 or self.graph_noise > 4:
            raise MoodgraphError("A dropout must be under 1, and graph_noise at most 4.")

    def flat(self) -> dict[str, Any]:
        """Each setting by name, with those of the heads among them."""
        own = {each.name: getattr(self, each.name) for each in fields(self) if each.name != "heads"}
        return own | vars(self.heads)

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        """With some of `flat()` replaced. A value may be text, as on a command line."""
        current, typed = self.flat(), {}
        for name, value in changes.items():
            if name not in current:
                raise MoodgraphError(f"There is no setting {name!r}. There are: {', '.join(current)}.")
            try:
                typed[name] = msgspec.convert(value, type(current[name]), strict=False)
            except msgspec.ValidationError:
                kind = type(current[name]).__name__
                raise MoodgraphError(f"{name} takes a value of type {kind}, not {value!r}.") from None
        of_heads = {name: typed.pop(name) for name in vars(self.heads) if name in typed}
        return replace(self, **typed, heads=replace(self.heads, **of_heads))


_AT_LEAST_ONE = (
    "epochs",
    "batch_size",
    "taught_posts",
    "pointer_width",
    "graph_width",
    "graph_layers",
    "graph_heads",
)

PRESETS = {
    "default": Settings(encoder=BUNDLED, heads=Heads(target_attention=True), encoder_rate=1e-4),
    "large": Settings(
        encoder="FacebookAI/roberta-base",
        heads=Heads(dropout=0.0, target_attention=True),
        epochs=2,
        encoder_rate=8e-5,
        head_rate=8e-4,
        dropped_layers=2,
        frozen_layers=3,
        slang_tokens=False,
        invented_posts=400,
    ),
    "small": Settings(epochs=6, invented_posts=1600),
    "bundled": Settings(
        heads=Heads(dropout=0.0, target_attention=True),
        epochs=3,
        batch_size=64,
        encoder_rate=3e-4,
        head_rate=7e-4,
        dropped_layers=2,
        feed_forward_width=768,
        word_dropout=0.04,
        invented_posts=5000,
        tag_weight=0.5,
        swap_symbols=True,
    ),
    "paper": Settings(
        heads=Heads(fusion="gate", node_encoder="composition", opinion_edges=True),
        epochs=3,
        encoder_rate=4e-4,
        frozen_layers=4,
        graph_noise=0.0,
        class_balance=0.5,
        extraction_weight=0.5,
    ),
    "tiny": Settings(
        encoder=TINY,
        heads=Heads(pointer_width=16, graph_width=16, graph_layers=1, graph_heads=2, target_attention=True),
        encoder_rate=5e-3,
        head_rate=5e-3,
    ),
}
