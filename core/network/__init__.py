"""The torch network. The runtime never imports it.

text -> encoder -> expressions -> pointer -> opinions -> classifier -> emotion, kind, stances
"""

from dataclasses import dataclass

from torch import nn
from transformers import PreTrainedModel

from moodgraph.network.classifier import Classifier
from moodgraph.network.encoder import Encoder
from moodgraph.network.pointer import Pointer


@dataclass(frozen=True)
class Heads:
    """The sizes of all that sits on the transformer."""

    pointer_width: int = 192
    graph_width: int = 128
    graph_layers: int = 2
    graph_heads: int = 4
    dropout: float = 0.1


class Network(nn.Module):
    """Three stages, with decoding between them, so each is called and exported by itself."""

    def __init__(self, transformer: PreTrainedModel, heads: Heads) -> None:
        super().__init__()
        self.heads = heads
        width = transformer.config.hidden_size
        self.encoder = Encoder(transformer)
        self.pointer = Pointer(width, heads.pointer_width, heads.dropout)
        self.classifier = Classifier(
            width, heads.graph_width, heads.graph_layers, heads.graph_heads, heads.dropout
        )
