"""Joining a split table, whose texts are in some files and whose metadata are in others."""

from dataclasses import dataclass

from moodgraph.pipeline.ingest.database import Database, count

_METADATA = ("created_at", "time_basis", "author", "tag", "reply_to", "repost_of", "symbols")
_IN_EARLIER = (
    "JOIN earlier ON earlier.id = halves.id AND earlier.platform IS NOT DISTINCT FROM halves.platform"
)
UNJOINED = "FROM new_metadata ANTI JOIN texts USING (id)"


@dataclass
class Joined:
    """What became of the halves. None is a post of its own but the texts."""

    absorbed: int  # Metadata that found their text.
    absorbed_from_earlier: int  # Those among them that an earlier addition counted as having none.
    unjoined: int
    repeats: int
    late: int  # Repeats that would have given a time to a post that is already in the run.


def join_halves(database: Database, kept: list[str]) -> Joined:
    """Make the view `posts` from `records`, the run's `earlier` posts and its `waiting` metadata."""
    filled = ", ".join(f"coalesce(texts.{name}, metadata.{name}) AS {name}" for name in kept)
    taken = ", ".join(f"metadata.{name} AS {name}" for name in (*_METADATA, "symbols_replace_cashtags"))
    database.execute(f"""
        CREATE VIEW halves AS FROM records WHERE half IS NOT NULL;
        CREATE VIEW unseen AS FROM halves ANTI {_IN_EARLIER};
        CREATE VIEW texts AS FROM unseen WHERE half = 'text';
        CREATE TABLE first_metadata AS
            SELECT min(ordinal) AS ordinal FROM unseen ANTI JOIN waiting USING (id)
            WHERE half = 'metadata' GROUP BY id;
        CREATE VIEW new_metadata AS FROM halves SEMI JOIN first_metadata USING (ordinal);
        CREATE VIEW metadata AS FROM new_metadata UNION ALL BY NAME FROM waiting;
        CREATE VIEW posts AS
            FROM records WHERE half IS NULL
            UNION ALL BY NAME
            SELECT texts.* REPLACE ({taken}, {filled}) FROM texts LEFT JOIN metadata USING (id);
    """)
    new, unjoined = count(database, "first_metadata"), count(database, f"({UNJOINED})")
    from_earlier = count(database, "waiting SEMI JOIN texts USING (id)")
    return Joined(
        absorbed=new - unjoined + from_earlier,
        absorbed_from_earlier=from_earlier,
        unjoined=unjoined,
        repeats=count(database, "halves") - count(database, "texts") - new,
        late=count(
            database, f"halves SEMI {_IN_EARLIER} AND earlier.created_at IS NULL WHERE half = 'metadata'"
        ),
    )
