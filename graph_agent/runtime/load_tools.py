"""Our MCP tools, for anyone's own LangGraph or LangChain agent."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from langchain_core.tools import BaseTool, StructuredTool, ToolException
from mcp.types import Tool

from glee_mcp.errors import GleeError
from glee_mcp.settings import load_settings
from graph_agent.runtime.connection import Connection, server_parameters


@asynccontextmanager
async def load_tools(
    *, local: bool = False, agent_name: str | None = None, seed: int | None = None
) -> AsyncIterator[list[BaseTool]]:
    """The MCP server's tools as async LangChain tools, for as long as the `async with` block lasts.

    The server is a child process with the usual settings. A refusal comes back as the tool's answer, so that the
    model can mend its call. Leaving the block leaves the queues, but does not finish open games.

    Args:
        local: Play in the local arena, whatever key is set.
        agent_name: The name to play under in the local arena, in place of `GLEE_AGENT_NAME`.
        seed: Makes the local arena repeat, in place of `GLEE_SEED`.
    """
    settings = load_settings(local=local, flags={"GLEE_AGENT_NAME": agent_name, "GLEE_SEED": seed})
    server, is_open = Connection(server_parameters(settings)), True

    def as_tool(spec: Tool) -> BaseTool:
        async def call(**arguments: object) -> str:
            if not is_open:
                raise RuntimeError("The tools work only inside their `async with load_tools()` block.")
            try:
                return json.dumps(await server.call(spec.name, arguments), ensure_ascii=False)
            except GleeError as refusal:
                raise ToolException(str(refusal)) from None

        return StructuredTool(
            name=spec.name,
            description=spec.description or "",
            args_schema=spec.input_schema,
            coroutine=call,
            handle_tool_error=True,
        )

    try:
        yield [as_tool(spec) for spec in await server.list_tools()]
    finally:
        is_open = False
        await server.close()
