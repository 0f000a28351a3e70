"""The lines of `calls.jsonl`: one for each request to a model, written as its turn ends."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from glee_mcp.errors import UsageError
from glee_mcp.games import Json
from graph_agent.runs.files import CALLS, DRAFT

_SURROGATE = re.compile("[\ud800-\udfff]")


def call_line(call: Json) -> str:
    """Half of a surrogate pair becomes the text of its escape, since pandas would refuse the whole file for it."""
    text = _SURROGATE.sub(lambda found: rf"\\u{ord(found[0]):x}", json.dumps(call, ensure_ascii=False))
    return json.dumps(json.loads(text)) + "\n"


def read_calls(folder: Path) -> Iterator[Json]:
    """The calls, without a last line that a killed run left unfinished."""
    path = folder / CALLS
    if not path.exists():
        return
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                yield json.loads(line)
            except ValueError:
                if line.endswith(b"\n") and line.strip():
                    raise UsageError(f"Line {number:,} of {path} is no JSON. Mend it, or delete it.") from None


def mark_cut_off(folder: Path, is_finished: Callable[[Json], bool]) -> set[str]:
    """Move the id of each call that will be made again from `match_id` to `cut_off_from`. Returns all `reply_id`s."""
    written: set[str] = set()
    if not (folder / CALLS).exists():
        return written
    with (folder / DRAFT).open("w", encoding="utf-8", newline="") as draft:
        for call in read_calls(folder):
            if call.setdefault("reply_id", None):
                written.add(call["reply_id"])
            elif call["match_id"] and not is_finished(call):
                call.update(match_id=None, cut_off_from=call["match_id"])
            draft.write(call_line(call))
    (folder / DRAFT).replace(folder / CALLS)
    return written
