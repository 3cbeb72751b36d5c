import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest

import moodgraph
from moodgraph.pipeline.readers import ReadOptions


def test_a_row_is_the_librarys_result_with_the_posts_details(
    enrich, tiny_model, invent_posts, write_csv, read_run, tmp_path
):
    posts = invent_posts(25)
    enrich(write_csv(tmp_path / "posts.csv", posts), tmp_path / "run", shard_size=10)
    model = moodgraph.load(tiny_model)
    for row, post in zip(read_run(tmp_path / "run").posts, posts, strict=True):
        assert row.pop("created_at").isoformat() == post["created_at"]
        assert row == model(post["text"]).to_dict() | {
            "id": post["id"],
            "author": post["author"],
            "time_basis": "exact",
            "source": "posts.csv",
            **dict.fromkeys(("platform", "tag", "reply_to", "repost_of")),
        }
    assert [pq.read_metadata(path).num_rows for path in sorted(tmp_path.glob("run/posts/*"))] == [10, 10, 5]


@pytest.mark.parametrize("text", ["weak", ""])
def test_other_tools_read_a_run_even_with_no_posts(enrich, write_csv, tmp_path, text):
    enrich(write_csv(tmp_path / "posts.csv", [{"id": "1", "text": text}]), tmp_path / "run")
    expected = [text] if text else []
    assert list(pd.read_parquet(tmp_path / "run" / "posts")["text"]) == expected
    assert list(duckdb.read_parquet(f"{tmp_path}/run/posts/*.parquet").df()["text"]) == expected
    assert list(pd.read_parquet(tmp_path / "run" / "rejected")["reason"]) == []


def test_a_kept_column_never_replaces_a_result(enrich, write_csv, read_run, tmp_path):
    kept = {"Emotion": "mine", "source": "web", 'odd "name"': "007", "key": "k"}
    path = write_csv(tmp_path / "posts.csv", [{"id": "1", "text": "weak", **kept}])
    enrich(path, tmp_path / "run", options=ReadOptions(keep=tuple(kept)))
    (row,) = read_run(tmp_path / "run").posts
    assert list(row.items())[-4:] == [
        ("input_Emotion", "mine"),
        ("input_source", "web"),
        ('odd "name"', "007"),
        ("key", "k"),
    ]
    assert row["source"] == "posts.csv"
