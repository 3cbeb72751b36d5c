"""Int8 layers, as they are stored and exported, and the way back to a float network."""

from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel

from moodgraph.folder import WEIGHTS_FILE, ModelPath, locate, read_settings
from moodgraph.heads import Heads
from moodgraph.network import Network

# Without VNNI, a CPU adds two products of a byte and a weight in 16 bits. Seven-bit weights can't overflow.
_LARGEST_WEIGHT = 63


class Int8Linear(nn.Module):
    """Runs only as ONNX. Each input row has its own scale, so no row's result depends on another."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        columns, scales = _quantize_rows(weight, _LARGEST_WEIGHT)
        self.columns = nn.Buffer(columns.T.contiguous())
        self.scales = nn.Buffer(scales)
        self.bias = nn.Buffer(bias.detach())

    def forward(self, inputs: Tensor) -> Tensor:
        row_scales = inputs.abs().amax(-1, keepdim=True).clamp(min=1e-6) / 127
        return self._multiply(inputs * (1 / row_scales), 1.0, 128) * row_scales + self.bias

    def _multiply(self, inputs: Tensor, scale: float, zero_point: int, *more: Tensor | None) -> Tensor:
        step, zero = torch.tensor(scale), torch.tensor(zero_point, dtype=torch.uint8)
        quantized = torch.onnx.ops.symbolic(
            "QuantizeLinear", [inputs, step, zero], dtype=torch.uint8, shape=inputs.shape
        )
        return torch.onnx.ops.symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            [quantized, self.columns, step, self.scales, zero, *more],
            dtype=torch.float32,
            shape=(*inputs.shape[:-1], len(self.scales)),
            version=1,
        )


class StaticInt8Linear(Int8Linear):
    """All rows share one scale, which is fixed beforehand. That spares five passes over them."""

    gains: Tensor | None

    def __init__(self, weight: Tensor, bias: Tensor, least: float, most: float, gains: Tensor | None) -> None:
        """`least` and `most` bound the inputs, after each is multiplied by its gain."""
        super().__init__(weight if gains is None else weight / gains, bias)
        self.register_buffer("gains", gains)
        self.step = max(max(most, 0) - min(least, 0), 1e-6) / 255
        self._zero_point = round(-min(least, 0) / self.step)

    def forward(self, inputs: Tensor) -> Tensor:
        inputs = inputs if self.gains is None else inputs * self.gains
        return self._multiply(inputs, self.step, self._zero_point, None, self.bias)


class Int8Embedding(nn.Module):
    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        rows, scales = _quantize_rows(weight, 127)
        self.rows = nn.Buffer(rows)
        self.scales = nn.Buffer(scales)

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.rows).float() * self.scales[ids][..., None]


def _quantize_rows(weight: Tensor, largest: int) -> tuple[Tensor, Tensor]:
    scales = weight.detach().abs().amax(1).clamp(min=1e-12) / largest
    return (weight.detach() / scales[:, None]).round().to(torch.int8), scales


def load_network(path: ModelPath = None) -> Network:
    """Rebuild the float network from a model folder, for a GPU or for more training."""
    folder = locate(path)
    return rebuild_network(folder, read_settings(folder))


def rebuild_network(folder: Path, settings: dict[str, Any]) -> Network:
    transformer = AutoModel.from_config(AutoConfig.for_model(**settings["transformer"]))
    network = Network(transformer, Heads(**settings["heads"]), settings.get("labels", ()))

    weights = load_file(folder / WEIGHTS_FILE)
    for layer in [name.removesuffix(".scales") for name in weights if name.endswith(".scales")]:
        rows = (
            weights.pop(f"{layer}.rows") if f"{layer}.rows" in weights else weights.pop(f"{layer}.columns").T
        )
        weights[f"{layer}.weight"] = (
            rows * weights.pop(f"{layer}.scales")[:, None] * weights.pop(f"{layer}.gains", 1)
        )
    network.load_state_dict(weights)
    return network.eval()
