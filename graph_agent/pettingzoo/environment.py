"""The environment: `eval`'s scenarios and referee, stepped from outside."""

import secrets
from collections.abc import Mapping
from functools import partial
from numbers import Integral
from typing import Any, ClassVar

from pettingzoo import AECEnv

from glee_mcp.arena.house import FIELDS
from glee_mcp.errors import UsageError
from glee_mcp.games import (
    MAX_ATTEMPTS,
    MAX_MESSAGE_LENGTH,
    OTHER,
    PLAYERS,
    GameSettings,
    IllegalMove,
    Json,
    PendingGame,
    Player,
    Scenario,
    chosen_families,
    ending,
    game_rating,
    mend,
)
from glee_mcp.text import one_line
from graph_agent.evaluation.draws import draw_game
from graph_agent.evaluation.game import Seat, SimulatedGame
from graph_agent.evaluation.seating import chosen_field, is_opponent_kind, playable_families, seats_for
from graph_agent.models.parsing import strip_thinking
from graph_agent.models.responses import Reply
from graph_agent.models.usage import Usage
from graph_agent.pettingzoo.opponent import PolicyOpponent
from graph_agent.pettingzoo.spaces import MoveSpace, Observation, UnicodeText
from graph_agent.policies.base import NoMove
from graph_agent.policies.llm.questions import MoveQuestion
from graph_agent.policies.llm.turn_prompt import describe_turn
from graph_agent.policies.loading import PolicySpec
from graph_agent.policies.unassisted import as_unassisted
from graph_agent.report.transcript import Narrator

VOID_REWARD = 0.5
"""For a game that the other side forfeited, which has no rank: the average one."""


class GleeEnv(AECEnv):  # type: ignore[misc]
    """Games of one family, whose agents are named by their seats. `pettingzoo_env` explains its arguments."""

    metadata: ClassVar[Json] = {"name": "glee_v0", "render_modes": ["ansi", "human"], "is_parallelizable": False}

    def __init__(
        self,
        family: str,
        opponent: PolicySpec | None,
        role: str | None,
        field: str,
        render_mode: str | None,
        settings: Json,
    ) -> None:
        [family], house = chosen_families(str(family)), chosen_field(field)
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise UsageError(f"There is no render_mode '{one_line(render_mode, 40)}'. Choose ansi or human.")
        if role is not None and opponent is None:
            raise UsageError('With no opponent, both seats are yours. Leave out role, or add opponent="house".')
        role = None if role is None else str(role).strip().lower()
        kind = str(opponent).strip().lower() if is_opponent_kind(opponent) else None
        if kind in FIELDS:
            house, kind = house if kind == "house" else FIELDS[kind], None
        playable_families([family], True, house, role, kind)
        fixed, seats = GameSettings.checked(settings, [family]), seats_for(family, house, role, kind)
        self.possible_agents, self.render_mode = list(seats), render_mode
        self.observation_spaces = {agent: UnicodeText() for agent in seats}
        self.action_spaces = {agent: MoveSpace(partial(self._pending, agent)) for agent in seats}
        self._draw = partial(draw_game, family=family, settings=fixed, seats=seats, opponent_kind=kind)
        self._house, self._is_self_play = house, opponent is None
        self._policy = None if opponent is None or is_opponent_kind(opponent) else PolicyOpponent(opponent)
        self._seed, self._next_game = secrets.randbits(48), 0
        self.agents: list[Player] = []
        self._game: SimulatedGame
        self._refusal: str | None = None
        """Why the last attempt at the present move was refused."""

    def __getstate__(self) -> Json:
        """The game as plain data, since its field and its opponent's runner cannot be copied."""
        state = {**vars(self), "_house": self._house.name}
        if game := state.get("_game"):
            moved = [seat.chosen_by for seat in game.seats.values()]
            state["_game"] = game.scenario, game.match.state, game.match.attempts, moved
        return state

    def __setstate__(self, state: Json) -> None:
        self.__dict__.update(state, _house=FIELDS[state["_house"]])
        if "_game" in state:
            self._game = game = self._start(state["_game"][0])
            _, game.match.state, game.match.attempts, moved = state["_game"]
            for seat, chosen_by in zip(game.seats.values(), moved, strict=True):
                seat.chosen_by = chosen_by

    def observation_space(self, agent: Player) -> UnicodeText:
        return self.observation_spaces[agent]

    def action_space(self, agent: Player) -> MoveSpace:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Deal the next game. A `seed` starts again at its game 0; `options={"game": N}` goes to game N."""
        # PettingZoo's MultiEpisodeEnv counts the seed up after each episode, and every game 0 has the same seat.
        counts_up = seed == self._seed + 1 and not self.agents and not self._is_self_play and self.possible_agents[1:]
        first = self._next_game % 2 if counts_up else 0
        number = (options or {}).get("game", self._next_game if seed is None else first)
        if not isinstance(seed, Integral | None) or not isinstance(number, Integral) or int(number) < 0:
            raise UsageError('The seed must be a whole number, and the option "game" one of 0 or more.')
        self._seed, self._next_game = self._seed if seed is None else int(seed), int(number) + 1
        draw = self._draw(self._seed, number=int(number))
        scenario = draw.scenario
        for seat in self._game.seats.values() if self.agents else ():
            seat.runner.end_game(seat.game_id)
        self.agents = list(PLAYERS) if self._is_self_play else [scenario.player]
        # A policy may key its memory on the id, so no two configurations share one.
        self._ids = {player: draw.game_id(f"{player}\n{scenario.config}") for player in PLAYERS}
        self._game = self._start(scenario)
        self._refusal, self._printed = None, 0
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, 0.0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.agent_selection = self.agents[0]
        self._advance()

    def step(self, action: object) -> None:
        """Try a move for the agent on turn: a reply that holds JSON, or a dict. A finished agent steps None."""
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        match, game = self._game.match, self._pending(self.agent_selection)
        if game is None:
            raise UsageError("An error stopped the opponent's move, so this game cannot go on. Call reset().")
        try:
            match.play(mend(game, _move_in(action, game), allow_loss=True, drop_extras=True).action)
            self._refusal = None
        except IllegalMove as refusal:
            self._refusal = str(refusal)
            match.refuse()
        self._advance()

    def observe(self, agent: Player) -> Observation:
        """The rules, the moves so far, the situation and the form of the answer, as `agent` may see them."""
        if agent not in (self.possible_agents if self._is_self_play else [self._game.scenario.player]):
            raise UsageError(f"{one_line(agent, 40)} is no agent of this game. Observe one of env.agents.")
        match = self._game.match
        if match.over:
            return Observation(ending(match.family.name, agent, match.view(agent)["result"]))
        if (game := self._pending(agent)) is None:
            role = match.family.role(agent).title()
            return Observation(
                f"Rules: {match.family.neutral_rules}\n\nNow: You are {role}. It is the opponent's turn."
            )
        parts = [describe_turn(as_unassisted(game)), MoveQuestion(game, MAX_MESSAGE_LENGTH).words()]
        if self._refusal:
            parts.append(f"Your last reply was refused. {self._refusal} Attempts left: {match.attempts_left}.")
        return Observation("\n\n".join(parts))

    def render(self) -> str | None:
        """Every move so far, as the referee sees it. In the mode `human`, the new lines are printed instead."""
        match, scenario = self._game.match, self._game.scenario
        narrator = Narrator(scenario.family, scenario.config)
        lines = [f"{scenario.family}. {narrator.settings()}", *map(narrator.line, match.moves())]
        if match.over:
            words = ending(scenario.family, scenario.player, match.state["result"])
            lines.append(f"To {match.family.role(scenario.player)}: {words}")
        if self.render_mode != "human":
            return "\n".join(lines)
        for line in lines[self._printed :]:
            print(line)
        self._printed = len(lines)
        return None

    def close(self) -> None:
        """End the opponent's process, if it has one."""
        if self._policy:
            self._policy.close()

    def _start(self, scenario: Scenario) -> SimulatedGame:
        other, stepped = OTHER[scenario.player], PLAYERS if self._is_self_play else (scenario.player,)
        seats = [Seat(other, self._ids[other], self._policy.runner)] if self._policy else []
        return SimulatedGame(scenario, self._house, *seats, stepped=tuple(stepped))

    def _pending(self, agent: Player) -> PendingGame | None:
        if agent not in self.agents or self._game.match.over or self._game.match.on_turn != agent:
            return None
        return self._game.match.pending(self._ids[agent])

    def _advance(self) -> None:
        """Let the opponent move, and then select the agent on turn or pay the rewards."""
        game = self._game
        if (game.play_house_moves() or game.match.over) and self._policy:
            self._policy.play(game)
        self.infos = {agent: self._info(agent) for agent in self.agents}
        if game.match.over:
            for agent, info in self.infos.items():
                self.rewards[agent] = VOID_REWARD if info["percentile"] is None else info["percentile"]
                self.terminations[agent] = True
            self._accumulate_rewards()
        else:
            self.agent_selection = game.match.on_turn
        if self.render_mode == "human":
            self.render()

    def _info(self, agent: Player) -> Json:
        game, match = self._game, self._game.match
        refusal = self._refusal if match.on_turn == agent else None
        if not match.over:
            left = match.attempts_left if match.on_turn == agent else MAX_ATTEMPTS
            return {"game": self._pending(agent), "refusal": refusal, "attempts_left": left}
        percentile, opponent = game.percentile(agent), game.opponent or self._policy
        return {
            "game": None,
            "refusal": refusal,
            "attempts_left": 0,
            "game_state": match.view(agent),
            "outcome": match.state["result"]["outcome"],
            "payoff": match.payoff(agent),
            "percentile": percentile,
            "rating": None if percentile is None else game_rating(percentile),
            "opponent": opponent.name if opponent else None,
        }


def _move_in(action: object, game: PendingGame) -> object:
    """The move in a reply, found as in a model player's. Anything but text is the move itself."""
    if not isinstance(action, str):
        return action
    decision = MoveQuestion(as_unassisted(game), MAX_MESSAGE_LENGTH).read(Reply(strip_thinking(action), Usage()))
    if isinstance(decision.action, NoMove):
        raise IllegalMove(str(decision.reason))
    return decision.action
