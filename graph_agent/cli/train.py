"""`glee-agent train`."""

import json
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from glee_mcp.processes import on_stop_signals
from graph_agent.cli.options import AsJson
from graph_agent.cli.stdout import reserved_stdout


def train(
    config: Annotated[Path, typer.Option(help="A JSON config. Give the same one again to resume its run.")],
    as_json: AsJson = False,
) -> None:
    """Improve a team's prompts from its own episodes, and test them on held-out tasks."""
    from graph_agent.training import Trainer, load_config, make_env

    with reserved_stdout() as stdout:
        settings = load_config(config)
        trainer = Trainer(make_env(settings.env or "", settings))

        def stop(signal_number: int) -> None:
            signal.signal(signal.SIGINT, lambda *_: os._exit(128 + signal.SIGINT))  # as a shell reports Ctrl+C
            trainer.stop()
            with suppress(OSError):  # the terminal may have closed
                # Not `print`, which the signal may have interrupted.
                os.write(2, b"Stopping when the calls in flight are stored. Ctrl+C again stops at once.\n")

        with on_stop_signals(stop):
            result = trainer.train()
        for warning in result.warnings() if as_json else ():
            print(warning, file=sys.stderr)
        print(json.dumps(result.as_json()) if as_json else result, file=stdout)
        if not as_json:
            for name in trainer.env.export(result.policies):
                print(f"Wrote {result.run_dir / name}", file=stdout)
