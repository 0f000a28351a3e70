"""What every part needs and that knows nothing of games: threads, progress on stderr, and exceptions in words."""
