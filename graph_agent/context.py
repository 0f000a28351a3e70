"""What a run is asked to do."""

from dataclasses import dataclass, field

from glee_mcp.errors import UsageError
from glee_mcp.games import PLATFORM_FAMILIES, GameSettings, GivenSettings, chosen_families


@dataclass
class Context:
    """A run's configuration. It is plain data, so that LangGraph's own tools can show it as a form."""

    policy: str = field(
        default="advisor",
        metadata={"description": "Who plays: advisor, random, file.py:function, llm:PROVIDER/MODEL or a .toml file."},
    )
    families: list[str] = field(
        default_factory=lambda: list(PLATFORM_FAMILIES), metadata={"description": "The families to play, in turn."}
    )
    games: int | None = field(default=3, metadata={"description": "How many games to start; empty for no limit."})
    max_time: float | None = field(default=None, metadata={"description": "Start no game after this many seconds."})
    concurrency: int = field(default=4, metadata={"description": "The most games at once."})
    requeue: bool = field(default=True, metadata={"description": "If false, each family is played only once."})
    local: bool = field(default=False, metadata={"description": "Play in the local arena, whatever key is set."})
    settings: str = field(
        default="", metadata={"description": "Game settings such as max_rounds=6, for practice games in our arena."}
    )

    def __post_init__(self) -> None:
        self.families = chosen_families(self.families)
        self.use_settings(self.settings)
        if not isinstance(self.concurrency, int) or self.concurrency < 1:
            raise UsageError("concurrency must be a whole number, 1 or more.")
        if self.games is not None and (not isinstance(self.games, int) or self.games < 0):
            raise UsageError("The number of games must be a whole number, 0 or more.")
        if self.max_time is not None and not self.max_time >= 0:
            raise UsageError("The time limit must be a number of seconds, 0 or more.")

    def use_settings(self, settings: GivenSettings) -> None:
        """Check game settings in any form that a user may give, and keep them as text."""
        self.settings = str(GameSettings.checked(settings, self.families))

    def practice_settings(self) -> dict[str, str]:
        """For each family that has any of the settings, those that it has. Its games are practice games."""
        settings = GameSettings.checked(self.settings, self.families)
        own = {name: GameSettings.checked(settings.conditions(name)[0], [name]) for name in self.families}
        return {name: str(each) for name, each in own.items() if each}
