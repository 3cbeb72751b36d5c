"""A model as a folder of JSON, ONNX and safetensors files."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from moodgraph.errors import MoodgraphError

FORMAT_VERSION = 1
# Raise this with any change to masking, windows or decoding that alters results, so that a run
# begun before the change is not finished after it.
TEXT_PROCESSING_VERSION = 1

SETTINGS_FILE = "model.json"
TOKENIZER_FILE = "tokenizer.json"
WEIGHTS_FILE = "weights.safetensors"
STAGE_FILES = {stage: f"{stage}.onnx" for stage in ("encoder", "pointer", "classifier")}
_FILES = (SETTINGS_FILE, TOKENIZER_FILE, WEIGHTS_FILE, *STAGE_FILES.values())

ModelPath = str | os.PathLike[str] | None


def locate(path: ModelPath) -> Path:
    """The folder of a whole model, or of the bundled one for None."""
    folder = Path(__file__).resolve().parent / "bundled" if path is None else Path(path)
    if not folder.is_dir():
        raise MoodgraphError(f"There is no model folder at {folder}.")
    if missing := [name for name in _FILES if not (folder / name).is_file()]:
        raise MoodgraphError(f"{folder} is not a whole moodgraph model: it lacks {', '.join(missing)}.")
    return folder


def read_settings(folder: Path) -> dict[str, Any]:
    """The model's settings, once its files are known to be the ones that were saved with them."""
    try:
        settings = json.loads((folder / SETTINGS_FILE).read_bytes())
        if (version := settings["format_version"]) > FORMAT_VERSION:
            raise MoodgraphError(
                f"The model in {folder} has format {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade moodgraph."
            )
        checksums = settings["sha256"]
    except (ValueError, KeyError, TypeError) as error:
        raise MoodgraphError(f"{folder / SETTINGS_FILE} is damaged: {error}") from error
    for name, checksum in _checksums(folder).items():
        if checksum != checksums.get(name):
            raise MoodgraphError(f"{folder / name} is damaged, or belongs to another model.")
    return settings


def write_settings(folder: Path, settings: dict[str, Any]) -> None:
    """Write this last: it makes the folder a model."""
    whole = {"format_version": FORMAT_VERSION, **settings, "sha256": _checksums(folder)}
    (folder / SETTINGS_FILE).write_text(json.dumps(whole, indent=2) + "\n")


def fingerprint(path: ModelPath) -> str:
    """Changes whenever the model's results could."""
    return fingerprint_of(read_settings(locate(path)))


def fingerprint_of(settings: dict[str, Any]) -> str:
    described = json.dumps([TEXT_PROCESSING_VERSION, settings], sort_keys=True)
    return hashlib.sha256(described.encode()).hexdigest()[:16]


def _checksums(folder: Path) -> dict[str, str]:
    checksums = {}
    for name in _FILES:
        if name != SETTINGS_FILE:
            with (folder / name).open("rb") as file:
                checksums[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return checksums
