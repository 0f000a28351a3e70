"""Every model call of a run: answered from the store if it was made before, or else budgeted, made and stored."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from glee_mcp.errors import GleeError, UsageError
from graph_agent.models import Chat, Reply
from graph_agent.models.chat import RequestFailed
from graph_agent.policies import ProviderError
from graph_agent.training.client import Question, metered_by
from graph_agent.training.config import BaseConfig
from graph_agent.training.run.progress import Progress
from graph_agent.training.run.store import RunStore, fingerprint
from graph_agent.usage import Spending, Usage

PAUSE_SHARES = (0.02, 0.08, 0.2)
"""The waits for a busy provider, as shares of the model's timeout: by default they outlast a limit per minute."""


class Halt(BaseException):
    """Ends the work in hand. Not an Exception, which gepa or a plugin would catch and take for bad play."""


class Interrupted(Halt):
    pass


class OverBudget(Halt):
    pass


class Failed(Halt):
    def __init__(self, error: Exception) -> None:
        self.error = error


@contextmanager
def halting() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise Failed(error) from error


class Ledger:
    def __init__(self, store: RunStore, config: BaseConfig, stopping: threading.Event, progress: Progress) -> None:
        self._store, self._config, self._stopping, self._progress = store, config, stopping, progress
        self._lock = threading.Lock()
        self._in_flight = 0
        self.spent = sum(store.usage().values(), Usage())
        self.reserve = Usage()
        """The part of the budget that is kept for later."""

    def stop(self) -> None:
        self._stopping.set()

    def check_stop(self) -> None:
        if self._stopping.is_set():
            raise Interrupted

    @contextmanager
    def scope(self, phase: str, name: str) -> Iterator[None]:
        """One piece of work. When it is done again, its n-th asking of a question gets the n-th stored reply."""
        asked: Counter[str] = Counter()
        halts: list[Halt] = []

        def meter(chat: Chat, question: Question) -> Reply:
            digest = fingerprint(name, *question)
            with self._lock:
                asked[digest] += 1
                key = f"{digest}/{asked[digest]}"
            try:
                with halting():
                    return self._store.reply(key) or self._ask(chat, question, key, phase)
            except Halt as halt:
                halts.append(halt)
                raise

        self.check_stop()
        try:
            with metered_by(meter):
                yield
        except Exception:
            if not halts:
                raise
        if halts:  # it ended only a plugin's own thread, so what the plugin did next is no true result
            raise halts[0]

    def _ask(self, chat: Chat, question: Question, key: str, phase: str) -> Reply:
        pauses = [share * chat.spec.timeout for share in PAUSE_SHARES]
        while True:
            try:
                reply = self._request(chat, question, key, phase)
                break
            except GleeError as error:
                said = f"The {question.role}'s model: {error}"
                kind = error.failure.kind if isinstance(error, RequestFailed) and error.failure else None
                if kind == "request" and question.role == "critic":
                    said += ' If the episode is too long for it, lower "max_episode_chars".'
                if kind != "busy" or not pauses:
                    raise type(error)(said) from None
            self._progress.say(f"{said} Waiting {pauses[0]:.0f} s.")
            self._stopping.wait(pauses.pop(0))
        if self._config.max_cost is not None and reply.usage.cost is None:
            raise UsageError(
                f'The {question.role}\'s model {chat} has no known price, so "max_cost" could never stop it. '
                'Give it an "input_price" and an "output_price", or use "token_budget".'
            )
        self._progress.beat(self.spent)
        return reply

    def _request(self, chat: Chat, question: Question, key: str, phase: str) -> Reply:
        self._admit()
        text, usage = None, Usage()
        try:
            reply = chat.ask_sync(question.system, question.user, question.schema)
            text, usage = reply.text, reply.usage
            return reply
        except ProviderError as error:
            usage = error.usage or usage
            raise
        finally:
            with self._lock:
                self._in_flight -= 1
                self.spent += usage
            self._store.add_call(key, phase, question.role, text, usage)

    def _admit(self) -> None:
        self.check_stop()
        config = self._config
        with self._lock:
            committed = self.spent + self.reserve
            if config.max_calls is not None and committed.calls + self._in_flight >= config.max_calls:
                raise OverBudget(f"the budget of {config.max_calls:,} model calls is spent")
            if reached := Spending(config.max_cost, config.token_budget).reached(committed):
                raise OverBudget(reached)
            self._in_flight += 1
