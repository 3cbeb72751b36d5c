"""Which actors run the stages, and how many there are."""

from collections.abc import Sequence
from math import ceil
from typing import TYPE_CHECKING

from moodgraph.cluster.capacity import can_grow, local_workers
from moodgraph.cluster.pool import Pool, Stage
from moodgraph.pipeline.enrichment.model import MODEL_MEMORY
from moodgraph.pipeline.workers import Workers, no_gpus

if TYPE_CHECKING:
    from moodgraph.pipeline.llm import LlmOptions

_ENGINES_FOR_A_CLASSIFIER = 4
# Tokenising and decoding stay on the CPU, where one core can't keep a GPU busy.
_ACTORS_FOR_A_GPU, _GPU_ACTOR_MEMORY = 4, 3 * 2**30


def refuse_missing_gpus(workers: Workers, for_model: bool, for_engine: int) -> None:
    """Where an autoscaler may bring some, it is asked only after ingest."""
    if not (workers.shared and can_grow()):
        gpus = workers.gpus()
        if sum(gpus) < for_model + for_engine or max(gpus) < for_engine:
            raise no_gpus(for_model + for_engine)


def model_pool(stage: Stage, workers: Workers, gpus: bool, size: int | None = None) -> Pool:
    """On a cluster the pool grows, unless it is given a size. On one machine, actors may share a GPU."""
    if workers.shared:
        fewest, most = (size, size) if size else workers.requested or (1, None)
        return Pool(stage, fewest, most, gpus=int(gpus))
    if not gpus:
        size = size or workers.count(MODEL_MEMORY)
        return Pool(stage, size, size)
    present = sum(workers.gpus())
    size = size or workers.within_request(
        min(max(local_workers(_GPU_ACTOR_MEMORY), present), _ACTORS_FOR_A_GPU * present)
    )
    return Pool(stage, size, size, gpus=1 / ceil(size / present))


def count_engines(workers: Workers, gpus: bool, llm: "LlmOptions") -> int:
    """As many as there are GPUs for, after one for the classifier. On CPUs, one engine uses them all."""
    if not llm.gpus:
        return workers.within_request(1)
    by_node = sorted(workers.gpus())
    by_node[-1] -= gpus
    fitting = sum(max(count, 0) // llm.gpus for count in by_node)
    return (
        workers.within_request(fitting) if workers.shared else min(workers.within_request(fitting), fitting)
    )


def vllm_pools(stages: Sequence[Stage], workers: Workers, gpus: bool, llm: "LlmOptions") -> list[Pool]:
    """The cascade's pool if there is one, then the engines, which `--workers` counts, then the classifier."""
    *choose, extract, enrich = stages
    engines = count_engines(workers, gpus, llm)
    fewest, most = (workers.requested or (1, None)) if workers.shared and llm.gpus else (engines, engines)
    # An engine with GPUs holds no CPU, so the other pools can't crowd it out.
    cores = 0 if llm.gpus else 1 if workers.shared else max(local_workers(memory_each=1) // engines, 1)

    def beside(stage: Stage) -> Pool:
        if gpus:
            return Pool(stage, 1, 1, gpus=1 / (len(stages) - 1))
        needed = most and ceil(most / llm.share / _ENGINES_FOR_A_CLASSIFIER) if llm.gpus else 1
        return Pool(stage, 1, needed)

    return [*map(beside, choose), Pool(extract, fewest, most, cpus=cores, gpus=llm.gpus), beside(enrich)]
