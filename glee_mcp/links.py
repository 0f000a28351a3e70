"""Links that work like a password. The key is the fragment, which only the page's script sends, as a bearer token."""

import hmac
import secrets
from threading import Thread

SEAT_PAGE, TEACHER_PAGE, DASHBOARD_PAGE = "/play", "/teach", "/"


def link_to(url: str, page: str, key: str) -> str:
    return f"{url.rstrip('/')}{page}#{key}"


def is_key(given: str, key: str) -> bool:
    """In a time that does not tell how much of it is right."""
    return hmac.compare_digest(given.encode(), key.encode())


def open_in_browser(link: str) -> None:
    """Any user of the machine can read the browser's command line, so that gets an address which leads here once."""
    import webbrowser
    from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

    ticket = f"/{secrets.token_hex(16)}"
    unused = {ticket: link}

    class Redirect(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if target := unused.pop(self.path, None):
                self.send_response(303)
                self.send_header("Location", target)
                self.end_headers()
            else:
                self.send_error(410, "This address works only once. Open the link that the command printed")

        def log_message(self, format: str, *args: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Redirect)
    Thread(target=server.serve_forever, daemon=True).start()
    # It may wait until the browser is closed.
    Thread(target=webbrowser.open, args=[f"http://127.0.0.1:{server.server_port}{ticket}"], daemon=True).start()
