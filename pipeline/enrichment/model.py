"""A run's model, in a form that can be sent to another process."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import moodgraph
from moodgraph.errors import MoodgraphError
from moodgraph.folder import ModelPath, fingerprint, locate

if TYPE_CHECKING:
    from moodgraph.model import Model

MODEL_MEMORY = 2**30  # What a worker with a loaded model may need.


@dataclass(frozen=True)
class ModelSource:
    path: Path | None
    fingerprint: str

    @classmethod
    def at(cls, path: ModelPath) -> Self:
        """The model in a folder, or the bundled one."""
        return cls(None if path is None else locate(path).resolve(), fingerprint(path))

    def load(self) -> "Model":
        model = moodgraph.load(self.path, threads=1)
        if model.fingerprint != self.fingerprint:
            raise MoodgraphError(f"{self.path or 'The bundled model'} changed while the job was running.")
        return model
