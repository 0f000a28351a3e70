"""`--role` and `--opponent`: the families and the seats in which a run can be played."""

from collections.abc import Sequence

from glee_mcp.arena.house import FIELDS, Field
from glee_mcp.errors import UsageError
from glee_mcp.games import FAMILIES, OTHER, PLAYERS, Player
from glee_mcp.text import one_line


def chosen_field(name: str) -> Field:
    if name not in FIELDS:
        raise UsageError(f"There is no field '{one_line(name, 40)}'. Choose from: {', '.join(FIELDS)}.")
    return FIELDS[name]


def seats_for(family: str, field: Field, role: str | None, opponent_kind: str | None) -> list[Player]:
    """The seats that have this role, and across from which this kind of opponent can sit."""
    return [
        player
        for player in PLAYERS
        if role in (None, player, FAMILIES[family].role(player))
        and (opponent_kind is None or opponent_kind in _kinds(field, family, OTHER[player]))
    ]


def is_opponent_kind(opponent: object) -> bool:
    """Whether `--opponent` names a simulated opponent. Any policy but the two built-in ones has a dot or a colon."""
    return isinstance(opponent, str) and opponent not in ("advisor", "random") and not set(opponent) & set(".:/\\")


def playable_families(
    families: Sequence[str], named: bool, field: Field, role: str | None, opponent_kind: str | None
) -> list[str]:
    """The default families that have the role and the opponent. A family that was `named` must have them."""
    with_role = [family for family in families if seats_for(family, field, role, None)]
    if lacking := _lacking(families, with_role, named):
        roles = dict.fromkeys(role for family in lacking for role in FAMILIES[family].roles)
        raise UsageError(
            f"There is no role '{one_line(role, 40)}' in {' or '.join(lacking)}. "
            f"Choose from: {', '.join([*roles, *PLAYERS])}."
        )
    playable = [family for family in with_role if seats_for(family, field, role, opponent_kind)]
    if lacking := _lacking(with_role, playable, named):
        seats = [(family, OTHER[player]) for family in lacking for player in seats_for(family, field, role, None)]
        kinds = dict.fromkeys(kind for seat in seats for kind in _kinds(field, *seat))
        others = [name for name in FIELDS if any(opponent_kind in _kinds(FIELDS[name], *seat) for seat in seats)]
        raise UsageError(
            f"The {field.name} field has no opponent '{one_line(opponent_kind, 40)}' in {' or '.join(lacking)}"
            f"{f' for the role {role}' if role else ''}. {f'Add --field {others[0]}, or name' if others else 'Name'} a "
            f"policy, such as advisor or my_agent.py, or one of: {', '.join(kinds)}."
        )
    return playable


def _kinds(field: Field, family: str, player: Player) -> list[str]:
    return [kind.name for kind in field.kinds(family, player)]


def _lacking(families: Sequence[str], having: Sequence[str], named: bool) -> list[str]:
    return [family for family in families if family not in having] if named or not having else []
