"""A run's model, in a form that can be sent to another process."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import moodgraph
from moodgraph.errors import MoodgraphError
from moodgraph.folder import Description, ModelPath, load_linker, locate, read_settings
from moodgraph.storage import Location, local_copy

if TYPE_CHECKING:
    from moodgraph.model import Model

MODEL_MEMORY = 2**30  # What a worker with a loaded model may need.


@dataclass(frozen=True)
class ModelSource:
    """It holds addresses, not this machine's copies, so each node fetches what it needs."""

    folder: Location | None
    symbols: Location | None
    device: str
    description: Description
    symbols_fingerprint: str | None

    @classmethod
    def at(cls, folder: ModelPath, symbols: ModelPath = None, device: str = "cpu") -> Self:
        """The model in a folder, or the bundled one."""
        settings, linker = read_settings(locate(folder)), load_linker(symbols)
        model, table = (None if each is None else Location.of(each).resolve() for each in (folder, symbols))
        return cls(
            model, table, device, Description.of(settings, linker), linker.fingerprint if linker else None
        )

    @property
    def files(self) -> list[Location]:
        return [each for each in (self.folder, self.symbols) if each]

    def downloaded(self) -> Self:
        """For other processes of this machine."""
        folder, symbols = (each and Location.of(local_copy(each)) for each in (self.folder, self.symbols))
        return replace(self, folder=folder, symbols=symbols)

    def load(self, threads: int = 1) -> "Model":
        folder, symbols = (None if each is None else str(each) for each in (self.folder, self.symbols))
        model = moodgraph.load(folder, threads=threads, symbols=symbols, device=self.device)
        if model.fingerprint != self.description.fingerprint:
            names = " or ".join(filter(None, [folder or "The bundled model", symbols]))
            raise MoodgraphError(f"{names} changed while the job was running, or differs between its nodes.")
        return model
