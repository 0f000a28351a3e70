"""What is known of a deal for free: the references' percentiles on it, its situation and its opponent's type."""

import math
from collections.abc import Hashable

from glee_mcp.arena.house import Field
from glee_mcp.games import FAMILIES, OTHER
from graph_agent.analysis.adjustment.references import REFERENCES
from graph_agent.evaluation.draws import Draw

Features = dict[Hashable, float]
"""A missing feature is 0. The larger a feature's scale, the less the regression shrinks its coefficient."""

SEAT_SCALE, LABEL_SCALE = 0.07, 0.03
"""Small, since the references already tell most of what the labels do. Their percentiles together have the scale 1."""


def deal_features(draw: Draw, field: Field) -> Features:
    """The references share out the draw's conditions, so that more conditions take no more time."""
    scenario = draw.scenario
    family, me = scenario.family, scenario.player
    assert scenario.opponent_seed is not None
    opponent = field.opponent(family, OTHER[me], scenario.config, scenario.opponent_seed, scenario.opponent_kind)
    references = REFERENCES.get(family, {}).get(me, ())
    percentiles: Features = {}
    for place, reference in enumerate(references):
        condition = draw.conditions[place * len(draw.conditions) // len(references)]
        payoffs = reference.payoffs(condition.start(), opponent)
        ranks = {payoff: field.percentile(family, condition.config, me, round(payoff, 2)) for payoff in set(payoffs)}
        percentiles |= {(reference, player): ranks[payoff] for player, payoff in enumerate(payoffs)}
    root, measures = math.sqrt(len(percentiles)), FAMILIES[family]
    labels = measures.labels(scenario.config) | measures.own_labels(scenario.config, me)
    return {
        **{key: (percentile - 0.5) / root for key, percentile in percentiles.items()},
        **dict.fromkeys([*labels.items(), ("opponent", opponent.name)], LABEL_SCALE),
        me: SEAT_SCALE,
    }
