"""How many games a second `evaluate` plays with a trivial policy, and how time and memory grow with the games.

Each figure comes from a process of its own, and counts CPU time from the call to the summary. POSIX only.

    python benchmarks/eval_speed.py [GAMES]
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time

from glee_mcp.games import PLATFORM_FAMILIES


def trivial(game):
    """Offer half or a small margin, take any offer that is no loss, and always say yes."""
    state, me = game["game_state"], game["your_player"]
    if game["game_family"] == "persuasion":
        return {"decision": "yes", "message": "I recommend it."}
    if game["game_family"] == "bargaining":
        half = state["money_to_divide"] / 2
        return {"alice_gain": half, "bob_gain": half} if state["phase"] == "offer" else {"decision": "accept"}
    value, side = state[f"{me}_value"], 1 if me == "player_1" else -1
    if state["phase"] == "offer":
        return {"product_price": value * 1.1}
    return {"decision": "AcceptOffer" if side * (state["last_offer"]["price"] - value) >= 0 else "WalkAway"}


def measure(family, games, out):
    from graph_agent import evaluate

    started = time.process_time()
    evaluate(trivial, games=games, families=family, progress=False, out=out or None)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps([time.process_time() - started, peak]))


def main(games):
    print("| Family | Games | CPU seconds | Games a second | Peak memory, MB | With --out | Its memory |")
    print("|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as home:
        for family in PLATFORM_FAMILIES:
            fewer = games // 4 if family == "persuasion" else games
            for count in (fewer, 10 * fewer):
                command, environment = [sys.executable, __file__, family, str(count)], os.environ | {"GLEE_HOME": home}
                (seconds, peak), (keeping, its_peak) = (
                    json.loads(subprocess.check_output([*command, out], env=environment))
                    for out in ("", f"{home}/{family}-{count}")
                )
                plain = f"{seconds:.2f} | {count / seconds:,.0f} | {peak:.0f}"
                print(f"| {family} | {count:,} | {plain} | {keeping / seconds - 1:+.0%} | {its_peak:.0f} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) == 4:
        measure(sys.argv[1], int(sys.argv[2]), sys.argv[3])
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 4000)
