"""Running a model folder on onnxruntime, without torch."""

import os
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from moodgraph.arrays import Array, Batch
from moodgraph.batching import Engine
from moodgraph.cores import usable_cores
from moodgraph.decoding import TAGS, Decoding
from moodgraph.errors import MoodgraphError, needs_extra
from moodgraph.folder import (
    LABELLER,
    SETTINGS_FILE,
    TOKENIZER_FILE,
    WEIGHTS_FILE,
    Description,
    ModelPath,
    load_linker,
    locate,
    read_settings,
    stage_files,
)
from moodgraph.graph import Graph
from moodgraph.labeller import Labeller
from moodgraph.model import Model
from moodgraph.windows import Splitter

OpenEngine = Callable[[Path, dict[str, Any]], Engine]  # From a network's folder and settings.


def load_model(
    path: ModelPath, engine: OpenEngine, threads: int | None = None, symbols: ModelPath = None
) -> Model:
    if threads is not None and threads < 1:
        raise ValueError(f"threads must be at least 1, not {threads}")
    folder, threads = locate(path), threads or usable_cores()
    settings, linker = read_settings(folder), load_linker(symbols)
    decoding, labeller = read_decoding(folder, settings), None
    if own := settings.get(LABELLER):
        part = folder / LABELLER
        labeller = Labeller(
            engine(part, own), Splitter(read_tokenizer(part)), own["labels"], own["temperature"], threads
        )
    return Model(
        engine(folder, settings),
        Splitter(read_tokenizer(folder), linker),
        decoding,
        threads=threads,
        description=Description.of(settings, linker),
        labeller=labeller,
    )


def read_decoding(folder: Path, settings: dict[str, Any]) -> Decoding:
    try:
        return Decoding(**settings["decoding"])
    except (KeyError, TypeError) as error:
        raise MoodgraphError(f"{folder / SETTINGS_FILE} is damaged: {error}") from error


def read_tokenizer(folder: Path) -> Tokenizer:
    return Tokenizer.from_file(str(folder / TOKENIZER_FILE))


def engine_for(device: str) -> OpenEngine:
    if device == "cpu":
        return OnnxEngine
    with needs_extra("gpu"):
        from moodgraph.network.engine import engine_on
    return engine_on(device)


class OnnxEngine:
    batch_tokens = 2048  # With padding. Far larger batches fall out of the CPU's cache.

    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        # Left to itself, onnxruntime maps the file, and crashes if that is later written over.
        weights = (folder / WEIGHTS_FILE).read_bytes()
        self._stages = {
            stage: open_session((folder / name).read_bytes(), weights)
            for stage, name in stage_files(settings.get("labels", ())).items()
        }
        self._width = self._stages["encoder"].get_outputs()[0].shape[-1]
        # Not every classifier reads every part of a graph.
        self._classifier_inputs = [entry.name for entry in self._stages["classifier"].get_inputs()]

    def encode(self, batch: Batch) -> tuple[Any, Array]:
        """The encoder is most of the work, so it reads one length at a time, and no padding."""
        states, tags = (np.zeros((*batch.ids.shape, size), np.float32) for size in (self._width, len(TAGS)))
        end = 0
        for length, rows in groupby(batch.lengths.tolist()):
            start, end = end, end + len(list(rows))
            part = np.s_[start:end, :length]
            inputs = {"ids": batch.ids[part], "shapes": batch.shapes[part]}
            states[part], tags[part] = self._stages["encoder"].run(None, inputs)
        return states, tags

    def point(self, states: Any, expressions: Array) -> Sequence[Array]:
        return self._stages["pointer"].run(None, {"states": states, "expressions": expressions})

    def classify(self, states: Any, graph: Graph) -> Sequence[Array]:
        inputs = {"states": states, **graph._asdict()}
        return self._stages["classifier"].run(None, {name: inputs[name] for name in self._classifier_inputs})


def open_session(graph: bytes, weights: bytes | None = None) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is read on import.
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # `Model` gives each thread whole batches, which scales better than splitting small matrices.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # A pattern is kept for every shape, and shapes seldom repeat.
    if weights:
        options.add_external_initializers_from_files_in_memory([WEIGHTS_FILE], [weights], [len(weights)])
    return onnxruntime.InferenceSession(
        graph,
        options,
        providers=["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion", "BiasGeluFusion"],  # Each is slower than its parts.
    )
