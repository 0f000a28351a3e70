import json
import re

import pytest

from glee_mcp.games import OTHER, PLATFORM_FAMILIES, PLAYERS, IllegalMove, Match, chosen_families, mend
from glee_mcp.games.turn import ending, opponent_message, situation
from tests.families.games import AUCTION, ULTIMATUM, after, both_families, last_answer, random_turns


def copy_of(match):
    return Match(match.family, json.loads(json.dumps(match.state)))


def all_that_is_told(match, player):
    family, view = match.family, match.view(player)
    told = [view, family.situation(view, player), family.moves(view), family.opponent_message(view, player)]
    return json.dumps([told, match.pending("g") if match.on_turn == player else None])


@both_families
def test_a_family_is_played_only_when_asked_for_by_name(family):
    assert family not in (*PLATFORM_FAMILIES, *chosen_families(None))
    assert chosen_families(family) == [family]


@both_families
def test_each_player_moves_at_most_once_a_round_and_sees_its_own_moves_as_played(family):
    for match, move in random_turns(family, 40):
        player, now = match.on_turn, match.state["round"]
        assert now <= 10
        assert (now, player) not in [each[:2] for each in match.family.moves(match.view(player))]
        later = copy_of(match)
        later.play(move)
        moves = later.family.moves(later.view(player))
        assert moves[:-1] == match.family.moves(match.view(player)) or later.over
        assert moves[-1][:3] == (now, player, move)
        assert not later.over or {by for _, by, _, *_ in moves} == set(PLAYERS)


@both_families
def test_a_player_can_tell_its_next_turn_exactly_when_it_moves_twice_in_a_row(family):
    repeats = 0
    for match, move in random_turns(family, 40):
        player, later = match.on_turn, copy_of(match)
        view = match.view(player)
        later.play(move)
        again = not later.over and later.on_turn == player
        assert match.family.next_own_turn(view, move) == (later.view(player) if again else None)
        assert view == match.view(player)
        assert match.family.reply_can_end(view, player) or again or later.over
        repeats += again
    assert repeats > 10


@both_families
def test_nothing_told_in_a_running_game_depends_on_the_opponents_value_or_bid_or_the_coin(family):
    for match, _ in random_turns(family, 12):
        for player in PLAYERS:
            twin = copy_of(match)
            twin.state[f"{OTHER[player]}_value"] = 12.34
            if family == AUCTION:
                twin.state["_seed"] += 1
                for row in twin.state["history"]:
                    if row["player"] != player and "bid" in row:
                        row["bid"] = 56.78
            assert all_that_is_told(twin, player) == all_that_is_told(match, player)


@both_families
def test_a_turns_summary_is_short_and_has_none_of_the_opponents_words(family):
    for match, _ in random_turns(family, 12):
        game = match.pending("g")
        assert len(situation(game)) < 400
        assert (opponent_message(game) or "\0") not in situation(game)


def test_a_deal_pays_each_share_minus_its_reservation_value():
    match = after(ULTIMATUM, {"my_share": 70}, {"decision": "reject", "my_share": 55.5}, {"decision": "accept"})
    assert (match.payoff("player_1"), match.payoff("player_2")) == (14.5, 15.5)
    assert ending(ULTIMATUM, "player_1", match.state["result"]) == (
        "Deal in round 2, with a share of $44.50 for you. You got $14.50 and the opponent got $15.50."
    )
    assert match.family.reveal(match.state, "player_1").endswith("was $40, so there was $30 to share.")


def test_walking_away_and_the_last_rejection_pay_nothing():
    rejected = last_answer(50)
    assert (rejected.state["round"], rejected.on_turn) == (10, "player_1")
    rejected.play({"decision": "reject"})
    walked = after(ULTIMATUM, {"my_share": 50}, {"decision": "walkaway"})
    for match, outcome in ((rejected, "no_deal"), (walked, "walked_away")):
        assert (match.state["result"]["outcome"], *map(match.payoff, PLAYERS)) == (outcome, 0, 0)


def test_a_rejection_without_a_share_is_followed_by_an_offer_and_both_messages_arrive():
    match = after(ULTIMATUM, {"my_share": 70}, {"decision": "reject", "message": "No."})
    assert (match.state["round"], match.state["phase"], match.on_turn) == (2, "offer", "player_2")
    match.play({"my_share": 60, "message": "This."})
    assert opponent_message(match.pending("g")) == "No.\nThis."


def test_the_higher_bid_wins_and_is_paid():
    match = after(AUCTION, {"message": "Hello."}, {"bid": 12.5}, {"bid": 20})
    assert (match.payoff("player_1"), match.payoff("player_2")) == (10, 0)
    assert ending(AUCTION, "player_2", match.state["result"]).startswith(
        "Your bid of $12.50 lost to the opponent's $20."
    )


def test_a_tie_is_a_fair_coin_that_follows_the_seed():
    def winners():
        return [after(AUCTION, {"bid": 5}, {"bid": 5}, seed=seed).state["result"]["winner"] for seed in range(400)]

    assert winners() == winners()
    assert 170 < winners().count("player_1") < 230
    assert "coin flip" in ending(AUCTION, "player_1", after(AUCTION, {"bid": 0}, {"bid": 0}).state["result"])


@pytest.mark.parametrize("opening", [[{}] * 18, [{"bid": 1}, *[{}] * 9], [{}, {"bid": 1}, *[{}] * 8]])
def test_whoever_has_not_bid_must_in_round_ten(opening):
    match = after(AUCTION, *opening)
    while not match.over:
        assert match.state["round"] == 10
        with pytest.raises(IllegalMove, match="must include 'bid'"):
            match.play({"message": "One more thing."})
        match.play({"bid": 2})
    assert match.state["result"]["outcome"] == "sold"


@pytest.mark.parametrize(
    ("match", "losing", "even"),
    [
        (after(ULTIMATUM), {"my_share": 29.99}, {"my_share": 30}),
        (after(ULTIMATUM, {"my_share": 61}), {"decision": "accept"}, {"my_share": 40}),
        (after(ULTIMATUM, {"my_share": 66.7}, values=(1, 33.3)), {"my_share": 33}, {"decision": "accept"}),
        (after(AUCTION), {"bid": 30.01}, {"bid": 30}),
    ],
)
def test_a_loss_is_refused_unless_it_is_meant_and_breaking_even_is_none(match, losing, even):
    game = match.pending("g")
    with pytest.raises(IllegalMove, match="would lose you"):
        mend(game, losing)
    assert mend(game, losing, allow_loss=True).action.items() >= losing.items()
    assert mend(game, even).action.items() >= even.items()


@pytest.mark.parametrize(
    ("match", "given", "meant"),
    [
        (after(ULTIMATUM), {"decision": "offer", "my_share": "$60"}, {"my_share": 60}),
        (after(ULTIMATUM, {"my_share": 55}), {"my_share": 60}, {"decision": "reject", "my_share": 60}),
        (after(ULTIMATUM, {"my_share": 55}), {"decision": "Accept", "my_share": 45}, {"decision": "accept"}),
        (after(AUCTION), {"decision": "bid", "bid": "12"}, {"bid": 12}),
        (after(AUCTION), {"bid": "", "message": "Hm."}, {"message": "Hm."}),
    ],
)
def test_a_move_with_one_meaning_is_mended(match, given, meant):
    assert mend(match.pending("g"), given).action == meant


@pytest.mark.parametrize(
    ("match", "given", "refusal"),
    [
        (after(ULTIMATUM, {"my_share": 55}), {"decision": "accept", "my_share": 55}, "takes the offer as it stands"),
        (after(ULTIMATUM, {"my_share": 55}), {"decision": "reject", "bid": 60}, "The bid does not belong"),
        (last_answer(50), {"decision": "reject", "my_share": 60}, "No round is left for a counteroffer"),
        (last_answer(50), {"my_share": 60}, "needs a decision"),
        (after(ULTIMATUM), {"decision": "accept", "my_share": 60}, "an offer, not a decision"),
        (after(ULTIMATUM), {"my_share": 100.5}, "at most $100"),
        (after(AUCTION), {"decision": "walkaway", "bid": 1}, "a bid, not a decision"),
        (after(AUCTION), {"product_price": 10, "message": "Ten."}, "The price does not belong"),
        (after(AUCTION), {"bid": -1}, "not negative"),
    ],
)
def test_a_move_with_two_meanings_or_none_is_refused_with_the_reason(match, given, refusal):
    with pytest.raises(IllegalMove, match=re.escape(refusal)):
        mend(match.pending("g"), given)
