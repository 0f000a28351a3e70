"""Running `glee-agent duel`."""

import signal
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def duel(*arguments, ending=None):
    """The real command, and the link that it printed. It must tell of `ending`, if given, and stop cleanly."""
    command = [sys.executable, "-m", "graph_agent", "duel", "--no-browser", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
            if ending:
                told = next(line for line in process.stderr if line.startswith("[1]"))
                assert ending in told, told
        finally:
            process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=60)[1]
    assert process.returncode == 0 and "Traceback" not in said, said
