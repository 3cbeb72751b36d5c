"""Reading archives of posts, whatever their shape, into the records of `moodgraph.pipeline.records`."""

from moodgraph.pipeline.readers.files import describe, read
from moodgraph.pipeline.readers.inputs import find_inputs
from moodgraph.pipeline.readers.options import ReadOptions
from moodgraph.pipeline.readers.source import Layout

__all__ = ["Layout", "ReadOptions", "describe", "find_inputs", "read"]
