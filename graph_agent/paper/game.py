"""A game's `game.csv`, played again by our rules, which give its outcome and payoffs."""

import csv
import io
import math
from collections.abc import Sequence
from typing import NamedTuple, cast

from glee_mcp.games import Action, Json, Match
from glee_mcp.text import one_line
from graph_agent.paper.config import PaperConfig
from graph_agent.paper.folders import LLM_SET, MOVES, BadGame
from graph_agent.runs.csv_rows import LONGEST_CELL

FIRST_OPEN_LIMIT = 25
"""Where the models' open-horizon games were cut off. Later commits write 99 in the same games' configurations."""
_UNUSED = ("", "None")
_MYOPIC_BUYER = "the buyer"
_YES_OR_NO = {"yes": "yes", "no": "no"}
_QUALITIES = {"high-quality": "high", "low-quality": "low"}
_AMOUNTS = {"bargaining": ("alice_gain", "bob_gain"), "negotiation": ("product_price",)}
_DECISIONS = {
    "bargaining": {"accept": "accept", "reject": "reject"},
    "negotiation": {"acceptoffer": "AcceptOffer", "rejectoffer": "RejectOffer"}
    | dict.fromkeys(("selltojhon", "buyfromjhon", "dealwithjhon"), "WalkAway"),
}
"""Ours for each of the paper's, in lower case. A trade with the outsider Jhon gains nothing."""
_REJECTIONS = ("reject", "RejectOffer")
_LARGEST_AMOUNT = 1e100
"""A deal's price beyond this would overflow the sums of squares behind an interval."""


class _Row(NamedTuple):
    """A row of `game.csv`. `number` counts the header as 1."""

    number: int
    cells: dict[str, str]

    def error(self, column: str, wanted: str) -> BadGame:
        found = one_line(self.cells.get(column, ""), 40)
        return BadGame(f"row {self.number} of {MOVES} has '{found}' as its {column}, where {wanted} belongs")

    def amount(self, column: str) -> float:
        try:
            if math.isfinite(value := float(self.cells.get(column, ""))):
                return value
        except ValueError:
            pass
        raise self.error(column, "a number")

    def choice(self, column: str, choices: dict[str, str]) -> str:
        if chosen := choices.get(self.cells.get(column, "").strip().lower()):
            return chosen
        raise self.error(column, " or ".join(choices))

    def expect(self, round_number: int, *names: str) -> None:
        if self.amount("round") != round_number:
            raise self.error("round", str(round_number))
        if self.cells.get("player", "").strip() not in names:
            raise self.error("player", one_line(names[0], 40))


def replayed(paper: PaperConfig, text: str) -> Match:
    """The finished game that a `game.csv` records. Its moves skip our menus, whose limits the paper did not have."""
    rows = _rows(text)
    return _persuasion(paper, rows) if paper.family == "persuasion" else _offers(paper, rows)


def _rows(text: str) -> list[_Row]:
    csv.field_size_limit(LONGEST_CELL)
    try:
        read = enumerate(csv.reader(io.StringIO(text), strict=True), 1)
        lines = [(number, cells) for number, cells in read if any(map(str.strip, cells))]
    except csv.Error as error:
        raise BadGame(f"{MOVES} is no CSV with commas ({error})") from None
    if len(lines) < 2:
        raise BadGame(f"{MOVES} has no moves")
    header = [name.strip().lower() for name in lines[0][1]]
    if missing := [name for name in ("player", "round", "decision") if header.count(name) != 1]:
        raise BadGame(f"the first line of {MOVES} must name the column {missing[0]} once, between commas")
    if overfull := [number for number, cells in lines if any(cells[len(header) :])]:
        raise BadGame(f"row {overfull[0]} of {MOVES} has more cells than there are columns")
    return [_Row(number, dict(zip(header, cells, strict=False))) for number, cells in lines[1:]]


def _offers(paper: PaperConfig, rows: Sequence[_Row]) -> Match:
    """Bargaining or negotiation: a round is an offer's row and a decision's."""
    family, offers, decisions = paper.family, list[Json](), list[str]()
    for place, row in enumerate(rows):
        round_index, is_decision = divmod(place, 2)
        if decisions and decisions[-1] not in _REJECTIONS:
            raise BadGame(f"row {row.number} of {MOVES} comes after the game's end")
        row.expect(round_index + 1, paper.public_names[(round_index + is_decision) % 2])
        if is_decision:  # any message in this row was never delivered
            decisions.append(row.choice("decision", _DECISIONS[family]))
        else:
            message = row.cells.get("message", "") if paper.config["messages_allowed"] else ""
            offers.append({key: row.amount(key) for key in _AMOUNTS[family]} | {"message": message})
    _check_ending(paper, len(offers), decisions)
    if family == "negotiation":
        _check_kept_by_paper(paper, rows)
    match = Match.start(family, paper.config | {"max_rounds": len(offers)}, 0)
    for offer, decision, counteroffer in zip(offers, decisions, [*offers[1:], {}], strict=True):
        if match.state["phase"] == "offer":
            _apply(match, offer)
        _apply(match, {"decision": decision, **counteroffer})  # only a negotiation's rejection reads the counteroffer
    if match.state["result"]["outcome"] == "agreement":
        _check_deal(paper, offers[-1], rows[-2])
    return match


def _check_ending(paper: PaperConfig, rounds: int, decisions: Sequence[str]) -> None:
    is_open = not paper.config["horizon_known"]
    if rounds > paper.rounds and not is_open:
        raise BadGame(f"{MOVES} has {rounds} rounds, and max_rounds is {paper.rounds}")
    is_cut_off = rounds >= paper.rounds or (is_open and paper.config["set"] == LLM_SET and rounds == FIRST_OPEN_LIMIT)
    if len(decisions) < rounds or (decisions[-1] in _REJECTIONS and not is_cut_off):
        raise BadGame(f"{MOVES} stops in round {rounds}, before the game's end")


def _check_kept_by_paper(paper: PaperConfig, rows: Sequence[_Row]) -> None:
    """The paper's analysis counts filled cells, and so drops a negotiation in which replies had keys to spare."""
    messages, decisions = (
        sum(row.cells.get(key, "") not in _UNUSED for row in rows) for key in ("message", "decision")
    )
    if messages > decisions:
        raise BadGame("the paper's analysis discards it, for more messages than decisions")
    if decisions > len(rows) / 2 and paper.config["set"] == LLM_SET:
        raise BadGame("the paper's analysis discards it, for more decisions than rounds")


def _check_deal(paper: PaperConfig, offer: Json, row: _Row) -> None:
    if paper.family == "negotiation":
        if abs(offer["product_price"]) > _LARGEST_AMOUNT:
            raise row.error("product_price", "a price that can be averaged")
        return
    gains, pot = (offer["alice_gain"], offer["bob_gain"]), paper.config["money_to_divide"]
    if min(gains) < 0 or not math.isclose(sum(gains), pot, rel_tol=1e-6):
        raise BadGame(f"the accepted gains in row {row.number} of {MOVES} are no split of money_to_divide")


def _persuasion(paper: PaperConfig, rows: Sequence[_Row]) -> Match:
    """A round is the rows of Nature, the seller and the buyer."""
    config, (seller, buyer) = paper.config, paper.public_names
    if len(rows) != 3 * paper.rounds:
        raise BadGame(f"{MOVES} has {len(rows)} rows, and {paper.rounds} rounds take {3 * paper.rounds}")
    qualities, moves = [], []
    for number, (nature, pitch, purchase) in enumerate(zip(rows[::3], rows[1::3], rows[2::3], strict=True), 1):
        nature.expect(number, "Nature")
        pitch.expect(number, seller)
        purchase.expect(number, buyer, _MYOPIC_BUYER)
        qualities.append(nature.choice("round_quality", _QUALITIES))
        worth = config["v" if qualities[-1] == "high" else "u"]
        if not math.isclose(nature.amount("product_worth"), worth, abs_tol=0.01):
            raise nature.error("product_worth", str(worth))
        if config["seller_message_type"] == "binary":
            moves.append({"decision": pitch.choice("decision", _YES_OR_NO)})
        elif "message" in pitch.cells:
            moves.append({"message": pitch.cells["message"]})
        else:
            raise pitch.error("message", "the seller's text")
        moves.append({"decision": purchase.choice("decision", _YES_OR_NO)})
    match = Match.start(paper.family, config, 0)
    match.state.update(_qualities=qualities, current_quality=qualities[0])
    for move in moves:
        _apply(match, move)
    return match


def _apply(match: Match, move: Json) -> None:
    match.family.apply(match.state, cast(Action, move), 0)
