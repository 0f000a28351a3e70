"""A pending turn as a form for a terminal: the board's words and controls, as a message and a flat schema."""

from glee_mcp.games import MAX_MESSAGE_LENGTH, ROUND_CAP, GameView, Json, moves_so_far
from glee_mcp.text import one_line
from glee_mcp.web.controls import briefing_of, controls

ALLOW_LOSS = "allow_loss"


def form_of(game: GameView, problem: str = "", *, may_lose: bool = False) -> tuple[str, Json]:
    """The text and the fields. `problem` is what was wrong with the last answer, and `may_lose` that it was a loss."""
    briefing, form = briefing_of(game), controls(game)
    assert briefing and form  # the game is the embedded arena's
    is_first = all(by != game["your_player"] for _, by, _, *_ in moves_so_far(game))
    when = f"Round {briefing.view['round']} of {briefing.family.last_round(briefing.view) or f'at most {ROUND_CAP}'}."
    lines = [
        problem and f"Not played: {one_line(problem, 500)}",
        f"Only you see this; the model does not. {briefing.goal()}",
        "\n".join(f"- {rule}" for rule in briefing.rules()) if is_first and not problem else "",
        f"{when} {briefing.news()}".strip(),
        form["said"] and f'The model says: "{one_line(form["said"], MAX_MESSAGE_LENGTH)}"',
        f"{form['lead']} {form['detail']}".strip(),
    ]
    fields, required = _fields(form)
    if may_lose:
        fields[ALLOW_LOSS] = {"type": "boolean", "title": "Take the loss all the same", "default": False}
    return "\n\n".join(filter(None, lines)), {"type": "object", "properties": fields, "required": required}


def _fields(form: Json) -> tuple[Json, list[str]]:
    fields: Json = {}
    if decisions := form["decisions"]:
        values, labels = [each["value"] for each in decisions], [each["label"] for each in decisions]
        names = [label.replace("{amount}", "the amount below") for label in labels]
        fields["decision"] = {"type": "string", "title": "Your move", "enum": values, "enumNames": names}
    required = list(fields)
    for amount in form["amounts"][:1]:  # of a split, the other part is the rest
        # Text, since it can be "60%" or "$1,200", and not every host has a field for a number.
        kind = "Money, or a part such as 60%." if amount["is_share"] else "Money, such as 1,200."
        only = " Leave it empty if your move has no amount." if decisions else ""
        fields[amount["name"]] = {"type": "string", "title": amount["label"], "description": kind + only}
        required += [] if decisions else [amount["name"]]
    if form["message"] != "off":
        fields["message"] = {"type": "string", "title": "Your message", "maxLength": MAX_MESSAGE_LENGTH}
        required += ["message"] if form["message"] == "required" else []
    return fields, required
