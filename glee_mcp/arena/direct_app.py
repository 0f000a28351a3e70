"""A FastAPI app that calls its busiest routes itself, since FastAPI's layers cost more than those routes do."""

from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.routing import APIRoute
from starlette.types import Receive, Scope, Send

DIRECT_PREFIX = "/api/agent/"


class DirectApp(FastAPI):
    """The routes under `DIRECT_PREFIX` that declare no query parameter skip FastAPI's middleware and validation.

    So each must be async, take only `request` and its path's parts as strings, and return a `Response`. The app's
    exception handlers apply to them, and FastAPI still documents them and answers their 404 and 405.
    """

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        for route in self._direct_routes.get(scope.get("method", ""), ()):
            if found := route.path_regex.match(scope["path"]):
                request = Request(scope, receive)
                try:
                    response = await route.endpoint(request, **found.groupdict())
                except Exception as error:
                    if not (handler := self._handler_of(error)):
                        raise
                    response = await handler(request, error)
                await response(scope, receive, send)
                return
        await super().__call__(scope, receive, send)

    @cached_property
    def _direct_routes(self) -> dict[str, list[APIRoute]]:
        by_method: dict[str, list[APIRoute]] = {}
        for route in self.routes:
            if isinstance(route, APIRoute) and route.path.startswith(DIRECT_PREFIX):
                for method in () if route.dependant.query_params else route.methods or ():
                    by_method.setdefault(method, []).append(route)
        return by_method

    def _handler_of(self, error: Exception) -> Callable[[Request, Exception], Awaitable[Response]] | None:
        handlers: dict[Any, Any] = self.exception_handlers
        return next((handlers[kind] for kind in type(error).__mro__ if kind in handlers), None)
