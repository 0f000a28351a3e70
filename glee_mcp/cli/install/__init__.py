"""`glee-mcp install`: add this server to an MCP host's config."""

from glee_mcp.cli.install.command import install as install
