"""However real processes are killed, the run ends up equal to an uninterrupted one."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

POSTS, SHARD_SIZE = 1_800, 15


@pytest.fixture(scope="module")
def job(enrich, invent_posts, write_csv, read_run, tmp_path_factory):
    """Inputs with repeats, damage and a split table, and what an uninterrupted run makes of them."""
    folder = tmp_path_factory.mktemp("job")
    shutil.copytree(Path(__file__).parents[1] / "fixtures" / "formats" / "nyu", folder / "in" / "nyu")
    write_csv(folder / "in" / "a.csv", invent_posts(1_000))
    write_csv(
        folder / "in" / "b.csv", [*invent_posts(POSTS - 900, first=900), {"created_at": "?", "text": "x"}]
    )

    def expected(shard_size):
        run = folder / f"run-{shard_size}"
        enrich(folder / "in", run, shard_size=shard_size)
        return read_run(run).results()

    return SimpleNamespace(inputs=folder / "in", expected=expected)


@pytest.fixture
def run(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def short_temp_folder():
    """Ray's files stay behind when its driver is killed, so these tests give it a folder to leave them in."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield Path(folder)


@pytest.fixture
def on_ray(start, job, run, short_temp_folder):
    arguments = [job.inputs, "-o", run, "--shard-size", SHARD_SIZE, "--workers", 2]
    return lambda env=os.environ: start(*arguments, env={**env, "TMPDIR": str(short_temp_folder)})


def complaints(standard_error):
    return [
        line
        for line in standard_error.splitlines()
        if not line.startswith(("Reading", "Sorting", "Enriching"))
    ]


def published(run):
    return len(list(run.glob("posts/*")))


def survivors(processes):
    """Those still alive after a generous wait."""
    deadline = time.monotonic() + 60
    while (alive := list(filter(is_alive, processes))) and time.monotonic() < deadline:
        time.sleep(0.1)
    return alive


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def test_killed_just_before_each_file_is_published(start, with_fault, enrich, read_run, job, tmp_path):
    for step in count(1):
        fault = with_fault(f"""
            import itertools, os, signal, sys
            renames = itertools.count(1)
            def kill(event, arguments):
                if event == "os.rename" and "scratch" in str(arguments[0]) and next(renames) == {step}:
                    os.kill(os.getpid(), signal.SIGKILL)
            sys.addaudithook(kill)
        """)
        run = tmp_path / f"run-{step}"
        command = start(job.inputs, "-o", run, "--shard-size", 1_000, env=fault).finish()
        enrich(job.inputs, run, shard_size=1_000)
        assert read_run(run).results() == job.expected(1_000), step
        if command.returncode != -signal.SIGKILL:
            break
    assert (command.returncode, step) == (0, 10)


def test_killed_at_random_moments_of_ingest_and_enrichment(start, read_run, job, run):
    moments = random.Random(1)
    arguments = [job.inputs, "-o", run, "--shard-size", SHARD_SIZE]

    def kill_after(condition):
        command = start(*arguments)
        command.wait_until(condition)
        time.sleep(moments.uniform(0, 0.03))
        command.kill()
        command.wait()
        return json.loads((run / "run.json").read_text())

    assert not kill_after(lambda: list(run.glob(".*scratch/*/*")))["additions"]
    kill_after(lambda: list(run.glob("ingested/*")))
    for shards in sorted(moments.sample(range(1, 90), 3)):
        assert not kill_after(lambda: published(run) >= shards)["complete"]  # noqa: B023
    assert start(*arguments).finish().returncode == 0
    assert read_run(run).results() == job.expected(SHARD_SIZE)


def test_the_driver_of_a_ray_job_is_killed(on_ray, read_run, job, run):
    moments, orphans = random.Random(2), []
    for shards in sorted(moments.sample(range(1, 60), 2)):
        command = on_ray()
        target = max(shards, published(run) + 5)
        command.wait_until(lambda: published(run) >= target)  # noqa: B023
        orphans += command.descendants()
        command.kill()
        assert command.wait() == -signal.SIGKILL
    assert on_ray().finish().returncode == 0
    assert read_run(run).results() == job.expected(SHARD_SIZE)
    assert not survivors(orphans)


def test_actors_are_killed(on_ray, read_run, job, run):
    moments, command = random.Random(3), on_ray()

    def actors():
        with suppress(psutil.Error):
            return [child for child in command.descendants() if "MapWorker" in " ".join(child.cmdline())]

    for shards in sorted(moments.sample(range(1, 40), 2)):
        command.wait_until(lambda: published(run) >= shards)  # noqa: B023
        victims = command.wait_until(actors)
        for victim in victims:
            victim.kill()
        assert not survivors(victims)
    command.finish()
    assert (command.returncode, complaints(command.err)) == (0, [])
    assert read_run(run).results() == job.expected(SHARD_SIZE)


@pytest.mark.parametrize("while_ray_starts", [True, False])
def test_ctrl_c_stops_everything_cleanly(
    on_ray, enrich, read_run, job, run, short_temp_folder, while_ray_starts
):
    command = on_ray()
    command.wait_until(
        lambda: list(short_temp_folder.glob("*/*/sockets/raylet")) if while_ray_starts else published(run)
    )
    processes = command.descendants()
    os.killpg(command.pid, signal.SIGINT)
    command.finish()

    assert command.returncode == 130
    assert complaints(command.err) == ["Stopped. The same command resumes the run."]
    assert not survivors(processes)
    assert not list(short_temp_folder.iterdir())
    assert json.loads((run / "run.json").read_text())["counts"]["pending"] > 0
    enrich(job.inputs, run)
    assert read_run(run).results() == job.expected(SHARD_SIZE)


def test_a_second_command_is_turned_away(start, read_run, job, run):
    first = start(job.inputs, "-o", run, "--shard-size", SHARD_SIZE)
    first.wait_until(lambda: published(run))
    first.send_signal(signal.SIGSTOP)
    second = start(job.inputs, "-o", run).finish()
    first.send_signal(signal.SIGCONT)
    assert (second.returncode, second.err) == (
        1,
        f"Error: Another command is working on {run}. Wait for it to end.\n",
    )
    assert first.finish().returncode == 0
    assert read_run(run).results() == job.expected(SHARD_SIZE)


def test_two_commands_that_start_together_make_one_run(start, read_run, job, run):
    commands = [start(job.inputs, "-o", run, "--shard-size", SHARD_SIZE) for _ in range(2)]
    assert all(command.finish().returncode == 0 or "Another command" in command.err for command in commands)
    assert read_run(run).results() == job.expected(SHARD_SIZE)


def test_a_full_disk_stops_the_job_and_loses_nothing(tiny_model, read_run, job, run, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    namespace = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.call([*namespace, "mount", "-t", "tmpfs", "none", disk]):
        pytest.skip("needs a mount namespace, to make a small disk")
    script = """
        disk=$1 run=$2; shift 2
        mount -t tmpfs -o size=4k none "$disk"
        for size in 4k 40k 140k 300k 10m; do
            mount -o remount,size=$size "$disk"
            "$@" -o "$disk/run" >/dev/null
            echo $? $(ls "$disk/run/posts" 2>/dev/null | wc -l)
        done
        cp -r "$disk/run" "$run"
    """
    command = [Path(sys.executable).with_name("moodgraph"), "enrich", job.inputs, "--model", tiny_model]
    result = subprocess.run(
        [*namespace, "sh", "-c", script, "sh", disk, run, *command, "--shard-size", "300"],
        capture_output=True,
        text=True,
    )
    statuses, shards = zip(*(map(int, line.split()) for line in result.stdout.splitlines()), strict=True)
    assert statuses == (1, 1, 1, 1, 0)
    assert shards[0] == 0 < shards[-2] < shards[-1]
    errors = complaints(result.stderr)
    assert [line.startswith("Error: No space left on device") for line in errors] == [True] * 4
    assert read_run(run).results() == job.expected(300)
