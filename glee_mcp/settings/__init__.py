"""What the user has set, and the intervals that follow from it."""

from glee_mcp.settings.loading import (
    LIVE_RATE_LIMIT,
    LIVE_TURN_SECONDS,
    LIVE_URL,
    MAX_NAME_LENGTH,
    RateLimit,
    Settings,
    Sources,
    is_loopback,
    load_settings,
    parse_key,
    parse_name,
    parse_rate_limit,
    parse_seconds,
    parse_url,
)
from glee_mcp.settings.timing import RetryPolicy, Timing, now

__all__ = [
    "LIVE_RATE_LIMIT",
    "LIVE_TURN_SECONDS",
    "LIVE_URL",
    "MAX_NAME_LENGTH",
    "RateLimit",
    "RetryPolicy",
    "Settings",
    "Sources",
    "Timing",
    "is_loopback",
    "load_settings",
    "now",
    "parse_key",
    "parse_name",
    "parse_rate_limit",
    "parse_seconds",
    "parse_url",
]
