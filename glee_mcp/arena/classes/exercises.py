"""An exercise: the families and settings that a served arena plays under a label."""

import difflib
from dataclasses import replace

from glee_mcp.arena.agents import comparable_name
from glee_mcp.arena.options import ArenaOptions
from glee_mcp.arena.store import ArenaStore
from glee_mcp.errors import UsageError
from glee_mcp.games import PLATFORM_FAMILIES
from glee_mcp.text import one_line


def open_exercise(store: ArenaStore, options: ArenaOptions) -> ArenaOptions:
    """Store the exercise of `options`. If they name a known label and no family, they get its families and settings.

    Once a label has a game it keeps them, or its marks would mix two exercises.
    """
    with store.transaction():
        label = _label_meant(store, options)
        options = replace(options, label=label)
        if known := store.exercises.find(label):
            families, settings = known
            if not options.families:
                return replace(options, families=families, settings=settings)
            differs = (set(families), settings) != (set(options.families), options.settings)
            if differs and store.exercises.seatings(label):
                raise UsageError(
                    f"The label '{label}' has games of {', '.join(families)}, with {settings or 'no settings'}."
                    " Leave out --family and --set to go on with it, or choose another label."
                )
        options = replace(options, families=options.families or tuple(PLATFORM_FAMILIES))
        store.exercises.save(label, options.families, options.settings)
    return options


def _label_meant(store: ArenaStore, options: ArenaOptions) -> str:
    """The label as it is stored. A new one that looks mistyped is refused, since its games would miss the marks."""
    label, stored = options.label or "", _labels_by_comparable_name(store)
    if comparable_name(label) in stored:
        return stored[comparable_name(label)]
    if not options.families and (near := difflib.get_close_matches(comparable_name(label), stored, 1)):
        raise UsageError(
            f"No exercise has the label '{label}'. Did you mean '{stored[near[0]]}'? For a new one, add --family."
        )
    return label


def known_label(store: ArenaStore, label: str) -> str:
    """The stored label that is this one in any letter case, or a `UsageError` that lists them all."""
    stored = _labels_by_comparable_name(store)
    if comparable_name(label) not in stored:
        labels = one_line(", ".join(stored.values()))
        fix = f"Choose from: {labels}" if stored else "Check GLEE_HOME, or leave out --label"
        raise UsageError(f"No exercise has the label '{label}'. {fix}.")
    return stored[comparable_name(label)]


def _labels_by_comparable_name(store: ArenaStore) -> dict[str, str]:
    return {comparable_name(label): label for label in store.exercises.labels()}
