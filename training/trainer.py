"""Training as a Ray Train job, fed by Ray Data."""

import hashlib
import logging
import pickle
import signal
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import ray
import ray.data
import ray.train
import safetensors.torch
import torch
from ray.exceptions import RayError
from ray.train import CheckpointConfig, DataConfig, FailureConfig, RunConfig, ScalingConfig
from ray.train.torch import TorchTrainer
from ray.util.queue import Queue
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy
from tokenizers import Tokenizer

from moodgraph.cluster.capacity import wait_for_room
from moodgraph.cluster.local import signal_restored
from moodgraph.cluster.session import on_cluster
from moodgraph.errors import MoodgraphError
from moodgraph.network import Network
from moodgraph.storage import Location
from moodgraph.training.batches import EVERY_EPOCH, Row, make_rows, posts_by_epoch
from moodgraph.training.data import TrainingData, digest_of
from moodgraph.training.loop import Lesson, fit
from moodgraph.training.progress import OnProgress, Progress
from moodgraph.training.ray_team import CHECKPOINT_VERSION, ProcessGroup, RayTeam, read_state
from moodgraph.training.scores import Scores
from moodgraph.training.settings import Settings
from moodgraph.windows import Splitter

_POSTS_IN_A_BLOCK = 8192
_RESTARTS = 3
# glibc would hand the embeddings' gradient back to the system at each step, which costs a tenth of the time.
_KEEP_FREED_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**32)}


@dataclass(frozen=True)
class Hardware:
    workers: int = 1
    cpus_each: int = 1
    gpus: bool = False


def run_name(network: Network, data: TrainingData, settings: Settings, teachers: Sequence[str] = ()) -> str:
    """Ray resumes by name, so other data, settings, teachers or starting weights must give another."""
    weights = {name: tensor.contiguous() for name, tensor in network.state_dict().items()}
    posts = digest_of(data.train, data.val, data.unlabelled)
    described = repr((CHECKPOINT_VERSION, settings, data.labels, posts, list(teachers)))
    return hashlib.sha256(described.encode() + safetensors.torch.save(weights)).hexdigest()[:16]


def train_on_ray(
    network: Network,
    tokenizer: Tokenizer,
    data: TrainingData,
    settings: Settings,
    hardware: Hardware,
    checkpoints: Location,
    on_progress: OnProgress,
) -> list[Scores]:
    """`fit`, with DDP, on a Ray that is running. It carries on from what is in `checkpoints`."""
    resources = {"CPU": float(hardware.cpus_each)} | ({"GPU": 1.0} if hardware.gpus else {})
    if on_cluster() and not wait_for_room(
        [resources] * hardware.workers, lambda: on_progress(Progress(0, 0))
    ):
        raise MoodgraphError(f"The cluster can't grow to {hardware.workers} workers with a GPU each.")
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    rows, examples = _tokenised(data, settings, tokenizer)
    lesson = Lesson(settings, Splitter(tokenizer), data.val, data.class_counts(), examples)
    with tempfile.TemporaryDirectory() as meeting_folder, _relayed(on_progress) as news:
        trainer = TorchTrainer(
            _work,
            train_loop_config={"start": ray.put((network, lesson)), "news": news, "cpus": hardware.cpus_each},
            datasets={"rows": rows},
            # Every worker sees every row, in one order. So they agree on each batch and on the number of
            # steps, whatever their own number, and no remainder is dropped.
            dataset_config=DataConfig([], ray.data.ExecutionOptions(preserve_order=True)),
            torch_config=ProcessGroup(
                "nccl" if hardware.gpus else "gloo", meeting_folder=None if on_cluster() else meeting_folder
            ),
            scaling_config=ScalingConfig(
                num_workers=hardware.workers,
                resources_per_worker=resources,
                use_gpu=hardware.gpus,
            ),
            run_config=RunConfig(
                name=checkpoints.name,
                storage_path=checkpoints.parent.path,
                storage_filesystem=checkpoints.filesystem,
                checkpoint_config=CheckpointConfig(num_to_keep=1),
                failure_config=FailureConfig(max_failures=_RESTARTS),
                worker_runtime_env={"env_vars": _KEEP_FREED_MEMORY},  # type: ignore[call-arg]
            ),
        )
        try:
            with signal_restored(signal.SIGINT):  # Ray Train's handler would start a Ray of its own later.
                checkpoint = trainer.fit().checkpoint
        except SystemExit:  # Ray Train answers Ctrl-C with a successful exit.
            raise KeyboardInterrupt from None
        except (ray.train.TrainingFailedError, RayError) as error:
            raise MoodgraphError(
                f"Training failed: {cause_of(error)} The checkpoints are in {checkpoints}."
            ) from error
    assert checkpoint is not None
    record = read_state(checkpoint)["record"]
    network.load_state_dict(record["best"])
    return record["history"]


def cause_of(error: BaseException) -> str:
    """The sentence that matters in one of Ray's long reports."""
    report = str(error).strip()
    if "out of memory" in report.lower():
        return "memory ran out. Try fewer workers or a smaller batch_size."
    return report.splitlines()[-1].removeprefix("moodgraph.errors.MoodgraphError: ").rstrip(".") + "."


def _tokenised(data: TrainingData, settings: Settings, tokenizer: Tokenizer) -> tuple[ray.data.Dataset, int]:
    """The rows, held in Ray's object store, and the number of examples over all epochs."""
    posts, vocabulary = posts_by_epoch(data.train, settings), tokenizer.to_str()
    starts = range(0, len(posts), _POSTS_IN_A_BLOCK)
    blocks = [{"posts": pickle.dumps(posts[start : start + _POSTS_IN_A_BLOCK])} for start in starts]

    def tokenise(block: dict[str, Any]) -> list[dict[str, Any]]:
        split = Splitter(Tokenizer.from_str(vocabulary))
        return [row._asdict() for row in make_rows(pickle.loads(block["posts"]), split)]

    dataset = ray.data.from_items(blocks, override_num_blocks=len(blocks))
    del blocks  # Ray has its own copy, and taught posts are large.
    dataset.context.enable_progress_bars = False
    dataset.context.execution_options.preserve_order = True
    rows = dataset.flat_map(tokenise).materialize()
    epochs = (batch["epoch"] for batch in rows.iter_batches(batch_size=None))
    return rows, rows.count() + (settings.epochs - 1) * sum(
        int((each == EVERY_EPOCH).sum()) for each in epochs
    )


def _work(config: dict[str, Any]) -> None:
    torch.set_num_threads(config["cpus"])
    network, lesson = ray.get(config["start"])

    def rows() -> Iterator[Row]:
        for block in ray.train.get_dataset_shard("rows").iter_batches(
            batch_size=None, batch_format="pyarrow"
        ):
            yield from map(Row, *(block[name].to_pylist() for name in Row._fields))

    fit(network, lesson, rows, RayTeam(config["news"]))


@contextmanager
def _relayed(on_progress: OnProgress) -> Iterator[Queue]:
    """A queue whose contents reach `on_progress` in this process."""
    news = Queue(actor_options={"num_cpus": 0, "scheduling_strategy": _on_this_node()})

    def relay() -> None:
        with suppress(RayError):  # If the queue is killed, so is training, which says why.
            for progress in iter(news.get, None):
                on_progress(progress)

    thread = threading.Thread(target=relay, daemon=True)
    thread.start()
    try:
        yield news
    finally:
        with suppress(RayError):
            news.put(None)
            thread.join()
            news.shutdown()


def _on_this_node() -> NodeAffinitySchedulingStrategy:
    """Any other node may be lost."""
    return NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
