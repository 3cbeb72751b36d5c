"""The training job: checked data in, a model folder out."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import torch

from moodgraph.cluster.session import on_cluster, ray_session
from moodgraph.cores import usable_cores
from moodgraph.errors import MoodgraphError
from moodgraph.folder import ModelPath, describe_model, locate
from moodgraph.pipeline.llm import LlmOptions
from moodgraph.pipeline.progress import ignore_progress
from moodgraph.storage import Address, Location, upload
from moodgraph.training.data import TrainingData, digest_of
from moodgraph.training.encoders import model_folder, new_network
from moodgraph.training.graphs import with_graphs
from moodgraph.training.progress import OnProgress
from moodgraph.training.saving import save_labeller, save_model
from moodgraph.training.scores import Scores
from moodgraph.training.settings import Settings
from moodgraph.training.teaching import with_teaching
from moodgraph.training.trainer import Hardware, run_name, train_on_ray
from moodgraph.training.validation import merit

_CPUS_FOR_A_GPU = 2


def train(
    data: TrainingData,
    output: Address,
    settings: Settings,
    *,
    base: ModelPath = None,
    llm: LlmOptions | None = None,
    teachers: Sequence[ModelPath] = (),
    workers: int = 1,
    gpus: bool = False,
    cpus_each: int | None = None,
    checkpoints: "Address | None" = None,
    on_progress: OnProgress = ignore_progress,
) -> Scores:
    """Write a model to the new folder `output`, and give the validation scores of the epoch that it keeps.

    The same call finishes an interrupted job. A classifier of labels joins a copy of the model `base`,
    which, unless there is an `llm`, gives a graph to each post that has none. The `teachers` read
    the unlabelled posts, and a whole model learns from their beliefs.
    """
    folder = Location.of(output).resolve()
    refuse_full_folder(folder)
    all_runs = Location.of(checkpoints or f"{folder}.checkpoints").resolve()
    if f"{all_runs}/".startswith(f"{folder}/"):
        raise MoodgraphError(f"The checkpoints need a folder outside {folder}.")
    data.check()
    check_teachers(teachers, data)
    hardware = choose_hardware(workers, gpus, cpus_each)
    device = "cuda" if gpus and torch.cuda.is_available() else "cpu"  # A cluster's head may have none.
    network, tokenizer = new_network(settings, [post.text for post in data.train], data.labels)
    about = {"training": settings.flat(), "training_dates": _dates(data, settings, base, teachers)}
    graphs = all_runs / f"graphs-{digest_of(data.train, data.val)[:16]}"
    data = with_graphs(data, base, llm, graphs)
    # Named before teaching, whose last digits may differ from one try to the next.
    own_run = all_runs / run_name(
        network, data, settings, [describe_model(each).fingerprint for each in teachers]
    )
    if teachers:
        data = with_teaching(data, teachers, settings.taught_posts, device, on_progress)

    with ray_session(hardware.workers * hardware.cpus_each, quiet=True):
        history = train_on_ray(network, tokenizer, data, settings, hardware, own_run, on_progress)

    with _whole_folder(folder) as draft:
        if data.labels:
            save_labeller(network, tokenizer, data.val, about, draft, base)
        else:
            save_model(network.to(device), tokenizer, data.val, about, draft)
    own_run.remove()
    graphs.remove()
    if checkpoints is None and not all_runs.children():
        all_runs.remove()
    return max(history, key=merit)


@contextmanager
def _whole_folder(folder: Location) -> Iterator[Path]:
    """A draft that becomes the folder, by a rename on a disk."""
    if beside := folder.is_local and Path(folder.parent.path):
        beside.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=beside or None) as drafts:
        (draft := Path(drafts, "model")).mkdir()
        yield draft
        refuse_full_folder(folder)
        if folder.is_local:
            draft.replace(folder.path)
        else:
            upload(draft, folder)


def check_teachers(teachers: Sequence[ModelPath], data: TrainingData) -> None:
    for teacher in teachers:
        if data.labels:
            raise MoodgraphError("A teacher teaches a whole model, not a classifier of labels.")
        locate(teacher)


def refuse_full_folder(folder: Location) -> None:
    if not folder.is_local and "/" not in folder.path:  # What goes beside it would go to another bucket.
        raise MoodgraphError(f"Name a folder within the bucket, as in {folder}/model.")
    if folder.is_file() or folder.children():
        raise MoodgraphError(f"{folder} is not empty. Choose a new folder, or delete that one.")


def choose_hardware(workers: int, gpus: bool, cpus_each: int | None) -> Hardware:
    """On one machine, the workers share its cores. On a cluster, nothing says how large its nodes will be."""
    if gpus and not on_cluster() and torch.cuda.device_count() < workers:
        raise MoodgraphError(
            f"{workers} workers need a GPU each, and torch sees {torch.cuda.device_count()}."
        )
    usual = _CPUS_FOR_A_GPU if gpus else 1 if on_cluster() else max(usable_cores() // workers, 1)
    return Hardware(workers, cpus_each or usual, gpus)


def _dates(
    data: TrainingData, settings: Settings, base: ModelPath, teachers: Sequence[ModelPath]
) -> tuple[str, str] | None:
    """Over all the posts that the result and the models in it have seen. None if any are unknown."""
    earlier = [*filter(None, [model_folder(settings.encoder)]), *teachers]
    spans = [describe_model(model).training_dates for model in ([*earlier, base] if data.labels else earlier)]
    if data.dates or not data.labels:  # A panel holds nothing that a classifier of labels says.
        spans.append(data.dates)
    days = [day for span in spans if span for day in span]
    return (min(days), max(days)) if all(spans) else None
