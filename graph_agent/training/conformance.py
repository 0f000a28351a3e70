"""The checks that every environment must pass, a plugin's too. They ask no model."""

import json
import math
from numbers import Real

from glee_mcp.errors import UsageError
from glee_mcp.games import Json
from graph_agent.models.chat import Chat
from graph_agent.models.responses import Reply
from graph_agent.models.usage import Usage
from graph_agent.training.client import ModelRequest, intercept_calls
from graph_agent.training.environment import BaseEnvironment, Trajectory

SAMPLES = 12
"""Tasks to sample: enough to reach each of a dozen agents, where every task has just one of them."""


def check_env(env: BaseEnvironment, reply: str = "wait") -> None:
    """Play episodes against a fake model, and raise `UsageError` at the first fault.

    Args:
        env: The environment to check.
        reply: What the fake model answers.
    """
    name, agents = type(env).__name__, list(checked_policies(env))
    policies = {agent: f"Policy <{number}> is for one agent alone." for number, agent in enumerate(agents)}
    tasks = checked_tasks(env, SAMPLES)
    for team, task in {tuple(env.agents_in(task)): task for task in tasks}.items():
        requests, trajectory = _play_with_fake_model(env, policies, task, reply)
        if {step["agent_id"] for step in trajectory.steps} != set(team):
            raise UsageError(f"{name}'s steps must name the task's agents, and no others: {', '.join(team)}.")
        for step in trajectory.steps:
            # The fake model signs each reply, so a step shows which call it came from.
            calls = [request for signature, request in requests.items() if signature in str(step["output"])]
            calls = calls or [request for request in requests.values() if request.user == step["input"]]
            calls = calls or list(requests.values())
            if not any(policies[step["agent_id"]] in request.system for request in calls):
                raise UsageError(f"In {name}, {step['agent_id']} did not get its own policy as its system prompt.")
        if any(sum(text in request.system for text in policies.values()) > 1 for request in requests.values()):
            raise UsageError(f"In {name}, one system prompt holds the policies of several agents.")
    if type(env).reset is not BaseEnvironment.reset:
        if not isinstance(env.reset(tasks[0]), dict):
            raise UsageError(f"{name}.reset must return a dict.")
        if type(env).step is not BaseEnvironment.step:
            match env.step(env.agents_in(tasks[0])[0], reply):
                case (dict(), Real(), bool(), dict()):
                    pass
                case _:
                    raise UsageError(f"{name}.step must return (observation dict, reward, done, info dict).")


def _play_with_fake_model(
    env: BaseEnvironment, policies: dict[str, str], task: Json, reply: str
) -> tuple[dict[str, ModelRequest], Trajectory]:
    requests: dict[str, ModelRequest] = {}

    def fake_model(chat: Chat, request: ModelRequest) -> Reply:
        signature = f"(call {abs(hash((request.system, request.user)))})"
        requests[signature] = request
        if request.schema is None:
            return Reply(f"{reply} {signature}", Usage())
        fields = request.schema.get("properties", {})
        return Reply(json.dumps({key: _example(rules, signature) for key, rules in fields.items()}), Usage())

    with intercept_calls(fake_model):
        return requests, checked_trajectory(env, env.collect_trajectory(dict(policies), json.loads(json.dumps(task))))


def _example(rules: Json, text: str) -> object:
    return rules["enum"][0] if "enum" in rules else text if rules.get("type") == "string" else rules.get("minimum", 0)


def checked_policies(env: BaseEnvironment) -> dict[str, str]:
    policies = env.initial_policies()
    if not (isinstance(policies, dict) and policies and all(isinstance(t, str) for p in policies.items() for t in p)):
        raise UsageError(f"{type(env).__name__}.initial_policies must return a dict of each agent's name and prompt.")
    return dict(policies)


def checked_tasks(env: BaseEnvironment, count: int) -> list[Json]:
    """The environment's tasks as they will be read back from a run's folder."""
    sampled = env.sample_tasks(count)
    try:
        tasks: list[Json] = json.loads(json.dumps(list(sampled)[:count]))
    except (TypeError, ValueError) as error:
        raise UsageError(f"{type(env).__name__}.sample_tasks must return a list of plain JSON: {error}.") from None
    if not tasks or not all(isinstance(task, dict) for task in tasks):
        raise UsageError(f"{type(env).__name__}.sample_tasks must return a list of one or more dicts.")
    return tasks


def checked_trajectory(env: BaseEnvironment, found: object) -> Trajectory:
    """The episode as it will be read back from a run's folder."""
    method = f"{type(env).__name__}.collect_trajectory"
    if not isinstance(found, Trajectory):
        raise UsageError(f"{method} must return a Trajectory, and returned a {type(found).__name__}.")
    if not hasattr(found.reward, "__float__") or not math.isfinite(found.reward):
        raise UsageError(f"{method} must give a finite number as the reward.")
    keys = {"agent_id", "input", "output"}
    if not isinstance(found.steps, list) or not all(isinstance(s, dict) and keys <= s.keys() for s in found.steps):
        raise UsageError(f"{method} must give steps as a list of dicts, each with agent_id, input and output.")
    stored = json.dumps(vars(found) | {"reward": float(found.reward)}, default=str, skipkeys=True)
    return Trajectory(**{key: value for key, value in json.loads(stored).items() if key in Trajectory.__match_args__})
