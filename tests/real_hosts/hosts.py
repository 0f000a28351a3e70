"""How to run each host headless against a scripted model, and how its model calls one of our tools."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

from tests.real_hosts.apis import Anthropic, Gemini, Responses

PORT = 8000
"""The model's. It is always free, as each run has a network of its own."""
MODEL = f"http://127.0.0.1:{PORT}"


@dataclass
class Host:
    command: list
    """All but the person's words, which come last."""
    api: type
    call: Callable
    env: dict = field(default_factory=dict)
    files: dict = field(default_factory=dict)
    look_up: Callable | None = None
    """Where the host defers tools: the call with which the model gets the definitions of those named."""


HOSTS = {
    "claude-code": Host(
        ["claude", "--allowedTools", "mcp__glee", "-p"],
        Anthropic,
        lambda tool, arguments: (f"mcp__glee__{tool}", arguments),
        {"ANTHROPIC_BASE_URL": MODEL, "ANTHROPIC_API_KEY": "made-up", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
        look_up=lambda tools: ("ToolSearch", {"query": "select:" + ",".join(f"mcp__glee__{tool}" for tool in tools)}),
    ),
    "gemini": Host(
        # With a model named, it asks no router. From 30 replies on it would ask for a loop check, which none scripts.
        ["gemini", "--model", "gemini-2.5-pro", "--allowed-tools", "mcp_glee_*", "-p"],
        Gemini,
        lambda tool, arguments: (f"mcp_glee_{tool}", arguments | {"wait_for_previous": True}),
        {"GOOGLE_GEMINI_BASE_URL": MODEL, "GEMINI_API_KEY": "made-up", "GEMINI_CLI_TRUST_WORKSPACE": "true"},
        {
            ".gemini/settings.json": json.dumps(
                {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}}
            )
        },
    ),
    "codex": Host(
        ["codex", "exec", "--skip-git-repo-check"],
        Responses,
        lambda tool, arguments: ("exec", f"text(await tools.mcp__glee__{tool}({json.dumps(arguments)}))"),
        files={
            ".codex/config.toml": f"""
                model_provider = "scripted"
                model_providers.scripted = {{ name = "scripted", base_url = "{MODEL}/v1" }}
                analytics.enabled = false
            """
        },
        look_up=lambda _: ("exec", "text({tools: ALL_TOOLS.filter(tool => tool.name.startsWith('mcp__glee__'))})"),
    ),
    "opencode": Host(
        ["opencode", "run"],
        Anthropic,
        lambda tool, arguments: (f"glee_{tool}", arguments),
        {"ANTHROPIC_API_KEY": "made-up", "OPENCODE_DISABLE_AUTOUPDATE": "1", "OPENCODE_DISABLE_MODELS_FETCH": "1"},
        {
            ".config/opencode/opencode.json": json.dumps(
                {"provider": {"anthropic": {"options": {"baseURL": f"{MODEL}/v1"}}}}
            )
        },
    ),
}
