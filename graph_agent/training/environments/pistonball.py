"""PettingZoo's Pistonball, with observations and actions as text."""

import os
from typing import Any, Self

from pydantic import Field, model_validator

from glee_mcp.errors import require_extra
from glee_mcp.games import Json
from graph_agent.training.config import BaseConfig
from graph_agent.training.environment import numbered
from graph_agent.training.environments.turns import Episode, TurnEnvironment, chosen_word

MOVES = ("down", "stay", "up")
"""In the order of PettingZoo's discrete actions."""
POLICY = (
    "You are one piston in a row of pistons under a ball. The team must roll the ball to the left wall, fast. "
    "You see only yourself, your two neighbours and the space above you three. Reply with one word: up, down or stay."
)


class PistonballConfig(BaseConfig):
    """The settings of the `pistonball` environment."""

    env: str | None = Field(default="pistonball", description="The environment's name.")
    num_pistons: int = Field(default=10, ge=10, le=20, description="The size of the team.")
    max_cycles: int = Field(default=125, ge=1, le=10_000, description="The most cycles in an episode.")
    action_repeat: int = Field(default=4, ge=1, le=16, description="Cycles that a reply lasts. A full rise takes 16.")

    @model_validator(mode="after")
    def _one_team_size(self) -> Self:
        if self.num_agents not in (BaseConfig.model_fields["num_agents"].default, self.num_pistons):
            raise ValueError('"num_agents" has no effect here. Set the size of the team with "num_pistons"')
        return self


class PistonballEnvironment(TurnEnvironment):
    config_class = PistonballConfig
    thread_safe = False
    description = (
        "A row of pistons, piston_0 at the left, must roll a ball from the right wall to the left wall. Each sees "
        "only its neighbourhood and replies up, down or stay. The reward is the percentage of the way that the "
        "ball went, less 0.1 for each cycle."
    )

    def __init__(self, config: PistonballConfig) -> None:
        require_extra("train", "Pistonball", "pettingzoo", "pygame", "pymunk")
        super().__init__(config)
        self.config, self.num_agents = config, config.num_pistons

    def initial_policies(self) -> dict[str, str]:
        return dict.fromkeys(numbered("piston", self.num_agents), POLICY)

    def begin(self, task: Json) -> Episode:
        return _PistonballEpisode(self.config, task["seed"])


class _PistonballEpisode(Episode):
    def __init__(self, config: PistonballConfig, seed: int) -> None:
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # or pygame greets us on stdout
        from pettingzoo.butterfly.pistonball.pistonball import raw_env

        # The raw game: its wrappers would cut out a picture for each piston at each step.
        self.game = raw_env(n_pistons=config.num_pistons, continuous=False, max_cycles=config.max_cycles)
        self.game.reset(seed=seed)
        self.repeat = config.action_repeat
        self.moves: dict[str, str] = {}

    def waiting(self) -> list[str]:
        over = self.game.terminate or self.game.truncate
        return [] if over else [agent for agent in self.game.possible_agents if agent not in self.moves]

    def observe(self, agent: str) -> str:
        game = self.game
        index = game.agent_name_mapping[agent]
        left, right = (
            f"a piston at height {self._height(beside)}" if 0 <= beside < game.n_pistons else "the wall"
            for beside in (index - 1, index + 1)
        )
        return (
            f"Your height is {self._height(index)} of {game.n_piston_positions}. On your left is {left}, "
            f"on your right {right}. {self._ball(index)} Reply up, down or stay."
        )

    def act(self, agent: str, reply: Any) -> Json:
        move = chosen_word(reply, MOVES)
        self.moves[agent] = move or "stay"
        if not self.waiting():
            self._advance()
        return {} if move else {"problem": "The reply names no move, so the piston stayed.", "no_move": True}

    def outcome(self) -> Json:
        game = self.game
        under = int((game.ball.position[0] - game.wall_width) // game.piston_width)
        return {"reached_left_wall": game.terminate, "cycles": game.frames, "ball_ended_above": f"piston_{under}"}

    def _advance(self) -> None:
        moves, self.moves = self.moves, {}
        for _ in range(self.repeat):
            for agent in self.waiting():
                self.game.step(MOVES.index(moves[agent]))
                self.reward += float(self.game.rewards[agent])  # 0 until the cycle's last piston has moved

    def _height(self, index: int) -> int:
        game = self.game
        lowest = game.screen_height - game.wall_width - (game.piston_height - game.piston_head_height)
        return round(float(lowest - game.pistonList[index].position[1]) / float(game.pixels_per_position))

    def _ball(self, index: int) -> str:
        game = self.game
        widths = (game.ball.position[0] - game.wall_width) / game.piston_width - (index + 0.5)
        # PettingZoo's picture for a piston is three pistons wide, and shows any part of the ball within it.
        if abs(widths) >= 1.5 + game.ball_radius / game.piston_width:
            return "The ball is out of sight."
        speed = game.ball.velocity[0]
        motion = "almost still" if abs(speed) < 1 else f"moving {'left' if speed < 0 else 'right'}"
        side = "left" if widths < 0 else "right"
        return f"The ball's centre is {abs(widths):.1f} piston widths to your {side}, and it is {motion}."
