"""Prints the public surface of the version that runs it, as nested JSON. Its argument is a served arena's URL.

It has names, defaults and limits, and leaves out help texts and annotations, which may be reworded.
"""

import asyncio
import inspect
import json
import re
import sys
from importlib import import_module
from importlib.metadata import entry_points
from unittest.mock import patch

import httpx
import typer
from mcp import Client
from pydantic import BaseModel
from typer.testing import CliRunner

PACKAGES = ("glee_mcp", "graph_agent", "graph_agent.prompts", "graph_agent.training")
LISTED_MEMBERS = {"LangChainNegotiationAgent": ("__call__", "usage")}
"""Classes whose other members are private, although their names have no underscore."""
WORDING = ("description", "title", "examples")


def signature(function):
    found = {}
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        kind = parameter.kind.description
        default = getattr(parameter.default, "__name__", None) or repr(parameter.default)
        found[parameter.name] = f"{kind} {place}" if kind.startswith("positional") else kind
        if parameter.default is not parameter.empty:
            found[parameter.name] += f" = {default}"
    return {"async": inspect.iscoroutinefunction(function), "parameters": found}


def config_field(field):
    default = "required" if field.is_required() else field.get_default(call_default_factory=True)
    return " ".join([repr(default), *sorted(map(repr, field.metadata))])


def public(value):
    if not inspect.isclass(value):
        return signature(value) if callable(value) else type(value).__name__
    ours = [kind for kind in value.__mro__ if kind.__module__.startswith(("glee_mcp", "graph_agent"))]
    names = {name for kind in ours for name in vars(kind) if not name.startswith(("_", "model_"))}
    found = {name: public(getattr(value, name)) for name in sorted(LISTED_MEMBERS.get(value.__name__, names))}
    if issubclass(value, BaseModel):
        return found | {name: config_field(field) for name, field in value.model_fields.items()}
    if issubclass(value, dict):
        return dict.fromkeys(value.__annotations__, "key")
    return found | {"__init__": signature(value.__init__)}


def python_names():
    modules = {name: import_module(name) for name in PACKAGES}
    return {name: {each: public(getattr(m, each)) for each in m.__all__} for name, m in modules.items()}


def taught_by_the_docs():
    from glee_mcp.arena.house import FIELDS, game_rating
    from glee_mcp.games import FAMILIES, Match
    from graph_agent import LangChainNegotiationAgent
    from graph_agent.graph import graph
    from graph_agent.prompts import BUILT_IN, FOR_FAMILY
    from graph_agent.training import list_envs

    field, config = FIELDS["house"], FAMILIES["bargaining"].grid()[0]
    match = Match.start("bargaining", config, seed=1)
    opponent = field.opponent("bargaining", "player_1", config, seed=1, kind="fair")
    return {
        "FIELDS": {name: each.version for name, each in FIELDS.items()},
        "FAMILIES": {name: len(family.grid()) for name, family in FAMILIES.items()},
        "game_rating": signature(game_rating),
        "Match.start": signature(Match.start),
        "match.view": signature(match.view),
        "field.opponent": signature(field.opponent),
        "field.percentile": signature(field.percentile),
        "field.varied": signature(field.varied),
        "opponent.move": signature(opponent.move),
        "agent.fallbacks": LangChainNegotiationAgent().fallbacks,
        "graph context": dict.fromkeys(inspect.signature(graph.context_schema).parameters.keys() - {"session"}, "key"),
        "BUILT_IN": dict.fromkeys(BUILT_IN, "prompt"),
        "FOR_FAMILY": dict.fromkeys(FOR_FAMILY, "prompt"),
        "environments": dict.fromkeys(list_envs(), "environment"),
    }


def options(command):
    found = {name: options(inner) for name, inner in getattr(command, "commands", {}).items()}
    for option in command.params:
        traits = [trait for trait in ("required", "multiple", "is_flag") if getattr(option, trait, False)]
        found |= dict.fromkeys([*option.opts, *option.secondary_opts], " ".join([*traits, f"= {option.default}"]))
    return found


def command_app(name):
    [script] = entry_points(group="console_scripts", name=name)
    with patch.object(typer.Typer, "__call__", autospec=True) as start:
        script.load()()
    return start.call_args.args[0]


def commands():
    return {name: options(typer.main.get_command(command_app(name))) for name in ("glee-mcp", "glee-agent")}


def arguments(schema):
    def rules(name, field):
        kept = {key: value for key, value in field.items() if key not in WORDING}
        return json.dumps(kept | {"required": name in schema.get("required", ())}, sort_keys=True)

    return {name: rules(name, field) for name, field in schema.get("properties", {}).items()}


async def mcp_server():
    from glee_mcp import create_server

    async with Client(create_server(local=True)) as client:
        tools, prompts = (await client.list_tools()).tools, (await client.list_prompts()).prompts
        uris = [str(resource.uri) for resource in (await client.list_resources()).resources]
        uris += [template.uri_template for template in (await client.list_resource_templates()).resource_templates]
    return {
        "tools": {tool.name: arguments(tool.input_schema) for tool in tools},
        "replies": {tool.name: dict.fromkeys(tool.output_schema.get("properties", ()), "key") for tool in tools},
        "prompts": {each.name: {a.name: bool(a.required) for a in each.arguments or ()} for each in prompts},
        "resources": dict.fromkeys(uris, "resource"),
    }


def settings():
    app = command_app("glee-mcp")
    printed = "".join(CliRunner().invoke(app, call).output for call in ("doctor", "serve --help"))
    return dict.fromkeys(re.findall(r"GLEE_[A-Z_]+", printed), "variable")


def routes(url):
    def parameters(route):
        return {each["name"]: f"{each['in']}, required: {each.get('required')}" for each in route.get("parameters", ())}

    paths = httpx.get(f"{url}/openapi.json", trust_env=False).json()["paths"]
    return {f"{verb.upper()} {path}": parameters(route) for path in paths for verb, route in paths[path].items()}


if __name__ == "__main__":
    parts = {"docs": taught_by_the_docs(), "settings": settings(), "routes": routes(sys.argv[1])}
    print(json.dumps(python_names() | commands() | asyncio.run(mcp_server()) | parts))
