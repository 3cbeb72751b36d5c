"""The platforms whose own shapes are known. To add one, write its file and list its shapes here."""

from moodgraph.pipeline.readers import bluesky, nyu, reddit, stocktwits, twarc, x

JSON_SHAPES = (x.V1, x.V2, stocktwits.API, reddit.DUMP, bluesky.JETSTREAM)
TABLE_SHAPES = (twarc.CSV, nyu.MESSAGES, nyu.FEATURES, nyu.DERIVED, reddit.COMMENTS, reddit.SUBMISSIONS)
