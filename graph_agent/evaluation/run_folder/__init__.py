"""The run folder: a plan and its results as plain files. `writer` makes one, and `reader` turns it back."""
