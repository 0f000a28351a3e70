"""Environments by name: the built-in ones, those that `register_env` saw, and other packages' entry points."""

from collections.abc import Callable
from importlib.metadata import EntryPoint, entry_points
from typing import Any, TypeVar

from glee_mcp.errors import UsageError
from glee_mcp.text import one_line
from graph_agent.plumbing.tracebacks import cause_of
from graph_agent.training.config import BaseConfig, as_config
from graph_agent.training.environment import BaseEnvironment

ENTRY_POINT_GROUP = "graph_agent.environments"

_BUILT_IN = {
    name: EntryPoint(name, f"graph_agent.training.environments.{place}", ENTRY_POINT_GROUP)
    for name, place in {
        "glee": "glee:GleeEnvironment",
        "language": "language.environment:LanguageEnvironment",
        "overcooked": "overcooked.environment:OvercookedEnvironment",
        "pistonball": "pistonball:PistonballEnvironment",
    }.items()
}
_registered: dict[str, type[BaseEnvironment]] = {}

E = TypeVar("E", bound=type[BaseEnvironment])


def register_env(name: str) -> Callable[[E], E]:
    """Return a class decorator that offers an environment under `name`, in place of any registered under it before."""
    if not isinstance(name, str) or not name.strip():
        raise UsageError('register_env needs a name, as in @register_env("my_env").')
    if name in _BUILT_IN:
        raise UsageError(f"'{name}' is a built-in environment. Register yours under another name.")

    def register(environment: E) -> E:
        _registered[name] = _checked(environment, name)
        return environment

    return register


def list_envs() -> list[str]:
    """Return every name that `make_env` takes. It imports none of them."""
    return sorted({*_BUILT_IN, *_registered, *entry_points(group=ENTRY_POINT_GROUP).names})


def make_env(name: str, config: BaseConfig | dict[str, Any] | None = None) -> BaseEnvironment:
    """Create an environment.

    Args:
        name: One of `list_envs()`.
        config: Its settings. What a plain `BaseConfig` or a dict leaves unset gets the environment's default.
    """
    environment = environment_class(name)
    complete = as_config(environment.config_class, {} if config is None else config)
    made = environment(complete)
    if not hasattr(made, "num_agents"):
        made.num_agents = complete.num_agents
    # The trainer is given the environment alone, and a plugin's `__init__` need not keep its config.
    vars(made)["_make_env_config"] = complete.model_copy(update={"env": name})
    return made


def config_of(environment: BaseEnvironment) -> BaseConfig | None:
    return vars(environment).get("_make_env_config")


def environment_class(name: str) -> type[BaseEnvironment]:
    if name in _registered:
        return _registered[name]
    if name in _BUILT_IN:
        return _checked(_BUILT_IN[name].load(), name)
    for point in entry_points(group=ENTRY_POINT_GROUP, name=name):
        try:
            loaded = point.load()
        except Exception as error:
            raise UsageError(
                f"The environment '{name}' ({point.value}) failed to load: {cause_of(error)}. "
                "Mend or reinstall its package."
            ) from error
        return _registered.get(name) or _checked(loaded, name)
    raise UsageError(
        f"There is no environment '{one_line(name, 40)}'. Choose from: {', '.join(list_envs())}; "
        'or name the file that registers yours under "plugins".'
    )


def _checked(found: object, name: str) -> type[BaseEnvironment]:
    if not (isinstance(found, type) and issubclass(found, BaseEnvironment)):
        raise UsageError(f"The environment '{name}' must be a subclass of BaseEnvironment.")
    if missing := sorted(found.__abstractmethods__):
        raise UsageError(f"The environment '{name}' must define {' and '.join(missing)}.")
    return found
