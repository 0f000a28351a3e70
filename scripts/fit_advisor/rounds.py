"""Rounds as in policy-space response oracles: find the best response to the advisor, add it, and fit again."""

import random
import sys

from glee_mcp.advisor import strategy
from glee_mcp.advisor.curves import fitted
from glee_mcp.advisor.haggling.belief import fitted_opponents, rank_curve
from glee_mcp.games import Json
from scripts.fit_advisor.best_response import ResponseSearch
from scripts.fit_advisor.haggling import Population
from scripts.fit_advisor.simple_strategies import Response

TRIES = 12
"""New strategies for each situation in a round. A round starts from those of the rounds before."""
LEAST_GAIN = 50
"""A response that rates less than this above the best one in the population is no gain."""
MOST_ROUNDS = 6


def fit_in_rounds(population: Population, rng: random.Random, effort: float) -> Json:
    """The tables, once a round gains nothing. An effort too small for two tries plays no round."""
    family, tables, tries = population.family, population.tables(), int(TRIES * effort)
    responses: list[Response] = []
    for number in range(1, MOST_ROUNDS + 1) if tries >= 2 else ():
        _advise_by(family, tables)
        search = ResponseSearch(family, strategy)
        response = search.best(tries, rng, responses)
        rating = search.rating(response)
        gain = rating - max(map(search.rating, responses), default=0)
        print(f"{family}, round {number}: the best response rates {rating:.0f}, a gain of {gain:.0f}", file=sys.stderr)
        if gain < LEAST_GAIN:
            break
        responses.append(response)
        population.add(response)
        tables = population.tables()
    return tables


def _advise_by(family: str, tables: Json) -> None:
    """Make the advisor of this process play by `tables`, in place of the stored ones."""
    fitted(family).update(tables)
    fitted_opponents.cache_clear()
    rank_curve.cache_clear()
