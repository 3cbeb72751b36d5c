"""Training in this process, as each trial of a search does."""

from collections.abc import Callable

from moodgraph.network import Network
from moodgraph.pipeline.progress import ignore_progress
from moodgraph.training.batches import EVERY_EPOCH, make_rows, posts_by_epoch
from moodgraph.training.data import TrainingData
from moodgraph.training.encoders import new_network
from moodgraph.training.loop import Lesson, fit
from moodgraph.training.scores import Scores
from moodgraph.training.settings import Settings
from moodgraph.training.team import Team
from moodgraph.windows import Splitter


def train_alone(
    data: TrainingData,
    settings: Settings,
    prepare: Callable[[Network], None] = ignore_progress,
    device: str = "cpu",
) -> tuple[Network, Splitter, list[Scores]]:
    """The network after its best epoch, and each epoch's scores."""
    network, tokenizer = new_network(settings, [post.text for post in data.train], data.labels)
    prepare(network)
    split = Splitter(tokenizer)
    rows = make_rows(posts_by_epoch(data.train, settings), split)
    examples = sum(settings.epochs if row.epoch == EVERY_EPOCH else 1 for row in rows)
    lesson = Lesson(settings, split, data.val, data.class_counts(), examples)
    return network, split, fit(network, lesson, lambda: rows, Team(device=device))
