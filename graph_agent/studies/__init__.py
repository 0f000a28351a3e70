"""What `eval`, `report` and `replay` do: each joins playing, storing, analysing and showing."""
