import os
import signal
from pathlib import Path

import psutil
import pytest
import ray

from moodgraph.cluster.capacity import local_workers
from moodgraph.cluster.local import local_ray
from moodgraph.cluster.pool import map_on_actors


def state_of_this_process():
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST")}
    return environment, signal.getsignal(signal.SIGTERM)


def test_ray_serves_its_context_and_leaves_nothing():
    before, others = state_of_this_process(), set(psutil.Process().children(recursive=True))
    with pytest.raises(KeyError), local_ray(1):
        with local_ray(5):
            assert ray.cluster_resources()["CPU"] == 1

        @ray.remote
        def surroundings():
            return os.environ["HOME"], os.environ["RAY_AUTH_MODE"]

        assert ray.get(surroundings.remote()) == (str(Path.home()), "token")
        processes = set(psutil.Process().children(recursive=True)) - others
        folder = Path(ray.get_runtime_context().get_temp_dir())
        assert folder.exists()
        raise KeyError

    _, alive = psutil.wait_procs(processes, timeout=10)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
    assert not ray.is_initialized()
    assert not folder.exists()
    assert state_of_this_process() == before


def test_a_pool_gives_every_result_or_a_stages_own_error():
    def stage(number):
        if number < 0:
            raise OSError(28, "No space left on device")
        return number * 2, os.getpid()

    with local_ray(1, quiet=True):
        results, processes = zip(*map_on_actors(stage, range(20), actors=4), strict=True)
        with pytest.raises(OSError, match=r"^\[Errno 28\] No space left on device$"):
            list(map_on_actors(stage, [1, -1], actors=1))
    assert sorted(results) == list(range(0, 40, 2))
    assert len(set(processes) - {os.getpid()}) == 1


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs processor affinity")
def test_workers_fit_the_cores_and_the_memory():
    cores = os.sched_getaffinity(0)
    assert local_workers(memory_each=2**60) == 1 <= local_workers(memory_each=1) <= len(cores)
    os.sched_setaffinity(0, [min(cores)])
    try:
        assert local_workers(memory_each=1) == 1
    finally:
        os.sched_setaffinity(0, cores)
