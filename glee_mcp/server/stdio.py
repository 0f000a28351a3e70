"""Serving on stdio, and stopping cleanly however the host does it."""

import asyncio
import os
import signal
import sys
from typing import NoReturn

from glee_mcp.server.app import GleeServer


async def serve_stdio(server: GleeServer) -> NoReturn:
    loop, signalled = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(signalled.set))
    serving = asyncio.create_task(server.run_stdio_async())
    await asyncio.wait([serving, asyncio.create_task(signalled.wait())], return_when=asyncio.FIRST_COMPLETED)
    await server.close()
    if serving.done() and (error := serving.exception()):
        print(f"glee-mcp: the connection to the host broke: {error!r}", file=sys.stderr, flush=True)
    # The thread that reads stdin cannot be stopped, and an orderly exit would wait for it.
    os._exit(0)
