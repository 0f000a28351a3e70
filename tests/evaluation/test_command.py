import json

from tests.evaluation.players import command, csv_rows, write

LOUD = """
import atexit, os

atexit.register(print, "at exit")

def strategy(game):
    print("thinking")
    os.write(1, b"from C")
    if game["your_player"] == "player_2":
        raise ValueError("=1+1 \\x1b[2J [bold]\\u2603\\ud800")
    return {"alice_gain": 50, "decision": "accept", "message": "\\x1b]0;title\\x07 \\u2603"}

def named():
    def policy(game):
        return strategy(game)
    from graph_agent.policies.functions import FunctionPolicy
    return FunctionPolicy(policy, "=cmd [/red]\\x1b[31m\\u2603")
"""


def test_json_is_the_only_thing_on_stdout_and_has_the_documented_shape():
    write("loud.py", LOUD)
    done = command("loud.py:strategy", "random", "--games", "4", "--family", "bargaining", "--json")
    policies = json.loads(done.stdout)["policies"]
    assert [policy["name"] for policy in policies] == ["loud:strategy", "random"]
    figures = policies[1]["families"]["bargaining"]
    assert (type(figures["rating"]), type(figures["stderr"]), figures["games"]) == (float, float, 4)
    assert all(words in done.stderr for words in ("thinking", "from C", "at exit"))


def test_the_tables_keep_a_policys_text_inert_on_a_cp1252_console_and_in_the_csv():
    write("loud.py", LOUD)
    arguments = "loud.py:named()", "random", "--games", "30", "--family", "bargaining", "--replays", "--csv", "out.csv"
    done = command(*arguments, PYTHONIOENCODING="cp1252")
    assert done.returncode == 0, done.stderr
    assert "\x1b" not in done.stdout + done.stderr
    for words in ("=cmd [/red]", "[bold]", "loud.py, line", "House rating", "not a leaderboard rating", "verdict"):
        assert words in done.stdout
    assert csv_rows("out.csv")[0]["policy"].startswith("'=cmd")


def test_a_wrong_call_is_one_line_and_status_2():
    done = command("missing.py:strategy", "--json")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "There is no file" in done.stderr
