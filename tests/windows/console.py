"""Ctrl+C, Ctrl+Break and a closing console, which Wine cannot send to another process.

So each process of a command does to itself what Windows would: it runs its console handlers on a new thread, and after
a closing console it ends as soon as they return. Windows' limit of 5 seconds is left out.
"""

import subprocess
from contextlib import contextmanager
from pathlib import Path

EVENTS = {"Ctrl+C": 0, "Ctrl+Break": 1, "close": 2}

SITECUSTOMIZE = """
import ctypes, glob, os, threading, time

def receive(pattern):
    while not (files := glob.glob(pattern)):
        time.sleep(0.05)
    event = int(files[0][-1])
    ctypes.windll.kernelbase.CtrlRoutine(event)
    if event == 2:
        os._exit(99)

if (pattern := os.environ.get("CONSOLE_EVENTS")) and not glob.glob(pattern):
    threading.Thread(target=receive, args=[pattern], daemon=True).start()
"""


@contextmanager
def in_console(command, monkeypatch):
    """Its stderr goes to the file `log`. An agent's MCP server gets no event, as it has a console of its own."""
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text(SITECUSTOMIZE, encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(Path("site").absolute()))
    monkeypatch.setenv("CONSOLE_EVENTS", str(Path("site/event-*").absolute()))
    with Path("log").open("wb") as log, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log) as process:
        try:
            yield process
        finally:
            process.kill()


def send(event):
    Path(f"site/event-{EVENTS[event]}").touch()
