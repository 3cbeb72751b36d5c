"""From input files to shards that hold each post once, in input order."""
