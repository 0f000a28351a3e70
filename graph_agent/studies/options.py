"""The options of `evaluate` and of `glee-agent eval`, each declared once. The command's `--help` imports only this."""

import math
import os
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, NamedTuple, TypedDict

from glee_mcp.errors import UsageError
from glee_mcp.text import one_line

MAX_GAMES, MAX_JOBS, MAX_CONCURRENCY, MAX_SEED = 100_000_000, 1024, 1024, 10**18 - 1
GAMES, RESULTS, MODELS, RUNNING = "Which games", "Results", "With a model", "Running"

Words = Iterable[str] | str | None
Place = str | os.PathLike[str] | None


class Option(NamedTuple):
    """What a keyword of `evaluate` means, and how the command takes it."""

    group: str
    typed_as: Any
    """Its type on the command line; None if it has no flag."""
    help: str
    metavar: str | None = None
    flag: str | None = None
    """Where that is not its name with dashes."""
    limits: tuple[float, float] | None = None


class EvalOptions(TypedDict, total=False):
    """The keywords of `evaluate`. One that is None has its default."""

    games: Annotated[
        int | None,
        Option(GAMES, int, "Games for each family. Default: 1000; with a model, 50.", limits=(1, MAX_GAMES)),
    ]
    families: Annotated[
        Words, Option(GAMES, list[str], "A family to play; repeatable. Default: the platform's three.", flag="--family")
    ]
    settings: Annotated[
        Mapping[str, object] | Words,
        Option(
            GAMES,
            list[str],
            "Fix a game setting; repeatable. KEY=A,B plays each deal under both.",
            "KEY=VALUE",
            "--set",
        ),
    ]
    role: Annotated[str | None, Option(GAMES, str, "The policies' seat, such as seller. Default: both in turn.")]
    opponent: Annotated[
        object,
        Option(GAMES, str, "One of the field's types, or a policy. Default: drawn from the field."),
    ]
    field: Annotated[
        str | None, Option(GAMES, str, "house (the default), or holdout: opponents that nothing is tuned on.")
    ]
    round_robin: Annotated[bool, Option(GAMES, bool, "Play the policies against each other, --games for each pair.")]
    seed: Annotated[
        int | None,
        Option(GAMES, int, "Which games are played. Default: GLEE_SEED, or 0.", limits=(-MAX_SEED, MAX_SEED)),
    ]

    by: Annotated[
        Words,
        Option(RESULTS, list[str], "Split every measure by game settings, role, opponent or family.", "KEY[,KEY]"),
    ]
    adjust: Annotated[
        bool | None,
        Option(
            RESULTS,
            bool,
            "Take the luck of the deal out of the ratings. Default: on with a model.",
            flag="--adjust/--no-adjust",
        ),
    ]
    until_clear: Annotated[
        bool,
        Option(RESULTS, bool, "For two policies: only which is better, with the power of --games from fewer games."),
    ]
    fail_if: Annotated[
        Words,
        Option(
            RESULTS,
            list[str],
            "Fail (exit status 3) if the first policy is clearly worse than another, or forfeits.",
            "worse,forfeit",
        ),
    ]
    csv: Annotated[Place, Option(RESULTS, str, "Write a row for each game.", "FILE")]
    report: Annotated[Place, Option(RESULTS, str, "Write an HTML page with charts and replays.", "FILE")]
    out: Annotated[
        Place,
        Option(
            RESULTS,
            str,
            "Keep every match, move and model call in this folder. More --games extend a finished one.",
            "DIR",
        ),
    ]

    base_url: Annotated[str | None, Option(MODELS, str, "The address of the model's server.")]
    temperature: Annotated[
        float | None, Option(MODELS, float, "The model's sampling temperature.", limits=(0, math.inf))
    ]
    system_prompt: Annotated[str | None, Option(MODELS, str, "The model's prompt: a built-in one's name, or a file.")]
    max_cost: Annotated[
        float | None, Option(MODELS, float, "Spend at most this many US dollars.", limits=(0, math.inf))
    ]
    token_budget: Annotated[int | None, Option(MODELS, int, "Use at most this many tokens.", limits=(0, MAX_SEED))]
    unassisted: Annotated[bool, Option(MODELS, bool, "Allow losses, script no deadlock, and give no advice.")]

    jobs: Annotated[
        int | None,
        Option(
            RUNNING,
            int,
            "Processes; -1 for one on each core. Default: one for your code, and the cores for our players.",
            limits=(-MAX_JOBS, MAX_JOBS),
        ),
    ]
    concurrency: Annotated[
        int | None,
        Option(
            RUNNING,
            int,
            "Games at once in each job. Default: 1 for a plain function, 32 if async, 8 with a model.",
            limits=(1, MAX_CONCURRENCY),
        ),
    ]
    resume: Annotated[
        bool, Option(RUNNING, bool, "Take an interrupted run's games, if your code and its data are unchanged.")
    ]
    skip_broken: Annotated[
        bool, Option(RUNNING, bool, "List a policy that does not load or start, and go on without it.")
    ]
    progress: Annotated[bool, Option(RUNNING, None, "False keeps stderr silent.")]


OPTIONS: Mapping[str, Option] = {name: hint.__metadata__[0] for name, hint in EvalOptions.__annotations__.items()}


def flag_of(name: str) -> str:
    return OPTIONS[name].flag or f"--{name.replace('_', '-')}"


def check_options(given: Mapping[str, object]) -> None:
    """Refuse a keyword that does not exist, and a number that is out of its range."""
    for name, value in given.items():
        if name not in OPTIONS:
            raise TypeError(f"evaluate() has no keyword '{name}'. Choose from: {', '.join(OPTIONS)}.")
        if value is None or not (limits := OPTIONS[name].limits):
            continue
        whole, (least, most) = OPTIONS[name].typed_as is int, limits
        is_number = type(value) is int if whole else isinstance(value, int | float) and math.isfinite(value)
        if not (is_number and isinstance(value, int | float) and least <= value <= most):
            wanted = f"a whole number from {least:,} to {most:,}" if whole else f"a number of {least} or more"
            raise UsageError(f"{flag_of(name)} must be {wanted}, not {one_line(value, 30)}.")
    if given.get("jobs") == 0:
        raise UsageError("--jobs cannot be 0. Give the number of processes, or -1 for one on each core.")
