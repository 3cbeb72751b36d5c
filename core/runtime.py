"""Running a model folder on onnxruntime, without torch."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from moodgraph.arrays import Array
from moodgraph.cores import usable_cores
from moodgraph.decoding import Decoding
from moodgraph.errors import MoodgraphError
from moodgraph.folder import (
    SETTINGS_FILE,
    STAGE_FILES,
    TOKENIZER_FILE,
    WEIGHTS_FILE,
    ModelPath,
    fingerprint_of,
    locate,
    read_settings,
)
from moodgraph.graph import Graph
from moodgraph.model import Engine, Model
from moodgraph.windows import Splitter


def load_model(path: ModelPath, engine: Callable[[Path], Engine], threads: int | None = None) -> Model:
    if threads is not None and threads < 1:
        raise ValueError(f"threads must be at least 1, not {threads}")
    folder = locate(path)
    settings = read_settings(folder)
    try:
        decoding = Decoding(**settings["decoding"])
    except (KeyError, TypeError) as error:
        raise MoodgraphError(f"{folder / SETTINGS_FILE} is damaged: {error}") from error
    return Model(
        engine(folder),
        Splitter(Tokenizer.from_file(str(folder / TOKENIZER_FILE))),
        decoding,
        threads=threads or usable_cores(),
        fingerprint=fingerprint_of(settings),
    )


class OnnxEngine:
    def __init__(self, folder: Path) -> None:
        # Left to itself, onnxruntime maps the file, and crashes if that is later written over.
        weights = (folder / WEIGHTS_FILE).read_bytes()
        self._encoder, self._pointer, self._classifier = (
            open_session((folder / name).read_bytes(), weights) for name in STAGE_FILES.values()
        )

    def encode(self, ids: Array, shapes: Array) -> tuple[Any, Array]:
        states, tags = self._encoder.run(None, {"ids": ids, "shapes": shapes})
        return states, tags

    def point(self, states: Any, expressions: Array) -> Sequence[Array]:
        return self._pointer.run(None, {"states": states, "expressions": expressions})

    def classify(self, states: Any, graph: Graph) -> Sequence[Array]:
        return self._classifier.run(None, {"states": states, **graph._asdict()})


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
