"""Agents that answer in turn: questions, mathematics, writing and code."""
