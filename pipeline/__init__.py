"""Readers, ingest and the Ray Data job."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from moodgraph.pipeline.dry_run import preview
    from moodgraph.pipeline.job import Summary, enrich

__all__ = ["Summary", "enrich", "preview"]

_HOMES = {"Summary": "job", "enrich": "job", "preview": "dry_run"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that a worker loads only its own stage."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
