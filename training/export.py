"""Saving a trained network: int8 weights, and an ONNX graph for each stage that reads them in place."""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import onnx
import torch
from safetensors.torch import save_file
from tokenizers import Tokenizer
from torch import Tensor, nn

from moodgraph.folder import TOKENIZER_FILE, WEIGHTS_FILE, stage_files
from moodgraph.logs import quietened
from moodgraph.network import Network
from moodgraph.training.probing import sample_of
from moodgraph.training.quantizing import quantize


def export_network(
    network: Network, tokenizer: Tokenizer, texts: Sequence[str], folder: Path
) -> dict[str, Any]:
    """Write the network's files, and give the settings that describe them. `texts` set its int8 scales."""
    folder.mkdir(parents=True, exist_ok=True)
    quantized = quantize(network, sample_of(texts, tokenizer))
    save_file(quantized.state_dict(), folder / WEIGHTS_FILE)
    (folder / WEIGHTS_FILE).chmod(0o644)  # safetensors writes it for its owner alone.
    tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)

    transformer = network.encoder.transformer.config
    for stage, name in stage_files(network.labels).items():
        graph = _trace(getattr(quantized, stage), _sample_inputs(transformer.hidden_size)[stage])
        _read_weights_in_place(graph, stage, folder / WEIGHTS_FILE)
        (folder / name).write_bytes(graph.SerializeToString())
    return {"heads": asdict(network.heads), "transformer": transformer.to_diff_dict()}


def _sample_inputs(width: int) -> dict[str, dict[str, tuple[Tensor, list[int]]]]:
    """Each stage's inputs, and their axes that vary. Sizes differ so that none is taken for another."""

    def indices(*shape: int) -> Tensor:
        return torch.zeros(shape, dtype=torch.int64)

    states = torch.zeros(3, 11, width), [0, 1]
    return {
        "encoder": {"ids": (indices(3, 11), [0, 1]), "shapes": (indices(3, 11), [0, 1])},
        "pointer": {"states": states, "expressions": (indices(7, 3), [0])},
        "classifier": {
            "states": states,
            "nodes": (indices(13, 4), [0]),
            "edges": (indices(2, 17), [1]),
            "windows": (indices(3), [0]),
            "subjects": (indices(5), [0]),
            "distances": (indices(5, 11, 3), [0, 1]),
        },
    }


def _trace(stage: nn.Module, inputs: dict[str, tuple[Tensor, list[int]]]) -> onnx.ModelProto:
    # The exporter misses torchvision, which we don't use.
    with quietened("torch.onnx", logging.ERROR, category=FutureWarning):
        program = torch.onnx.export(
            stage,
            tuple(sample for sample, _ in inputs.values()),
            input_names=list(inputs),
            dynamic_shapes=[dict.fromkeys(axes, torch.export.Dim.DYNAMIC) for _, axes in inputs.values()],
            opset_version=23,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    # The exporter's notes hold stack traces, with this machine's paths in them.
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        part.ClearField("metadata_props")
    return model


def _read_weights_in_place(model: onnx.ModelProto, stage: str, weights: Path) -> None:
    """Point the graph at the bytes in the safetensors file, so that they are stored once."""
    stored = weights.read_bytes()
    body = 8 + int.from_bytes(stored[:8], "little")
    header = json.loads(stored[8:body])
    for tensor in model.graph.initializer:
        if entry := header.get(f"{stage}.{tensor.name}"):
            start, end = (body + offset for offset in entry["data_offsets"])
            if stored[start:end] == tensor.raw_data:
                onnx.external_data_helper.set_external_data(tensor, weights.name, start, end - start)
                tensor.ClearField("raw_data")
