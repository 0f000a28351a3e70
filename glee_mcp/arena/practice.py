"""Practice games: a chosen role, opponent or settings, or an earlier game again, from any round."""

import random
from copy import deepcopy
from dataclasses import replace
from typing import NamedTuple

from pydantic import BaseModel, Field

from glee_mcp.arena.errors import RequestRefused, family_named
from glee_mcp.arena.levels import FIELD, Strategy, describe_opponents, opponent_choices
from glee_mcp.arena.options import ArenaOptions
from glee_mcp.arena.referee import NewGame
from glee_mcp.arena.store.stored_game import GameTerms, StoredGame
from glee_mcp.errors import UsageError
from glee_mcp.games import (
    FAMILIES,
    OTHER,
    PLAYERS,
    Action,
    AnyFamily,
    Drawing,
    GameSettings,
    Json,
    Match,
    Player,
    settings_of,
)
from glee_mcp.text import letters, one_line

PERSON = ("person", "human")
"""The names of the opponent who is a person, in the embedded arena."""
REDRAWS = 100
"""How often a person's game is drawn again for a deal to be possible. The settings may rule every deal out."""


class PracticeRequest(BaseModel, title="Practice"):
    game_family: str | None = Field(default=None, examples=list(FAMILIES))
    role: str | None = None
    opponent: str | None = None
    settings: str | None = Field(default=None, max_length=1000, examples=["max_rounds=6, player_1_value=8000"])
    like: str | None = None
    from_round: int | None = Field(default=None, strict=True, ge=1, description="With like: the round to begin in.")
    person: bool = Field(
        default=False, description="Whether a person ordered the game, and so expects to be able to win."
    )

    @property
    def against_person(self) -> bool:
        return letters(self.opponent or "") in PERSON


def practice_choices(options: ArenaOptions) -> Json:
    """What can be practised. The opponents are listed under the role that they play."""
    families = options.families or FAMILIES
    opponents = {
        name: {FAMILIES[name].role(player): describe_opponents(name, player, options.hard) for player in PLAYERS}
        for name in families
    }
    takes = list(PracticeRequest.model_fields)
    return {"families": list(families), "field": FIELD.version, "opponents": opponents, "practice": takes}


def game_to_order(family: AnyFamily, request: PracticeRequest, standing: GameSettings, rng: random.Random) -> NewGame:
    """A new draw, with the request's settings over the arena's `standing` ones."""
    if request.from_round:
        raise RequestRefused(400, "from_round needs like. Set like to the id of the game to go back in")
    asked = _checked(request.settings, family).conditions(family.name)[0]
    settings = _checked(standing.conditions(family.name)[0] | asked, family)
    new = NewGame.drawn(family, rng, settings)
    if not ((request.person and asked) or request.against_person):
        return new
    for _ in range(REDRAWS):
        config = new.scenario.config
        if not family.allows_deal(config) or (request.against_person and _limits_talk(family, config, settings)):
            new = NewGame.drawn(family, rng, settings)
    chosen = list(settings.conditions(family.name)[0])
    new.terms["drawn"] = Drawing(chosen=chosen, deal_possible=family.allows_deal(new.scenario.config))
    # Whoever names one player's value means their own.
    if len(valued := [player for player in PLAYERS if f"{player}_value" in asked]) == 1:
        new.scenario = new.scenario._replace(player=OTHER[valued[0]] if request.against_person else valued[0])
    return new


def _limits_talk(family: AnyFamily, config: Json, settings: GameSettings) -> bool:
    """Whether the draw has left two players no messages or no second round, where the settings did not ask for that."""
    drawn = {key: value for key, value in settings_of(family.name, config).items() if key not in settings.values}
    return any(value == family.settings[key].stifling for key, value in drawn.items())


def game_like(game: StoredGame, seat: Player, request: PracticeRequest) -> NewGame:
    """The draws of `game`, with any settings of the request in place of its own."""
    family, setup = game.family, game.setup
    if not game.match.over and not game.served and None not in game.agents.values():
        raise RequestRefused(400, "A game against a person cannot be undone, or copied before its end. Finish it first")
    if not game.match.over and (game.served or request.from_round is None):
        # A copy that is played to its end would reveal what the running game hides.
        undo = "" if game.served else ", or set from_round to go back in it"
        raise RequestRefused(400, f"That game is still active. Finish it, and then play one like it{undo}")
    if request.from_round and request.settings:
        raise RequestRefused(400, "The earlier moves may not fit other settings. Leave out settings or from_round")
    if request.game_family and family_named(request.game_family) is not family:
        raise RequestRefused(400, f"That is a {family.name} game. Set game_family to {family.name}, or leave out like")
    config, drawing = setup["config"], setup.get("drawn")
    if asked := _checked(request.settings, family).conditions(family.name)[0]:
        [config] = _checked(settings_of(family.name, config) | asked, family).draw(family.name, random.Random(0))
        drawing = Drawing(chosen=list(family.settings), deal_possible=False)
    scenario = game.scenario(seat)._replace(config=config)
    return NewGame(
        scenario,
        GameTerms(disclosed=setup["disclosed"], repeated=True, secret=setup.get("secret", False), drawn=drawing),
    )


def with_choices(new: NewGame, role: str | None, opponent: str | None, hard: Strategy | None) -> NewGame:
    """`new`, with the agent in `role` and against the named `opponent`, where they are given."""
    scenario, family = new.scenario, FAMILIES[new.scenario.family]
    seats = [_seat(family, role)] if role else [scenario.player, OTHER[scenario.player]]
    if not opponent:
        return replace(new, scenario=scenario._replace(player=seats[0]))
    choices = [(seat, *each) for seat in seats for each in opponent_choices(family.name, OTHER[seat], hard).items()]
    for seat, name, choice in choices:
        if letters(name) == letters(opponent):
            return replace(new, scenario=scenario._replace(player=seat, opponent_kind=choice.kind, level=choice.level))
    where = f"for the role {family.role(seats[0])}" if role else f"in {family.name}"
    names = ", ".join(sorted({name for _, name, _ in choices}))
    raise RequestRefused(400, f"Unknown opponent '{one_line(opponent, 40)}' {where}. Choose from: {names}")


def _checked(given: Json | str | None, family: AnyFamily) -> GameSettings:
    try:
        return GameSettings.checked(given, [family.name])
    except UsageError as error:
        raise RequestRefused(400, str(error)) from None


def _seat(family: AnyFamily, role: str) -> Player:
    if player := family.seat(role):
        return player
    roles = ", ".join(family.roles)
    raise RequestRefused(400, f"Unknown role '{one_line(role, 40)}' in {family.name}. Choose from: {roles}")


class EarlierTurn(NamedTuple):
    """A position in which a player was on turn, and the move that it made there, if it got to make one."""

    match: Match
    played: Action | None


def earlier_turn(game: StoredGame, player: Player, round_number: int) -> EarlierTurn:
    """`player`'s turn in a round, or its last one before if it had none there.

    A counteroffer is made in the round before its own, so that turn is also the one that chose this round's offer.
    """
    state = game.match.state
    if round_number > state["round"]:
        message = f"That game got only to round {state['round']}, so it has no round {round_number} to go back to"
        raise RequestRefused(400, message)
    # The turn that is open, or that was when the game was cut short, comes after the moves.
    record = game.record(player)
    turns: list[tuple[int, Player, Action | None]] = [move[:3] for move in record.moves]
    if not (last := record.match_after()).over:
        turns.append((last.state["round"], last.on_turn, None))
    own = [place for place, (at, by, _) in enumerate(turns) if by == player and at <= round_number]
    match = record.match_after(own[-1] if own else 0)
    match.state["history"] = deepcopy(state["history"][: len(match.state["history"])])  # with the response times
    return EarlierTurn(match, turns[own[-1]][2] if own else None)


def offers_beside(game: StoredGame, player: Player, round_number: int) -> dict[int, float]:
    """What accepting would have paid `player` in the rounds before and after one that had no offer to accept."""
    offers = {}
    for at in range(max(round_number - 1, 1), min(round_number + 1, game.match.state["round"]) + 1):
        match = earlier_turn(game, player, at).match
        view, family = match.view(player), match.family
        if (view["round"], match.on_turn) == (at, player) and (menu := family.menu(view)) and menu.decisions:
            offers[at] = family.payoff_if_closed(view, player, {"decision": menu.decisions[0]})
    return {} if round_number in offers else {at: pays for at, pays in offers.items() if pays is not None}
