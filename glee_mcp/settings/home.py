"""Where GLEE_HOME is when nobody sets it."""

import sys
from pathlib import Path

from platformdirs import user_data_path


def default_home() -> Path:
    """The user's data folder for glee-mcp, or on Windows the one that `windows_home` chooses."""
    usual = user_data_path("glee-mcp", appauthor=False)
    return windows_home(usual, Path.home()) if sys.platform == "win32" else usual


def windows_home(in_app_data: Path, profile: Path) -> Path:
    """A home that exists already, at `in_app_data` or in Claude Desktop's copy of it, or else one in `profile`.

    The Store build of Claude Desktop redirects what its children create under AppData into a private copy, so a new
    home there would give a chat and a terminal one each.
    """
    redirected = sorted(in_app_data.parent.glob(f"Packages/Claude_*/LocalCache/Local/{in_app_data.name}"))
    return next((home for home in (in_app_data, *redirected) if home.is_dir()), profile / ".glee-mcp")
