"""The job's second step: a run's unfinished shards go through the stages, here or on Ray."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from typing import TYPE_CHECKING, Any

from moodgraph.cluster.session import on_cluster
from moodgraph.cores import usable_cores
from moodgraph.pipeline.enrichment.model import MODEL_MEMORY, ModelSource
from moodgraph.pipeline.enrichment.stage import Published, ShardAnalyser, ShardEnricher, Work
from moodgraph.pipeline.progress import OnProgress, Progress
from moodgraph.pipeline.run.folder import Run
from moodgraph.pipeline.workers import Workers

if TYPE_CHECKING:
    from moodgraph.pipeline.llm import Estimate, LlmOptions, Probe

MOST_POSTS_WITHOUT_RAY = 20_000  # Threads finish these before Ray has made up for its start.
_ESTIMATE_POSTS = 500


@dataclass
class Enrichment:
    source: ModelSource
    llm: "LlmOptions | None"
    workers: Workers

    def check(self) -> None:
        """Raise at once if the hardware or the LLM won't do. Only the first call costs anything."""
        _ = self.probe

    @cached_property
    def probe(self) -> "Probe | None":
        engine_gpus = self.llm.gpus if self.llm and self._uses_vllm else 0
        if self._uses_gpus or engine_gpus:
            from moodgraph.pipeline.enrichment.pools import refuse_missing_gpus

            refuse_missing_gpus(self.workers, self._uses_gpus, engine_gpus)
        if not self.llm or (self._uses_vllm and self.workers.shared):  # Other nodes hold those engines.
            return None
        from moodgraph.pipeline.llm import check_llm

        return check_llm(self.llm)

    def finish(self, run: Run, report: OnProgress, on_estimate: Callable[["Estimate"], None]) -> int:
        """Publish the unfinished shards, and say how many posts they had."""
        unfinished = run.unfinished_shards()
        if not unfinished:
            return 0
        total, pending = sum(run.shards().values()), sum(unfinished.values())
        if self.llm and pending:
            on_estimate(self._estimate(run, unfinished, self.llm))
        done = total - pending
        report(Progress("enriching", done, total))
        for published in self._publish(run, list(map(Work, unfinished)), pending):
            run.check_lock()
            run.tally(published.shard, published.llm_counts)
            done += published.posts
            report(Progress("enriching", done, total))
        return pending

    def needs_ray(self, posts: int) -> bool:
        if self.workers.requested or self._uses_gpus or self._uses_vllm or on_cluster():
            return posts > 0
        # One process keeps an endpoint busy, unless a cascade gives the model much more to read.
        return posts > MOST_POSTS_WITHOUT_RAY and not (self.llm and self.llm.share == 1)

    @property
    def _uses_gpus(self) -> bool:
        return self.source.device != "cpu"

    @property
    def _uses_vllm(self) -> bool:
        return self.llm is not None and self.llm.extractor == "vllm"

    def _estimate(self, run: Run, shards: dict[str, int], llm: "LlmOptions") -> "Estimate":
        from moodgraph.pipeline.enrichment.llm_run import sample_texts
        from moodgraph.pipeline.llm import estimate

        engines = 1  # An endpoint's actors share its requests.
        if self._uses_vllm:
            from moodgraph.pipeline.enrichment.pools import count_engines

            engines = count_engines(self.workers, self._uses_gpus, llm)
        sample = sample_texts(run, list(shards), _ESTIMATE_POSTS)
        return estimate(
            llm, round(sum(shards.values()) * llm.share), sample, engines=engines, probe=self.probe
        )

    def _publish(self, run: Run, work: list[Work], posts: int) -> Iterator[Published]:
        llm, workers = self.llm, self.workers
        if not self.needs_ray(posts):
            return map(partial(_in_turn, self._stages(run, llm, usable_cores())), work)
        from moodgraph.pipeline.enrichment.pools import model_pool, vllm_pools

        if llm and self._uses_vllm:
            return workers.map_through(
                vllm_pools(self._stages(run, llm), workers, self._uses_gpus, llm), work
            )
        size = None
        if llm:  # The actors divide the endpoint's requests among them, so their number is fixed.
            wanted = workers.count(MODEL_MEMORY) if llm.share < 1 else workers.within_request(1)
            size = min(wanted, llm.concurrency, len(work))
            llm = replace(llm, concurrency=llm.concurrency // size)
        stage = partial(_in_turn, self._stages(run, llm))
        return workers.map_through([model_pool(stage, workers, self._uses_gpus, size)], work)

    def _stages(self, run: Run, llm: "LlmOptions | None", threads: int = 1) -> list[Callable[[Work], Any]]:
        analyse = ShardAnalyser(run.layout, self.source, threads)
        enrich = ShardEnricher(run.layout, analyse, run.manifest.settings.reading.keep)
        if not llm:
            return [enrich]
        from moodgraph.pipeline.enrichment.llm_run import fix_threshold
        from moodgraph.pipeline.enrichment.llm_stages import ShardChooser, ShardExtractor

        threshold = fix_threshold(run, self.source, llm.share)
        choose = [] if threshold is None else [ShardChooser(run.layout, analyse, threshold)]
        return [*choose, ShardExtractor(run.layout, llm, is_whole_run=len(run.shards()) == 1), enrich]


def _in_turn(stages: Sequence[Callable[[Any], Any]], work: Work) -> Any:
    return reduce(lambda item, stage: stage(item), stages, work)
