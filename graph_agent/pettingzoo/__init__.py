"""The games as a PettingZoo environment. This module imports without the extra `pettingzoo`."""

from typing import TYPE_CHECKING, Literal

from glee_mcp.arena.house import FIELDS
from glee_mcp.errors import UsageError, require_extra
from glee_mcp.games import GameSettings, chosen_families
from glee_mcp.text import one_line
from graph_agent.evaluation.seating import chosen_field, is_opponent_kind, playable_families, seats_for
from graph_agent.pettingzoo.opponent import PolicyOpponent
from graph_agent.policies.loading import PolicySpec

if TYPE_CHECKING:
    from pettingzoo import AECEnv


def pettingzoo_env(
    family: str,
    opponent: PolicySpec | None = None,
    *,
    role: str | None = None,
    field: str = "house",
    render_mode: Literal["ansi", "human"] | None = None,
    **settings: object,
) -> "AECEnv":
    """A PettingZoo AEC environment in which an episode is one game, and the reward is the payoff's rank from 0 to 1.

    Args:
        family: The family of games, such as `bargaining`.
        opponent: Who takes the other seat: `house` for one drawn from the field, the name of one of the field's
            types, or a policy as `evaluate` takes it. With None, both seats are agents.
        role: Your seat against an opponent, such as `seller` or `player_1`. Default: both in turn.
        field: The simulated opponents, and whom payoffs are ranked among: `house` or `holdout`.
        render_mode: `human` prints each move as it is made. Otherwise `render` returns the game as text.
        settings: What is not to be drawn, such as `delta_1=0.8` or `max_rounds="open"`.
    """
    require_extra("pettingzoo", "pettingzoo_env", "pettingzoo")
    from pettingzoo.utils import OrderEnforcingWrapper

    from graph_agent.pettingzoo.environment import GleeEnv

    [family], house = chosen_families(str(family)), chosen_field(field)
    if render_mode not in (None, *GleeEnv.metadata["render_modes"]):
        raise UsageError(f"There is no render_mode '{one_line(render_mode, 40)}'. Choose ansi or human.")
    if role is not None and opponent is None:
        raise UsageError('With no opponent, both seats are yours. Leave out role, or add opponent="house".')
    role = None if role is None else str(role).strip().lower()
    kind = str(opponent).strip().lower() if is_opponent_kind(opponent) else None
    has_policy = opponent is not None and kind is None
    if kind in FIELDS:
        house, kind = house if kind == "house" else FIELDS[kind], None
    playable_families([family], True, house, role, kind)
    return OrderEnforcingWrapper(
        GleeEnv(
            family,
            GameSettings.checked(settings, [family]),
            house,
            seats=seats_for(family, house, role, kind),
            opponent_kind=kind,
            is_self_play=opponent is None,
            policy=PolicyOpponent(opponent) if opponent is not None and has_policy else None,
            render_mode=render_mode,
        )
    )
