"""What a run will have cost at its end, from the draws that it has begun."""

from collections import defaultdict

from glee_mcp.games import Json
from graph_agent.evaluation.plan import Plan
from graph_agent.models.usage import Usage

GROWTH = 2.5
"""A draw in play may outlast all others, so its mean includes one that ends at this many times its cost so far."""


class CostProjection:
    """Short games end first, so a draw in play counts too: as the mean of those that have cost more than it has."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._seen = Usage()
        self._weights: dict[int, float] = defaultdict(float)
        """By position, for each draw that was begun since this start: dollars, or tokens where the price is unknown."""
        self._finished: set[int] = set()

    def add_call(self, call: Json) -> None:
        usage = Usage(1, call["input_tokens"], call["output_tokens"], call["cost"])
        self._seen += usage
        self._weights[self._plan.position_of(call["family"], call["game"])] += usage.cost or usage.tokens / 1e6

    def add_draw(self, position: int) -> None:
        self._weights.setdefault(position, 0)
        self._finished.add(position)

    def still_to_pay(self, unfinished: int) -> Usage | None:
        """For so many `unfinished` draws. None until a draw of each family is finished."""
        families = len(self._plan.families)
        not_begun = unfinished - (len(self._weights) - len(self._finished))
        so_far, whole = sum(self._weights.values()), 0.0
        for family in range(families):
            draws = [
                (weight, at not in self._finished) for at, weight in self._weights.items() if at % families == family
            ]
            if not so_far or all(is_open for _, is_open in draws):
                return None
            total = 0.0
            for dearer, (weight, is_open) in enumerate(sorted(draws, reverse=True)):
                total += (total + GROWTH * weight) / (dearer + 1) if is_open else weight
            whole += total * (1 + not_begun / families / len(draws))
        return self._seen * (whole / so_far - 1)
