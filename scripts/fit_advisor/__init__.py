"""Fit the advisor's tables on randomised fields: `python -m scripts.fit_advisor [FAMILY...]`."""
