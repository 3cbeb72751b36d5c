"""DDP on real Ray Train, against the same loop in one process."""

import os
import signal
from dataclasses import replace

import psutil
import pytest
import torch

from moodgraph.cluster.local import local_ray
from moodgraph.storage import Location
from moodgraph.training.alone import train_alone
from moodgraph.training.corpus import LabelledPost
from moodgraph.training.data import TrainingData
from moodgraph.training.encoders import new_network
from moodgraph.training.invented import invent_posts
from moodgraph.training.settings import PRESETS
from moodgraph.training.trainer import Hardware, run_name, train_on_ray

# With nothing random within a step, only rounding can tell two workers from one.
EXACT = {"dropout": 0, "graph_noise": 0, "mixed_precision": False, "encoder_rate": 1e-3, "head_rate": 1e-3}
SETTINGS = PRESETS["tiny"].changed(EXACT | {"epochs": 4, "batch_size": 7})


@pytest.fixture(scope="module")
def data():
    """Batches of 7 split unevenly, and the last, of one post, leaves a worker nothing.

    Posts of like length share a batch, so the shortest make batches with no opinions.
    """
    plain = [LabelledPost("ok", emotion="neutral", stance="none")] * 21
    short = [post for post in invent_posts(200, [], seed=0) if post.opinions and len(post.text) < 70]
    return TrainingData(plain + short[:50], short[50:73])


@pytest.fixture(scope="module")
def trained_by_two(data, tmp_path_factory):
    """One worker is killed after the second epoch, when Ray has noted the first one's checkpoint."""
    network, tokenizer = new_network(SETTINGS, [post.text for post in data.train], ())
    news, killed = [], []

    def kill_a_worker_once(progress):
        news.append(progress)
        if progress.scores and progress.scores["epoch"] == 2 and not killed:
            ours = psutil.Process().children(recursive=True)
            killed.append(next(each.pid for each in ours if "RayTrainWorker" in " ".join(each.cmdline())))
            os.kill(killed[0], signal.SIGKILL)

    checkpoints = Location.of(tmp_path_factory.mktemp("checkpoints")) / "run"
    with local_ray(2, quiet=True):
        history = train_on_ray(
            network, tokenizer, data, SETTINGS, Hardware(2), checkpoints, kill_a_worker_once
        )
    return network, history, news


def test_ctrl_c_is_not_left_to_ray(trained_by_two):
    assert not getattr(signal.getsignal(signal.SIGINT), "__module__", "").startswith("ray")


def test_two_workers_reach_the_weights_of_one_though_one_is_killed(data, trained_by_two):
    network, history, _ = trained_by_two
    alone, _, its_history = train_alone(data, SETTINGS)
    start, _ = new_network(SETTINGS, [post.text for post in data.train], ())
    assert [scores["loss"] for scores in history] == pytest.approx([s["loss"] for s in its_history], rel=1e-4)

    def distance(one, other):
        weights = (torch.nn.utils.parameters_to_vector(each.parameters()) for each in (one, other))
        return torch.dist(*weights).item()

    assert distance(network, alone) < 0.01 * distance(start, alone)


def test_a_killed_worker_resumes_from_its_checkpoint(data, trained_by_two):
    _, history, news = trained_by_two
    (resumed,) = [progress for progress in news if progress.resumed]
    assert resumed.done / len(data.train) in (1, 2, 3)
    assert [scores["epoch"] for scores in history] == [1, 2, 3, 4]
    assert news[-1].done == news[-1].total == 4 * len(data.train)


def test_validation_counts_every_row_once(data, trained_by_two):
    _, history, _ = trained_by_two
    assert len(data.val) % 2 == 1
    assert {scores["posts"] for scores in history} == {len(data.val)}


def test_only_the_same_job_has_the_same_checkpoints(data):
    def name(data=data, settings=SETTINGS, nudge=0.0):
        network, _ = new_network(settings, [], ())
        network.encoder.word_embeddings.data[5, 0] += nudge
        return run_name(network, data, settings)

    relabelled = replace(data, train=[replace(data.train[0], stance="bullish"), *data.train[1:]])
    others = [
        name(relabelled),
        name(replace(data, val=data.val[1:])),
        name(settings=replace(SETTINGS, epochs=2)),
        name(nudge=0.1),
    ]
    assert name() == name()
    assert len({name(), *others}) == 5
