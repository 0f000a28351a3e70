"""`replay`: one match of a run folder, as it was played or as another policy plays it."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import takewhile

from glee_mcp.errors import UsageError
from glee_mcp.games import FAMILIES, GameRecord
from glee_mcp.settings import load_settings
from glee_mcp.text import one_line, redact
from graph_agent.analysis.worst_games import ToldGame, told
from graph_agent.evaluation.again import RecordedPolicy, first_difference, play_again
from graph_agent.evaluation.scores import PROVIDER_REFUSAL, PlayedDraw, Score
from graph_agent.models.usage import Spending
from graph_agent.plumbing.progress import Progress
from graph_agent.plumbing.threads import run_blocking
from graph_agent.policies.base import ModelOptions, Policy
from graph_agent.policies.loading import CommandLineName, load_policy
from graph_agent.report.transcript import Narrator, move_lines, score
from graph_agent.runs.calls_file import read_calls
from graph_agent.runs.csv_rows import ChangedFile
from graph_agent.runs.files import GAMES
from graph_agent.runs.manifest import PolicyRecord
from graph_agent.runs.reader import KeptRun

LISTED_IDS = 4
_VOID = "The model's provider kept refusing, so the game is void."


def show_match(folder: str, match_id: str, role: str | None) -> Iterator[str]:
    """The lines that tell a match, from the side of `role` or else of its first row."""
    run = KeptRun(folder)
    kept = _find_match(run, match_id)
    row = _side(kept, role) or kept.scores[0]
    record = _record(row)
    game, narrator = told(record, row.player, run.plan.house), Narrator(*record.scenario[:2])
    calls = [call for call in read_calls(run.path) if call["match_id"] == row.match_id]
    yield from _heading(row, run.plan.names[row.policy], narrator, game)
    yield from move_lines(narrator, record.moves, calls)
    yield _ending(game, row.percentile, row.outcome == PROVIDER_REFUSAL)


def play_match(
    folder: str, match_id: str, role: str | None, spec: str, model: ModelOptions, opponent: str | None = None
) -> Iterator[str]:
    """The lines that tell how the policy `spec` plays a match, and where that departs from the kept one.

    A folder may come from a stranger, so the only code that is loaded is `spec` and `opponent`.
    """
    load_settings(local=True)
    run, news = KeptRun(folder), Progress(with_status=False)
    plan, kept = run.plan, _find_match(run, match_id)
    if plan.dataset:
        raise UsageError("An imported match had another referee and has no seeds. Leave out --policy to see it.")
    if plan.house is None:
        raise UsageError(f"This glee-mcp lacks the field {plan.field_version}. Leave out --policy to see the match.")
    if opponent and plan.meets_house:
        raise UsageError("A simulated opponent had the other seat, and takes it again. Leave out --opponent.")
    row = _side(kept, role) or _side_of_policy(run, kept, spec)
    record = _record(row)
    before, narrator = told(record, row.player, plan.house), Narrator(*record.scenario[:2])
    with ExitStack() as loaded:
        policy = loaded.enter_context(closing(load_policy(spec, model, in_process=True)))
        policy.on_game_end = None  # a replay is no new game to learn from
        if plan.unassisted and policy.assistance:
            raise UsageError(f"This run was --unassisted: {policy.name} {policy.assistance}")
        other = None if plan.meets_house else _other_side(run, kept, row, opponent, loaded, news)
        run_blocking(policy.check(Spending(), plan.unassisted))
        game, calls = play_again(plan, kept, row.player, policy, other, news)
    now = game.record()
    difference = first_difference(record.moves, now.moves)
    was = plan.names[row.policy]
    yield from _heading(row, was if was == policy.name else f"{policy.name}, in the place of {was},", narrator, before)
    yield from move_lines(narrator, now.moves, calls, difference)
    if game.match.over:
        void = game.ended_by_refusal()
        yield _ending(told(now, row.player, None), None if void else game.percentile(row.player), void)
    elif difference:
        yield "The game stops here, since the other side's recorded moves answered another move."
    else:
        yield "The game stops here, where the other side failed to move."
    if difference and difference[1].player != row.player:
        yield "The other side was the first to move otherwise, so it has changed, and the two results do not compare."
    if difference:
        yield f"Before: {_ending(before | {'hidden': ''}, row.percentile, row.outcome == PROVIDER_REFUSAL)}"
    else:
        yield "No move differs from the kept match."


def _find_match(run: KeptRun, text: str) -> PlayedDraw:
    """By its id, by a side's `game_id`, or by a part of its id that no other has."""
    text, nearest = text.strip(), (-1, "")
    found: tuple[dict[str, None], ...] = {}, {}, {}
    for row in (each.row for each in run.rows()):
        fits = text in (row.match_id, row.game_id), row.match_id.startswith(f"{text}-"), text in row.match_id
        if any(fits) and len(ids := found[fits.index(True)]) <= LISTED_IDS:
            ids[row.match_id] = None
        if (alike := sum(takewhile(bool, map(str.__eq__, text, row.match_id)))) > nearest[0]:
            nearest = alike, row.match_id
    best = list(next(filter(None, found), ()))
    if not best:
        hint = f"Take an id from {GAMES}, such as {nearest[1]}." if nearest[1] else "It has none yet."
        raise UsageError(f"{run.path} has no match '{one_line(text, 60)}'. {hint}")
    if best[1:]:
        listed = ", ".join(best[:LISTED_IDS]) + (" and more" if best[LISTED_IDS:] else "")
        raise UsageError(f"'{one_line(text, 60)}' fits several matches: {listed}. Give a whole id.")
    rows = sorted((each for each in run.rows() if each.row.match_id == best[0]), key=lambda each: each.number)
    kept = run.match(rows, run.moves(best)[best[0]])
    if not run.plan.dataset and len(rows) != (1 if run.plan.meets_house else 2):
        raise ChangedFile(run.path / GAMES, f"it has {len(rows)} of the rows of {best[0]}")
    return kept


def _side(kept: PlayedDraw, role: str | None) -> Score | None:
    if role is None:
        return None
    roles = {FAMILIES[kept.draw.family].role(row.player): row for row in kept.scores}
    if found := (roles | {row.player: row for row in kept.scores}).get(role.strip().lower()):
        return found
    raise UsageError(f"No policy had the role '{one_line(role, 40)}' in this match. Choose from: {', '.join(roles)}.")


def _side_of_policy(run: KeptRun, kept: PlayedDraw, spec: str) -> Score:
    """The side under test; in a round robin, the one that this policy had."""
    if not run.plan.round_robin:
        return kept.scores[0]
    own = [row for row in kept.scores if run.manifest.policies[row.policy].spec == spec]
    if len(own) == 1:
        return own[0]
    family = FAMILIES[kept.draw.family]
    sides = " or ".join(f"--role {family.role(row.player)} for {run.plan.names[row.policy]}'s" for row in kept.scores)
    raise UsageError(f"Both sides of this match were policies. Choose the seat: {sides}.")


def _other_side(
    run: KeptRun, kept: PlayedDraw, own: Score, spec: str | None, loaded: ExitStack, news: Progress
) -> Policy:
    """The policy that had the other seat, if it is ours or `spec`, free of charge and unchanged; or else its moves."""
    row = next(row for row in kept.scores if row is not own)
    name, record = run.plan.names[row.policy], run.manifest.policies[row.policy]
    if record.spec in ("advisor", "random"):
        spec = spec or record.spec
    policy = loaded.enter_context(closing(load_policy(CommandLineName(spec)))) if spec else None
    why: str | None
    if (policy or record).kind == "model":
        why = "it is a model, whose calls may cost money"
    elif (policy or record).learns:
        why = "it learns, and would now start afresh"
    elif policy is None:
        typed = record.spec if re.fullmatch(r"\w[\w/.-]*\.py(:\w+)?", record.spec or "") else "FILE.py:NAME"
        why = f"no code runs that you have not named. If you trust its code, add --opponent {typed}"
    elif not (why := PolicyRecord.of(policy, spec).changes_since(record)):
        news.say(f"The other side is {name}, loaded again.")
        return policy
    news.say(f"The other side repeats the recorded moves of {name} while they apply, since {why}.")
    # Two functions that were handed over in Python shared one process, and so one seed.
    had_own_process = record.spec or run.manifest.policies[own.policy].spec
    return RecordedPolicy(
        _record(row).moves, row.player, bool(had_own_process) and record.kind in ("function", "async")
    )


def _record(score: Score) -> GameRecord:
    assert score.record
    return score.record


def _heading(row: Score, name: str, narrator: Narrator, game: ToldGame) -> Iterator[str]:
    role = FAMILIES[_record(row).scenario.family].role(row.player)
    yield one_line(redact(f"{row.match_id}: {name} as {role} against {row.opponent}"))
    yield f" {one_line(narrator.settings(), 600)}"
    if game["character"]:
        yield f" The opponent: {game['character']}"


def _ending(game: ToldGame, percentile: float | None, void: bool) -> str:
    return one_line(f"{_VOID if void else game['ending']} {game['hidden']} {score(percentile)}", 1000)
