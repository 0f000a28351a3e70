"""A port for any of our servers to listen on."""

import errno
import socket

from glee_mcp.errors import UsageError
from glee_mcp.text import one_line


def listen(host: str, port: int) -> socket.socket:
    """A listening socket. It is opened here because uvicorn answers a port in use with a log line and an exit."""
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address[:2], family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise UsageError(f"Port {port} is in use. Stop what listens there, or choose another --port.") from None
        cause = one_line(getattr(error, "strerror", None) or error).split(" (while")[0]
        raise UsageError(
            f"Cannot listen on '{one_line(host, 60)}', port {port}: {cause}. Check --host and --port."
        ) from None
    # Connections inherit this. Without it, a reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
