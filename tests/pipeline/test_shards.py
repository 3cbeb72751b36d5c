import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moodgraph.pipeline.ingest.shards import cut, shard_size_for, with_texts

SCHEMA = pa.schema({"ordinal": pa.int64(), "text": pa.string()})
sizes = st.integers(1, 7)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.dictionaries(st.integers(0, 60), st.booleans(), min_size=1), sizes, sizes, sizes)
def test_posts_keep_their_texts_however_the_streams_are_cut(
    tmp_path_factory, is_kept, row_group_size, batch_size, shard_size
):
    records = [{"ordinal": ordinal, "text": f"text {ordinal}"} for ordinal in sorted(is_kept)]
    path = tmp_path_factory.mktemp("staged") / "posts"
    pq.write_table(pa.Table.from_pylist(records), path, row_group_size=row_group_size)
    kept = [record for record in records if is_kept[record["ordinal"]]]
    batches = pa.Table.from_pylist(kept, SCHEMA).drop_columns("text").to_batches(batch_size)
    expected = [kept[start : start + shard_size] for start in range(0, len(kept), shard_size)]

    shards = cut(with_texts(map(pa.table, batches), [path]), map(len, expected), SCHEMA)
    assert [shard.to_pylist() for shard in shards] == expected


@pytest.mark.parametrize(("posts", "size"), [(0, 1_000), (75_000, 1_000), (10**6, 4_000), (10**9, 20_000)])
def test_shards_grow_with_the_input(posts, size):
    assert shard_size_for(posts) == size
