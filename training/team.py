"""What the training loop needs of the workers that run it."""

from dataclasses import dataclass
from typing import Any, TypeVar

from torch import nn

from moodgraph.pipeline.progress import ignore_progress
from moodgraph.training.progress import OnProgress

Item = TypeVar("Item")


@dataclass
class Team:
    """A team of one, in this process, that keeps no checkpoints."""

    tell: OnProgress = ignore_progress
    device: str = "cpu"
    rank: int = 0
    size: int = 1

    def share(self, objective: nn.Module) -> nn.Module:
        """Put it on this worker's device, with gradients that every worker shares."""
        return objective.to(self.device)

    def gather(self, items: list[Item]) -> list[Item]:
        """Every worker's items."""
        return items

    def save(self, state: dict[str, Any]) -> None:
        """Every worker calls this at the same step."""

    def restore(self) -> dict[str, Any] | None:
        return None
