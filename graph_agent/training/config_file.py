"""Reading a JSON config."""

import importlib
import os
import sys
from pathlib import Path

from glee_mcp.errors import UsageError
from glee_mcp.text import one_line, read_text
from graph_agent.plumbing.tracebacks import cause_of
from graph_agent.policies.user_code import import_file
from graph_agent.training.config import BaseConfig, as_config
from graph_agent.training.json_errors import parse_json
from graph_agent.training.registry import environment_class, list_envs


def load_config(path: str | os.PathLike[str]) -> BaseConfig:
    """Read the JSON file at `path` as its environment's config class, after importing the file's `plugins`."""
    path = Path(path)
    folder = path.absolute().parent
    values = parse_json(read_text(path), path)
    if not isinstance(values, dict):
        raise UsageError(f'{path} must hold one JSON object, like {{"env": "glee", "llm": "gpt-4o-mini"}}.')
    plugins = values.get("plugins", [])
    plugins = [plugins] if isinstance(plugins, str) else plugins
    if not isinstance(plugins, list) or not all(isinstance(plugin, str) for plugin in plugins):
        raise UsageError(f'{path}: "plugins" must be a list of modules or .py files.')
    values["plugins"] = [_import_plugin(plugin, folder, path) for plugin in plugins]
    if not isinstance(values.get("env"), str):
        raise UsageError(f'{path}: "env" must name an environment, one of: {", ".join(list_envs())}.')
    values["env"] = values["env"].strip()
    try:
        kind = environment_class(values["env"]).config_class
    except UsageError as error:
        raise UsageError(f'{path}: "env": {error}') from None
    if values.get("run_dir") in (None, ""):
        values["run_dir"] = Path("runs", path.stem)
    return as_config(kind, values, path)


def _import_plugin(plugin: str, folder: Path, source: Path) -> str:
    """Import a plugin, and return a name for it that does not depend on the working folder."""
    file = folder / (plugin if plugin.endswith(".py") else f"{plugin}.py")
    place = f'{source}: "plugins": {one_line(plugin, 200)}'
    is_file = os.path.isfile(file)  # noqa: PTH113 (Path's raises on a name that is too long)
    if plugin.endswith(".py") and not is_file:
        raise UsageError(f"{place} is no file. Give its path from the config's folder.")
    try:
        if is_file:
            import_file(file)
            return str(file.resolve())
        if str(folder) not in sys.path:
            sys.path.append(str(folder))
        importlib.import_module(plugin)
    except (Exception, SystemExit) as error:
        raise UsageError(f"{place} failed to load: {cause_of(error)}. Mend it, or install it.") from None
    return plugin
