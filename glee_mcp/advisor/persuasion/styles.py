"""The simple rules by which a person can have persuasion played for them."""

from glee_mcp.advisor.persuasion.seller_messages import read_message
from glee_mcp.advisor.style import Style
from glee_mcp.games import Action
from glee_mcp.games.persuasion.state import PersuasionState, Round

PITCHES = {True: "I recommend this unit.", False: "This unit is low quality. I do not recommend it."}


def _stance(turn: PersuasionState | Round) -> str:
    """Whether the seller recommended the unit of a view or of a row of its history: yes, no or unclear."""
    return read_message(str(turn.get("seller_message") or "")).stance


def _decision(says_yes: bool) -> Action:
    return {"decision": "yes" if says_yes else "no"}


def _pitch(view: PersuasionState, recommends: bool) -> Action:
    return {"message": PITCHES[recommends]} if view["seller_message_type"] == "text" else _decision(recommends)


def _unclear_messages(view: PersuasionState, rounds: set[int]) -> str:
    unclear = sum(_stance(row) == "unclear" for row in view["history"] if row["round"] in rounds)
    return f"It passed on {unclear} where the message was neither a recommendation nor a warning." * bool(unclear)


STYLES = {
    "player_1": {
        "honest": Style("recommend only high quality", lambda view: _pitch(view, view["current_quality"] == "high")),
        "always": Style("recommend every unit", lambda view: _pitch(view, True)),
    },
    "player_2": {
        "follow": Style(
            "buy what the seller recommends", lambda view: _decision(_stance(view) == "yes"), _unclear_messages
        ),
        "always": Style("always buy", lambda view: _decision(True)),
        "never": Style("never buy", lambda view: _decision(False)),
    },
}
