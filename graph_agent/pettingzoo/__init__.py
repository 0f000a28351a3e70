"""The games as a PettingZoo environment. This module imports without the extra `pettingzoo`."""

from typing import TYPE_CHECKING, Literal

from glee_mcp.errors import require_extra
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

    return OrderEnforcingWrapper(GleeEnv(family, opponent, role, field, render_mode, settings))
