"""Readers, ingest and the Ray Data job."""
