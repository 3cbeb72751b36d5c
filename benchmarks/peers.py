"""What people use today. Each gives a post one label."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline

from moodgraph.runtime import open_session

Labeller = Callable[[Sequence[str]], object]

DISTILBERT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def stock_bert() -> Labeller:
    """The transformers pipeline, with its defaults. An untrained head costs the same as a trained one."""
    torch.set_num_threads(1)
    classify = pipeline("text-classification", "google-bert/bert-base-uncased", device="cpu")
    return lambda texts: classify(list(texts), truncation=True)


def int8_distilbert(path: Path, source: str | Path = DISTILBERT) -> Callable[[Sequence[str]], np.ndarray]:
    """Its logits. Quantised by onnxruntime, and run with our own settings in sorted batches of 8."""
    if not path.exists():
        _export_distilbert(source, path)
    session = open_session(path.read_bytes())
    tokenizer = AutoTokenizer.from_pretrained(source).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(512)

    def label(texts: Sequence[str]) -> np.ndarray:
        tokens = [encoding.ids for encoding in tokenizer.encode_batch_fast(texts)]
        order = np.argsort([len(ids) for ids in tokens])
        logits = []
        for start in range(0, len(texts), 8):
            batch = order[start : start + 8]
            ids = np.zeros((len(batch), len(tokens[batch[-1]])), np.int64)
            for row, index in enumerate(batch):
                ids[row, : len(tokens[index])] = tokens[index]
            inputs = {"input_ids": ids, "attention_mask": (ids != 0).astype(np.int64)}
            logits.append(session.run(None, inputs)[0])
        return np.concatenate(logits)[np.argsort(order)]

    return label


def _export_distilbert(source: str | Path, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    model = AutoModelForSequenceClassification.from_pretrained(source, attn_implementation="eager")
    names, floats = ["input_ids", "attention_mask"], path.with_suffix(".float.onnx")
    torch.onnx.export(
        model.eval(),
        (torch.ones(3, 11, dtype=torch.int64), torch.ones(3, 11, dtype=torch.int64).tril(5)),
        floats,
        input_names=names,
        dynamic_shapes=[dict.fromkeys((0, 1), torch.export.Dim.DYNAMIC)] * len(names),
        external_data=False,
        verbose=False,
    )
    graph = onnx.load(floats)
    graph.graph.ClearField("value_info")  # The exporter's shapes for the weights mislead the quantiser.
    quantize_dynamic(graph, path, per_channel=True)
    floats.unlink()
