"""A model as a folder of JSON, ONNX and safetensors files."""

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from moodgraph.errors import MoodgraphError
from moodgraph.storage import Location, local_copy

if TYPE_CHECKING:
    from moodgraph.linking import Linker

FORMAT_VERSION = 3
# Raise this with any change to masking, windows or decoding that alters results, so that a run
# begun before the change is not finished after it.
TEXT_PROCESSING_VERSION = 1

SETTINGS_FILE = "model.json"
TOKENIZER_FILE = "tokenizer.json"
WEIGHTS_FILE = "weights.safetensors"
LABELLER = "labeller"  # The folder and the settings of a classifier for the user's own labels.

ModelPath = str | os.PathLike[str] | None


class Description(NamedTuple):
    fingerprint: str  # Changes whenever the model's results could.
    labels: tuple[str, ...] = ()
    training_dates: tuple[str, str] | None = None

    @classmethod
    def of(cls, settings: dict[str, Any], linker: "Linker | None") -> "Description":
        settings = dict(settings)
        dates = settings.pop("training_dates", None)  # They change no result.
        parts = [TEXT_PROCESSING_VERSION, settings, *([linker.fingerprint] if linker else [])]
        return cls(
            hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16],
            tuple(settings.get(LABELLER, {}).get("labels", ())),
            (dates[0], dates[1]) if dates else None,
        )


def describe_model(path: ModelPath, symbols: ModelPath = None) -> Description:
    """What `moodgraph.load` would say of itself, without the cost of loading."""
    return Description.of(read_settings(locate(path)), load_linker(symbols))


def load_linker(symbols: ModelPath) -> "Linker | None":
    if symbols is None:
        return None
    from moodgraph.linking import Linker

    return Linker.from_file(local_copy(symbols))


def stage_files(labels: Sequence[str] = ()) -> dict[str, str]:
    """A network with labels extracts nothing, so it has no pointer."""
    stages = ("encoder", "classifier") if labels else ("encoder", "pointer", "classifier")
    return {stage: f"{stage}.onnx" for stage in stages}


def network_files(labels: Sequence[str] = ()) -> list[str]:
    return [TOKENIZER_FILE, WEIGHTS_FILE, *stage_files(labels).values()]


def locate(path: ModelPath) -> Path:
    """The folder of a whole model, or of the bundled one for None."""
    if (
        path is not None
        and not (there := Location.of(path)).is_local
        and not (there / SETTINGS_FILE).exists()
    ):
        raise MoodgraphError(f"There is no model folder at {there}.")  # It might be a whole bucket.
    folder = Path(__file__).resolve().parent / "bundled" if path is None else local_copy(path)
    if not folder.is_dir():
        raise MoodgraphError(f"There is no model folder at {path}.")
    _refuse_missing(folder, [SETTINGS_FILE, *network_files()])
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
        saved, found = settings["sha256"], _checksums(folder, settings)
    except (ValueError, KeyError, TypeError) as error:
        raise MoodgraphError(f"{folder / SETTINGS_FILE} is damaged: {error}") from error
    for name, checksum in found.items():
        if checksum != saved.get(name):
            raise MoodgraphError(f"{folder / name} is damaged, or belongs to another model.")
    return settings


def write_settings(folder: Path, settings: dict[str, Any]) -> None:
    """Write this last: it makes the folder a model."""
    whole = {**settings, "format_version": FORMAT_VERSION, "sha256": _checksums(folder, settings)}
    (folder / SETTINGS_FILE).write_text(json.dumps(whole, indent=2) + "\n")


def _checksums(folder: Path, settings: dict[str, Any]) -> dict[str, str]:
    names = network_files()
    if LABELLER in settings:
        names += [f"{LABELLER}/{name}" for name in network_files(settings[LABELLER]["labels"])]
    _refuse_missing(folder, names)
    checksums = {}
    for name in names:
        with (folder / name).open("rb") as file:
            checksums[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return checksums


def _refuse_missing(folder: Path, names: Sequence[str]) -> None:
    if missing := [name for name in names if not (folder / name).is_file()]:
        raise MoodgraphError(f"{folder} is not a whole moodgraph model: it lacks {', '.join(missing)}.")
