"""What `eval` pays, by the bill of a loopback server: under a limit, resumed, as projected, and in CPU time.

Run it from the repository's root: python -m benchmarks.paid_calls [--runs 20] [--cpu PYTHON ...]
"""

import argparse
import io
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stderr
from pathlib import Path

from graph_agent import LangChainNegotiationAgent, evaluate
from tests.models.serving import Http, completion, scripted_model

PRICES = {"input_price": 1, "output_price": 4}
CPU_PROGRAM = """
import sys, time, graph_agent
agent = graph_agent.LangChainNegotiationAgent(base_url=sys.argv[1])
for games in (1, 15):  # the first run pays for the imports
    began = time.process_time()
    summary = graph_agent.evaluate(agent, games=games, families="persuasion", adjust=False, progress=False)
print(1000 * (time.process_time() - began) / summary["usage"]["calls"])
"""


def move(request, luck):
    """It asks for much, and grows less ready to agree, so most games are short and a few are very long."""
    fields = request["response_format"]["json_schema"]["schema"]["properties"]
    greed = luck.uniform(0.5, 0.9) * (1 if re.search(r"You are \w+ \(player_1", request.user) else -1)
    chosen = {"message": "That is my answer."}
    if "decision" in fields:
        agrees = luck.random() < 0.02 + 0.3 / (1 + request.user.count("Round"))
        chosen["decision"] = fields["decision"]["enum"][0 if agrees else 1]
    if "alice_gain" in fields:
        chosen["alice_gain"] = f"{50 + greed * 50:.0f}%"
    if "product_price" in fields:
        figure = re.search(r"Your value is \$([\d,]+)", request.user)[1]
        chosen["product_price"] = round(int(figure.replace(",", "")) * (1 + greed))
    return chosen


def billing(bill, seconds):
    """A reply that adds its price to `bill`. Its length and its delay vary widely."""

    def reply(request):
        luck = random.Random(request.user)
        read, written = len(request.system + request.user) // 4, round(luck.lognormvariate(4, 0.7))
        bill.append((read * PRICES["input_price"] + written * PRICES["output_price"]) / 1e6)
        time.sleep(seconds * luck.expovariate(1))
        tokens = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        return Http(200, completion(request, str(move(request, luck)), **tokens))

    return reply


def one_run(seed):
    """Stop at a limit, then resume to the end. Returns whether the limit held, and the projection did."""
    bill, limit, news = [], 0.003 * 1.2**seed, io.StringIO()
    with scripted_model(billing(bill, 0.01)) as server, redirect_stderr(news):
        agent = LangChainNegotiationAgent(base_url=server.base_url, **PRICES)
        options = {"seed": seed, "adjust": False, "unassisted": True, "families": ["bargaining", "negotiation"]}
        evaluate(agent, max_cost=limit, **options)
        at_stop, dearest = sum(bill), max(bill)
        [policy] = evaluate(agent, **options)["policies"]
    twice = len(bill) - 1 - policy["replies"]["total"]  # the start-up check is no reply
    lines = re.findall(r"Projected cost.*\$([\d.]+), for (\d+) games, from the first (\d+)", news.getvalue())
    projected = next(float(cost) for cost, games, played in lines if 4 * int(played) >= int(games))
    print(
        f"seed {seed:2}: billed {at_stop / limit:6.1%} of ${limit:.4f} (a call is up to {dearest / limit:.0%}); "
        f"{twice} of {len(bill):,} calls paid twice; "
        f"projected {projected / sum(bill):4.0%} of ${sum(bill):.2f}",
        flush=True,
    )
    return at_stop <= max(1.05 * limit, limit + dearest), abs(projected / sum(bill) - 1) <= 0.3


def cpu_time(python):
    with scripted_model(billing([], 0)) as server:
        done = subprocess.run([python, "-c", CPU_PROGRAM, server.base_url], capture_output=True, text=True, check=True)
    return float(done.stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--cpu", nargs="*", default=[sys.executable], help="the Python of each version to time")
    arguments, start = parser.parse_args(), Path.cwd()
    with tempfile.TemporaryDirectory() as home:
        os.chdir(home)
        os.environ["GLEE_HOME"] = home
        for python in arguments.cpu:
            print(f"{cpu_time(python):.2f} ms of CPU for each call with {python}", flush=True)
        if results := [one_run(seed) for seed in range(arguments.runs)]:
            held, near = map(sum, zip(*results, strict=True))
            print(f"Of {len(results)} runs, the limit held in {held}, and the projection was within 30% in {near}.")
        os.chdir(start)


if __name__ == "__main__":
    main()
