"""The model player."""

import copy
import json
import logging
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any, cast

from glee_mcp.errors import UsageError
from glee_mcp.games import MAX_MESSAGE_LENGTH, Action, Json, Match, PendingGame
from glee_mcp.settings import LIVE_TURN_SECONDS, Sources, now, parse_seconds
from glee_mcp.text import one_line
from graph_agent.models.calls import current_scope
from graph_agent.models.chat import Chat
from graph_agent.models.runnables import check_runnable
from graph_agent.models.spec import ModelSpec, check_range, find_endpoint
from graph_agent.models.usage import Spending, Usage
from graph_agent.plumbing.threads import run_blocking
from graph_agent.policies.attempts import ModelFailed, fallback_cause
from graph_agent.policies.base import Decision, Policy
from graph_agent.policies.functions import AdvisorPolicy
from graph_agent.policies.identity import Identity, mark_of
from graph_agent.policies.llm.questions import ChoiceQuestion, MoveQuestion, refusal_in_words
from graph_agent.policies.llm.system_prompts import PromptTable, check_table, coaching_prompt, prompt_for, prompt_texts
from graph_agent.policies.llm.turn_prompt import describe_turn
from graph_agent.policies.runner import PolicyRunner, open_turns, stand_in
from graph_agent.policies.unassisted import as_unassisted, is_unassisted
from graph_agent.prompts import SYSTEM_PROMPT_GENERIC

log = logging.getLogger(__name__)

ANSWER_SHARE = 0.5
"""Of the turn's clock, for one answer. Silence must show as the provider's failure before a caller gives up."""
STRATEGY_SHARE = 0.6
"""Of the turn's clock, for a whole move under `glee-sdk`, where the turn may have waited for a free worker."""
_SETTINGS = "temperature", "max_tokens", "reasoning_effort", "context_window", "request_fields"
CHECK_GAME = {
    "money_to_divide": 7_300,
    "delta_1": 0.9,
    "delta_2": 0.9,
    "horizon_known": False,
    "complete_information": True,
    "messages_allowed": True,
}
"""The bargaining game whose first turn the start-up check asks for. Its move has amounts and a message."""


@dataclass(eq=False, repr=False)
class LangChainNegotiationAgent(Policy):
    """A language model that plays any family. Constructing it loads and contacts nothing.

    Hand it to `graph_agent.run` or `evaluate`, or call it with a pending game, as `glee-sdk` calls a strategy.

    Args:
        agent_id: Its name in results and in the local arena.
        system_prompt: How to play: a text, or the name of a built-in prompt.
        provider: `openai` (also for any compatible server), `openrouter`, `anthropic`, `ollama`, `gemini`,
            `azure` or `bedrock`.
        model: The model's name at that provider.
        temperature: The sampling temperature; None leaves the model's own.
        api_key: The provider's key, if not the one in the settings.
        runnable: Replaces provider and model. It takes `{"system": ..., "user": ...}` and returns the model's text.
        base_url: The server's address, if not the provider's own.
        system_prompts: Exceptions to `system_prompt`, as `{family: prompt}` or `{family: {role: prompt}}`.
        hybrid: Whether the model only chooses among the advisor's moves, and words the message.
        api_key_env: The variable that holds the key, if not the provider's usual one.
        max_tokens: The longest reply, thinking included.
        message_length: The characters that the model is asked to keep a message within.
        timeout: Seconds for one answer, with its retries. Default: half of `GLEE_TURN_SECONDS`.
        input_price: US dollars a million tokens read, where the price list lacks the model.
        output_price: US dollars a million tokens written.
        reasoning_effort: How hard a thinking model thinks, such as `low` or `high`; None leaves it to the provider.
        context_window: The tokens that the model can read and write in one request.
        request_fields: Further fields of each request's body, as the provider spells them.
        reason_first: Whether the model writes private reasoning before its move. It is kept as the move's reason.
    """

    kind = "model"

    agent_id: str = "llm"
    system_prompt: str | None = SYSTEM_PROMPT_GENERIC
    provider: str = ModelSpec.provider
    model: str = ModelSpec.model
    temperature: float | None = ModelSpec.temperature
    api_key: str | None = None
    runnable: Any = None
    base_url: str | None = None
    _: KW_ONLY
    system_prompts: PromptTable | None = None
    hybrid: bool = False
    api_key_env: str | None = None
    max_tokens: int | None = None
    message_length: int = 400
    timeout: float | None = None
    input_price: float | None = None
    output_price: float | None = None
    reasoning_effort: str | None = None
    context_window: int | None = None
    request_fields: Mapping[str, object] | None = None
    reason_first: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.agent_id, str) or not self.agent_id.strip() or not self.agent_id.isprintable():
            raise UsageError("agent_id must be a name of printable characters.")
        if not isinstance(self.system_prompt, str | None):
            raise UsageError("system_prompt must be text. Prompts by family and role go in system_prompts.")
        if not isinstance(self.reason_first, bool):
            raise UsageError("reason_first must be True or False.")
        check_runnable(self.runnable)
        check_table(self.system_prompts or {})
        check_range("message_length", self.message_length, 1, MAX_MESSAGE_LENGTH, whole=True)
        self.name, self.has_store = self.agent_id, getattr(self.runnable, "store", None) is not None
        self.fallbacks = 0
        """The turns on which the advisor moved while this was called as a plain strategy, outside any run of ours."""
        self._turn_seconds = Sources().parsed("GLEE_TURN_SECONDS", parse_seconds, LIVE_TURN_SECONDS)
        self.timeout = ANSWER_SHARE * self._turn_seconds if self.timeout is None else self.timeout
        spec = ModelSpec(**{each.name: getattr(self, each.name) for each in fields(ModelSpec)})
        self._chat = Chat(spec, self.runnable)
        del self.api_key  # only the spec keeps it, and never shows it

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.agent_id}: {self._chat}>"

    @property
    def usage(self) -> Usage:
        """All its model calls so far, the failed and the cancelled turns' too."""
        return self._chat.usage

    @property
    def assistance(self) -> str | None:  # type: ignore[override]
        if self.hybrid:
            return "is a hybrid, whose moves are the advisor's. Use llm: in place of hybrid:, or turn hybrid off."
        name = coaching_prompt(self.system_prompt, self.system_prompts)
        return name and f"has the built-in prompt '{name}', which coaches. Leave the prompt out, or give your own."

    async def check(self, spending: Spending, unassisted: bool = False) -> None:
        turn = Match.start("bargaining", CHECK_GAME, 0).pending("check")
        await self._chat.check(spending, *self._request(self._question(as_unassisted(turn) if unassisted else turn)))

    async def decide(self, game: PendingGame) -> Decision:
        question = self._question(game)
        return question.settled() or await self._ask(question)

    async def repair(self, game: PendingGame, refused: Decision, reason: str) -> Decision:
        return await self._ask(self._question(game), refusal_in_words(refused, reason))

    def describe(self) -> str | None:
        if self._chat.runnable is not None or type(self) is not LangChainNegotiationAgent:
            return None
        model = self._settings()
        first, thinking = [model[key] for key in _SETTINGS[:2]], [model[key] for key in _SETTINGS[2:]]
        advisor, prompts = self.hybrid and AdvisorPolicy().describe(), [*model["prompts"].values()]
        parts = [model["provider"], model["name"], *first, model["address"], prompts, self.message_length, advisor]
        return json.dumps([*parts, *thinking, self.reason_first], sort_keys=True)

    def identity(self) -> Identity:
        own = self.loaded_from or Identity(mark=None if self.describe() else mark_of(self))
        return own._replace(model=self._settings())

    def _settings(self) -> Json:
        spec, is_asked = self._chat.spec, self._chat.runnable is None
        return {
            "provider": spec.provider if is_asked else "runnable",
            "name": spec.model if is_asked else None,
            "address": find_endpoint(spec).url if is_asked else None,
            **{key: getattr(spec, key) for key in _SETTINGS if is_asked},
            **{key: getattr(self, key) for key in ("hybrid", "message_length", "reason_first")},
            "prompts": prompt_texts(self.system_prompt, self.system_prompts),
        }

    def __call__(self, game: PendingGame) -> Action:
        """A legal move for `game` that takes no loss, in time: the model's, or after a failed repair the advisor's.

        Inside a policy that `eval` or `play` is asking, a failure is raised, and they treat it as the model's own.
        """
        return copy.copy(cast(Action, run_blocking(self._take_turn(game)).action))

    async def _take_turn(self, game: PendingGame) -> Decision:
        runner, deadline = PolicyRunner(self), now() + STRATEGY_SHARE * self._turn_seconds
        turn = open_turns.get(game.get("game_id", ""))
        if turn or current_scope().account or is_unassisted(game):
            refused, decisions = turn or (None, [])
            attempt = await runner.attempt(game, copy.deepcopy(game), refused, deadline=deadline)
            if attempt.fault:
                raise ModelFailed(attempt)
            decisions.append(attempt.decision)
            return attempt.decision
        decision, fault, _ = (await runner.attempt_and_repair(game, deadline))[-1]
        if fault is None:
            return decision
        self.fallbacks += 1
        log.warning("The advisor moves for %s, which %s", self.name, one_line(fallback_cause(fault), 600))
        return await stand_in(game, fallback_cause(fault))

    def _question(self, game: PendingGame) -> MoveQuestion:
        if is_unassisted(game) and self.assistance:
            raise UsageError(f"With --unassisted: {self.name} {self.assistance}")
        kind = ChoiceQuestion if self.hybrid else MoveQuestion
        return kind(game, self.message_length, reason_first=self.reason_first)

    def _request(self, question: MoveQuestion, refusal: str = "") -> tuple[str, str, Json | None]:
        """The system prompt, the user's message and the schema."""
        system = prompt_for(question.game, self.system_prompt, self.system_prompts)
        return system, f"{describe_turn(question.game)}\n\n{question.words()}{refusal}", question.schema()

    async def _ask(self, question: MoveQuestion, refusal: str = "") -> Decision:
        return question.read(await self._chat.ask(*self._request(question, refusal)))
