"""Running `glee-agent duel`."""

import signal
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def duel(*arguments):
    """The real command, and the link that it printed. It must stop cleanly."""
    command = [sys.executable, "-m", "graph_agent", "duel", "--no-browser", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=60)[1]
    assert process.returncode == 0 and "Traceback" not in said, said
