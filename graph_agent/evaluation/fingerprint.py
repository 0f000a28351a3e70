"""A digest of a policy as it is in memory: its code, and the settings and state that the code can reach.

It covers what no file shows, such as a notebook's cell, a closure, or an environment variable. Where it
errs, it sees a change where there was none, and a run starts over.
"""

import hashlib
import logging
import os
import pickle
import random
import re
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType

from graph_agent.evaluation.entrants import Entrant
from graph_agent.evaluation.sources import OUR_PACKAGES, is_library
from graph_agent.policies import Policy
from graph_agent.usage import Usage

_PLAIN = (type(None), bool, float, complex, str, bytes)
_NO_SETTINGS = (Usage, logging.Logger, random.Random)
SECRET = re.compile(r"(?i)(api_?key|secret|password|_token)$")
"""The names of keys. A new one is the usual cure for a run that its provider stopped, and changes no play."""
_LIBRARY_DEPTH = 3
"""How many of a library's objects deep its settings are looked for. Below lie pools, locks and caches."""


def fingerprint(entrants: Iterable[Entrant]) -> str:
    digest = hashlib.sha256()
    variables = {name: value for name, value in os.environ.items() if not SECRET.search(name) and name != "_"}
    seen: dict[int, tuple[int, object]] = {}  # holds each object, so that no id is used twice
    queue: deque[tuple[object, int]] = deque(([each.policy, each.settings_elsewhere()], 0) for each in entrants)
    while queue:
        item, depth = queue.popleft()
        if type(item) is str and item in variables:  # the policy may read it at any move
            words = ascii((item, variables[item]))
        elif type(item) in _PLAIN or type(item) is int:
            words = hex(item) if type(item) is int else ascii(item)
        elif id(item) in seen:
            words = f"#{seen[id(item)][0]}"
        else:
            seen[id(item)] = len(seen), item
            depth += not isinstance(item, dict | list | tuple) and not _is_own(type(item).__module__)
            depth = 0 if isinstance(item, FunctionType | MethodType | CodeType | type | ModuleType) else depth
            try:
                parts = list(_parts(item)) if depth <= _LIBRARY_DEPTH else []
            except Exception:  # looking into an object runs its own code
                parts = []
            words = f"{type(item).__qualname__}/{len(parts)}"
            queue.extend((part, depth) for part in parts)
        digest.update(f"{words},".encode(errors="backslashreplace"))
    return digest.hexdigest()


def _parts(item: object) -> Iterator[object]:
    if isinstance(item, _NO_SETTINGS) or item is os.environ:
        return
    if isinstance(item, dict):
        for key, value in list(item.items()):
            if not (isinstance(key, str) and SECRET.search(key)):
                yield from (key, value)
    elif isinstance(item, list | tuple | deque):
        yield from item
    elif isinstance(item, set | frozenset):
        yield from sorted(item, key=repr)
    elif isinstance(item, FunctionType):
        yield from _function_parts(item)
    elif isinstance(item, MethodType):
        yield from (item.__func__, item.__self__)
    elif isinstance(item, partial):
        yield from (item.func, item.args, item.keywords)
    elif isinstance(item, staticmethod | classmethod | property):
        yield item.fget if isinstance(item, property) else item.__func__
    elif isinstance(item, CodeType):
        yield from (item.co_code, item.co_names, item.co_consts)
    elif isinstance(item, ModuleType | type):
        yield item.__name__
        if _is_users(item.__name__ if isinstance(item, ModuleType) else item.__module__):
            yield {name: value for name, value in vars(item).items() if name == "__call__" or name[:2] != "__"}
            yield getattr(item, "__bases__", ())
    else:
        yield from _object_parts(item)


def _function_parts(function: FunctionType) -> Iterator[object]:
    yield function.__qualname__
    yield [cell.cell_contents for cell in function.__closure__ or ()]
    if _is_users(function.__module__):
        used = {name: function.__globals__[name] for name in _names(function.__code__) if name in function.__globals__}
        yield from (function.__code__, function.__defaults__, function.__kwdefaults__, vars(function), used)


def _object_parts(item: object) -> Iterator[object]:
    slots = [name for kind in type(item).__mro__ for name in vars(kind).get("__slots__", ()) if name[:2] != "__"]
    state = {**getattr(item, "__dict__", {}), **{name: getattr(item, name, None) for name in slots}}
    yield type(item)
    if isinstance(item, os.PathLike):
        yield os.fspath(item)
    elif isinstance(item, Policy):
        yield {name: value for name, value in state.items() if name != "usage"}
    elif state and not hasattr(item, "__array__"):
        yield state
    else:
        yield hashlib.sha256(pickle.dumps(item.__array__() if hasattr(item, "__array__") else item)).digest()


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _is_own(module: str | None) -> bool:
    return str(module).partition(".")[0] in OUR_PACKAGES or _is_users(module)


def _is_users(module: str | None) -> bool:
    """Whether a module is neither a library's nor ours. Our own code is known by its files."""
    package = str(module).partition(".")[0]
    if package in OUR_PACKAGES or package in sys.stdlib_module_names:
        return False
    return not is_library(getattr(sys.modules.get(str(module)), "__file__", None) or "")
