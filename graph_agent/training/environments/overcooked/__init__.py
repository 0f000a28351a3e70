"""Two cooks in a small kitchen."""
