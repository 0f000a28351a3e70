"""What is known of a deal for free: the references' percentiles on it, its situation and its opponent's type."""

import math
from collections.abc import Hashable

from glee_mcp.arena.house import Field
from glee_mcp.games import FAMILIES
from graph_agent.analysis.adjustment.references import REFERENCES
from graph_agent.evaluation.draws import Draw

Features = dict[Hashable, float]
"""A missing feature is 0. The larger a feature's scale, the less the regression shrinks its coefficient."""

SEAT_SCALE, LABEL_SCALE = 0.07, 0.03
"""Small, since the references already tell most of what the labels do. Their percentiles together have the scale 1."""


def deal_features(draw: Draw, field: Field) -> Features:
    scenario, percentiles = draw.scenario, reference_percentiles(draw, field)
    root, family = math.sqrt(len(percentiles)), FAMILIES[scenario.family]
    labels = family.labels(scenario.config) | family.own_labels(scenario.config, scenario.player)
    return {
        **{key: (percentile - 0.5) / root for key, percentile in percentiles.items()},
        **dict.fromkeys([*labels.items(), ("opponent", field.opponent_in(scenario).name)], LABEL_SCALE),
        scenario.player: SEAT_SCALE,
    }


def reference_percentiles(draw: Draw, field: Field) -> Features:
    """The references share out the draw's conditions, so that more conditions take no more time."""
    family, me, opponent = draw.family, draw.scenario.player, field.opponent_in(draw.scenario)
    references = REFERENCES.get(family, {}).get(me, ())
    percentiles: Features = {}
    for place, reference in enumerate(references):
        condition = draw.conditions[place * len(draw.conditions) // len(references)]
        payoffs = reference.payoffs(condition.start(), opponent)
        ranks = {payoff: field.percentile(family, condition.config, me, round(payoff, 2)) for payoff in set(payoffs)}
        percentiles |= {(reference, player): ranks[payoff] for player, payoff in enumerate(payoffs)}
    return percentiles
