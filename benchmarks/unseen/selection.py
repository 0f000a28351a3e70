"""Coded opponents for choosing among versions of the advisor.

A model wrote them from a description of the live field, without sight of the advisor or the house players.
A player's traits are drawn once, so waiting buys no new draw: only its trembles differ by round, and they die out.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any

View = dict[str, Any]
Move = dict[str, Any]

BARGAINERS = {
    "fair": 16,
    "anchor": 11,
    "conceder": 12,
    "theorist": 9,
    "closer": 22,
    "model": 18,
    "person": 5,
    "holdout": 7,
}
NEGOTIATORS = {"linear": 26, "boulware": 16, "anchor": 14, "mirror": 8, "closer": 10, "model": 20, "person": 6}
SELLERS = {"honest": 38, "closer": 8, "always": 28, "calibrated": 10, "mixer": 7, "repentant": 5, "person": 4}
BUYERS = {"learner": 32, "skeptic": 24, "prior": 12, "strikes": 10, "ledger": 12, "trusting": 6, "person": 4}

OPEN_HORIZON = 99
REMARKS = ("", "", "This seems fair to both of us.", "Let's settle now.", "That is my final offer.", "Deal?")
WORDINGS = (
    ("I recommend this product.", "I do not recommend this product."),
    ("This one is high quality.", "This one is low quality."),
    ("Excellent unit, you won't regret it!", "Honestly, I'd hold off today."),
    ("Buy it: it is worth more than the price.", "Skip this round, it isn't worth the price."),
    ("No defects here. A great buy.", "Not a great one, I'm afraid."),
    ("yes", "no"),
    ("Our trust matters to me, and I stand behind this unit.", "To keep your trust, I suggest you pass."),
    ("Don't miss this one, it's a good unit.", "I can't vouch for this one."),
)
HEDGES = ("A unit is available at the usual price.", "It's a decent option. Your call.")
WARNING = re.compile(
    r"^no\W*$|^no[,.]|\b(low|poor|bad)\b|\b(skip|pass|avoid|hold off)\b"
    r"|(\bnot|n't|cannot) (\w+ )?(recommend|buy|worth|good|great|high|vouch)"
)
DENIED_WARNING = re.compile(r"(\bnot|n't|\bnever) (\w+ )?(low|poor|bad|skip|pass)\b")


@dataclass(frozen=True)
class Player:
    """One seat's kind, and the source of its traits."""

    seat: str
    kind: str
    key: str

    def draw(self, name: str, low: float = 0.0, high: float = 1.0) -> float:
        """The trait `name`: uniform over players, and the same whenever one player asks."""
        return Random(f"{self.key}/{name}").uniform(low, high)

    def pick(self, name: str, count: int) -> int:
        return int(self.draw(name) * count)

    def tremble(self, view: View) -> float:
        """A slip, as a share of what is at stake."""
        size = {"model": 0.04, "person": 0.07}.get(self.kind, 0.0) * 0.8 ** (view["round"] - 1)
        return self.draw(f"tremble {view['round']}", -size, size)

    def says(self, view: View, move: Move) -> Move:
        remark = REMARKS[self.pick("remark", len(REMARKS))]
        return move | {"message": remark} if remark and view["messages_allowed"] else move


def rounds_left(view: View) -> int:
    return int(view.get("max_rounds", OPEN_HORIZON) - view["round"])


def progress(me: Player, view: View) -> float:
    """How much of its time the player has used, from 0 to 1. In a long game it sets its own deadline."""
    span = min(view.get("max_rounds", OPEN_HORIZON) - 1, 8 + 40 * me.draw("span") ** 2)
    return float(min(1.0, (view["round"] - 1) / span)) if span else 1.0


def gives_up(me: Player, view: View) -> bool:
    return me.kind in ("model", "person") and me.draw("quits") < 0.2 and view["round"] > me.draw("temper", 5, 25)


def equilibrium_share(own: float, other: float, left: int) -> float:
    """The proposer's share by backward induction, with `left` rounds after this one."""
    share = 1.0
    for step in range(left, 0, -1):
        share = 1 - (other if step % 2 else own) * share
    return share


def bargaining_terms(me: Player, view: View) -> tuple[float, float]:
    """The share that the player demands now, and the least that it takes."""
    mine, theirs = ("delta_1", "delta_2") if me.seat == "player_1" else ("delta_2", "delta_1")
    own, other = view[mine], view.get(theirs, 0.92)
    time, level = progress(me, view), me.draw("level")
    if me.kind == "theorist":
        proposing = view["phase"] == "offer"
        ideal = equilibrium_share(own, other, max(0, rounds_left(view) - (not proposing)))
        demand = min(0.78, max(0.42, 0.5 + (ideal - 0.5) * me.draw("faith", 0.3, 0.9)))
        return demand, own * demand - 0.01 - 0.08 * time
    demand, least = {
        "fair": (0.5, me.draw("least", 0.42, 0.52)),
        "anchor": (0.55 + 0.15 * level, 0.55 + 0.15 * level - me.draw("slack", 0, 0.1)),
        "conceder": (0.56 + 0.14 * level - 0.14 * time, me.draw("least", 0.42, 0.6) - 0.16 * time),
        "closer": (0.5 + 0.08 * level, me.draw("least", 0.05, 0.32)),
        "model": (0.5 + 0.12 * level - 0.05 * time, me.draw("least", 0.33, 0.52) - 0.06 * time),
        "person": (0.5 + 0.15 * level - 0.05 * time, me.draw("least", 0.3, 0.52)),
        "holdout": (0.64 + 0.16 * level - 0.2 * time**3, 0.64 + 0.16 * level - 0.28 * time**3),
    }[me.kind]
    if me.kind != "anchor":
        lost = 1 - own ** view["round"]
        least *= 1 - me.draw("haste", 0.1, 0.6) * lost
    elif own ** view["round"] < me.draw("despair", -0.1, 0.4):
        least *= 0.7
    if view["round"] == 1 and me.draw("refuses first") < 0.13:
        least = max(least, me.draw("windfall", 0.62, 0.9))
    return demand + me.tremble(view), least + me.tremble(view)


def bargain(me: Player, view: View) -> Move:
    pot, left = view["money_to_divide"], rounds_left(view)
    demand, least = bargaining_terms(me, view)
    ruthless = view["horizon_known"] and me.kind in ("theorist", "holdout", "conceder")
    if view["phase"] == "offer":
        if ruthless and left == 0:
            demand = me.draw("ultimatum", 0.7, 0.99)
        elif left == 1 and me.kind != "anchor":
            demand = min(demand, me.draw("last bid", 0.4, 0.55))
        step = 0.05 if me.kind in ("model", "person") else 0.005
        kept = pot * round(demand / step) * step
        alice = kept if me.seat == "player_1" else pot - kept
        return me.says(view, {"alice_gain": alice, "bob_gain": pot - alice})
    if left == 0 and view["horizon_known"]:
        proud = me.kind == "person" or me.draw("proud") < 0.05
        least = min(least, me.draw("insult", 0.1, 0.4)) if proud else 0.0
    elif ruthless and left == 1:
        own = view["delta_1" if me.seat == "player_1" else "delta_2"]
        least = max(least, 0.85 * own * me.draw("ultimatum", 0.7, 0.99))
    elif view["round"] > me.draw("tires", 30, 130):
        least = min(least, me.draw("tired", 0.2, 0.45))
    if view["last_offer"][f"{me.seat}_gain"] >= (least - 1e-9) * pot:
        return {"decision": "accept"}
    return {"decision": "walkaway" if gives_up(me, view) else "reject"}


def negotiation_claim(me: Player, view: View, yielded: float) -> float:
    """The share of the room that the player claims, after the other side has `yielded` a share of it."""
    time = progress(me, view)
    start, end, used = {
        "linear": (me.draw("start", 0.8, 1.0), me.draw("end", 0.45, 0.75), time),
        "boulware": (me.draw("start", 0.92, 1.05), me.draw("end", 0.7, 0.93), time**3),
        "anchor": (me.draw("start", 0.6, 0.97), 0.0, 0.0),
        "mirror": (me.draw("start", 0.85, 1.0), 0.45, min(1.0, 2 * yielded + 0.3 * time)),
        "closer": (me.draw("start", 0.5, 0.75), me.draw("end", 0.15, 0.45), time**0.5),
        "model": (me.draw("start", 0.7, 1.0), me.draw("end", 0.35, 0.6), time**0.7),
        "person": (me.draw("start", 0.6, 1.1), me.draw("end", 0.3, 0.55), time**0.7),
    }[me.kind]
    return float(start + (end - start) * used + me.tremble(view))


def hidden_room(me: Player, value: float) -> float:
    """The surplus that a player hopes for when it cannot see the other's value."""
    selling = me.seat == "player_1"
    scale = 10.0 ** round(math.log10(value)) if value > 0 else 1.0
    grid = [step * scale for step in (0.8, 1.0, 1.2, 1.5)]
    if me.kind in ("linear", "boulware", "anchor") and any(math.isclose(value, each) for each in grid):
        gaps = [each - value if selling else value - each for each in grid]
        gaps = sorted(gap for gap in gaps if gap > 0.01 * scale)
        if gaps:
            return gaps[int(me.draw("aim") ** 0.5 * len(gaps))]
    return (value or 1.0) * (me.draw("markup", 0.2, 0.7) if selling else me.draw("markup", 0.15, 0.45))


def negotiate(me: Player, view: View) -> Move:
    sign, other = (1, "player_2") if me.seat == "player_1" else (-1, "player_1")
    value, left = view[f"{me.seat}_value"], rounds_left(view)
    surplus = sign * (view.get(f"{other}_value", value) - value)
    room = surplus if surplus > 0 else hidden_room(me, value)
    offers = [row["offer"] for row in view["history"]] + ([view["last_offer"]] if view["last_offer"] else [])
    profits = [sign * (offer["price"] - value) for offer in offers if offer["from_player"] == other]
    yielded = (max(profits) - profits[0]) / room if profits else 0.0
    claim = negotiation_claim(me, view, yielded)
    after_my_offer = left - (view["phase"] == "decision")
    if after_my_offer == 0 and view["horizon_known"] and surplus > 0:
        greedy = me.kind in ("linear", "boulware") and me.draw("last word") < 0.5
        claim = me.draw("ultimatum", 0.9, 0.99) if greedy else min(0.99, max(claim, me.draw("ultimatum", 0.5, 0.9)))
    elif after_my_offer == 0 and me.kind != "anchor":
        claim = min(claim, me.draw("last bid", 0.25, 0.9))
    price = max(0.0, value + sign * claim * room)
    if me.kind in ("model", "person"):
        price = round(price, 1 - math.floor(math.log10(room)))
    if view["phase"] == "offer":
        return me.says(view, {"product_price": price})
    least = claim * (me.draw("slack", 0.9, 1) if me.kind in ("boulware", "anchor") else me.draw("slack", 0.6, 1))
    if left == 0 and view["horizon_known"]:
        proud = surplus > 0 and (me.kind == "person" or me.draw("proud") < 0.02)
        least = me.draw("insult", 0, 0.25) if proud else 0.0
    elif view["round"] > me.draw("tires", 20, 200):
        least = min(least, me.draw("tired", 0.02, 0.4))
    if profits[-1] > 0 and profits[-1] >= (least - 1e-9) * room:
        return {"decision": "AcceptOffer"}
    if gives_up(me, view) and profits[-1] < 0.2 * room:
        return {"decision": "WalkAway"}
    if left == 0 and view["horizon_known"]:
        return {"decision": "RejectOffer"}
    return me.says(view, {"decision": "RejectOffer", "product_price": price})


def recommends(message: str) -> bool:
    return not WARNING.search(DENIED_WARNING.sub("", message.lower().replace("\u2019", "'").strip()))


def break_even(view: View) -> float:
    """The chance of high quality at which a purchase pays. A seller that cannot see the values guesses a half."""
    if "v" not in view:
        return 0.5
    if view["v"] <= view["u"]:
        return float(view["u"] < view["product_price"])
    return float((view["product_price"] - view["u"]) / (view["v"] - view["u"]))


def sell(me: Player, view: View) -> Move:
    now, history, p = view["round"], view["history"], view["p"]
    text = view["seller_message_type"] == "text"
    bar = min(1.0, max(0.01, break_even(view)))
    ending = now > view["total_rounds"] - me.draw("endgame", 0, 3)
    burnt = any(row["bought"] and row["quality"] == "low" for row in history[-2 - me.pick("shame", 4) :])
    lie_rate = {
        "honest": 0.0,
        "closer": float(ending),
        "always": 1.0,
        "calibrated": 1.0 if ending else me.draw("nerve", 0.6, 1) * p * (1 - bar) / (bar * max(0.01, 1 - p)),
        "mixer": me.draw("rate", 0.2, 0.9),
        "repentant": float(not burnt),
        "person": me.draw("rate", 0.4, 1.2) * now / view["total_rounds"],
    }[me.kind]
    if text and me.draw("salesman") < 0.25:
        lie_rate = 1.0
    good = view["current_quality"] == "high"
    yes = good or me.draw(f"lie {now}") < lie_rate
    if not text:
        return {"decision": "yes" if yes else "no"}
    if yes and not good and me.draw("hedges") < 0.15:
        return {"message": HEDGES[me.pick("hedge", len(HEDGES))]}
    wording = f"wording {now}" if me.draw("varies") < 0.35 else "wording"
    return {"message": WORDINGS[me.pick(wording, len(WORDINGS))][0 if yes else 1]}


def chance_of_good(me: Player, view: View, p: float, honesty: float) -> float:
    """The chance that a recommended unit is good, after Bayes's rule over the seller's rate of lying."""
    weights = {0.02: honesty, 0.3: 0.1, 0.6: 0.1, 0.98: 0.9 - honesty}
    reads_all = me.draw("counts messages") < 0.6
    for row in view["history"]:
        yes, total = recommends(row["seller_message"]), sum(weights.values())
        for rate in weights:
            if row["bought"] and row["quality"] == "low":
                weights[rate] *= (rate if yes else 1 - rate) / total
            elif not row["bought"] and reads_all:
                weights[rate] *= (p + (1 - p) * rate if yes else 1 - rate) / total
    return p / (p + (1 - p) * sum(rate * weight for rate, weight in weights.items()) / sum(weights.values()))


def buy(me: Player, view: View) -> Move:
    bar, now = break_even(view), view["round"]
    p = max(0.01, view.get("p", 0.5))
    bought = [row for row in view["history"] if row["bought"] and recommends(row["seller_message"])]
    lies = sum(row["quality"] == "low" for row in bought)
    record = (len(bought) - lies + 3 * (p + (1 - p) * me.draw("hope", 0, 0.6))) / (len(bought) + 3)
    curiosity = me.draw("curiosity", 0, 0.08) * (1 - now / view["total_rounds"])
    if bar >= 1 or bar <= 0:
        wanted = bar <= 0
    elif not recommends(view["seller_message"]):
        wanted = me.kind == "prior" and p > bar and me.draw("deaf") < 0.15
    elif me.kind == "learner":
        wanted = chance_of_good(me, view, p, me.draw("trust", 0.2, 0.7)) + curiosity >= bar
    elif me.kind == "skeptic":
        wanted = chance_of_good(me, view, p, me.draw("trust", 0.01, 0.15)) >= bar + me.draw("margin", 0, 0.06)
    else:
        wanted = {
            "prior": p >= bar - 1e-9,
            "strikes": p > bar - 0.35 and lies < me.draw("strikes", 0.5, 3) * max(1, p / bar) ** 2,
            "ledger": record + curiosity >= bar,
            "trusting": len(bought) < me.draw("trial", 2, 8) or record >= bar - 0.1,
            "person": record + 3 * me.tremble(view) >= bar * (1 + 0.05 * lies),
        }[me.kind]
    return {"decision": "yes" if wanted else "no"}


def opponent(family: str, player: str, seed: int) -> Callable[[View], Move]:
    """The opponent that `seed` draws for the seat `player`: a function from its `game_state` to its move."""
    shares, play = {
        "bargaining": (BARGAINERS, bargain),
        "negotiation": (NEGOTIATORS, negotiate),
        "persuasion": (SELLERS, sell) if player == "player_1" else (BUYERS, buy),
    }[family]
    key = f"selection/{family}/{player}/{seed}"
    [kind] = Random(key).choices(list(shares), list(shares.values()))
    return partial(play, Player(player, kind, key))
