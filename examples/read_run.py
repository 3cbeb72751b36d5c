"""Read a run folder with DuckDB: python examples/read_run.py RUN"""

import sys

import duckdb

duckdb.read_parquet(f"{sys.argv[1]}/posts/*.parquet").create_view("posts")

print("\nOpinions")
duckdb.sql("""
    SELECT id, emotion, opinion.target.text AS target, opinion.polarity,
           opinion.expression.text AS expression, opinion.aspect.text AS aspect, opinion.category
    FROM (SELECT *, unnest(opinions) AS opinion FROM posts)
    ORDER BY created_at, opinion.expression.start
""").show(max_width=120, null_value="")

print("Stance by ticker, without news and adverts")
duckdb.sql("""
    SELECT ticker.symbol, count(*) AS posts, round(avg(ticker.stance_score), 2) AS stance
    FROM (SELECT unnest(tickers) AS ticker FROM posts WHERE kind = 'talk')
    GROUP BY ALL ORDER BY stance DESC
""").show()
