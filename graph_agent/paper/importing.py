"""`import`: from a copy of the GLEE paper's dataset to a run folder."""

import pickle
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from glee_mcp.arena.house import FIELDS
from glee_mcp.errors import UsageError
from glee_mcp.games import PLATFORM_FAMILIES, PLAYERS, GameRecord, Match, Move, Scenario
from glee_mcp.text import one_line
from graph_agent.analysis.summary import summarise
from graph_agent.analysis.tally import Tally
from graph_agent.evaluation.draws import Draw
from graph_agent.evaluation.plan import Plan
from graph_agent.evaluation.scores import MYOPIC, PlayedDraw, Score
from graph_agent.models.usage import Usage
from graph_agent.paper.config import EXTRA_KEYS, PaperConfig, parse_config
from graph_agent.paper.folders import CONFIG, MOVES, BadGame, game_folders, game_text
from graph_agent.paper.game import replayed
from graph_agent.plumbing.progress import Progress
from graph_agent.report.page import render
from graph_agent.runs.files import full_path
from graph_agent.runs.manifest import Manifest
from graph_agent.runs.writer import RunWriter, in_batches

DATASET = "the GLEE paper's dataset"
FIELD = FIELDS["house"]


@dataclass
class DatasetReader:
    """Reads the games under `data`, and counts what it has read so far."""

    data: Path
    games: Counter[str] = field(default_factory=Counter)
    """By family."""
    myopic: int = 0
    places: dict[str, int] = field(default_factory=dict)
    """Each policy's, by its name."""
    skipped: list[tuple[str, str]] = field(default_factory=list)
    """Each folder that gave no game, with the reason."""

    def results(self) -> Iterator[PlayedDraw]:
        ids: set[str] = set()
        for folder in game_folders(self.data, lambda error: self._skip(Path(error.filename), error.strerror)):
            try:
                if (match_id := one_line(folder.name)) in ids:
                    raise BadGame("a game with this id was imported from another folder")
                paper = parse_config(game_text(folder, CONFIG))
                match = replayed(paper, game_text(folder, MOVES))
            except BadGame as reason:
                self._skip(folder, reason)
            else:
                yield self._result(len(ids), match_id, paper, match)
                ids.add(match_id)

    def plan(self) -> Plan:
        return Plan(
            names=tuple(self.places),
            families=tuple(family for family in PLATFORM_FAMILIES if self.games[family]),
            games=max(self.games.values()),
            field=FIELD.name,
            field_version=FIELD.version,
            round_robin=False,
            seed=0,
            turn_seconds=0,
            keeps_moves=True,
            dataset=DATASET,
        )

    def _skip(self, folder: Path, reason: object) -> None:
        self.skipped.append((folder.relative_to(self.data.parent).as_posix(), one_line(reason, 1000)))

    def _result(self, position: int, match_id: str, paper: PaperConfig, match: Match) -> PlayedDraw:
        family, config = paper.family, paper.config
        is_myopic = config.get(MYOPIC, False)  # the field has no such buyer to rank against
        draw = Draw(0, self.games[family], [Scenario(family, config, PLAYERS[0])])
        record, scores = GameRecord(draw.scenario, _moves(paper, match), match.state["result"]), []
        for player, name, opponent in zip(PLAYERS, paper.policies, paper.policies[::-1], strict=True):
            policy = self.places.setdefault(name, len(self.places))
            percentile = None if is_myopic else FIELD.percentile(family, config, player, match.payoff(player))
            seat = policy, f"{match_id}-{player}", player, opponent
            scores.append(Score.of(match, *seat, percentile, record=record, match_id=match_id))
        self.games[family] += 1
        self.myopic += is_myopic
        return PlayedDraw(position, draw, scores)


def import_dataset(data: str, out: str, progress: Progress) -> DatasetReader:
    """Write the games in or under the folder `data` as the run folder `out`, and return the counts."""
    path = full_path(data).resolve()
    if not data or not path.is_dir():
        why = "is a file. Unpack it if it is an archive, and name" if path.is_file() else "is no folder. Name"
        raise UsageError(f"'{data}' {why} your copy of the GLEE repository, its Data folder, or a folder in that.")
    reader = DatasetReader(path)
    with RunWriter(out) as writer:
        if writer.earlier and not writer.earlier.plan.dataset:  # a killed import has nothing to resume
            raise writer.taken("an unfinished run. Finish it with the command that began it")
        # The plan names every policy, and is written before any game. So the games wait in a file, not in memory.
        with writer.writing(), tempfile.TemporaryFile(dir=writer.path) as waiting:
            for result in _counted(reader.results(), progress, "Games read", None):
                pickle.dump(result, waiting)
            if not (total := reader.games.total()):
                raise _no_game(data, reader)
            waiting.seek(0)
            tally = Tally(plan := reader.plan())
            writer.begin(Manifest(plan), EXTRA_KEYS)
            results = _counted((pickle.load(waiting) for _ in range(total)), progress, "Games written", total)
            for batch in in_batches(results):
                writer.add(batch)
                for result in batch:
                    tally.add(result)
        writer.write_skipped(reader.skipped)
        summary = summarise(tally, [Usage()] * len(plan.names), None)
        writer.finish(summary, render(summary))
    return reader


def _moves(paper: PaperConfig, match: Match) -> list[Move]:
    by = {player: "human" if name == "human" else "model" for player, name in zip(PLAYERS, paper.policies, strict=True)}
    return [Move(*move[:3], by[move.player], move.quality) for move in match.moves()]


def _counted(results: Iterable[PlayedDraw], progress: Progress, work: str, total: int | None) -> Iterator[PlayedDraw]:
    progress.begin(work, total)
    for result in results:
        yield result
        progress.advance()
        progress.show_status()


def _no_game(data: str, reader: DatasetReader) -> UsageError:
    if not reader.skipped:
        return UsageError(f"{data} has no folder with a {CONFIG} and a {MOVES}. Name the dataset's Data folder.")
    folder, reason = reader.skipped[0]
    return UsageError(
        f"No game in {data} can be imported ({len(reader.skipped):,} skipped). In {one_line(folder)}, "
        f"{reason.rstrip('.')}. Name an unchanged copy of the dataset's Data folder."
    )
