"""The second stage: from each expression to its slots and attributes."""

import torch
from torch import Tensor, nn

from moodgraph.decoding import ATTRIBUTE_SIZES
from moodgraph.labels import SLOTS
from moodgraph.network.encoder import span_means

_FARTHEST = 24  # Tokens beyond this distance from the expression are just "far".


class Pointer(nn.Module):
    def __init__(self, state_width: int, width: int, dropout: float) -> None:
        super().__init__()
        self.expression = nn.Sequential(
            nn.Dropout(dropout), nn.Linear(3 * state_width, state_width), nn.GELU(), nn.Dropout(dropout)
        )
        self.attributes = nn.Linear(state_width, sum(ATTRIBUTE_SIZES))
        self.query = nn.Linear(state_width, width)
        self.key = nn.Linear(state_width, width)
        self.distance = nn.Embedding(2 * _FARTHEST + 1, width)
        nn.init.normal_(self.distance.weight, std=0.1)
        self.edges = nn.Linear(width, 2 * len(SLOTS))

    def forward(self, states: Tensor, expressions: Tensor) -> tuple[Tensor, ...]:
        rows, first, last = expressions[:, 0], expressions[:, 1], expressions[:, 2]
        parts = [span_means(states, expressions), states[rows, first], states[rows, last]]
        expression = self.expression(torch.cat(parts, -1))

        tokens = torch.arange(states.shape[1], device=states.device)
        distance = (tokens - first[:, None]).clamp(-_FARTHEST, 0) + (tokens - last[:, None]).clamp(
            0, _FARTHEST
        )
        pairs = self.key(states)[rows] + self.query(expression)[:, None] + self.distance(distance + _FARTHEST)
        pointers = self.edges(pairs.relu()).transpose(1, 2).unflatten(1, (len(SLOTS), 2))
        return pointers, *self.attributes(expression).split(ATTRIBUTE_SIZES, -1)
