"""The platforms whose own shapes are known. To add one, write its file and list its shapes here."""

from moodgraph.pipeline.readers import bluesky, nyu, reddit, stocktwits, twarc, x
from moodgraph.pipeline.readers.shapes import Json, JsonShape

JSON_SHAPES = (x.V1, x.V2, stocktwits.API, reddit.DUMP, bluesky.JETSTREAM)
TABLE_SHAPES = (
    twarc.CSV,
    x.TABLE,
    nyu.MESSAGES,
    nyu.FEATURES,
    nyu.DERIVED,
    reddit.COMMENTS,
    reddit.SUBMISSIONS,
)


def shape_of(record: Json) -> JsonShape | None:
    return next((shape for shape in JSON_SHAPES if shape.recognises(record)), None)
