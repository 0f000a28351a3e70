"""How a child process that handles a model's text is started."""

import os
import site
import subprocess
import sys
from typing import Any

APART: dict[str, Any] = {"start_new_session": True}
"""Out of reach of Ctrl+C, which would otherwise be scored, and stored, as a wrong answer."""
if sys.platform == "win32":
    APART = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}

_NEEDED_TO_START = ("SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPATH")


def keyless_environment() -> dict[str, str]:
    kept = {name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ}
    return kept | {"PYTHONUSERBASE": site.getuserbase(), "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}
