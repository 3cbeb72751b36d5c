"""What training says as it goes."""

from collections.abc import Callable
from typing import NamedTuple

from moodgraph.training.scores import Scores


class Progress(NamedTuple):
    done: int  # Examples, over all epochs.
    total: int  # 0 while a cluster has no room for the workers.
    scores: Scores | None = None  # At the end of an epoch.
    resumed: bool = False  # From a checkpoint.
    stage: str = "training"


OnProgress = Callable[[Progress], None]
