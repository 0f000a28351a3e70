"""Persuasion: a seller who sees each unit's quality talks a buyer who does not into buying it."""
