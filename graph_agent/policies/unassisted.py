"""A turn for `--unassisted`: the rules and the facts, with no advice and no word of where an open horizon ends.

The mode travels in the pending game, so it reaches a model in any process, also inside a user's function, and changes
no policy.
"""

import json
from typing import cast

from glee_mcp.games import FAMILIES, PendingGame, expects, opponent_message


def as_unassisted(game: PendingGame) -> PendingGame:
    """One of our own pending games, marked, and with a `prompt` that only tells the rules and the facts."""
    lines = [FAMILIES[game["game_family"]].neutral_rules, "", plain_situation(game)]
    if said := opponent_message(game):
        lines.append(f"The opponent's message: {json.dumps(said, ensure_ascii=False)}")
    keys = ", ".join(f"{key} ({bounds})" for key, bounds in expects(game).items())
    lines.append(f"Answer with a JSON object with these keys: {keys}.")
    return cast(PendingGame, {**game, "prompt": "\n".join(lines), "unassisted": True})


def is_unassisted(game: PendingGame) -> bool:
    return "unassisted" in game


def plain_situation(game: PendingGame) -> str:
    """The seat, the round and all that the player can see, with none of the opponent's text."""
    view, me, family = game["game_state"], game["your_player"], FAMILIES[game["game_family"]]
    horizon = f" of {rounds}" if (rounds := family.last_round(view)) else ", and no last round is announced"
    seat = [f"You are {family.role(me).title()} ({me})", f"This is round {view['round']}{horizon}"]
    return ". ".join([*seat, *family.briefing(family, view, me).facts()]) + "."
