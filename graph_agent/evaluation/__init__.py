"""A plan in, games out: many games with no platform, by the same rules."""
