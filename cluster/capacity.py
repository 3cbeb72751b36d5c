"""How much of this machine a job may use."""

from ray._common.utils import get_system_memory
from ray._private.utils import get_num_cpus

from moodgraph.cores import usable_cores

_RAY_MEMORY = 3 * 2**29  # Ray's own processes and the driver.


def local_workers(memory_each: int) -> int:
    """One worker for each core that this process may use, as far as memory goes. Both heed containers."""
    cores = min(usable_cores(), int(get_num_cpus(override_docker_cpu_warning=True)))
    return max(1, min(cores, (get_system_memory() - _RAY_MEMORY) // memory_each))
