"""GLEE against the house field: one prompt for each family and role, played as `glee-agent eval` plays it."""

import asyncio
import random
import zlib
from itertools import count, islice
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from glee_mcp.arena.house import FIELDS
from glee_mcp.errors import UsageError, require_extra
from glee_mcp.games import (
    FAMILIES,
    PLATFORM_FAMILIES,
    PLAYERS,
    IllegalMove,
    Json,
    chosen_families,
    mend,
    opponent_message,
    situation,
)
from glee_mcp.text import one_line
from graph_agent.analysis.worst_games import told
from graph_agent.evaluation.draws import draw_game
from graph_agent.evaluation.game import Seat, SimulatedGame
from graph_agent.models.chat import Chat
from graph_agent.models.errors import PolicyError
from graph_agent.models.responses import Reply
from graph_agent.plumbing.threads import run_blocking
from graph_agent.policies.attempts import Attempt
from graph_agent.policies.llm.agent import LangChainNegotiationAgent
from graph_agent.policies.llm.player_files import FILE_VERSION, PROMPT_SUFFIXES
from graph_agent.policies.llm.system_prompts import BY_FAMILY
from graph_agent.policies.llm.turn_prompt import describe_turn
from graph_agent.policies.runner import PolicyRunner
from graph_agent.prompts import FOR_FAMILY, SYSTEM_PROMPT_GENERIC
from graph_agent.training.client import LLMClient
from graph_agent.training.config import MOST_TASKS, BaseConfig
from graph_agent.training.environment import Trajectory
from graph_agent.training.environments.turns import Episode, TurnEnvironment

POLICY_FILE = "policy.toml"
FIELD = "house"


class GleeConfig(BaseConfig):
    """The settings of the `glee` environment."""

    env: str | None = Field(default="glee", description="The environment's name.")
    families: list[str] = Field(default=list(PLATFORM_FAMILIES), min_length=1, description="The families to train.")
    roles: list[str] | None = Field(None, min_length=1, description="Train only these, such as `seller`.")
    hybrid: bool = Field(default=False, description="Whether the model only chooses among the advisor's moves.")
    # With the platform's six seats: two rewrites of each, judged on 20 games.
    num_iterations: int = Field(12, ge=0, le=10_000, description="How many rewrites are tried.")
    num_train_tasks: int = Field(48, ge=1, le=MOST_TASKS, description="The games that the critic learns from.")
    num_validation_tasks: int = Field(120, ge=1, le=MOST_TASKS, description="The games that judge a rewrite.")
    num_test_tasks: int = Field(120, ge=1, le=MOST_TASKS, description="The held-out games of the final test.")

    def seats(self) -> list[tuple[str, str]]:
        every = [(family, role) for family in self.families for role in FAMILIES[family].roles]
        return [(family, role) for family, role in every if self.roles is None or role in self.roles]

    @field_validator("families", "roles", mode="before")
    @classmethod
    def _one_or_several(cls, names: object) -> object:
        return [names] if isinstance(names, str) else names

    @field_validator("families")
    @classmethod
    def _known_families(cls, names: list[str]) -> list[str]:
        return chosen_families(names)

    @model_validator(mode="after")
    def _every_seat_is_played(self) -> Self:
        roles = dict.fromkeys(role for family in self.families for role in FAMILIES[family].roles)
        if unknown := [role for role in self.roles or () if role not in roles]:
            raise ValueError(f"\"roles\" has no '{one_line(unknown[0], 40)}' here. Choose from: {', '.join(roles)}")
        for key in ("num_train_tasks", "num_validation_tasks", "num_test_tasks"):
            if getattr(self, key) < len(self.seats()):
                raise ValueError(f'"{key}" must be at least {len(self.seats())}, one game for each family and role')
        return self


class GleeEnvironment(TurnEnvironment):
    config_class = GleeConfig
    can_reason_first = True
    description = (
        "One agent plays an economic game against a programmed opponent. Each turn's message brings the rules, the "
        "situation and the form of the answer, so a policy says only how to play. The reward, from 0 to 1, is the "
        "rank of its payoff among all players in the same game and role: 0.5 is average. The advisor is a strong "
        "rule-based player."
    )

    def __init__(self, config: GleeConfig) -> None:
        super().__init__(config)
        self.config, self.seats = config, config.seats()
        self.num_agents = len(self.seats)

    def initial_policies(self) -> dict[str, str]:
        return {_agent(family, role): FOR_FAMILY.get(family, SYSTEM_PROMPT_GENERIC) for family, role in self.seats}

    def agents_in(self, task: Json) -> list[str]:
        return [_agent(task["family"], task["role"])]

    def sample_tasks(self, num_samples: int) -> list[Json]:
        # Not the config's seed itself, or `eval` with the same seed would deal the games that were trained on.
        common = {"seed": random.Random(f"train/{self.seed}").getrandbits(48), "field": FIELDS[FIELD].version}
        tasks = (
            {"family": family, "role": role, "number": 2 * turn + FAMILIES[family].roles.index(role), **common}
            for turn in count()
            for family, role in self.seats
        )
        return list(islice(tasks, num_samples))

    def begin(self, task: Json) -> Episode:
        return _SteppedGame(task)

    def collect_trajectory(self, policies: dict[str, str], task: Json) -> Trajectory:
        from glee_mcp.advisor import advise

        self.require_policies(policies, task)
        [agent] = self.agents_in(task)
        chat = _RecordedChat(self.llm_client)
        player = _TraineePlayer(chat, policies[agent], self.config)
        steps: list[Json] = []

        def record(attempt: Attempt) -> None:
            if attempt.fault and attempt.fault.traceback:  # a fault of ours, which must not be scored as the model's
                raise PolicyError(f"The player {attempt.fault.cause}")
            if chat.said is not None:
                turn = game.match.pending(agent)
                advice = advise(turn)
                step = {"agent_id": agent, "input": situation(turn), "opponent_said": opponent_message(turn)}
                steps.append(step | {"output": chat.said, "advisor_move": advice["move"], "advisor_why": advice["why"]})
                if attempt.fault:
                    steps[-1]["refused"] = str(attempt.fault)
                if attempt.reply != "move":
                    steps[-1]["no_move"] = True
            chat.said = None

        game = _new_game(task, PolicyRunner(player, on_attempt=record))
        run_blocking(game.play())
        return Trajectory(task, steps, _rank(game), _review(game))

    def export(self, policies: dict[str, str]) -> dict[str, str]:
        require_extra("train", "Writing a policy file", "tomli_w")
        import tomli_w

        table: dict[str, dict[str, str]] = {}
        files: dict[str, str] = {}
        for family, role in self.seats:
            text = policies[_agent(family, role)]
            # A player file takes one word for a built-in prompt's name, and some endings for a file's.
            if len(text.split()) == 1 or text.strip().lower().endswith(PROMPT_SUFFIXES):
                name = f"{_agent(family, role)}.txt"
                files[name], text = text, name
            table.setdefault(family, {})[role] = text
        untrained = policies == self.initial_policies() | self.config.policies
        model = self.config.get_actor_llm()
        unwanted = (
            {"api_key"} | ({"timeout"} - model.model_fields_set) | (set() if model.reason_first else {"reason_first"})
        )
        player = {
            "version": FILE_VERSION,
            "agent_id": "untrained" if untrained else f"trained-{zlib.crc32(ascii(policies).encode()):08x}",
            **model.model_dump(exclude=unwanted, exclude_none=True),
            "hybrid": self.config.hybrid,
            "system_prompt": BY_FAMILY,
            "system_prompts": table,
        }
        try:
            return files | {POLICY_FILE: tomli_w.dumps(player, multiline_strings=True)}
        except TypeError:
            raise UsageError('"request_fields" holds a null, which a player file cannot. Take it out.') from None


class _RecordedChat(Chat):
    """Asks through the run's client, and keeps the latest reply."""

    def __init__(self, client: LLMClient) -> None:
        super().__init__(client.config.spec())
        self._client = client
        self.said: str | None = None

    async def ask(self, system: str, user: str, schema: Json | None = None) -> Reply:
        await asyncio.sleep(0)  # where Ctrl+C can end the game
        reply = self._client.ask(system, user, schema)
        self.said = reply.text
        return reply


class _TraineePlayer(LangChainNegotiationAgent):
    """The player that `play` and `eval` use, with its calls on the run's bill."""

    def __init__(self, chat: Chat, prompt: str, config: GleeConfig) -> None:
        super().__init__(system_prompt=prompt, hybrid=config.hybrid, reason_first=config.get_actor_llm().reason_first)
        self._chat = chat


class _SteppedGame(Episode):
    """A game for `reset` and `step`. A reply is an action, as a dict or as JSON. An illegal one changes nothing."""

    def __init__(self, task: Json) -> None:
        self.agent = _agent(task["family"], task["role"])
        self.game = _new_game(task, None)
        self._let_the_opponent_move()

    def waiting(self) -> list[str]:
        return [] if self.game.match.over else [self.agent]

    def observe(self, agent: str) -> str:
        return describe_turn(self.game.match.pending(agent))

    def act(self, agent: str, reply: Any) -> Json:
        match = self.game.match
        try:
            match.play(mend(match.pending(agent), reply, drop_extras=True).action)
        except IllegalMove as refusal:
            return {"refused": str(refusal)}
        self._let_the_opponent_move()
        return {}

    def outcome(self) -> Json:
        return _review(self.game)

    def _let_the_opponent_move(self) -> None:
        self.game.play_house_moves()
        if self.game.match.over:
            self.reward = _rank(self.game)


def _agent(family: str, role: str) -> str:
    return f"{family}_{role}"


def _new_game(task: Json, runner: PolicyRunner | None) -> SimulatedGame:
    if task["field"] != FIELDS[FIELD].version:
        raise UsageError(
            f"The run began against house field {task['field']}, and this release has {FIELDS[FIELD].version}. "
            'Start a new one in another "run_dir", with the old policies.json as its "policies".'
        )
    seat = PLAYERS[FAMILIES[task["family"]].roles.index(task["role"])]
    draw = draw_game(task["seed"], task["family"], task["number"])
    scenario = draw.scenario._replace(player=seat)
    if runner is None:
        return SimulatedGame(scenario, FIELDS[FIELD], stepped=(seat,))
    return SimulatedGame(scenario, FIELDS[FIELD], Seat(seat, draw.game_id("train"), runner))


def _rank(game: SimulatedGame) -> float:
    rank = game.percentile(game.scenario.player)
    assert rank is not None  # the house never forfeits
    return rank


def _review(game: SimulatedGame) -> Json:
    return {
        "rules": game.match.family.rules,
        "opponent": game.opponent and game.opponent.name,
        **told(game.record(), game.scenario.player, game.field),
        "payoff": game.match.payoff(game.scenario.player),
    }
