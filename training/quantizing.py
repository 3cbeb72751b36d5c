"""A trained network as int8, for export."""

import copy
from collections.abc import Sequence
from typing import Any

import torch
import torch_geometric
from torch import Tensor, nn
from transformers import AttentionInterface

from moodgraph.network import Network
from moodgraph.network.int8 import Int8Embedding, Int8Linear, StaticInt8Linear
from moodgraph.training.probing import inputs_of
from moodgraph.windows import Window

_LEAST_TOKENS = 5000  # Fewer can't show how far a layer's inputs range.
_MOST_ERROR = 0.04  # Of a layer's output, in standard deviations, that a fixed scale may cause.


@torch.no_grad()
def quantize(network: Network, sample: Sequence[Window]) -> Network:
    """A copy. An encoder's layer gets a fixed scale if that suits the sample. Others get one for each row."""
    network = copy.deepcopy(network).cpu().eval()
    fixed = {}
    if sum(len(window.ids) for window in sample) >= _LEAST_TOKENS:
        layers = [part for part in network.encoder.layers.modules() if isinstance(part, nn.Linear)]
        for layer, inputs in zip(layers, inputs_of(layers, network.encoder, sample), strict=True):
            fixed[layer] = _with_fixed_scale(layer, inputs)
    for name, layer in list(network.named_modules()):
        if isinstance(layer, nn.Linear | torch_geometric.nn.Linear):
            network.set_submodule(name, fixed.get(layer) or Int8Linear(layer.weight, layer.bias))
    transformer = network.encoder.transformer
    transformer.set_input_embeddings(Int8Embedding(network.encoder.word_embeddings))
    AttentionInterface.register("onnxruntime", _fused_attention)
    transformer.set_attn_implementation("onnxruntime")
    return network


def _with_fixed_scale(layer: nn.Linear, inputs: Tensor) -> StaticInt8Linear | None:
    """None if outliers leave too few steps for the usual inputs, even once they are evened out."""
    peaks, some = inputs.abs().amax(0) + 1e-6, inputs[:: len(inputs) // 1000]
    # SmoothQuant (Xiao and others, 2023): the inputs that range most give half of that to their weights.
    evening = ((layer.weight.abs().amax(0) + 1e-6) / peaks.clamp(min=peaks.median())).sqrt()
    for gains in (None, evening / evening.median()):
        factors = 1.0 if gains is None else gains
        least, most = (inputs * factors).aminmax()
        fixed = StaticInt8Linear(layer.weight, layer.bias, least.item(), most.item(), gains)
        rounded = (some * factors / fixed.step).round() * fixed.step / factors
        if ((rounded - some) @ layer.weight.T).square().mean() <= _MOST_ERROR**2 * layer(some).var(0).mean():
            return fixed
    return None


def _fused_attention(_layer: nn.Module, *tensors: Tensor, scaling: float, **_: Any) -> tuple[Tensor, None]:
    """It takes no mask, since the runtime never pads."""
    query, key, value = (heads.transpose(1, 2).flatten(2) for heads in tensors[:3])
    attended = torch.onnx.ops.symbolic(
        "Attention",
        [query, key, value],
        {"q_num_heads": tensors[0].shape[1], "kv_num_heads": tensors[1].shape[1], "scale": scaling},
        dtype=query.dtype,
        shape=query.shape,
    )
    return attended, None
