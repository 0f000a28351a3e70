"""Stopping cleanly, however the host or the person does it."""

import asyncio
import logging
import os
import signal
from collections.abc import Callable, Coroutine
from typing import NoReturn

from glee_mcp.server.app import GleeServer

logger = logging.getLogger(__name__)


async def serve_until_stopped(server: GleeServer, transport: Callable[[], Coroutine[None, None, None]]) -> NoReturn:
    """Run a transport until it ends or a signal comes, leave the queues, and end the process."""
    loop, signalled = asyncio.get_running_loop(), asyncio.Event()
    for number in _stop_signals():
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(signalled.set))
    serving = asyncio.create_task(transport())
    await asyncio.wait([serving, asyncio.create_task(signalled.wait())], return_when=asyncio.FIRST_COMPLETED)
    status = 0
    try:
        await server.close()
    except Exception as error:
        logger.error("Could not stop cleanly: %r", error)
        status = 1
    if serving.done() and (broke := serving.exception()):
        logger.error("The connection to the host broke: %r", broke)
    # An orderly exit would wait for the thread that reads stdin, or for every client's open event stream.
    os._exit(status)


def _stop_signals() -> list[int]:
    closed_window = [getattr(signal, name) for name in ("SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    # `nohup` asks a process to outlive its window by ignoring the signal.
    return [signal.SIGINT, signal.SIGTERM, *(s for s in closed_window if signal.getsignal(s) is not signal.SIG_IGN)]
