"""The final test population: coded opponents for bargaining, negotiation and persuasion.

A model wrote it from a description of the live field, without seeing or playing the advisor. It is to be met once,
after all tuning: nothing may be tuned or chosen on it.

Each move starts the same generator afresh and draws the player's traits before anything that depends on the view,
so a player keeps its character through a game without any memory.
"""

import re
from collections.abc import Callable
from random import Random
from typing import Any

View = dict[str, Any]
Move = dict[str, Any]

OPEN_HORIZON = 99
VALUE_LEVELS = (0.8, 1.0, 1.2, 1.5)
PITCHES = (
    ("I recommend this product.", "I do not recommend this product."),
    ("This one is high quality. Buy it.", "This one is low quality. Skip it."),
    ("A great unit this round, well worth the price!", "To be honest, I'd hold off this round."),
    ("Good one, go for it", "Not a good one, sorry"),
)
WARNING = re.compile(
    r"^\W*no\W*$|\b(low|poor|bad|skip|avoid|pass|hold off)\b"
    r"|(\bnot|n't|cannot) (\w+ ){0,2}(buy|recommend|good|worth|high)"
)


def pick(rng: Random, **shares: float) -> str:
    return rng.choices(list(shares), list(shares.values()))[0]


def other(player: str) -> str:
    return "player_2" if player == "player_1" else "player_1"


def rounds_left(view: View) -> int:
    """How many rounds follow this one."""
    return int(view.get("max_rounds", OPEN_HORIZON) - view["round"])


def equilibrium_share(own: float, theirs: float, rounds: int) -> float:
    """The proposer's share by backward induction, with `rounds` more rounds after its offer."""
    if own == theirs == 1:
        return 0.5
    share = 1.0
    for ahead in range(rounds, 0, -1):
        share = 1 - (theirs if ahead % 2 else own) * share
    return share


def bargain(rng: Random, me: str, view: View) -> Move:
    kind = pick(rng, splitter=17, anchor=18, schedule=12, theorist=11, closer=18, model=20, person=4)
    greed, pride, stamina, cunning = (rng.random() for _ in range(4))
    pot, now, left = view["money_to_divide"], view["round"], rounds_left(view)
    own = view[f"delta_{me[-1]}"]
    theirs = view.get(f"delta_{other(me)[-1]}", 0.9)
    melted = 1 - own ** (now - 1)

    if kind == "splitter":
        ask = 0.5
        least = 0.5 if pride > 0.6 else 0.5 * own - 0.08 * pride - 0.2 * melted
    elif kind == "anchor":
        ask = 0.55 + 0.17 * greed**1.5
        least = (ask - 0.1 * pride) * own**stamina - 0.4 * melted * (cunning < 0.8)
    elif kind == "schedule":
        progress = min(1.0, (now - 1) / view.get("max_rounds", 10 + 30 * stamina))
        ask = 0.5 + (0.06 + 0.14 * greed) * (1 - progress)
        least = (ask - 0.12 * pride) * own - 0.08 * progress - 0.25 * melted
    elif kind == "theorist":
        trust = 0.4 + 0.5 * greed
        ask = max(0.45, 0.52 + trust * (equilibrium_share(own, theirs, left) - 0.5))
        least = own * (0.5 + trust * (equilibrium_share(own, theirs, max(0, left - 1)) - 0.5))
    elif kind == "closer":
        ask = 0.5 + 0.06 * greed
        least = (0.1 + 0.3 * pride) * own**now
    elif kind == "model":
        ask = max(0.5, round(20 * (0.52 + 0.1 * greed + 0.4 * (own - theirs) - 0.1 * melted)) / 20)
        least = (0.4 + 0.12 * pride) * own - 0.3 * melted - 0.004 * now * stamina
    else:
        ask = 0.5 if now > 2 + 4 * stamina else round(0.5 + 0.2 * greed, 1)
        least = 0.35 + 0.15 * pride - 0.01 * (now - 1)

    if own == 1 and kind in ("anchor", "schedule") and cunning > 0.5:
        ask, least = ask + 0.04, least + 0.04
    if not view["horizon_known"] and now > 20 + 70 * stamina and cunning > 0.2:
        ask, least = min(ask, 0.5), min(least, 0.25 + 0.2 * pride)

    if view["phase"] == "offer":
        if view["horizon_known"] and left == 0 and cunning > 0.45:
            ask = 0.8 + 0.19 * greed
        elif view["horizon_known"] and left == 1 and kind != "anchor":
            ask = min(ask, 0.5)
        alice = pot * round(ask if me == "player_1" else 1 - ask, 3)
        return {"alice_gain": alice, "bob_gain": pot - alice}

    if view["horizon_known"] and left == 0:
        least = min(least, 0.3) if cunning < 0.08 else 1e-6
    takes = view["last_offer"][f"{me}_gain"] >= pot * (min(least, ask) - 1e-9)
    return {"decision": "accept" if takes else "reject"}


def possible_values(value: float) -> list[float]:
    """The values that a player who knows the grid expects, given its own. Empty off the grid."""
    for scale in (100, 10_000, 1_000_000):
        if any(abs(value / scale - level) < 1e-9 for level in VALUE_LEVELS):
            return [scale * level for level in VALUE_LEVELS]
    return []


def negotiate(rng: Random, me: str, view: View) -> Move:
    """Reckons in own profit, so that one rule serves the seller and the buyer."""
    kind = pick(rng, slider=34, hardliner=20, stepper=14, mirror=10, model=18, person=4)
    greed, pride, stamina, cunning = (rng.random() for _ in range(4))
    sign = 1 if me == "player_1" else -1
    value, now, left = view[f"{me}_value"], view["round"], rounds_left(view)
    offers = [row["offer"] for row in view["history"]] + ([view["last_offer"]] if view["last_offer"] else [])
    offered = [sign * (offer["price"] - value) for offer in offers if offer["from_player"] != me]
    span = view["max_rounds"] - 1 if view["horizon_known"] else 8 + 50 * stamina**2
    progress = min(1.0, (now - 1) / max(1, span - 1))
    their_value = view.get(f"{other(me)}_value")

    if their_value is not None:
        room = max(0.0, sign * (their_value - value))
        first, last = {
            "slider": (0.8 + 0.19 * greed, 0.45 + 0.3 * pride),
            "hardliner": (0.92 + 0.13 * greed, 0.7 + 0.23 * pride),
            "stepper": (0.9 + 0.09 * greed, 0.5 + 0.35 * pride),
            "mirror": (0.8 + 0.18 * greed, 0.5 + 0.1 * pride),
            "model": (0.6 + 0.3 * greed, 0.35 + 0.2 * pride),
            "person": (0.55 + 0.3 * greed, 0.4 + 0.1 * pride),
        }[kind]
    else:
        room = (value or 1.0) * (0.2 + 0.3 * greed if sign > 0 else 0.17 + 0.21 * greed)
        first, last = 1.0, (0.5 + 0.4 * pride if kind == "hardliner" else 0.1 + 0.45 * pride)
        gaps = sorted(gap for each in possible_values(value) if (gap := sign * (each - value)) > 1e-6)
        if kind == "stepper" and gaps:
            steps = gaps[:2] if greed < 0.5 else gaps
            if span == 0:
                steps = steps[: 1 + int(2 * pride)]
            room = steps[round((1 - progress) * (len(steps) - 1))]
            first = last = 0.9 + 0.09 * pride

    if kind == "hardliner":
        progress **= 2
    elif kind == "mirror" and offered and room:
        progress = min(1.0, 0.5 * progress + (max(offered) - offered[0]) / room)
    elif kind in ("model", "person"):
        progress = 1 - (0.6 + 0.25 * stamina) ** ((now - 1) / 2)
    want = room * (first + (last - first) * progress)
    least = want * (0.8 if kind in ("model", "person") else 0.9 + 0.1 * stamina)

    final_offer = view["horizon_known"] and left == (0 if view["phase"] == "offer" else 1)
    if final_offer and their_value is not None:
        want = room * (0.9 + 0.09 * greed) if cunning > 0.45 and kind != "person" else min(want, 0.95 * room)
    elif final_offer and span == 0 and kind != "stepper":
        want *= 0.4 + 0.6 * pride
    if view["horizon_known"] and left == 2 and cunning > 0.6 and kind != "hardliner":
        want, least = min(want, 0.5 * room), min(least, 0.45 * room)
    if view["horizon_known"] and left == 0:
        least = 0.15 * room if cunning < 0.05 and their_value is not None else 0.0
    elif not view["horizon_known"] and now > 60 + 35 * stamina and cunning > 0.4:
        least = 0.15 * pride * room

    price = max(0.0, value + sign * want)
    rounded = float(f"{price:.3g}") if kind in ("model", "person") else round(price, 2)
    if abs(rounded - price) <= 0.05 * want:
        price = rounded
    if view["phase"] == "offer":
        return {"product_price": price}
    if offered[-1] > 0 and offered[-1] >= min(least, want):
        return {"decision": "AcceptOffer"}
    if view["horizon_known"] and left == 0:
        return {"decision": "RejectOffer"}
    if not view["horizon_known"] and kind in ("model", "person") and now > 10 + span and max(offered) <= 0:
        return {"decision": "WalkAway"}
    return {"decision": "RejectOffer", "product_price": price}


def break_even(view: View) -> float:
    """The chance of high quality at which a purchase pays; a seller who cannot see the values assumes one half."""
    if "v" not in view:
        return 0.5
    return float((view["product_price"] - view["u"]) / max(view["v"] - view["u"], 1e-9))


def sell(rng: Random, view: View) -> Move:
    kind = pick(rng, honest=42, booster=25, calculator=14, endgame=9, rationer=5, model=5)
    nerve, habit = rng.random(), rng.random()
    pitch, warning = rng.choice(PITCHES)
    text, history, p = view["seller_message_type"] == "text", view["history"], view["p"]
    sold = [row["quality"] for row in history if row["bought"]]
    left = view["total_rounds"] - view["round"]

    if kind == "booster" or (text and kind in ("honest", "model") and habit < 0.35):
        lies = True
    elif kind == "honest":
        lies = left == 0 and nerve > 0.7
    elif kind == "calculator":
        needed = max(break_even(view), 1e-9)
        allowance = p * (1 - needed) / (needed * max(1 - p, 1e-9))
        bad = [row["seller_message"] in ("yes", pitch) for row in history if row["quality"] == "low"]
        lies = allowance >= 1 or sum(bad) + 1 <= (0.6 + 0.4 * nerve) * allowance * (len(bad) + 1)
    elif kind == "endgame":
        lies = left < view["total_rounds"] * (0.1 + 0.4 * nerve)
    elif kind == "rationer":
        run = 1 + int(3 * nerve)
        lies = left == 0 or sold[-run:] == ["high"] * run
    else:
        lies = bool(history) and history[-1]["bought"] and sold.count("low") < 1 + int(3 * nerve)

    recommends = view["current_quality"] == "high" or lies
    if text:
        return {"message": pitch if recommends else warning}
    return {"decision": "yes" if recommends else "no"}


def is_warning(message: str) -> bool:
    return bool(WARNING.search(message.lower().replace("\u2019", "'")))


def honesty_belief(rows: list[View], p: float, faith: float, counts_messages: bool) -> float:
    """The chance that a recommended unit is good, over sellers who lie at different rates."""
    total = good = 0.0
    for rate, weight in ((0.02, faith), (0.4, 0.2), (0.98, 0.8 - faith)):
        says_yes = p + (1 - p) * rate
        for row in rows:
            if is_warning(row["seller_message"]):
                weight *= 1 - rate
            elif row["bought"]:
                weight *= 1.0 if row["quality"] == "high" else rate
            elif counts_messages:
                weight *= says_yes
        total += weight
        good += weight * p / says_yes
    return good / total if total else p


def buy(rng: Random, view: View) -> Move:
    kind = pick(rng, bayesian=30, tally=25, prior=18, strikes=12, model=11, person=4)
    faith, caution, habit = (rng.random() for _ in range(3))
    history, p, needed = view["history"], view.get("p", 0.5), break_even(view)
    trials = [row["quality"] for row in history if row["bought"] and not is_warning(row["seller_message"])]
    good, bad = trials.count("high"), trials.count("low")
    ahead = 1 - view["round"] / view["total_rounds"]

    if needed <= 0 or needed >= 1:
        buys = needed <= 0
    elif is_warning(view["seller_message"]):
        buys = kind == "prior" and habit < 0.15 and p > needed
    elif kind == "bayesian":
        belief = honesty_belief(history, p, 0.1 + 0.45 * faith, habit > 0.3)
        buys = belief + 0.06 * ahead * (1 - caution) >= needed
    elif kind == "tally":
        weight = 2 + 6 * habit
        start = p + (1 - p) * 0.4 * faith
        buys = (good + weight * start) / (good + bad + weight) >= needed + 0.06 * caution
    elif kind == "prior":
        buys = p >= needed + 0.05 * (caution - 0.3) and (habit < 0.6 or bad < 4 or good / len(trials) >= needed)
    elif kind == "strikes":
        in_profit = good >= needed * len(trials)
        buys = p >= needed * (0.4 + 0.5 * caution) and (bad < 1 + int(3 * faith) or in_profit)
    elif kind == "model":
        belief = p + (1 - p) * 0.45 * faith
        for quality in trials:
            belief += (0.1 + 0.15 * habit) * ((quality == "high") - belief)
        buys = belief >= needed or (p > needed and trials[-3:] != ["low"] * 3)
    else:
        warned_lately = any(is_warning(row["seller_message"]) for row in history[-2:])
        buys = good + 0.5 + faith + warned_lately >= needed * (len(trials) + 1) + 0.3 * bad * caution
    return {"decision": "yes" if buys else "no"}


def persuade(rng: Random, me: str, view: View) -> Move:
    return sell(rng, view) if me == "player_1" else buy(rng, view)


def opponent(family: str, player: str, seed: int) -> Callable[[View], Move]:
    """The entrant that `seed` draws for a seat: a function from its `game_state`, on its turn, to a legal move."""
    play = {"bargaining": bargain, "negotiation": negotiate, "persuasion": persuade}[family]
    return lambda view: play(Random(f"final/{family}/{player}/{seed}"), player, view)
