"""GLEE against the house field: one prompt for each family and role, played as `glee-agent eval` plays it."""

import asyncio
import random
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from itertools import count, islice
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, field_validator, model_validator

from glee_mcp.errors import UsageError
from glee_mcp.games import FAMILIES, PLATFORM_FAMILIES, PLAYERS, IllegalMove, Json, mend, opponent_message, situation
from glee_mcp.text import one_line
from graph_agent.families import chosen_families
from graph_agent.models import Chat, Reply
from graph_agent.policies import Decision
from graph_agent.policies.llm import LangChainNegotiationAgent
from graph_agent.policies.llm.instructions import BY_FAMILY
from graph_agent.policies.llm.loading import PROMPT_SUFFIXES
from graph_agent.policies.llm.telling import tell
from graph_agent.prompts import FOR_FAMILY, SYSTEM_PROMPT_GENERIC
from graph_agent.training.client import LLMClient
from graph_agent.training.config import MOST_TASKS, BaseConfig
from graph_agent.training.dependencies import require_extra
from graph_agent.training.environment import Trajectory
from graph_agent.training.environments.turns import Episode, TurnEnvironment

if TYPE_CHECKING:
    from graph_agent.evaluation.game import Ask, Game, Refusal

POLICY_FILE = "policy.toml"
PLAYER_FILE_VERSION = 1
FIELD = "house"


class GleeConfig(BaseConfig):
    env: str | None = "glee"
    families: list[str] = Field(default=list(PLATFORM_FAMILIES), min_length=1)
    roles: list[str] | None = Field(None, min_length=1)
    """Train only these, such as `seller`."""
    hybrid: bool = False
    # With the platform's six seats: two rewrites of each, judged on 20 games.
    num_iterations: int = Field(12, ge=0, le=10_000)
    num_train_tasks: int = Field(48, ge=1, le=MOST_TASKS)
    num_validation_tasks: int = Field(120, ge=1, le=MOST_TASKS)
    num_test_tasks: int = Field(120, ge=1, le=MOST_TASKS)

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
        from glee_mcp.arena.house import FIELDS

        # Not the config's seed itself, or `eval` with the same seed would deal the games that were trained on.
        common = {"seed": random.Random(f"train/{self.seed}").getrandbits(48), "field": FIELDS[FIELD].version}
        tasks = (
            {"family": family, "role": role, "number": 2 * turn + FAMILIES[family].roles.index(role), **common}
            for turn in count()
            for family, role in self.seats
        )
        return list(islice(tasks, num_samples))

    def begin(self, task: Json) -> Episode:
        return _ByHand(task)

    def collect_trajectory(self, policies: dict[str, str], task: Json) -> Trajectory:
        from glee_mcp.advisor import advise

        self.require_policies(policies, task)
        [agent] = self.agents_in(task)
        chat = _MeteredChat(self.llm_client)
        player = _Player(chat, policies[agent], hybrid=self.config.hybrid)
        steps: list[Json] = []

        def ask(turn: Json, refusal: "Refusal | None") -> Decision:
            if refusal and steps:
                steps[-1]["refused"] = refusal[1]
            chat.said = None
            deciding = player.repair(turn, *refusal) if refusal else player.decide(turn)
            decision = thread.submit(copy_context().run, asyncio.run, deciding).result()
            if chat.said is not None:
                step = {"agent_id": agent, "input": situation(turn), "opponent_said": opponent_message(turn)}
                advice = advise(turn)
                steps.append(step | {"output": chat.said, "advisor_move": advice["move"], "advisor_why": advice["why"]})
            return decision

        game = _dealt(task, ask)
        # On a thread of its own, since the caller's may already run an event loop, as in a notebook.
        with ThreadPoolExecutor(1) as thread:
            game.play()
        return Trajectory(task, steps, _rank(game), _review(game))

    def export(self, policies: dict[str, str]) -> dict[str, str]:
        require_extra("Writing a policy file", "tomli_w")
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
        unwanted = {"api_key"} | ({"timeout"} - model.model_fields_set)
        player = {
            "version": PLAYER_FILE_VERSION,
            "agent_id": "untrained" if untrained else f"trained-{zlib.crc32(ascii(policies).encode()):08x}",
            **model.model_dump(exclude=unwanted, exclude_none=True),
            "hybrid": self.config.hybrid,
            "system_prompt": BY_FAMILY,
            "system_prompts": table,
        }
        return files | {POLICY_FILE: tomli_w.dumps(player, multiline_strings=True)}


class _MeteredChat(Chat):
    def __init__(self, client: LLMClient) -> None:
        super().__init__(client.config.spec())
        self._client = client
        self.said: str | None = None

    async def ask(self, system: str, user: str, schema: Json | None = None) -> Reply:
        reply = self._client.ask(system, user, schema)
        self.said = reply.text
        return reply


class _Player(LangChainNegotiationAgent):
    """The player that `play` and `eval` use, with its calls on the run's bill."""

    def __init__(self, chat: Chat, prompt: str, *, hybrid: bool) -> None:
        super().__init__(system_prompt=prompt, hybrid=hybrid)
        self._chat = chat


class _ByHand(Episode):
    """A reply is an action, as a dict or as JSON. An illegal one changes nothing."""

    def __init__(self, task: Json) -> None:
        self.agent = _agent(task["family"], task["role"])
        self.game = _dealt(task, lambda *_: Decision(None, "policy"))
        self._let_the_opponent_move()

    def waiting(self) -> list[str]:
        return [] if self.game.match.over else [self.agent]

    def observe(self, agent: str) -> str:
        return tell(self.game.match.pending(agent))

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
        game, match = self.game, self.game.match
        while game.opponent and not match.over and match.on_turn != game.deal.player:
            match.play(game.opponent.move(match.view(match.on_turn)))
        if match.over:
            self.reward = _rank(game)


def _agent(family: str, role: str) -> str:
    return f"{family}_{role}"


def _dealt(task: Json, ask: "Ask") -> "Game":
    from glee_mcp.arena.house import FIELDS
    from graph_agent.evaluation.deals import deal
    from graph_agent.evaluation.game import Game, Seat

    if task["field"] != FIELDS[FIELD].version:
        raise UsageError(
            f"The run began against house field {task['field']}, and this release has {FIELDS[FIELD].version}. "
            'Start a new one in another "run_dir", with the old policies.json as its "policies".'
        )
    seat = PLAYERS[FAMILIES[task["family"]].roles.index(task["role"])]
    dealt = deal(task["seed"], task["family"], task["number"])._replace(player=seat)
    return Game(dealt, FIELDS[FIELD], Seat(seat, dealt.game_id("train"), ask, may_lose=False))


def _rank(game: "Game") -> float:
    rank = game.percentile(game.deal.player)
    assert rank is not None  # the house never forfeits
    return rank


def _review(game: "Game") -> Json:
    from graph_agent.evaluation.replays import replay_of

    return {
        "rules": game.match.family.rules,
        "opponent": game.opponent and game.opponent.name,
        **replay_of(game, game.deal.player),
        "payoff": game.match.payoff(game.deal.player),
    }
