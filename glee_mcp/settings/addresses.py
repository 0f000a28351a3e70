"""Which addresses are this machine's, and which proxy a request goes through."""

import ipaddress
from urllib.parse import urlsplit

from glee_mcp.errors import UsageError

_PROXY_SCHEMES = {
    "": "http",
    "http": "http",
    "https": "https",
    "socks": "socks5",
    "socks5": "socks5",
    "socks5h": "socks5h",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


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
    try:
        parts = urlsplit(f"//{address}")
        valid = scheme.lower() in _PROXY_SCHEMES and parts.hostname and parts.port != 0 and address.isprintable()
    except ValueError:
        valid = False
    if not valid:
        # The value is not repeated, since it may hold a password.
        raise UsageError(
            f"{kind.upper()}_PROXY is not an http, https or socks5 address. "
            f"Write it like http://proxy.example:8080, or add {target.hostname} to NO_PROXY."
        )
    return f"{_PROXY_SCHEMES[scheme.lower()]}://{address}"
