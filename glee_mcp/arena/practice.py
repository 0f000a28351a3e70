"""Practice games: a chosen role, a chosen opponent, or an earlier game over again."""

from dataclasses import replace

from glee_mcp.arena.errors import RequestRefused, family_named
from glee_mcp.arena.referee import FIELD, Scenario
from glee_mcp.arena.store import StoredGame
from glee_mcp.games import FAMILIES, OTHER, PLAYERS, Family, Json, Player
from glee_mcp.text import one_line


def practice_choices() -> Json:
    """What can be practised. The opponents are listed under the role that they play."""
    opponents = {
        name: {
            family.role(player): [
                {"name": kind.name, "character": kind.character} for kind in FIELD.kinds(name, player)
            ]
            for player in PLAYERS
        }
        for name, family in FAMILIES.items()
    }
    return {"families": list(FAMILIES), "field": FIELD.version, "opponents": opponents}


def scenario_like(game: StoredGame, seat: Player, family_name: str | None) -> Scenario:
    family, setup = game.match.family, game.setup
    if not game.match.over:
        # A copy that is played to its end would reveal what the running game hides.
        raise RequestRefused(400, "That game is still active. Finish it, and then play one like it")
    if family_name and family_named(family_name) is not family:
        raise RequestRefused(400, f"That is a {family.name} game. Set game_family to {family.name}, or leave out like")
    seeds = setup["seed"], setup["house_seed"]
    return Scenario(family, setup["config"], *seeds, seat, setup["disclosed"], setup["house_kind"])


def with_choices(scenario: Scenario, role: str | None, opponent: str | None) -> Scenario:
    """`scenario`, with the agent in `role` and against the kind `opponent`, where they are given."""
    family = scenario.family
    seats = [_seat(family, role)] if role else [scenario.seat, OTHER[scenario.seat]]
    if not opponent:
        return replace(scenario, seat=seats[0])
    kinds = [(seat, kind.name) for seat in seats for kind in FIELD.kinds(family.name, OTHER[seat])]
    for seat, name in kinds:
        if _letters(name) == _letters(opponent):
            return replace(scenario, seat=seat, house_kind=name)
    where = f"for the role {family.role(seats[0])}" if role else f"in {family.name}"
    names = ", ".join(sorted({name for _, name in kinds}))
    raise RequestRefused(400, f"Unknown opponent '{one_line(opponent, 40)}' {where}. Choose from: {names}")


def _seat(family: Family, role: str) -> Player:
    for player in PLAYERS:
        if _letters(role) in (_letters(player), _letters(family.role(player))):
            return player
    roles = ", ".join(family.roles)
    raise RequestRefused(400, f"Unknown role '{one_line(role, 40)}' in {family.name}. Choose from: {roles}")


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
