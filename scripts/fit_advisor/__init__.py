"""Fit the advisor's tables on randomised fields: `python -m graph_agent.evaluation.fit_advisor [FAMILY...]`."""
