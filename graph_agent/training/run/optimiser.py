"""The optimiser merges the critic's advice across episodes, and rewrites a policy by it."""

import json
import re
from collections.abc import Mapping, Sequence

from graph_agent.training.client import LLMClient

MAX_POLICY_CHARS = 20_000
"""About 5,000 tokens, paid at every move. A longer rewrite has run away, unless the policy was as long before."""

_MERGE = (
    "You merge advice. A critic read several episodes and advised one agent, or one team, after each. Reply with at "
    "most five short, general points: keep what recurs or cost the most reward, settle contradictions, and drop "
    "what fits only one task."
)
_REWRITE = (
    "You rewrite the policy of one agent, which is its system prompt. Work the advice into it, keep what the advice "
    "does not touch, such as rules and the form of replies, and put in no answer to a single task. Do not repeat a "
    "rewrite that failed. Reply with the whole new policy and nothing else."
)


class Optimiser:
    def __init__(self, client: LLMClient, description: str) -> None:
        self._client, self._description = client, description

    def merge(self, name: str, verdicts: Sequence[Mapping[str, object]]) -> str:
        """Return the advice in a few points, or as it was given if the reply is empty, cut off or refused."""
        unmerged = "\n".join(dict.fromkeys(str(verdict["advice"] or verdict["reason"]) for verdict in verdicts))
        if len(verdicts) == 1:
            return unmerged
        said = [("verdict", json.dumps(verdict, ensure_ascii=False)) for verdict in verdicts]
        return self._ask(_MERGE, said, f"The merged advice for {name}:") or unmerged

    def rewrite(self, agent: str, policy: str, advice: str, failed: Sequence[str]) -> str | None:
        """Return the new policy; None if the reply is empty, cut off, refused, far too long or the same as before."""
        parts = [*(("failed_rewrite", text) for text in failed), ("policy", policy), ("advice", advice)]
        text = self._ask(_REWRITE, parts, f"The new policy of {agent}:")
        if wrapped := re.fullmatch(r"(?:[^\n]*:\s*)?(?:```[\w-]*\n(.*)```|<(\w*policy)>(.*)</\2>)", text, re.DOTALL):
            text = (wrapped[1] or wrapped[3] or "").strip()
        return text if text != policy.strip() and 0 < len(text) <= max(MAX_POLICY_CHARS, 2 * len(policy)) else None

    def _ask(self, system: str, parts: Sequence[tuple[str, str]], closing: str) -> str:
        # Not as JSON, which a model answers with JSON. No part can close its own tag.
        parts = [("environment", self._description), *parts]
        tagged = [f"<{tag}>\n{text.replace(f'</{tag}>', f'[/{tag}]')}\n</{tag}>" for tag, text in parts if text]
        reply = self._client.chat(system, "\n".join([*tagged, closing]))
        return reply.encode(errors="replace").decode().strip()  # half a surrogate pair fits in no file
