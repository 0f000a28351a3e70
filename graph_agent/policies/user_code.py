"""Importing a user's policy: `file.py`, `file.py:function`, `module:function` or `module:factory(arguments)`."""

import ast
import hashlib
import importlib
import importlib.util
import inspect
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, NoReturn, cast

from glee_mcp.errors import UsageError
from glee_mcp.text import one_line
from graph_agent.models.graphs import is_graph
from graph_agent.plumbing.imports import ImportWatcher
from graph_agent.plumbing.tracebacks import cause_of
from graph_agent.policies.base import Policy
from graph_agent.policies.functions import FunctionPolicy, Strategy
from graph_agent.policies.identity import own_code


class ImportName(NamedTuple):
    """The parts of `source:attribute(call)`."""

    source: str
    attribute: str
    call: str
    """With its parentheses; empty if the attribute is the policy itself."""

    @property
    def is_file(self) -> bool:
        return self.source.endswith(".py")


class _SdkLoopStarted(BaseException):
    """Not an Exception, so that the file's own `except Exception: retry` cannot swallow it."""


def parse_name(spec: str) -> ImportName:
    if spec.endswith(".py"):
        return ImportName(spec, "strategy", "")
    if parts := re.fullmatch(r"(.+?):([^\W\d][\w.]*)(\(.*\))?", spec, re.DOTALL):
        return ImportName(parts[1], parts[2], parts[3] or "")
    model = f" For a model, write llm:{spec}." if re.fullmatch(r"\w+/[\w.:/-]{1,60}", spec) else ""
    raise UsageError(
        f"'{one_line(spec, 80)}' is no policy.{model} Use advisor, random, file.py, file.py:function, module:function, "
        "llm:PROVIDER/MODEL or a .toml file."
    )


def as_policy(found: object, name: str, module: ModuleType | None) -> Policy:
    """A policy for a user's object, which `module` has, or an error that says what to give instead."""
    beside = vars(module) if module else {}
    if isinstance(found, Policy):
        policy = found
    elif is_graph(found):
        from graph_agent.policies.graphs import graph_policy

        policy = graph_policy(found, name)
        policy.has_store = getattr(found, "store", None) is not None
    else:
        policy = _function_policy(found, name)
        policy.has_store = any(map(_is_or_has_store, list(beside.values())))
    hook: Any = getattr(found, "on_game_end", None) or beside.get("on_game_end")
    if hook is not None:
        policy.on_game_end = _taking_a_game(hook, f"The on_game_end of {name}", "the finished game")
    return policy


def _is_or_has_store(value: Any) -> bool:
    stores = getattr(sys.modules.get("langgraph.store.base"), "BaseStore", ())
    return isinstance(value.store if is_graph(value) else value, stores)


def _taking_a_game(function: Any, subject: str, game: str, fix: str = "") -> Strategy:
    try:
        inspect.signature(function, follow_wrapped=False).bind({})
    except TypeError as error:
        raise UsageError(f"{subject} must take one argument, {game} ({error}).{fix}") from None
    except ValueError:
        pass  # some built-in callables do not tell their signature
    return cast(Strategy, function)


def _function_policy(found: object, name: str) -> Policy:
    if not callable(found):
        fix = "Call its compile()" if hasattr(found, "add_node") else "Give a function of the pending game, or a graph"
        raise UsageError(f"The policy {name} is a {type(found).__name__}. {fix}.")
    if isinstance(found, type):
        raise UsageError(f"The policy {name} is a class. Give an instance of it, as in {name}().")
    fix = f" For a factory, write {name}()."
    policy = FunctionPolicy(_taking_a_game(found, f"The policy {name}", "the pending game", fix), name)
    policy.source = getattr(sys.modules.get(getattr(found, "__module__", "")), "__file__", None)
    return policy


def import_policy(spec: str) -> Policy:
    """Import the policy into this process."""
    source, name, call = parts = parse_name(spec)
    arguments, keywords = _literal_arguments(spec, call or "()")
    _make_importable(Path.cwd())
    before = set(sys.modules)
    try:
        with _sdk_held_back():
            module = import_file(Path(source)) if parts.is_file else importlib.import_module(source)
            found = _attribute(module, source, name)
            if call and callable(found):
                found = found(*arguments, **keywords)
    except _SdkLoopStarted:
        raise UsageError(
            f"{source} starts playing through glee-sdk when it is imported; nothing was sent. "
            'Put its client.run(...) under `if __name__ == "__main__":`.'
        ) from None
    except UsageError:
        raise
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{source}.".startswith(f"{error.name}."):
            raise UsageError(
                f"There is no module '{source}' here. Run from its folder, or name its file: path/to/file.py:{name}"
            ) from None
        if error.__traceback__ and error.__traceback__.tb_next is None:  # the factory refused its arguments
            raise UsageError(f"The policy {spec} failed to load: {one_line(error)}. Check its arguments.") from None
        fix = f"Mend that, or install what it needs, so that {source} imports{' and the call works' if call else ''}."
        if getattr(error, "name", None) == "glee_sdk" or "GLEE_API_KEY" in str(error):
            fix = 'A policy needs no glee-sdk client: move that code under `if __name__ == "__main__":`.'
        raise UsageError(f"The policy {spec} failed to load: {cause_of(error)}. {fix}") from None
    policy = as_policy(found, f"{Path(source).name.removesuffix('.py')}:{name}{call}", module)
    policy.source = getattr(module, "__file__", None)
    code = own_code([module.__name__, *sorted(sys.modules.keys() - before)])
    policy.loaded_from = code._replace(entry=name + call)
    return policy


def _literal_arguments(spec: str, call: str) -> tuple[list[Any], dict[str, Any]]:
    try:
        node = ast.parse(f"factory{call}", mode="eval").body
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            keywords = {each.arg: ast.literal_eval(each.value) for each in node.keywords if each.arg}
            if len(keywords) == len(node.keywords):
                return [ast.literal_eval(each) for each in node.args], keywords
    except (SyntaxError, TypeError, ValueError, MemoryError, RecursionError):
        pass
    raise UsageError(
        f"The arguments of {one_line(spec, 80)} must be literals, each given once. Put text in quotes, and the whole "
        """name in other quotes for the shell: "file.py:make(floor=0.4, style='firm')"."""
    )


def _attribute(module: ModuleType, source: str, name: str) -> object:
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        own = [key for key, value in vars(module).items() if is_graph(value)]
        own += [key for key, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__]
        fix = (
            f"It defines: {', '.join(own[:8])}. Name one, as in {source}:{own[0]}" if own else "It defines no function"
        )
        raise UsageError(f"{source} has no '{name}'. {fix}.") from None


def _make_importable(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    importlib.invalidate_caches()


def import_file(path: Path) -> ModuleType:
    path = path.expanduser().resolve()
    if not path.is_file():
        raise UsageError(f"There is no file {path}. Check the policy's path.")
    _make_importable(path.parent)
    # The file's own name where it is free, so that its classes pickle.
    name = path.stem
    taken = name in sys.modules and getattr(sys.modules[name], "__file__", None) != str(path)
    if taken or name in sys.stdlib_module_names or not name.isidentifier():
        name = f"glee_policy_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    if name in sys.modules:
        return sys.modules[name]
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec  # every .py file has one
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        # Not from cached bytecode, which misses an edit that keeps the size within one second, as in a sweep.
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    return module


@contextmanager
def _sdk_held_back() -> Iterator[None]:
    """Stop a file that ends as the SDK's quick start does, in `client.run(strategy)`, before its first request."""

    def stop(*args: object, **kwargs: object) -> NoReturn:
        raise _SdkLoopStarted

    def hold_back(sdk: ModuleType) -> None:
        client = getattr(sdk, "GleeClient", object)
        for name in {"run", "_request"} & vars(client).keys():
            undo.callback(setattr, client, name, vars(client)[name])
            setattr(client, name, stop)

    with ExitStack() as undo, closing(ImportWatcher("glee_sdk", hold_back)):
        yield
