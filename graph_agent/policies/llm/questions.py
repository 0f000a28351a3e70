"""The two things that a model can be asked on a turn: for a move, or to choose among the advisor's."""

import json
import re
from collections.abc import Iterable

from glee_mcp.errors import UsageError
from glee_mcp.games import Action, IllegalMove, Json, PendingGame, expects, mend, menu_of, money
from glee_mcp.text import one_line
from graph_agent.models.errors import PolicyError
from graph_agent.models.parsing import strip_thinking
from graph_agent.models.responses import Reply
from graph_agent.policies.base import Decision, NoMove
from graph_agent.policies.llm.deadlock import held_move
from graph_agent.policies.llm.reply_parser import as_move, promises_amount, read_answer
from graph_agent.policies.llm.turn_prompt import describe_move, quoted
from graph_agent.policies.unassisted import is_unassisted

NO_ANSWER = "The reply held no complete JSON object with the keys that were asked for."
CUT_OFF = "The reply was cut off at its token limit, before the answer was complete."
_REASONING = "first think the move through here. It is private: the opponent never sees it"
_READING = "what you make of the opponent, in one private sentence"
_REASON_KEYS = ("reading", "reasoning", "reason", "thought", "thoughts", "thinking")
_TELLTALE_LENGTH = 24
"""Characters from which a sentence in a message was copied from the private words, and is no stock phrase."""
_REASON_LENGTH = 1000
"""The characters of a move's reason that the journal keeps."""


class MoveQuestion:
    """Asks for a whole move. With `reason_first`, the answer opens with the model's private reasoning."""

    by = "model"

    def __init__(self, game: PendingGame, message_length: int, *, reason_first: bool = False) -> None:
        self.game, self.menu, self.message_length = game, menu_of(game), message_length
        self.reason_first, self.speaks = reason_first, self.menu is not None and self.menu.message != "off"
        self._message_rule = f"what you say to the opponent, in at most {message_length} characters"

    def settled(self) -> Decision | None:
        """The move, where it takes no model call."""
        held = None if is_unassisted(self.game) else held_move(self.game)
        reason = "A deadlock: the last move again, without asking the model."
        return Decision(held, "model", reason, shortcut="deadlock") if held else None

    def words(self) -> str:
        keys = ({"reasoning": _REASONING} if self.reason_first else {}) | expects(self.game)
        if self.menu and self.speaks:
            keys["message"] = f"{self.menu.message}; {self._message_rule}"
        return _asking_for(keys)

    def schema(self) -> Json | None:
        return self._with_words(self.menu.json_schema()) if self.menu else None

    def _with_words(self, schema: Json) -> Json:
        """With the reasoning before its keys and the message after them, where those are asked for."""
        if self.speaks:
            message = {"type": "string", "maxLength": self.message_length, "description": self._message_rule}
            schema["properties"]["message"] = message
            schema["required"] = [*dict.fromkeys([*schema["required"], "message"])]
        if self.reason_first:
            schema["properties"] = {"reasoning": {"type": "string", "description": _REASONING}} | schema["properties"]
            schema["required"] = ["reasoning", *schema["required"]]
        return schema

    def read(self, reply: Reply) -> Decision:
        """A decision whose action is `NoMove` if the reply holds no move. Prose is never taken for a message."""
        if reply.kind == "answer":
            return self._read_answer(reply.text)
        why = CUT_OFF if reply.kind == "unfinished" else f"The provider refused to reply ({reply.detail})."
        return Decision(NoMove(reply.kind), self.by, why)

    def _read_answer(self, text: str) -> Decision:
        keys = list(expects(self.game))
        answer = read_answer(text, [*keys, "action"])
        if answer is None:
            return Decision(NoMove(), "model", NO_ANSWER)
        move = as_move(answer, self.menu, keys)
        amounts = [amount.name for amount in self.menu.amounts] if self.menu else []
        if amounts and promises_amount(answer) and not any(name in move for name in amounts):
            # Where the amount is optional, the rest would be a legal move, and not the one that was meant.
            return Decision(NoMove(), "model", f"That action needs {' and '.join(amounts)}.")
        if isinstance(move.get("message"), str):
            move["message"] = self._fit_to_send(move["message"], [] if is_unassisted(self.game) else _reasons(answer))
        return Decision(move, "model", _reason(answer))

    def _fit_to_send(self, message: str, private: Iterable[str]) -> str:
        """A message without thinking blocks, and without any sentence of the private words."""
        message = strip_thinking(message)
        for words in map(str.strip, private):
            for sentence in re.split(r"(?<=[.!?])\s+|\s*\n\s*", words):
                # Reasoning that was asked for holds the player's value, which a short sentence can give away.
                is_telling = self.reason_first and " " in sentence and (sentence == words or re.search(r"\d", sentence))
                if is_telling or len(sentence) >= _TELLTALE_LENGTH:
                    message = message.replace(sentence, "").replace(sentence.rstrip(".!?"), "")
        return message.strip()


class ChoiceQuestion(MoveQuestion):
    """The numbers are the advisor's, so the model can pick a worse move but not a wrong one."""

    by = "hybrid"

    def __init__(self, game: PendingGame, message_length: int, *, reason_first: bool = False) -> None:
        from glee_mcp.advisor import advise

        super().__init__(game, message_length, reason_first=reason_first)
        try:
            self.advice = advise(game)
        except UsageError as error:
            raise PolicyError(f"has no candidates: {error}") from None
        options = [self.advice, *self.advice["alternatives"]]
        self.options = [option for option in options if option is self.advice or _is_safe(game, option["move"])]

    def settled(self) -> Decision | None:
        if held_move(self.game):
            reason = "A deadlock: the first candidate, without asking the model."
            return Decision(self.advice["move"], "hybrid", reason, shortcut="deadlock")
        if len(self.options) == 1 and not self.speaks:
            return Decision(self.advice["move"], "hybrid", "The only candidate.", shortcut="only_candidate")
        return None

    def words(self) -> str:
        lines = [f"Your advisor, in private: {self.advice['beliefs']} {self.advice['why']}", "Its candidates:"]
        for number, option in enumerate(self.options, 1):
            move = option["move"]
            draft = f"say {quoted(move['message'], self.message_length)}" if move.get("message") else ""
            chance = f", chance of a yes {option['chance']:.0%}" if "chance" in option else ""
            told = ", ".join(filter(None, [describe_move(move), draft])) or "do nothing"
            lines.append(f"{number}. {told} (expected payoff {money(option['expected_payoff'])}{chance})")
        lines.append("Take candidate 1 unless what the opponent says and does gives you a reason for another.")
        keys = {"reasoning": _REASONING} if self.reason_first else {"reading": _READING}
        keys["choice"] = f"a candidate's number, 1 to {len(self.options)}"
        if self.speaks:
            keys["message"] = f"{self._message_rule}; it must fit your choice"
        return "\n".join([*lines, _asking_for(keys)])

    def schema(self) -> Json:
        keys: Json = {} if self.reason_first else {"reading": {"type": "string", "maxLength": self.message_length}}
        keys["choice"] = {"type": "integer", "enum": list(range(1, len(self.options) + 1))}
        return self._with_words({"title": "choice", "type": "object", "properties": keys, "required": list(keys)})

    def _read_answer(self, text: str) -> Decision:
        answer = read_answer(text, ["choice"])
        if answer is None:
            return Decision(NoMove(), "hybrid", NO_ANSWER)
        numbered = {str(number): option for number, option in enumerate(self.options, 1)}
        option = numbered.get(str(answer["choice"]).strip().removesuffix(".0"))
        if option is None:
            return Decision(NoMove(), "hybrid", f"'choice' must be a number from 1 to {len(self.options)}.")
        move, said = option["move"].copy(), answer.get("message")
        private = [*_reasons(answer), self.advice["why"], self.advice["beliefs"]]
        if self.speaks and isinstance(said, str) and (said := self._fit_to_send(said, private)):
            move["message"] = said
        return Decision(move, "hybrid", _reason(answer))


def refusal_in_words(refused: Decision, reason: str) -> str:
    """What follows a question that is asked again."""
    if isinstance(refused.action, NoMove):
        refusal = f"Your last reply was refused. {refused.reason}"
    else:
        refusal = f"Your move {one_line(json.dumps(refused.action, default=str))} was refused. {reason}"
    return f"\n\n{refusal} The opponent saw none of it. Answer again."


def _asking_for(keys: dict[str, str]) -> str:
    return "Answer with one JSON object with these keys:\n" + "\n".join(f"- {key}: {keys[key]}" for key in keys)


def _reason(answer: Json) -> str | None:
    """The model's private reasons, for the journal."""
    return next((one_line(reason, _REASON_LENGTH) for reason in _reasons(answer)), None)


def _reasons(answer: Json) -> list[str]:
    return [str(answer[key]) for key in _REASON_KEYS if answer.get(key)]


def _is_safe(game: PendingGame, move: Action) -> bool:
    try:
        mend(game, move)
    except IllegalMove:
        return False
    return True
