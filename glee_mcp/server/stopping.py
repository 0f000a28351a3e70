"""Stopping cleanly, however the host or the person does it."""

import asyncio
import logging
import os
from collections.abc import Callable, Coroutine
from typing import NoReturn

from glee_mcp.processes import on_stop_signals
from glee_mcp.server.app import GleeServer

logger = logging.getLogger(__name__)


async def serve_until_stopped(server: GleeServer, transport: Callable[[], Coroutine[None, None, None]]) -> NoReturn:
    """Run a transport until it ends or a signal comes, leave the queues, and end the process."""
    loop, signalled = asyncio.get_running_loop(), asyncio.Event()
    with on_stop_signals(lambda _: loop.call_soon_threadsafe(signalled.set)):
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
