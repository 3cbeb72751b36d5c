"""Bounds that keep a damaged or hostile file from taking the machine. Real archives stay far below them."""

MAX_TEXT_CHARS = 1_000_000
MAX_RECORD_CHARS = 16_000_000  # A whole API page is one record.
MAX_NESTING = 1000  # Where the JSON parsers stop.
MAX_PARQUET_BATCH_BYTES = 256_000_000
MAX_RAW_CHARS = 100_000  # What a reject keeps of its record.
MAX_EXPANSION = 200
EXPANSION_ALLOWANCE = 16_000_000  # Bytes that any file may expand to, however small it is.

BATCH_CHARS = 1_000_000
BATCH_ROWS = 8192
