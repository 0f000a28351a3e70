"""The agent's graphs on a simulated platform, with the MCP server in this process."""

from unittest.mock import patch

from graph_agent import connection
from graph_agent.context import Context, Session
from graph_agent.graph import graph
from graph_agent.policies import load_policy
from graph_agent.progress import Progress


class Heard(Progress):
    def __init__(self):
        super().__init__()
        self.said = []

    def say(self, news):
        self.said.append(news)


def planned(platform, policy="advisor", spending=None, **plan):
    context = Context(**plan)
    context.session = Session(platform.settings, load_policy(policy), progress=Heard(), spending=spending)
    return context


async def play(platform, plan):
    with patch.object(connection, "stdio_client", lambda *_: platform.server(unattended=True)):
        return (await graph.ainvoke({}, context=plan))["summary"]
