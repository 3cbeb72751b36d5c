"""The torch network. Only training imports it."""
