"""The model player."""

import asyncio
import json
import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from glee_mcp.errors import GleeError, UsageError
from glee_mcp.games import MAX_MESSAGE_LENGTH, Action, IllegalMove, Json, mend
from glee_mcp.settings import LIVE_TURN_SECONDS, Sources, parse_seconds
from glee_mcp.text import one_line
from graph_agent.models import Chat, ModelSpec
from graph_agent.models.spec import check_range
from graph_agent.policies.base import Decision, Policy, without_loss_hint
from graph_agent.policies.llm.instructions import PromptTable, check_table, prompt_for
from graph_agent.policies.llm.questions import ChoiceQuestion, MoveQuestion, NoMove
from graph_agent.policies.llm.telling import tell
from graph_agent.prompts import SYSTEM_PROMPT_GENERIC
from graph_agent.usage import Spending, Usage

log = logging.getLogger(__name__)

ANSWER_SHARE = 0.5
"""Of the turn's clock, for one answer. Silence must show as the provider's failure before a caller gives up."""
STRATEGY_SHARE = 0.6
"""Of the turn's clock, for a whole move under `glee-sdk`, where the turn may have waited for a free worker."""


class LangChainNegotiationAgent(Policy):
    """A language model that plays any family. Constructing it loads and contacts nothing.

    Hand it to `graph_agent.run` or `evaluate`, or call it with a pending game, as `glee-sdk` calls a strategy.
    `runnable` takes `{"system": ..., "user": ...}`, returns the model's text, and replaces provider and model.
    """

    def __init__(
        self,
        agent_id: str = "llm",
        system_prompt: str | None = SYSTEM_PROMPT_GENERIC,
        provider: str = "openai",
        model: str = "gpt-4o-mini",
        temperature: float | None = 0.4,
        api_key: str | None = None,
        runnable: Any = None,
        base_url: str | None = None,
        *,
        system_prompts: PromptTable | None = None,
        hybrid: bool = False,
        api_key_env: str | None = None,
        max_tokens: int | None = None,
        message_length: int = 400,
        timeout: float | None = None,
        input_price: float | None = None,
        output_price: float | None = None,
    ) -> None:
        if not isinstance(agent_id, str) or not agent_id.strip() or not agent_id.isprintable():
            raise UsageError("agent_id must be a name of printable characters.")
        if not isinstance(system_prompt, str | None):
            raise UsageError("system_prompt must be text. Prompts by family and role go in system_prompts.")
        if runnable is not None and not callable(runnable) and not hasattr(runnable, "invoke"):
            raise UsageError('runnable must be a LangChain runnable or a function, taking {"system", "user"}.')
        check_table(system_prompts or {})
        check_range("message_length", message_length, 1, MAX_MESSAGE_LENGTH, whole=True)
        self.name = self.agent_id = agent_id
        self.system_prompt = SYSTEM_PROMPT_GENERIC if system_prompt is None else system_prompt
        self.system_prompts = system_prompts or {}
        self.provider, self.model, self.temperature, self.base_url = provider, model, temperature, base_url
        self.hybrid, self.message_length = hybrid, message_length
        self.fallbacks = 0
        """The turns on which the advisor moved while this was called as a plain strategy."""
        self._turn_seconds = Sources().parsed("GLEE_TURN_SECONDS", parse_seconds, LIVE_TURN_SECONDS)
        spec = ModelSpec(
            provider=provider,
            model=model,
            temperature=temperature,
            api_key=api_key,
            base_url=base_url,
            max_tokens=max_tokens,
            api_key_env=api_key_env,
            timeout=ANSWER_SHARE * self._turn_seconds if timeout is None else timeout,
            input_price=input_price,
            output_price=output_price,
        )
        self._chat = Chat(spec, runnable)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.agent_id}: {self._chat}>"

    @property
    def usage(self) -> Usage:  # type: ignore[override]
        return self._chat.usage

    async def check(self, spending: Spending) -> None:
        await self._chat.check(spending)

    async def decide(self, game: Json) -> Decision:
        question = self._question(game)
        return question.settled() or await self._ask(game, question, "")

    async def repair(self, game: Json, refused: Decision, reason: str) -> Decision:
        if isinstance(refused.action, NoMove):
            refusal = f"Your last reply was refused. {refused.reason}"
        else:
            move = one_line(json.dumps(refused.action, default=str))
            refusal = f"Your move {move} was refused. {without_loss_hint(reason)}"
        return await self._ask(game, self._question(game), f"\n\n{refusal} The opponent saw none of it. Answer again.")

    def __call__(self, game: Json) -> Action:
        """A legal move that takes no loss, in time: the model's, or after a refusal and a repair the advisor's."""
        # On a thread of its own, since the caller's may already run an event loop, as in a notebook.
        with ThreadPoolExecutor(1) as pool:
            attempt = pool.submit(asyncio.run, self._legal_move(game))
            try:
                return attempt.result()
            except (GleeError, IllegalMove, TimeoutError) as error:
                cause = one_line(without_loss_hint(str(error))) or "Its time ran out."
        from glee_mcp.advisor import strategy

        self.fallbacks += 1
        log.warning("The advisor moves for %s. %s", self.name, cause)
        return strategy(game)

    async def _legal_move(self, game: Json) -> Action:
        async with asyncio.timeout(STRATEGY_SHARE * self._turn_seconds):
            decision = await self.decide(game)
            try:
                return mend(game, decision.action, drop_extras=True).action
            except IllegalMove as refusal:
                decision = await self.repair(game, decision, str(refusal))
            return mend(game, decision.action, drop_extras=True).action

    def _question(self, game: Json) -> MoveQuestion:
        return (ChoiceQuestion if self.hybrid else MoveQuestion)(game, self.message_length)

    async def _ask(self, game: Json, question: MoveQuestion, refusal: str) -> Decision:
        system = prompt_for(game, self.system_prompt, self.system_prompts)
        reply = await self._chat.ask(system, f"{tell(game)}\n\n{question.words()}{refusal}", question.schema())
        return replace(question.read(reply.text), usage=reply.usage)
