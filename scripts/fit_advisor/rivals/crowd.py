"""A second model of the live field's bargainers and negotiators, so that the fit does not learn one writer's habits.

A model wrote it from a description of the field, without seeing the house, the other rivals or the advisor.

Each move starts the same generator afresh and draws the player's traits before anything that depends on the view,
so a player keeps its character through a game without any memory.
"""

from random import Random

from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.arena.house.opponents import Opponent, OpponentMix
from glee_mcp.games import OTHER, ROUND_CAP, Action, Json, Player
from glee_mcp.games.bargaining.theory import equilibrium_share
from glee_mcp.games.negotiation.state import SCALES, VALUES


def pick(rng: Random, **shares: float) -> str:
    return rng.choices(list(shares), list(shares.values()))[0]


def rounds_left(view: Json) -> int:
    """How many rounds follow this one."""
    return int(view.get("max_rounds", ROUND_CAP) - view["round"])


def share_in_theory(own: float, theirs: float, rounds: int) -> float:
    """Two who lose nothing by waiting expect an even split."""
    return 0.5 if own == theirs == 1 else equilibrium_share(own, theirs, rounds)


def bargain(rng: Random, me: Player, view: Json) -> Action:
    kind = pick(rng, splitter=17, anchor=18, schedule=12, theorist=11, closer=18, model=20, person=4)
    greed, pride, stamina, cunning = (rng.random() for _ in range(4))
    pot, now, left = view["money_to_divide"], view["round"], rounds_left(view)
    own = view[f"delta_{me[-1]}"]
    theirs = view.get(f"delta_{OTHER[me][-1]}", 0.9)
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
        ask = max(0.45, 0.52 + trust * (share_in_theory(own, theirs, left) - 0.5))
        least = own * (0.5 + trust * (share_in_theory(own, theirs, max(0, left - 1)) - 0.5))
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
    for scale in SCALES:
        if any(abs(value / scale - level) < 1e-9 for level in VALUES):
            return [scale * level for level in VALUES]
    return []


def negotiate(rng: Random, me: Player, view: Json) -> Action:
    """Reckons in own profit, so that one rule serves the seller and the buyer."""
    kind = pick(rng, slider=34, hardliner=20, stepper=14, mirror=10, model=18, person=4)
    greed, pride, stamina, cunning = (rng.random() for _ in range(4))
    sign = 1 if me == "player_1" else -1
    value, now, left = view[f"{me}_value"], view["round"], rounds_left(view)
    offers = [row["offer"] for row in view["history"]] + ([view["last_offer"]] if view["last_offer"] else [])
    offered = [sign * (offer["price"] - value) for offer in offers if offer["from_player"] != me]
    span = view["max_rounds"] - 1 if view["horizon_known"] else 8 + 50 * stamina**2
    progress = min(1.0, (now - 1) / max(1, span - 1))
    their_value = view.get(f"{OTHER[me]}_value")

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


class CrowdPlayer(Opponent):
    def draw_parameters(self, rng: HashRandom) -> None:
        self.seed = rng.kind_draw

    def move(self, view: Json) -> Action:
        play = bargain if "money_to_divide" in view else negotiate
        return play(Random(self.seed), self.player, view)


KINDS = (CrowdPlayer.kind("crowd", 1, "Any of the live field's types."),)
MIX = OpponentMix(KINDS, KINDS)
