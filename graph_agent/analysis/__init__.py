"""Scored games in, a summary out."""
