"""From ingested shards to published rows."""
