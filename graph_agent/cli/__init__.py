"""The `glee-agent` command. Each command imports what it needs when it runs."""

from glee_mcp.cli.running import Version, new_app, run_app
from graph_agent.cli.duel import duel
from graph_agent.cli.evaluate import evaluate
from graph_agent.cli.import_dataset import import_dataset
from graph_agent.cli.play import play
from graph_agent.cli.replay import replay
from graph_agent.cli.report import report
from graph_agent.cli.train import train


def _options(version: Version = False) -> None:
    """Play GLEE unattended, measure a policy, or train one."""


app = new_app("Play GLEE unattended, measure a policy, or train one.")
app.callback()(_options)
app.command()(play)
app.command()(duel)
app.command("eval")(evaluate)
app.command()(report)
app.command()(replay)
app.command("import")(import_dataset)
app.command("train")(train)


def main() -> None:
    run_app(app, "glee-agent")
