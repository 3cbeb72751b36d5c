"""The run folder: its layout, its manifest and the rules for opening it."""
