"""Which addresses are this machine's or the live platform's, and which proxy a request goes through."""

import ipaddress
import re
from urllib.parse import urlsplit

from glee_mcp.errors import UsageError

LIVE_URL = "https://glee-competition.com"
ARENA_KEY_PREFIX = "glee_arena_"
"""The mark of a key that one of our arenas made. Keys from a format 1 arena lack it."""
PERSON_KEY_PREFIX = f"{ARENA_KEY_PREFIX}person_"
"""A server words its instructions before it sends any request, so a person's key says what it is."""

_LIVE_ADDRESS = re.compile(r"(?i)https?://(?:[\w-]+\.)*glee-competition\.com\.?(?::\d*)?(?:/.*)?")
_PROXY_SCHEMES = ("http", "https", "socks5", "socks5h")
_SCHEME_MEANT = {"": "http", "socks": "socks5"}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def is_live(url: str) -> bool:
    """Whether `url` is on the live platform's domain, with any scheme, port or path."""
    return _LIVE_ADDRESS.fullmatch(url) is not None


def refuse_arena_key_at_live(key: str, url: str, *, key_name: str, url_name: str) -> None:
    """Raise a `UsageError` if `key` is an arena's and `url` is the live platform. The names are for its message."""
    if key.startswith(ARENA_KEY_PREFIX) and is_live(url):
        raise UsageError(
            f"{key_name} is an arena's key, so it was not sent to the live platform. "
            f"Set {url_name} to that arena's address, like http://127.0.0.1:8000."
        )


def proxy_for(url: str) -> str | None:
    """The proxy for requests to `url`, as httpx takes it, or None to connect directly.

    A loopback address never has one. Any other follows HTTPS_PROXY or HTTP_PROXY, then ALL_PROXY, and NO_PROXY, or
    the system's settings where none is set. Give it to a transport: a client with `proxy=None` reads those again.
    """
    from urllib.request import getproxies, proxy_bypass

    target = urlsplit(url)
    if is_loopback(target.hostname or ""):
        return None
    proxies = getproxies()
    kind = target.scheme if target.scheme in proxies else "all"
    if kind not in proxies or proxy_bypass(target.netloc.rpartition("@")[2]):
        return None
    scheme, _, address = proxies[kind].strip().rpartition("://")
    scheme = _SCHEME_MEANT.get(scheme.lower(), scheme.lower())
    try:
        parts = urlsplit(f"//{address}")
        valid = scheme in _PROXY_SCHEMES and parts.hostname and parts.port != 0 and address.isprintable()
    except ValueError:
        valid = False
    if not valid:
        # The value is not repeated, since it may hold a password.
        raise UsageError(
            f"{kind.upper()}_PROXY is not an http, https or socks5 address. "
            f"Write it like http://proxy.example:8080, or add {target.hostname} to NO_PROXY."
        )
    return f"{scheme}://{address}"
