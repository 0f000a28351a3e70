"""One match of a run folder, and how it ended in words."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from glee_mcp.arena.house import FIELDS, Opponent
from glee_mcp.games import FAMILIES, OTHER, IllegalMove, Match, ending
from graph_agent.analysis.worst_games import Replay, ReplayStep, replay_of
from graph_agent.evaluation.plan import GameRow, Move, Plan
from graph_agent.evaluation.scenarios import Scenario
from graph_agent.runs.csv_rows import ChangedFile
from graph_agent.runs.manifest import MOVES


@dataclass(frozen=True)
class KeptMatch:
    """A match's rows and moves. `scenario` has the configuration that it was played in."""

    folder: Path
    plan: Plan
    scenario: Scenario
    rows: Sequence[GameRow]
    moves: Sequence[Move]

    @property
    def meets_house(self) -> bool:
        return not (self.plan.dataset or self.plan.round_robin or self.plan.has_rival)

    def replay(self, row: GameRow) -> Replay:
        """The match from the side of one of its rows."""
        if self.plan.dataset:
            return self._imported_replay(row)
        return replay_of(self._refereed(row), row.player, self._house_opponent(row))

    def _refereed(self, row: GameRow) -> Match:
        match = Match.start(self.scenario.family, self.scenario.config, self.scenario.chance_seed)
        with suppress(IllegalMove):
            for move in self.moves:
                if not move.fault:
                    match.play(move.action)
            if self.moves and self.moves[-1].fault and not match.over:
                match.forfeit("invalid_moves_exceeded" if self.moves[-1].fault == "illegal" else "timeout")
            if match.over and math.isclose(match.payoff(row.player), row.payoff, rel_tol=1e-6, abs_tol=0.02):
                return match
        raise ChangedFile(self.folder / MOVES, f"the moves of {row.match_id} do not lead to its result")

    def _house_opponent(self, row: GameRow) -> Opponent | None:
        house, scenario = FIELDS.get(self.plan.field), self.scenario
        if not (self.meets_house and house and house.version == self.plan.field_version):
            return None
        seat = scenario.family, OTHER[row.player], scenario.config
        return house.opponent(*seat, scenario.opponent_seed, scenario.opponent_kind)

    def _imported_replay(self, row: GameRow) -> Replay:
        """Without our referee, who may refuse what another's allowed."""
        if not self.moves:
            raise ChangedFile(self.folder / MOVES, f"moves of {row.match_id} are missing")
        family, steps = FAMILIES[self.scenario.family], []
        for move in self.moves:
            steps.append(ReplayStep(round=move.round, role=family.role(move.player), move=move.action))
            if move.quality and move.player == "player_1":
                steps[-1]["quality"] = move.quality
        payoffs = {f"{row.player}_payoff": row.payoff, f"{OTHER[row.player]}_payoff": row.opponent_payoff}
        result = {"outcome": row.outcome, "agreed_round": row.rounds, **payoffs}
        return {"character": None, "moves": steps, "ending": ending(family.name, row.player, result), "hidden": ""}
