"""A training run: its tasks, its model calls, its loop and its folder."""
