"""From a trained network to a model folder."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from moodgraph.folder import LABELLER, ModelPath, locate, network_files, read_settings, write_settings
from moodgraph.network import Network
from moodgraph.network.engine import TorchEngine
from moodgraph.training.calibration import choose_decoding, choose_temperature
from moodgraph.training.corpus import LabelledPost
from moodgraph.training.export import export_network
from moodgraph.training.validation import label_logits
from moodgraph.windows import Splitter


def save_model(
    network: Network, tokenizer: Tokenizer, val: Sequence[LabelledPost], about: dict[str, Any], folder: Path
) -> None:
    """A whole model, with its decoding chosen on `val`. `about` joins its settings."""
    decoding = choose_decoding(TorchEngine(network.eval()), Splitter(tokenizer), val)
    exported = export_network(network, tokenizer, [post.text for post in val], folder)
    write_settings(folder, {"decoding": asdict(decoding), **about, **exported})


def save_labeller(
    network: Network,
    tokenizer: Tokenizer,
    val: Sequence[LabelledPost],
    about: dict[str, Any],
    folder: Path,
    base: ModelPath,
) -> None:
    """A copy of the model `base`, which gives every other field, with this classifier of labels inside."""
    answers = [network.labels.index(str(post.label)) for post in val]
    own = {
        "labels": network.labels,
        "temperature": choose_temperature(label_logits(network, Splitter(tokenizer), val), answers),
        "training": about.get("training"),
        **export_network(network, tokenizer, [post.text for post in val], folder / LABELLER),
    }
    source = locate(base)
    for name in network_files():
        shutil.copyfile(source / name, folder / name)
    write_settings(
        folder, read_settings(source) | {"training_dates": about.get("training_dates"), LABELLER: own}
    )
