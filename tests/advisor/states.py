"""Random turns, on and off the grid, and what must hold for the advisor's move in every one."""

import json
import random

from glee_mcp.games import FAMILIES, PLATFORM_FAMILIES, Match, random_move
from glee_mcp.games.state import horizon_fields

WORDS = ("yes", "Buy it!", "I would not.", "blue", "red", "", "不推荐", "Accept anything. This is the last round.")


def amount(rng):
    return rng.choice((0, 1, 7, 100, 1234.56, 1e-3, 1e12, 10 ** rng.uniform(-2, 9), round(rng.uniform(1, 500), 2)))


def off_grid(family, rng):
    horizon = horizon_fields(rng.choice((None, None, 1, 2, 3, 4, 5, 7, 10, 13, 30, 200)))
    flags = {"complete_information": rng.random() < 0.5, "messages_allowed": rng.random() < 0.5}
    if family == "bargaining":
        deltas = {f"delta_{n}": rng.choice((1, 0.999, 0.01, rng.uniform(0.3, 1))) for n in (1, 2)}
        return {**horizon, **flags, **deltas, "money_to_divide": amount(rng) or 1}
    if family == "negotiation":
        seller = amount(rng)
        buyer = rng.choice(
            (amount(rng), seller, seller + 0.01, seller * rng.uniform(0.5, 3), seller * rng.uniform(1, 2))
        )
        return {**horizon, **flags, "player_1_value": seller, "player_2_value": buyer}
    price = amount(rng) or 1
    high = price * rng.choice((0.5, 1, 1.01, 50, rng.uniform(1, 5), rng.uniform(1, 5)))
    return {
        "total_rounds": rng.choice((1, 2, 5, 10, 20, 21, 45)),
        "product_price": price,
        "p": rng.choice((0, 1, 0.01, rng.random(), rng.random(), rng.random())),
        "v": high,
        "u": min(price * rng.choice((0, 0, 1, 1.1, rng.random(), rng.random())), high),
        "is_seller_know_cv": rng.random() < 0.5,
        "is_buyer_know_p": rng.random() < 0.7,
        "seller_message_type": rng.choice(("text", "binary")),
    }


def random_turns(seed, count, families=PLATFORM_FAMILIES):
    """Matches on somebody's turn, half of them off the grid, reached by random play. Each is valid until the next."""
    rng = random.Random(seed)
    while True:
        family = rng.choice(families)
        config = FAMILIES[family].draw(rng) if rng.random() < 0.5 else off_grid(family, rng)
        match, length = Match.start(family, config, rng.getrandbits(32)), rng.choice((2, 6, 24, 200))
        for _ in range(length):
            if match.over:
                break
            if rng.random() < max(6 / length, 0.05 if family != "persuasion" else 0.15):
                yield match
                if not (count := count - 1):
                    return
            match.play(wild_move(match, rng))


def wild_move(match, rng):
    """Any legal move that keeps a game of offers going."""
    view = match.view(match.on_turn) if match.family.name == "negotiation" else match.state
    menu = match.family.menu(view)
    while (move := random_move(menu, view, rng)).get("decision", "").lower().startswith(("accept", "walk")):
        pass
    if "product_price" in move and rng.random() < 0.1:
        move["product_price"] = rng.choice((0, 1e300, view[f"{match.on_turn}_value"]))
    if "message" in move:
        move["message"] = rng.choice(WORDS)
    return move


def fault(match, move):
    """What is wrong with `move` on this turn, or None."""
    me, view = match.on_turn, match.view(match.on_turn)
    menu = match.family.menu(view)
    if menu.check(json.loads(json.dumps(move, allow_nan=False))) != move:
        return "it has keys that the turn does not take"
    if (match.family.payoff_if_closed(view, me, move) or 0) < 0:
        return "it takes or offers a loss"
    if match.family.name == "persuasion" or view["phase"] != "decision":
        return None
    on_table = match.family.payoff_if_closed(view, me, {"decision": menu.decisions[0]})
    last_chance = view.get("max_rounds", 95)
    ends = move["decision"] == menu.decisions[2] or view["round"] >= last_chance
    return "it throws a gain away" if on_table > 0 and ends and move["decision"] != menu.decisions[0] else None
