"""Data, losses, training on Ray Train, evaluation and export."""
