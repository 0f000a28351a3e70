"""The agent's graphs on a simulated platform, with the MCP server in this process."""

from unittest.mock import patch

from glee_mcp.errors import GleeError
from graph_agent import graph
from graph_agent.context import Context
from graph_agent.models.usage import Spending
from graph_agent.plumbing.progress import Progress
from graph_agent.policies.loading import load_policy
from graph_agent.runtime import connection, session


def planned(platform, policy="advisor", spending=None, **plan):
    """A session. Its `lines` are what it has shown."""
    lines = []
    made = session.Session(
        Context(**plan),
        platform.settings,
        load_policy(policy),
        spending or Spending(),
        Progress(lines.append),
        True,
    )
    made.lines = lines
    return made


async def on_this_thread(function, *arguments):
    """Simulated time cannot wait for another thread."""
    return function(*arguments)


async def play(platform, planned):
    """The summary, also of a run that ends in its `failure`."""
    with (
        patch.object(connection, "stdio_client", lambda *_: platform.server(unattended=True)),
        patch.object(graph, "in_thread", on_this_thread),
    ):
        try:
            await graph.graph.ainvoke({}, context=planned)
            assert planned.failure is None
        except GleeError as error:
            assert error is planned.failure
    return planned.summary
