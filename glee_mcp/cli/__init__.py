"""The `glee-mcp` command. Each command imports what it needs when it runs, so that the server starts fast."""

from glee_mcp.cli import arena
from glee_mcp.cli.dashboard import dashboard, export
from glee_mcp.cli.doctor import doctor
from glee_mcp.cli.install import install
from glee_mcp.cli.running import new_app, run_app
from glee_mcp.cli.serve import serve

app = new_app("Play GLEE from an MCP host. With no command, serves MCP on stdio.")
app.callback(invoke_without_command=True)(serve)
app.command()(serve)
app.command()(install)
app.command()(doctor)
app.command()(dashboard)
app.command()(export)
app.add_typer(arena.app, name="arena")


def main() -> None:
    run_app(app, "glee-mcp")
