"""Who thinks what of which ticker, why, and with what emotion.

>>> model = moodgraph.load()
>>> model("$ACME margins look awful").opinions[0].target.text
'$ACME'
"""

from typing import TYPE_CHECKING

from moodgraph.analysis import Analysis, Opinion, Span, Ticker
from moodgraph.errors import MoodgraphError
from moodgraph.folder import ModelPath

if TYPE_CHECKING:
    from moodgraph.model import Model

__all__ = ["Analysis", "MoodgraphError", "Opinion", "Span", "Ticker", "load"]


def load(path: ModelPath = None, *, threads: int | None = None) -> "Model":
    """Load the bundled model, or the one in a folder.

    `pipe` runs on `threads` threads: by default, one for each core that the process may use.
    """
    from moodgraph.runtime import OnnxEngine, load_model

    return load_model(path, OnnxEngine, threads)
