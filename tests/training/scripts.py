"""Scripted models whose play depends on their prompts."""

import json
import re
from pathlib import Path

from graph_agent.training import LanguageTaskConfig

QUOTE = "Quote the password."
SMALLEST = dict.fromkeys(("num_iterations", "num_train_tasks", "num_validation_tasks", "num_test_tasks"), 1)
MODELS = {"actor_llm": "actor", "critic_llm": "critic", "optimizer_llm": "optimizer"}


def relay(system, user):
    """The last agent repeats what it is passed, and the first passes it on only if its policy says so."""
    if "replied:" in user:
        return "Answer: " + ("nothing" if "Stay silent." in system else user.split("replied:\n")[1].split()[0])
    return re.search(r"password is (\w+)", user)[1] if QUOTE in system else "hmm"


def critic(system, user):
    """Blames the first agent whose reply lacks the right answer, and so needs the whole episode."""
    _, _, *steps, end = map(json.loads, user.split("\n"))
    right = end["hidden_from_the_agents"]["right_answer"]
    culprit = next((step["agent_id"] for step in steps if right not in step["output"]), None)
    hurt = {"reason": "It lost the password.", "verdict": "hurt", "advice": QUOTE}
    fine = {"reason": "It did what it could.", "verdict": "neutral", "advice": "Carry on."}
    if "team as a whole" in system:
        return json.dumps({"team": hurt if culprit else fine})
    return json.dumps({step["agent_id"]: hurt if step["agent_id"] == culprit else fine for step in steps})


def optimizer(system, user):
    parts = re.findall(r"<(\w+)>\n(.*?)\n</\1>", user, re.S)
    if verdicts := [json.loads(text) for tag, text in parts if tag == "verdict"]:
        return " ".join(dict.fromkeys(verdict["advice"] for verdict in verdicts))
    return "```\n{policy}\n{advice}\n```".format_map(dict(parts))


def team(**others):
    """A function of (model, system, user), in which each role has a model of its own."""
    scripts = {"actor": relay, "critic": critic, "optimizer": optimizer} | others
    return lambda model, system, user: "{}" if '{"ready": true}' in user else scripts[model](system, user)


def over_http(script):
    return lambda request: script(request["model"], request.system, request.user)


def password_settings(base_url=None, **settings):
    tasks = [{"question": f"Door {n}?", "answer": f"w{n}", "context": f"The password is w{n}"} for n in range(14)]
    Path("doors.jsonl").write_text("\n".join(map(json.dumps, tasks)), encoding="utf-8")
    common = {"base_url": base_url, "input_price": 1, "output_price": 5}
    return {
        "env": "language",
        "tasks_file": "doors.jsonl",
        "num_iterations": 2,
        "trajectories_per_iteration": 2,
        "num_train_tasks": 4,
        "num_validation_tasks": 4,
        "num_test_tasks": 6,
        "run_dir": "run",
        **{key: {"model": model, **common} for key, model in MODELS.items()},
        **settings,
    }


def password_config(base_url=None, **settings):
    return LanguageTaskConfig(**password_settings(base_url, **settings))


def cook(seen):
    """A fair cook, who knows only what the observation says."""
    lines = {line.split(":")[0]: line.partition(": ")[2] for line in seen.split("\n")}
    can = lines["Reply with one of"].rstrip(".").split(", ")
    holds, partner, pots = lines["You hold"].split(".")[0], lines["Your partner holds"], lines["Pots"]
    lying = lines["On counters that you reach"]
    soup_coming = "cooking" in pots or "ready" in pots
    if "a pot" not in lines["You reach"]:
        if holds != "nothing":
            return "put_down"
        if soup_coming and "dish" not in lying and not partner.startswith("dish"):
            return "fetch_dish"
        return "wait" if "onion" in lying else "fetch_onion"
    if holds != "nothing":
        skill = {"onion": "fill_pot", "dish": "plate", "soup": "deliver"}[holds]
        return skill if skill in can else "put_down"
    if soup_coming and "dish" not in partner and "fetch_dish" in can:
        return "fetch_dish"
    return "fetch_onion" if "onions" in pots and "fetch_onion" in can else "wait"


def piston(seen):
    """Rise behind the ball, and sink everywhere else."""
    return "up" if "widths to your left" in seen else "down"
