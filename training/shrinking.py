"""Making an encoder smaller before it is trained."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from moodgraph.errors import MoodgraphError
from moodgraph.network.encoder import Encoder
from moodgraph.training.probing import inputs_of
from moodgraph.windows import Window


def drop_layers(encoder: Encoder, count: int) -> None:
    """The highest, which are the most bound to the task that the encoder was made for."""
    if count >= len(encoder.layers):
        raise MoodgraphError(f"dropped_layers is {count}, but there are only {len(encoder.layers)}.")
    del encoder.layers[len(encoder.layers) - count :]
    encoder.transformer.config.num_hidden_layers = len(encoder.layers)


@torch.no_grad()
def narrow_feed_forward(encoder: Encoder, width: int, sample: Sequence[Window]) -> None:
    """Keep the neurons that add most on the sample, and refit their outputs to make up for the others."""
    config = encoder.transformer.config
    if not 0 < width <= getattr(config, "intermediate_size", 0):
        raise MoodgraphError(f"This encoder's feed-forward layers can't be narrowed to {width}.")
    joins = [_linear(layer, "output") for layer in encoder.layers]
    for layer, join, activations in zip(
        encoder.layers, joins, inputs_of(joins, encoder, sample), strict=True
    ):
        widen = _linear(layer, "intermediate")
        kept = (activations.std(0) * join.weight.norm(dim=0)).topk(width).indices.sort().values
        inputs = nn.functional.pad(activations[:, kept], (0, 1), value=1.0).double()
        ridge = torch.eye(width + 1) * 1e-4 * len(inputs)
        before = torch.cat([join.weight[:, kept].T, join.bias[None]]).double()
        lost = join(activations).double() - inputs @ before
        refitted = (before + torch.linalg.solve(inputs.T @ inputs + ridge, inputs.T @ lost)).float()
        _set(widen, widen.weight[kept], widen.bias[kept])
        _set(join, refitted[:-1].T, refitted[-1])
    config.intermediate_size = width


def _linear(layer: nn.Module, name: str) -> nn.Linear:
    linear = layer.get_submodule(f"{name}.dense")
    assert isinstance(linear, nn.Linear)
    return linear


def _set(linear: nn.Linear, weight: Tensor, bias: Tensor) -> None:
    linear.weight, linear.bias = nn.Parameter(weight.contiguous()), nn.Parameter(bias.clone())
    linear.out_features, linear.in_features = weight.shape
