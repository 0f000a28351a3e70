"""A platform of our own: matchmaking, a clock, ratings and house opponents."""
