"""A model player from the command line: `llm:PROVIDER/MODEL`, `hybrid:PROVIDER/MODEL` or a player file.

A player file is TOML. Its keys are the parameters of `LangChainNegotiationAgent`, and all are optional:

    version = 1
    provider = "openai"
    model = "gpt-4o-mini"
    system_prompt = "generic"           # a built-in name, a .txt or .md file beside this one, or the text

    [system_prompts]                    # exceptions, by family or by family and role
    bargaining = "Ask for 60%, and settle by round 3."
    persuasion.seller = "Recommend only what is good."
"""

import difflib
import os
import re
import tomllib
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, get_args

from glee_mcp.errors import UsageError
from glee_mcp.games import Json
from glee_mcp.text import one_line
from graph_agent.models.spec import PROVIDERS
from graph_agent.policies.base import ModelOptions, Policy
from graph_agent.policies.llm.agent import LangChainNegotiationAgent
from graph_agent.policies.llm.system_prompts import NAMES, built_in, check_table, read_user_file

FILE_VERSION = 1
PROMPT_SUFFIXES = (".txt", ".md")
"""What a player file may name as its prompt. Someone else's file must not be able to send just any file away."""

_NUMBER, _TABLE = ((int, float), "a number without quotes"), ((dict,), "a table, like { key = value }")
_FORMS: dict[object, tuple[tuple[type, ...], str]] = {
    str: ((str,), "text in quotes"),
    bool: ((bool,), "true or false, without quotes"),
    int: _NUMBER,
    float: _NUMBER,
}
_KEYS = {
    each.name: _FORMS.get((get_args(each.type) or [each.type])[0], _TABLE)
    for each in fields(LangChainNegotiationAgent)
    if each.name != "runnable"
}
"""For each parameter, by its annotation: the types that TOML may give it, and those in words."""


def load_model_policy(spec: str, options: ModelOptions) -> Policy:
    """The player that `spec` names. An option that is set overrides a player file's own value."""
    path = None if spec.startswith(("llm:", "hybrid:")) else Path(spec).expanduser()
    parameters = _from_file(path) if path else _from_name(spec)
    given = {name: value for name, value in asdict(options).items() if value is not None}
    if options.system_prompt is not None:
        given |= {"system_prompt": _prompt_option(options.system_prompt), "system_prompts": None}
    policy = LangChainNegotiationAgent(**parameters | given)
    policy.source = str(path.resolve()) if path else None
    return policy


def _from_name(spec: str) -> Json:
    kind, _, rest = spec.partition(":")
    provider, _, model = rest.partition("/")
    if not model.strip():
        raise UsageError(
            f"'{one_line(spec, 80)}' needs a provider and a model, as in {kind}:openai/gpt-4o-mini. "
            f"The providers are: {', '.join(PROVIDERS)}."
        )
    return {"agent_id": spec, "provider": provider.lower(), "model": model, "hybrid": kind == "hybrid"}


def _prompt_option(given: str) -> str:
    if name := built_in(given):
        return name
    path = os.path.expanduser(given)  # noqa: PTH111 (Path's raises on an unknown user)
    if not os.path.exists(path):  # noqa: PTH110 (Path's raises on a name that is too long, as a pasted prompt is)
        raise UsageError(f"--system-prompt '{one_line(given, 60)}' is no file and no built-in prompt ({NAMES}).")
    return read_user_file(Path(path)).strip()


def _from_file(path: Path) -> Json:
    text = read_user_file(path)
    try:
        parameters = tomllib.loads(text)
        _check_keys(parameters)
        for key in ("system_prompt", "system_prompts"):
            if key in parameters:
                parameters[key] = _resolved(parameters[key], key, path.parent)
        parameters.setdefault("agent_id", path.stem)
        parameters["provider"] = parameters.get("provider", "openai").strip().lower()
        LangChainNegotiationAgent(**parameters)  # so that a bad value is blamed on the file, and not on an option
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(
            f'{path} is not valid TOML: {one_line(error)}. Write each line as key = "text" or key = 0.4, '
            "with straight quotes, no no-break space, and no ``` fence around the file."
        ) from None
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None
    return parameters


def _check_keys(parameters: Json) -> None:
    version = parameters.pop("version", FILE_VERSION)
    if type(version) is not int:
        raise UsageError(f"version must be a whole number without quotes, as in version = {FILE_VERSION}.")
    if not 1 <= version <= FILE_VERSION:
        raise UsageError(f"this release reads version = {FILE_VERSION} only. If the file is newer, upgrade glee-mcp.")
    if not parameters:
        raise UsageError('it sets nothing. Name at least a model, as in model = "gpt-4o-mini".')
    for key, value in parameters.items():
        if key not in _KEYS:
            close = difflib.get_close_matches(key[:40].lower(), _KEYS, n=1)
            fix = f"Did you mean {close[0]}?" if close else f"The keys are: {', '.join(_KEYS)}."
            raise UsageError(f"'{one_line(key, 20)}' is no key of a player file. {fix}")
        types, words = _KEYS[key]
        if type(value) not in types:
            raise UsageError(f"{key} must be {words}.")
    check_table(parameters.get("system_prompts", {}))
    for key, value in parameters.get("request_fields", {}).items():
        # In TOML every key below a table's heading belongs to the table. OpenRouter has a `provider` table of its own.
        if key in _KEYS and type(value) in _KEYS[key][0]:
            raise UsageError(f"{key} is a key of the player, not a request field. Move it above [request_fields].")


def _resolved(prompt: Any, key: str, folder: Path) -> Any:
    if isinstance(prompt, dict):
        return {name: _resolved(entry, f"{key}.{name}", folder) for name, entry in prompt.items()}
    if re.fullmatch(r".*\w(\n\S+)+", prompt) and prompt.lower().endswith(PROMPT_SUFFIXES):
        raise UsageError(f"{key} looks like a path in which \\n became a line break. Write it with / in place of \\.")
    if "\n" in prompt and prompt.strip():
        return prompt
    if name := built_in(prompt):
        return name
    if prompt.strip().lower().endswith(PROMPT_SUFFIXES):
        return read_user_file(folder / prompt.strip()).strip()
    # One word is a misspelt name or path, unless it is a sentence or in a script that has no spaces.
    if len(prompt.split()) <= 1 and prompt.isascii() and not prompt.endswith((".", "!")):
        raise UsageError(f"{key} '{one_line(prompt, 40)}' is no .txt or .md file and no built-in prompt ({NAMES}).")
    return prompt
