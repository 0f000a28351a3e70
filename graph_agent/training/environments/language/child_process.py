"""Starting a child process that handles a model's text."""

import os
import site
import subprocess
import sys
from pathlib import Path

_NEEDED_TO_START = ("SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPATH")


def start_script(name: str, stdout: int, cwd: str | None = None) -> subprocess.Popen[bytes]:
    """Run a script of this folder with no keys in its environment, and with a pipe for its input."""
    kept = {variable: os.environ[variable] for variable in _NEEDED_TO_START if variable in os.environ}
    return subprocess.Popen(
        [sys.executable, "-P", str(Path(__file__).with_name(name))],
        stdin=subprocess.PIPE,
        stdout=stdout,
        stderr=subprocess.DEVNULL,
        cwd=cwd,
        env=kept | {"PYTHONUSERBASE": site.getuserbase(), "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"},
        # Out of reach of Ctrl+C, which would otherwise be scored, and stored, as a wrong answer.
        start_new_session=sys.platform != "win32",
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # a console of its own, which Ctrl+Break misses too
    )
