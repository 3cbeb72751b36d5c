"""The third stage: GATv2 over the opinion graph, fused with the sequence vector."""

import torch
from torch import Tensor, nn
from torch_geometric.nn import GATv2Conv

from moodgraph.graph import NODE_TYPES
from moodgraph.labels import EMOTION_GROUPS, EMOTIONS, KINDS, STANCES
from moodgraph.network.encoder import span_means


class Classifier(nn.Module):
    def __init__(self, state_width: int, width: int, layers: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.node = nn.Linear(state_width, width)
        self.node_type = nn.Embedding(NODE_TYPES, width)
        nn.init.normal_(self.node_type.weight, std=0.3)
        self.convolutions = nn.ModuleList(
            GATv2Conv(width, width // heads, heads, add_self_loops=False) for _ in range(layers)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(layers))
        self.fusion = _hidden_layer(2 * state_width + width, state_width, dropout)
        self.emotion = nn.Linear(state_width, len(EMOTIONS))
        self.emotion_group = nn.Linear(state_width, len(EMOTION_GROUPS))
        self.kind = nn.Linear(state_width, len(KINDS))
        self.stance = nn.Sequential(
            _hidden_layer(2 * state_width + width, 2 * width, dropout), nn.Linear(2 * width, len(STANCES))
        )

    def forward(
        self, states: Tensor, nodes: Tensor, edges: Tensor, windows: Tensor, subjects: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Logits for emotion, for people's correction to each group of emotions, for kind, and for stance."""
        means = span_means(states, nodes)
        graph = self.node(means) + self.node_type(nodes[:, 3])
        for convolution, norm in zip(self.convolutions, self.norms, strict=True):
            graph = norm(graph + convolution(graph.float(), edges).relu())

        fused = self.fusion(torch.cat([states[:, 0], means[windows], graph[windows]], -1))
        subject = torch.cat([fused[nodes[subjects, 0]], means[subjects], graph[subjects]], -1)
        return self.emotion(fused), self.emotion_group(fused), self.kind(fused), self.stance(subject)


def _hidden_layer(inputs: int, outputs: int, dropout: float) -> nn.Module:
    return nn.Sequential(nn.Dropout(dropout), nn.Linear(inputs, outputs), nn.GELU(), nn.Dropout(dropout))
