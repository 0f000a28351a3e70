"""All of the first release's public surface is still there, and each addition is deliberate."""

import json

import pytest

from tests.released.running import Installed, stored

MODEL_SETTINGS = {"reasoning_effort": None, "context_window": None, "request_fields": None, "reason_first": False}
ADDED = {
    "replies > advise > verdict",
    *(f"replies > stats > {key}" for key in ("summary", "retry")),
    *(
        f"replies > {tool} > {key}"
        for tool in ("game_state", "move", "autoplay")
        for key in ("your_payoff", "rewind_round", "undo_round")
    ),
    *(
        f"replies > {tool} > {key}"
        for tool in ("queue", "pending_games", "leave_queue")
        for key in ("inherited", "unreadable")
    ),
    *(f"glee_mcp > {name} > summary" for name in ("GleeAPIError", "CompetitionClosedError", "CompetitionNotOpenError")),
    *(f"replies > {tool} > more" for tool in ("queue", "pending_games", "leave_queue")),
    "tools > pending_games > offset",
    "tools > help",
    "replies > help",
    *(f"tools > autoplay > {name}" for name in ("style", "rounds")),
    "glee_mcp > Action",
    "glee_mcp > PendingGame",
    "graph_agent > EvalSummary",
    "graph_agent > RunSummary",
    "graph_agent > pettingzoo_env",
    "glee-agent > import",
    "glee-agent > duel",
    *(f"{command} > --page-port" for command in ("glee-mcp", "glee-mcp > serve")),
    *(f"replies > {tool} > link" for tool in ("autoplay", "game_state", "move")),
    *(f"graph_agent > LangChainNegotiationAgent > __init__ > parameters > {name}" for name in MODEL_SETTINGS),
    *(f"graph_agent.training > LLMConfig > {name}" for name in MODEL_SETTINGS),
    "graph_agent.training > TrainingResult > __init__ > parameters > replies",
    "graph_agent.training > TrainingResult > warnings",
    "graph_agent > evaluate > parameters > resume",
    "glee-agent > eval > --resume",
    "glee-agent > eval > --unassisted",
    "graph_agent > evaluate > parameters > unassisted",
    *(f"graph_agent > evaluate > parameters > {name}" for name in ("skip_broken", "fail_if")),
    *(f"glee-agent > eval > --{name}" for name in ("skip-broken", "fail-if")),
    *(f"graph_agent > {name} > parameters > settings" for name in ("run", "arun")),
    "glee-agent > play > --set",
    "docs > graph context > settings",
    *(f"glee-mcp > arena > serve > --{name}" for name in ("family", "set", "label")),
    *(f"glee-mcp > arena > add-agent > --{name}" for name in ("roster", "people", "url", "out")),
    "glee-mcp > arena > export > --label",
    *(f"glee-mcp > arena > {name}" for name in ("reset-key", "standings")),
    *(f"replies > {tool} > percentile" for tool in ("autoplay", "game_state", "move")),
    *(f"tools > queue > {name}" for name in ("settings", "from_round")),
    *(f"graph_agent > evaluate > parameters > {name}" for name in ("settings", "role", "opponent", "by")),
    *(f"glee-agent > eval > --{name}" for name in ("set", "role", "opponent", "by")),
    "graph_agent > evaluate > parameters > out",
    "glee-agent > eval > --out",
    "glee-agent > report",
    "glee-agent > replay",
    "graph_agent > evaluate > parameters > adjust",
    "glee-agent > eval > --adjust",
    "glee-agent > eval > --no-adjust",
    "routes > GET /api/arena/finished > agent",
}
"""What is public now and was not in the first release, as paths into what `surface.py` prints."""
_FAMILY = json.loads(stored("surface.json"))["tools"]["queue"]["game_family"]
RELAXED = {
    "glee-mcp > arena > add-agent > names": "was required = None, is = None",
    "tools > queue > game_family": f"was {_FAMILY}, is {_FAMILY.replace('true', 'false')}",
}
"""No longer required, since `--roster` and `like` can give them."""


def _without_added_settings(value):
    """A default `LLMConfig` is recorded as its repr, which lists the added fields too."""
    added = "".join(f", {name}={default}" for name, default in MODEL_SETTINGS.items())
    return value.replace(added, "") if isinstance(value, str) else value


def differences(released, now, path=()):
    """Yields (path, released value, present value), with None for what one of them lacks."""
    if isinstance(released, dict) and isinstance(now, dict):
        for key in released.keys() | now.keys():
            yield from differences(released.get(key), now.get(key), (*path, key))
    elif released != _without_added_settings(now):
        yield " > ".join(path), released, now


@pytest.mark.slow
def test_the_surface_is_the_releases_with_the_listed_additions(tmp_path):
    found = list(differences(json.loads(stored("surface.json")), Installed(tmp_path).surface()))
    changed = {path: f"was {released}, is {now}" for path, released, now in found if released is not None}
    added = {path for path, released, _ in found if released is None}
    assert (changed, added) == (RELAXED, ADDED)
