"""The `glee-agent` command. Each command imports what it needs when it runs."""

from glee_mcp.cli.running import new_app, run_app


def main() -> None:
    app = new_app("Play GLEE unattended, measure a policy, or train one.")
    run_app(app, "glee-agent")
