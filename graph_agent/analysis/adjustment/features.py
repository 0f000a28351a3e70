"""What is known of a deal for free: the references' percentiles on it, its situation and its opponent's type."""

import math
from collections.abc import Hashable

from glee_mcp.arena.house import Field
from glee_mcp.games import FAMILIES, OTHER, Match
from graph_agent.analysis.adjustment.references import REFERENCES
from graph_agent.evaluation.scenarios import Scenario

Features = dict[Hashable, float]
"""A missing feature is 0. The larger a feature's scale, the less the regression shrinks its coefficient."""

SEAT_SCALE, LABEL_SCALE = 0.07, 0.03
"""Small, since the references already tell most of what the labels do. Their percentiles together have the scale 1."""


def deal_features(scenario: Scenario, field: Field) -> Features:
    """The references share out the scenario's conditions, so that more conditions take no more time."""
    family, me = scenario.family, scenario.player
    opponent = field.opponent(family, OTHER[me], scenario.config, scenario.opponent_seed, scenario.opponent_kind)
    references, configs = REFERENCES.get(family, {}).get(me, ()), scenario.conditions or [scenario.config]
    percentiles: Features = {}
    for place, reference in enumerate(references):
        config = configs[place * len(configs) // len(references)]
        payoffs = reference.payoffs(Match.start(family, config, scenario.chance_seed), opponent)
        ranks = {payoff: field.percentile(family, config, me, round(payoff, 2)) for payoff in set(payoffs)}
        percentiles |= {(reference, player): ranks[payoff] for player, payoff in enumerate(payoffs)}
    root, measures = math.sqrt(len(percentiles)), FAMILIES[family]
    labels = measures.labels(scenario.config) | measures.own_labels(scenario.config, me)
    return {
        **{key: (percentile - 0.5) / root for key, percentile in percentiles.items()},
        **dict.fromkeys([*labels.items(), ("opponent", opponent.name)], LABEL_SCALE),
        me: SEAT_SCALE,
    }
