"""Analysing texts in throwaway processes, to find one that kills its process."""

import pickle
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from moodgraph.analysis import Analysis
from moodgraph.errors import MoodgraphError
from moodgraph.pipeline.enrichment.model import ModelSource

_HEALTHY = b"healthy\n"


@dataclass(frozen=True)
class Crash:
    detail: str


def analyse_in_isolation(model: ModelSource, texts: Sequence[str]) -> list[Analysis | Crash]:
    """Each text's analysis, or a `Crash` if it has killed a fresh process twice, alone."""
    outcome = _attempt(model, texts)
    if isinstance(outcome, Crash) and len(texts) > 1:
        middle = len(texts) // 2
        return analyse_in_isolation(model, texts[:middle]) + analyse_in_isolation(model, texts[middle:])
    if isinstance(outcome, Crash):
        outcome = _attempt(model, texts)
    return [outcome] if isinstance(outcome, Crash) else [*outcome]


def _attempt(model: ModelSource, texts: Sequence[str]) -> list[Analysis] | Crash:
    command = [sys.executable, "-P", "-m", __name__]
    child = subprocess.run(command, input=pickle.dumps((model, texts)), capture_output=True, check=False)
    _, healthy, results = child.stdout.partition(_HEALTHY)
    if child.returncode == 0:
        return pickle.loads(results)
    last_words = child.stderr.decode(errors="replace").strip().splitlines()[-1:]
    detail = ": ".join([f"exit status {child.returncode}", *last_words])
    if not healthy:  # No post is to blame.
        raise MoodgraphError(f"The model doesn't run ({detail}).")
    return Crash(detail)


def _main() -> None:
    source, texts = pickle.load(sys.stdin.buffer)
    model = source.load()
    list(model.pipe(["$ACME margins look fine"]))
    sys.stdout.buffer.write(_HEALTHY)
    sys.stdout.buffer.flush()
    pickle.dump(list(model.pipe(texts)), sys.stdout.buffer)


if __name__ == "__main__":
    _main()
