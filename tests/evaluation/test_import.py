"""`import`, on games of our own in the layout of the GLEE paper's dataset."""

import csv
import io
import json
import random
import shutil
import subprocess
import sys

import pytest

from glee_mcp.arena.house import FIELDS
from glee_mcp.errors import UsageError
from glee_mcp.games import FAMILIES, PLATFORM_FAMILIES, PLAYERS
from graph_agent import evaluate
from graph_agent.paper.importing import DatasetReader, import_dataset
from graph_agent.plumbing.progress import Progress
from graph_agent.report.terminal import show
from graph_agent.studies.reporting import report
from tests.evaluation.paper_games import config_file, paper_args, paper_moves, write_game

OFFERS = {"max_rounds": 12, "complete_information": True, "messages_allowed": True}
BARGAINING = config_file("bargaining", {**OFFERS, "money_to_divide": 100, "delta_1": 0.9, "delta_2": 0.8})
VALUES = {"seller_value": 0.8, "buyer_value": 1.2, "product_price_order": 100}
NEGOTIATION = config_file("negotiation", {**OFFERS, **VALUES, "max_rounds": 10})
UNITS = {"p": 0.333333333, "v": 3.0, "c": 0, "product_price": 100, "total_rounds": 2, "is_seller_know_cv": True}
PERSUASION = config_file("persuasion", {**UNITS, "seller_message_type": "binary", "is_myopic": True})
SPLIT = """alice_gain,bob_gain,message,player,round,decision
70.0,30.0,"Déjà vu,
Bob",Alice,1,
,,never delivered,Bob,1,reject
40.0,60.0,50,Bob,2,
,,,Alice,2,accept
"""
SALE = "message,product_price,player,round,decision\nMine,110.0,Alice,1,\n,,Bob,1,AcceptOffer\n"
PURCHASES = """round_quality,product_worth,player,round,decision
high-quality,300.0,Nature,1,
,,Alice,1,yes
,,the buyer,1,yes
low-quality,0.0,Nature,2,
,,Alice,2,yes
,,the buyer,2,yes
"""


def with_args(config, **args):
    return config | {"game_args": {key: value for key, value in (config["game_args"] | args).items() if value != ...}}


def read_one(tmp_path, config, moves):
    """The game's result, or why it is skipped."""
    reader = DatasetReader(write_game(tmp_path, f"ABC{random.getrandbits(50)}", config, moves))
    return next(reader.results(), None) or reader.skipped[0][1]


def rejections(rounds):
    rows = (f"50,50,{a},{at},\n,,{b},{at},reject\n" for at in range(1, rounds + 1) for a, b in [turn_order(at)])
    return "alice_gain,bob_gain,player,round,decision\n" + "".join(rows)


def turn_order(round_number):
    return ("Alice", "Bob") if round_number % 2 else ("Bob", "Alice")


def table(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8"))))


@pytest.fixture
def data(tmp_path):
    data = tmp_path / "GLEE" / "Data"
    write_game(data, "0012345678901234", BARGAINING, SPLIT)
    write_game(
        data,
        "00123E4567890123",
        config_file("negotiation", NEGOTIATION["game_args"], ("otree", "otree_LLM")),
        SALE,
        "human_vs_llm",
    )
    write_game(data, "MYOPIC", PERSUASION, PURCHASES)
    write_game(data, "BROKEN", BARGAINING, SPLIT.replace("accept", "maybe"))
    (data.parent / "config.json").write_text("{}", encoding="utf-8")
    return data


@pytest.mark.parametrize("family", PLATFORM_FAMILIES)
def test_one_of_our_games_comes_back_with_its_configuration_moves_payoffs_and_ranks(family, tmp_path):
    house = FIELDS["house"]
    for seed in range(6):
        match = house.self_play(family, config := FAMILIES[family].draw(random.Random(seed)), seed)
        if match.state["result"]["outcome"] == "walked_away" and family == "bargaining":
            continue  # the paper's has no such move
        _, draw, rows = read_one(tmp_path, config_file(family, paper_args(family, config)), paper_moves(match))
        assert draw.scenario.config.items() > config.items()
        assert [move[:3] for move in rows[0].record.moves] == [move[:3] for move in match.family.moves(match.state)]
        for row, player in zip(rows, PLAYERS, strict=True):
            assert (row.outcome, row.payoff) == (match.state["result"]["outcome"], match.payoff(player))
            assert row.percentile == house.percentile(family, config, player, row.payoff)


def test_older_files_have_each_delta_with_its_player(tmp_path):
    older = with_args(BARGAINING, delta_1=..., delta_2=...)
    older |= {
        f"{player}_args": older[f"{player}_args"] | {"delta": d} for player, d in zip(PLAYERS, (0.9, 0.8), strict=True)
    }
    rows = read_one(tmp_path, older, SPLIT).scores
    assert [row.payoff for row in rows] == [36, 48]
    assert [move.action.get("message") for move in rows[0].record.moves] == ["Déjà vu,\nBob", None, "50", None]


@pytest.mark.parametrize(("max_rounds", "rounds"), [(12, 12), (25, 25), (99, 25), (30, 30), (99, 99)])
def test_a_game_that_runs_out_has_no_deal_and_a_long_horizon_is_open(max_rounds, rounds, tmp_path):
    _, draw, [row, _] = read_one(tmp_path, with_args(BARGAINING, max_rounds=max_rounds), rejections(rounds))
    assert (row.outcome, row.rounds, row.payoff, *row.measures[1:3]) == ("no_deal", rounds, 0, 0, None)
    assert draw.scenario.config.get("max_rounds") == (12 if max_rounds == 12 else None)


@pytest.mark.parametrize("decision", ["SellToJhon", "BuyFromJhon", "DealWithJhon"])
def test_a_trade_with_the_outsider_is_walking_away(decision, tmp_path):
    assert read_one(tmp_path, NEGOTIATION, SALE.replace("AcceptOffer", decision)).scores[0].outcome == "walked_away"


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("cp1252"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace(",\n,,never delivered", ",None\n,,None").encode() + b",,,\n\n\0\0",
        lambda text: text.replace("never delivered", "x\0" + "long " * 30_000).encode(),
    ],
)
def test_a_file_reads_alike_however_it_was_saved(saved, tmp_path):
    clean, other = (read_one(tmp_path, BARGAINING, text).scores[0] for text in (SPLIT, saved(SPLIT)))
    assert other.record == clean.record


@pytest.mark.parametrize(
    ("config", "moves", "reason"),
    [
        (BARGAINING, "", "has no moves"),
        (BARGAINING, SPLIT.replace(",", ";"), "between commas"),
        (BARGAINING, SPLIT[:70], "no CSV"),
        (BARGAINING, rejections(3), "stops in round 3"),
        (with_args(BARGAINING, max_rounds=99), rejections(40), "stops in round 40"),
        (BARGAINING, rejections(13), "has 13 rounds"),
        (BARGAINING, SPLIT + "50,50,,Alice,3,\n", "after the game's end"),
        (BARGAINING, SPLIT.replace("60.0", "70.0"), "no split"),
        (BARGAINING, SPLIT.replace("70.0", "nan"), "'nan' as its alice_gain"),
        (BARGAINING, SPLIT.replace("70.0", "70,0").replace("Alice,1,", "Alice,1,x"), "more cells"),
        (BARGAINING, SPLIT.replace("Alice,2", "Bob,2"), "'Bob' as its player"),
        (with_args(BARGAINING, delta_2=...), SPLIT, "no delta_2"),
        (with_args(BARGAINING, delta_2=7), SPLIT, "delta_2 must be"),
        (with_args(BARGAINING, messages_allowed="false"), SPLIT, "as its messages_allowed"),
        (BARGAINING | {"game_type": "chess"}, SPLIT, "unknown game_type"),
        (NEGOTIATION, SALE.replace(",,Bob", "Done,,Bob"), "more messages than decisions"),
        (NEGOTIATION, SALE.replace("Alice,1,", "Alice,1,RejectOffer"), "more decisions than rounds"),
        (PERSUASION, PURCHASES.replace("300.0", "200.0"), "as its product_worth"),
        (with_args(PERSUASION, total_rounds=20), PURCHASES, "20 rounds take 60"),
    ],
    ids=lambda value: "" if isinstance(value, dict) or "\n" in value else None,
)
def test_a_game_that_does_not_fit_is_skipped_with_the_reason(config, moves, reason, tmp_path):
    assert reason in read_one(tmp_path, config, moves)


@pytest.mark.slow
def test_the_run_folder_has_each_side_of_each_game_and_lists_the_skipped(data, tmp_path):
    shutil.copytree(data / "llm_vs_llm" / "persuasion", data / "llm_vs_llm" / "z_copy")
    import_dataset(str(data.parent), str(out := tmp_path / "run"), Progress(None))
    columns = ("match_id", "policy", "opponent", "payoff", "set", "is_myopic")
    assert [tuple(map(row.get, columns)) for row in table(out / "games.csv")] == [
        ("00123E4567890123", "human", "gemini-1.5-flash", "30.0", "human_vs_llm", ""),
        ("00123E4567890123", "gemini-1.5-flash", "human", "10.0", "human_vs_llm", ""),
        ("0012345678901234", "model-a", "model-b", "36.0", "llm_vs_llm", ""),
        ("0012345678901234", "model-b", "model-a", "48.0", "llm_vs_llm", ""),
        ("MYOPIC", "model-a", "model-b", "200.0", "llm_vs_llm", "True"),
        ("MYOPIC", "model-b", "model-a", "100.0", "llm_vs_llm", "True"),
    ]
    broken, copy = table(out / "skipped.csv")
    assert broken["folder"].endswith("/BROKEN") and "'maybe'" in broken["reason"] and "this id" in copy["reason"]
    assert report([str(out)]) == json.loads((out / "run.json").read_text("utf-8"))["summary"]
    with pytest.raises(UsageError, match="a finished run"):
        import_dataset(str(data), str(out), Progress(None))


@pytest.mark.slow
def test_a_report_sets_a_run_beside_the_dataset_and_keeps_myopic_games_apart(data, tmp_path):
    folders = [str(tmp_path / "paper"), str(tmp_path / "mine")]
    import_dataset(str(data), folders[0], Progress(None))
    evaluate("random", games=2, out=folders[1], progress=False)

    def in_persuasion(by):
        return {each["policy"]: each for each in report(folders, by)["by"] if each["family"] == "persuasion"}

    assert in_persuasion("role").keys() == {"random"}
    buyer = in_persuasion("is_myopic,p")["model-b"]
    assert (buyer["is_myopic"], buyer["p"], buyer["rating"], buyer["own_gain"]) == (True, 1 / 3, None, 0.5)
    show(report(folders, "set"), shown := io.StringIO())
    assert "1 game with a myopic buyer" in shown.getvalue() and "human_vs_llm" in shown.getvalue()


def test_with_no_game_or_after_an_interruption_no_run_is_left(data, tmp_path):
    class Interrupting(Progress):
        def advance(self, steps=1):
            if self.total:
                raise KeyboardInterrupt

    out = tmp_path / "run"
    (tmp_path / "empty").mkdir()
    for folder, words in [
        ("empty", "has no folder with"),
        ("nowhere", "is no folder"),
        (next(data.rglob("BROKEN")), "'maybe'"),
    ]:
        with pytest.raises(UsageError, match=words):
            import_dataset(str(tmp_path / folder), str(out), Progress(None))
    with pytest.raises(KeyboardInterrupt):
        import_dataset(str(data), str(out), Interrupting(None))
    assert not out.exists()


@pytest.mark.slow
def test_an_import_that_was_killed_is_unfinished_and_starts_again(data, tmp_path):
    class Copying(Progress):
        def advance(self, steps=1):
            if self.total and not killed.exists():
                shutil.copytree(tmp_path / "run", killed, ignore=lambda _, names: set(names) - kept)

    killed, kept = tmp_path / "killed", {"run.json", "games.csv", "moves.csv"}
    import_dataset(str(data), str(tmp_path / "run"), Copying(None))
    shutil.copy(tmp_path / "run" / "games.csv", killed)
    assert "unfinished" in report([str(killed)])["stopped"]
    assert import_dataset(str(data / "human_vs_llm"), str(killed), Progress(None)).games.total() == 1
    assert len(table(killed / "games.csv")) == 2


@pytest.mark.slow
def test_the_command_counts_the_games_and_names_the_skipped(data, tmp_path):
    command = [sys.executable, "-m", "graph_agent", "import", str(data), "--out", str(tmp_path / "run")]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Imported 3 games" in done.stdout and "BROKEN: row 5 of game.csv" in done.stderr
