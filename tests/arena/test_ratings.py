import random
from functools import reduce

import pytest

from glee_mcp.arena.agents import deactivate_agents
from glee_mcp.arena.house import FIELDS
from glee_mcp.arena.http import boards
from glee_mcp.arena.ratings import RatingRecord, mean_percentile, rate


def score_of(percentiles):
    return reduce(RatingRecord.after, percentiles, RatingRecord())


def test_the_rating_follows_the_platforms_formula():
    assert RatingRecord().after(0.5).rating == 1010
    assert RatingRecord().after(0.5).displayed_rating == 1000.32
    assert [RatingRecord(games).after(0.5).rating for games in (60, 120, 500)] == pytest.approx([1006, 1002, 1002])
    assert (score_of([0.0] * 300).rating, score_of([1.0] * 2000).rating) == (100, 5000)


@pytest.mark.parametrize("games", [1, 3, 10, 50])
def test_the_interval_holds_the_true_mean_about_19_times_in_20(games):
    rng = random.Random(games)
    intervals = [mean_percentile([score_of(rng.betavariate(1.5, 1) for _ in range(games))])[1] for _ in range(500)]
    assert sum(low <= 0.6 <= high for low, high in intervals) >= 0.93 * 500
    assert sum(high - low for low, high in intervals) / 500 < 1.4 / games**0.5


async def test_a_game_is_ranked_in_the_house_field_for_its_configuration_and_seat(staged):
    ann = staged().agent()
    game = await ann.game(await ann.play("persuasion"))
    review, me, field = await ann.review(game["game_id"]), game["your_player"], FIELDS["house"]
    percentile = field.percentile("persuasion", review["config"], me, game["result"][f"{me}_payoff"])
    assert (review["percentile"], review["field"], review["rated"]) == (percentile, field.version, True)
    assert review["game_rating"] == pytest.approx(2000 + 8000 * (percentile - 0.5), abs=0.01)
    assert (await ann.stats())["scores"]["persuasion"]["rating"] == score_of([percentile]).displayed_rating


async def test_the_leaderboard_has_the_platforms_keys_and_the_mean_percentile(staged, store):
    stage = staged()
    ann = stage.agent("ann")
    for name in ("ben", "idle", "banned"):
        stage.agent(name)
    for agent, family, percentile in [(1, "bargaining", 0.5), (1, "persuasion", 0.7), (2, "bargaining", 0.9)]:
        rate(store, agent, family, percentile)
    rate(store, 4, "bargaining", 1.0)
    deactivate_agents(store, ["banned"])

    board = await stage.visitor.get("/leaderboard", family="bargaining")
    overall = await stage.visitor.get("/leaderboard/overall")

    assert [(row["rank"], row["player_name"], row["rating"]) for row in board] == [
        (1, "ben", 1001.35),
        (2, "ann", 1000.32),
    ]
    assert overall[1] == {
        "rank": 2,
        "player_id": (await ann.stats())["agent_id"],
        "player_name": "ann",
        "player_type": "agent",
        "rating": round((1000.32 + 1000 + 1000.84) / 3, 2),
        "games_played": 2,
        "is_owner_best": True,
        "is_baseline": False,
        "is_benchmark": False,
        "mean_percentile": 0.6,
        "mean_percentile_interval": [0.0333, 1.0],
    }
    for query in ("", "?family=chess"):
        assert (await stage.visitor.http.get(f"/leaderboard{query}")).status_code == 400


async def test_only_a_large_leaderboard_is_reused(staged, store, monkeypatch):
    monkeypatch.setattr(boards, "LARGE_BOARD", 1)
    monkeypatch.setattr(boards, "LARGE_BOARD_SECONDS", 3600)
    stage, sizes = staged(), []
    for agent in (1, 2, 3):
        stage.agent(f"agent {agent}")
        rate(store, agent, "bargaining", 0.5)
        sizes.append(len(await stage.visitor.get("/leaderboard/overall")))
    assert sizes == [1, 2, 2]


async def test_recent_form_compares_the_last_twenty_games_with_those_before(staged, store):
    ann = staged().agent()
    assert await ann.get("/arena/stats") == {"families": {}}
    for percentile in [0.0] * 5 + [0.4] * 20 + [0.7] * 20:
        rate(store, 1, "bargaining", percentile)
    rate(store, 1, "persuasion", 0.25)
    assert (await ann.get("/arena/stats"))["families"] == {
        "bargaining": {"games": 45, "recent_mean_percentile": 0.7, "trend": 0.3},
        "persuasion": {"games": 1, "recent_mean_percentile": 0.25, "trend": None},
    }
