"""Attention from the subject of a stance over its window, with each head masked at its own distance.

The idea is SSEGCN's (Zhang, Zhou and Wang, 2022), whose distances are those of a parse tree.
"""

import torch
from torch import Tensor, nn

from moodgraph.distances import HOPS, ITS_EXPRESSION, ITS_SLOT, MOST_STRETCHES, MOST_TOKENS, NO_OPINION

# How far each head sees: in tokens, in stretches and in the graph.
_REACH = (
    (2, MOST_STRETCHES, NO_OPINION),
    (5, MOST_STRETCHES, NO_OPINION),
    (12, MOST_STRETCHES, NO_OPINION),
    (MOST_TOKENS, 1, NO_OPINION),
    (MOST_TOKENS, MOST_STRETCHES, NO_OPINION),
    (MOST_TOKENS, MOST_STRETCHES, NO_OPINION),
    (MOST_TOKENS, MOST_STRETCHES, ITS_EXPRESSION),
    (MOST_TOKENS, MOST_STRETCHES, ITS_SLOT),
)
_HEAD_WIDTH = 16


class TargetAttention(nn.Module):
    def __init__(self, state_width: int, dropout: float) -> None:
        super().__init__()
        width = len(_REACH) * _HEAD_WIDTH
        self.query = nn.Linear(state_width, width)
        self.token = nn.Linear(state_width, width)
        self.tokens_away = nn.Embedding(2 * MOST_TOKENS + 1, width)
        self.stretches_away = nn.Embedding(2 * MOST_STRETCHES + 1, width)
        self.hops_away = nn.Embedding(len(HOPS), width)
        for embedding in (self.tokens_away, self.stretches_away, self.hops_away):
            nn.init.normal_(embedding.weight, std=0.2)
        self.scores = nn.Linear(width, len(_REACH))
        self.output = nn.Sequential(nn.Dropout(dropout), nn.Linear(width, state_width))
        nn.init.zeros_(self.output.get_parameter("1.weight"))
        nn.init.zeros_(self.output.get_parameter("1.bias"))

    def forward(self, subjects: Tensor, states: Tensor, rows: Tensor, distances: Tensor) -> Tensor:
        tokens, stretches, hops = distances.unbind(-1)
        seen = (
            self.token(states)[rows]
            + self.query(subjects)[:, None]
            + self.tokens_away(tokens + MOST_TOKENS)
            + self.stretches_away(stretches + MOST_STRETCHES)
            + self.hops_away(hops)
        ).relu()  # [subject, token, width]
        reach = distances.new_tensor(_REACH)
        within = (tokens.abs()[..., None] <= reach[:, 0]) & (stretches.abs()[..., None] <= reach[:, 1])
        within = within & (hops[..., None] <= reach[:, 2])
        # A head with nothing in reach gives zeros.
        weights = torch.where(within, self.scores(seen).float(), -1e4).softmax(1) * within
        # Each head weighs every head's values and keeps its own, since one product is quicker than eight.
        own = torch.eye(len(_REACH), device=seen.device).repeat_interleave(_HEAD_WIDTH, 1)
        return self.output(((weights.transpose(1, 2) @ seen) * own).sum(1))
