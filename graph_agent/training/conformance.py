"""The checks that every environment must pass, a plugin's too. They ask no model."""

import json
import math
from numbers import Real

from glee_mcp.errors import UsageError
from glee_mcp.games import Json
from graph_agent.models import Chat, Reply
from graph_agent.training.client import Question, metered_by
from graph_agent.training.environment import BaseEnvironment, Trajectory
from graph_agent.usage import Usage

SAMPLES = 12
"""Enough for an environment that deals its agents in turn to deal each of a dozen once."""


def check_env(env: BaseEnvironment, reply: str = "wait") -> None:
    """Play episodes against a stand-in model that says `reply`, and raise `UsageError` at the first fault."""
    name, agents = type(env).__name__, list(checked_policies(env))
    policies = {agent: f"Policy <{number}> is for one agent alone." for number, agent in enumerate(agents)}
    tasks = checked_tasks(env, SAMPLES)
    for cast, task in {tuple(env.agents_in(task)): task for task in tasks}.items():
        heard, trajectory = _rehearse(env, policies, task, reply)
        if {step["agent_id"] for step in trajectory.steps} != set(cast):
            raise UsageError(f"{name}'s steps must name the task's agents, and no others: {', '.join(cast)}.")
        for step in trajectory.steps:
            # The stand-in signs each reply, so a step shows which call it came from.
            calls = [question for signature, question in heard.items() if signature in str(step["output"])]
            calls = calls or [question for question in heard.values() if question.user == step["input"]]
            calls = calls or list(heard.values())
            if not any(policies[step["agent_id"]] in question.system for question in calls):
                raise UsageError(f"In {name}, {step['agent_id']} did not get its own policy as its system prompt.")
        if any(sum(text in question.system for text in policies.values()) > 1 for question in heard.values()):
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


def _rehearse(
    env: BaseEnvironment, policies: dict[str, str], task: Json, reply: str
) -> tuple[dict[str, Question], Trajectory]:
    heard: dict[str, Question] = {}

    def stand_in(chat: Chat, question: Question) -> Reply:
        signature = f"(call {abs(hash((question.system, question.user)))})"
        heard[signature] = question
        if question.schema is None:
            return Reply(f"{reply} {signature}", Usage())
        fields = question.schema.get("properties", {})
        return Reply(json.dumps({key: _example(rules, signature) for key, rules in fields.items()}), Usage())

    with metered_by(stand_in):
        return heard, checked_trajectory(env, env.collect_trajectory(dict(policies), json.loads(json.dumps(task))))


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
