"""The MCP server: tools, prompts and resources, all thin over the player."""

from glee_mcp.server.app import create_server as create_server
