"""How a house buyer in persuasion took each of the seller's messages."""

import json
from collections.abc import Sequence

from glee_mcp.arena.house.calibrated.seller_messages import PRAISE, UNCLEAR, WARNING, classify_message
from glee_mcp.games.persuasion.state import Round, said
from glee_mcp.games.wording import joined, rounds_in_words
from glee_mcp.text import one_line

QUOTED, QUOTE_LENGTH = 2, 50
"""How many different messages are quoted for each reading, and how much of each."""
_READINGS = {PRAISE: "praise", WARNING: "a warning", UNCLEAR: "neither praise nor a warning"}


def readings_in_words(history: Sequence[Round]) -> str:
    """The rounds of each reading, with a few of their messages, those that misled the buyer most first."""
    parts = []
    for stance, reading in _READINGS.items():
        rows = [row for row in history if classify_message(said(row))[0] == stance]
        if rows:
            surprising = sorted(rows, key=lambda row: (row["quality"] == "high") == (stance == PRAISE))
            messages = list(dict.fromkeys(one_line(said(row), QUOTE_LENGTH) for row in surprising))
            quotes = ", ".join(json.dumps(message, ensure_ascii=False) for message in messages[:QUOTED])
            others = ", and others" * (len(messages) > QUOTED)
            parts.append(f"for {reading} in {rounds_in_words([row['round'] for row in rows])} ({quotes}{others})")
    return f"Going by keywords, the buyer took your message {joined(parts)}."
