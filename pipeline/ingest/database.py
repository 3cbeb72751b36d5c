"""The scratch DuckDB in which ingest joins, groups and sorts more records than memory holds."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from glob import escape
from pathlib import Path

import duckdb
import pyarrow as pa

from moodgraph.cores import usable_cores

Database = duckdb.DuckDBPyConnection

_MEMORY_PER_THREAD = 256 * 2**20
_RECORDS_PER_THREAD = 4_000_000


@contextmanager
def scratch_database(folder: Path, records: int) -> Iterator[Database]:
    """Past its memory limit, DuckDB hashes rows into buckets in `folder`."""
    threads = min(1 + records // _RECORDS_PER_THREAD, usable_cores())
    settings: dict[str, str | bool | int | float | list[str]] = {
        "temp_directory": str(folder / "buckets"),
        "threads": threads,
        "memory_limit": f"{threads * _MEMORY_PER_THREAD}B",
        "preserve_insertion_order": False,
        "autoinstall_known_extensions": False,
    }
    try:
        with duckdb.connect(config=settings) as database:
            database.execute("SET enable_progress_bar = false")
            yield database
    except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
        raise OSError(str(error).splitlines()[0]) from error
    except RuntimeError as error:
        if str(error) == "Query interrupted":  # What DuckDB makes of Ctrl-C.
            raise KeyboardInterrupt from None
        raise


def view_files(database: Database, name: str, files: Sequence[Path], schema: pa.Schema) -> None:
    if files:
        database.read_parquet([escape(str(file)) for file in files], hive_partitioning=False).create_view(
            name
        )
    else:
        database.register(name, schema.empty_table())


def count(database: Database, rows: str) -> int:
    """The number of rows in a FROM clause."""
    return database.execute(f"SELECT count(*) FROM {rows}").fetchall()[0][0]


def stream(database: Database, query: str) -> Iterator[pa.Table]:
    return map(pa.table, database.sql(query).to_arrow_reader(10_000))
