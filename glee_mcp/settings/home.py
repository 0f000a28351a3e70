"""Where GLEE_HOME is when nobody sets it."""

import sys
from pathlib import Path

from platformdirs import user_data_path


def default_home() -> Path:
    """The user's data folder for glee-mcp. On Windows a new one is in the profile, and one in AppData stays in use.

    The Store build of Claude Desktop redirects what its children create under AppData into a private copy, so a new
    home there would give a chat and a terminal one each.
    """
    usual = user_data_path("glee-mcp", appauthor=False)
    if sys.platform != "win32":
        return usual
    redirected = sorted(usual.parent.glob(f"Packages/Claude_*/LocalCache/Local/{usual.name}"))
    return next((home for home in (usual, *redirected) if home.is_dir()), Path.home() / ".glee-mcp")
