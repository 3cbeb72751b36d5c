"""The torch network behind the runtime's interface."""

from collections.abc import Sequence
from typing import Any

import torch

from moodgraph.arrays import Array
from moodgraph.graph import Graph
from moodgraph.network import Network


class TorchEngine:
    def __init__(self, network: Network) -> None:
        self._network = network

    def encode(self, ids: Array, shapes: Array) -> tuple[Any, Array]:
        with torch.no_grad():
            states, tags = self._network.encoder(*self._tensors(ids, shapes))
        return states, to_array(tags)

    def point(self, states: Any, expressions: Array) -> Sequence[Array]:
        return self._run(self._network.pointer, states, expressions)

    def classify(self, states: Any, graph: Graph) -> Sequence[Array]:
        return self._run(self._network.classifier, states, *graph)

    def _run(self, stage: torch.nn.Module, states: torch.Tensor, *inputs: Array) -> list[Array]:
        with torch.no_grad():
            return [to_array(logits) for logits in stage(states, *self._tensors(*inputs))]

    def _tensors(self, *arrays: Array) -> list[torch.Tensor]:
        device = self._network.encoder.tagger.weight.device
        return [torch.as_tensor(array, device=device) for array in arrays]


def to_array(logits: torch.Tensor) -> Array:
    return logits.detach().float().cpu().numpy()
