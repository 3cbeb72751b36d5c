"""Keeping each post once. Of its copies the first with the best time wins, and takes the others' symbols."""

from dataclasses import dataclass

from moodgraph.pipeline.ingest.database import Database, count
from moodgraph.pipeline.ingest.tables import ROWS_PER_FILE

# What makes two records one post. An id alone doesn't: it may be a row number, or rounded.
# A long id is a platform's, so with the text it is enough: exports drop times, or cut them short.
# Runs store these keys, so the recipe is part of their format.
_KEY = f"""unhex(md5(CASE
    WHEN length(id) >= 9
        THEN concat('id', chr(31), id, chr(31), text)
    WHEN id IS NOT NULL
        THEN concat('id', chr(31), id, chr(31), epoch_us(created_at), chr(31), text)
    WHEN author IS NOT NULL OR created_at IS NOT NULL
        THEN concat('author', chr(31), author, chr(31), epoch_us(created_at), chr(31), text)
    ELSE concat('place', chr(31), file_sha256, chr(31), ordinal % {ROWS_PER_FILE})
END))"""

# Without their texts, which are in this order already and too large to sort in little memory.
NEW_POSTS = """
    SELECT key, posts.* EXCLUDE (text) REPLACE (
        coalesce(posts.id, lower(hex(key))) AS id,
        list_sort(list_concat(posts.symbols, more_symbols.symbols)) AS symbols
    )
    FROM posts JOIN firsts USING (ordinal) LEFT JOIN more_symbols USING (key)
    ORDER BY ordinal
"""


@dataclass
class Distinct:
    posts: int
    repeats: int
    shared_ids: int  # Ids that a new post shares with a different post.


def drop_repeats(database: Database) -> Distinct:
    """Prepare `NEW_POSTS`: those of `posts` that repeat neither each other nor `earlier`."""
    database.execute(f"""
        CREATE TABLE keys AS SELECT ordinal, {_KEY} AS key, id, symbols, time_basis FROM posts;
        CREATE TABLE firsts AS
            SELECT key, coalesce(
                min(ordinal) FILTER (time_basis = 'exact'),
                min(ordinal) FILTER (time_basis = 'assumed_utc'),
                min(ordinal) FILTER (time_basis = 'date_only'),
                min(ordinal)
            ) AS ordinal FROM keys ANTI JOIN earlier USING (key) GROUP BY key;
        CREATE VIEW winners AS FROM keys SEMI JOIN firsts USING (ordinal);
        CREATE TABLE losers AS FROM keys ANTI JOIN firsts USING (ordinal) SEMI JOIN firsts USING (key);
        CREATE TABLE more_symbols AS
            SELECT key, list(symbol) AS symbols FROM (
                SELECT key, unnest(symbols) AS symbol FROM losers
                EXCEPT SELECT key, unnest(symbols) FROM winners SEMI JOIN losers USING (key)
            ) GROUP BY key;
    """)
    shared_ids = """(
        SELECT id FROM (SELECT id, true AS new FROM winners UNION ALL SELECT id, false FROM earlier)
        WHERE id IS NOT NULL GROUP BY id HAVING count(*) > 1 AND bool_or(new)
    )"""
    posts = count(database, "firsts")
    distinct = Distinct(posts, count(database, "keys") - posts, count(database, shared_ids))
    database.execute("DROP VIEW winners; DROP TABLE keys; DROP TABLE losers")
    return distinct
