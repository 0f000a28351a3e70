"""Many games without a platform, and their statistics."""

from graph_agent.evaluation.evaluating import evaluate
from graph_agent.evaluation.game import play_game

__all__ = ["evaluate", "play_game"]
