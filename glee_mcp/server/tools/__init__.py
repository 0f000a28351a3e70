"""The tools. Each is one function, whose docstring and signature are all that a host is told of it.

Every word there is paid for in every conversation, and a test holds the whole to 6,000 characters. A host wants the
list at once, so what only a call needs is imported in the call.
"""

from typing import TYPE_CHECKING

from glee_mcp.server.tools import advice, board, lobby, record, turns

if TYPE_CHECKING:
    from glee_mcp.server.app import GleeServer


def add_tools(server: "GleeServer") -> None:
    for module in (lobby, turns, advice, record, board):
        module.add_tools(server)
