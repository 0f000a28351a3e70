"""A random legal move, for any family."""

import math
import random
from collections.abc import Mapping
from typing import Any, cast

from glee_mcp.games.menu import Menu
from glee_mcp.games.types import Action, Json

_MESSAGES = ("I recommend this one.", "I would skip this one.", "Here is my offer.", "Think it over.")


def random_move(menu: Menu, view: Mapping[str, Any], rng: random.Random) -> Action:
    """Any decision alike, and amounts uniform in their bounds; a price is at most twice a value in view."""
    move: Json = {"decision": rng.choice(menu.decisions)} if menu.decisions else {}
    amounts = menu.amounts_with(move.get("decision"))
    for amount in amounts:
        top = amount.maximum
        if top == math.inf:
            top = 2 * max((value for key, value in view.items() if key.endswith("_value")), default=100)
        if not amount.optional or rng.random() < 0.5:
            move[amount.name] = min(round(rng.uniform(0, top), 2), top)
    if menu.total is not None:
        move[amounts[1].name] = menu.total - move[amounts[0].name]
    if menu.message != "off":
        move["message"] = rng.choice(_MESSAGES)
    return cast(Action, move)
