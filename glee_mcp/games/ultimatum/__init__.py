"""Ultimatum: two players with private reservation values take turns offering a split of 100."""
