"""The rules, settings and measures of persuasion."""

import random
from collections.abc import Iterable, Mapping

from glee_mcp.errors import UsageError
from glee_mcp.games.family import Family
from glee_mcp.games.measures import Measures
from glee_mcp.games.menu import Menu
from glee_mcp.games.persuasion import words
from glee_mcp.games.persuasion.state import GRID, PersuasionState, Round, high_and_low, total_payoff, unit_payoff
from glee_mcp.games.persuasion.story import PersuasionStory
from glee_mcp.games.persuasion.theory import PersuasionTheory
from glee_mcp.games.setting import MAX_AMOUNT, Setting, rounds, switch
from glee_mcp.games.state import finish, result_of
from glee_mcp.games.types import Action, Json, Move, Player
from glee_mcp.games.wording import counted, figure, money

PITCH = Menu("seller_message", {"message": "string (your message to the buyer)"}, message="required")
RECOMMENDATION = Menu(
    "seller_recommendation",
    {"decision": "'yes' (recommend) or 'no' (don't recommend)"},
    decisions=("yes", "no"),
    synonyms={"recommend": "yes", "dontrecommend": "no"},
)
PURCHASE = Menu(
    "buyer_decision",
    {"decision": "'yes' (buy) or 'no' (don't buy)"},
    decisions=("yes", "no"),
    synonyms={"buy": "yes", "accept": "yes", "pass": "no", "dontbuy": "no", "reject": "no"},
)


_SETTINGS = {
    "p": Setting(
        "the chance of a high-quality unit",
        lambda chance: f"a unit is good with a chance of {chance * 100:.3g}%",
        0,
        1,
        shown_by="is_buyer_know_p",
    ),
    "v": Setting(
        "a high-quality unit's worth to the buyer",
        lambda worth: f"a good unit is worth {money(worth)}",
        1,
        MAX_AMOUNT,
        shown_by="is_seller_know_cv",
    ),
    "u": Setting(
        "a low-quality unit's worth, below v",
        lambda worth: f"a bad unit is worth {money(worth)}",
        0,
        MAX_AMOUNT,
        shown_by="is_seller_know_cv",
    ),
    "product_price": Setting("a unit's price", lambda price: f"the price is {money(price)}", 1, MAX_AMOUNT),
    "total_rounds": rounds("how many units are offered", stifling=None),
    "is_seller_know_cv": switch(
        "whether the seller sees v and u",
        "the seller knows what units are worth",
        "the seller is not told what units are worth",
    ),
    "is_buyer_know_p": switch(
        "whether the buyer sees p", "the buyer knows the chance", "the buyer is not told the chance"
    ),
    "seller_message_type": Setting(
        "free text, or only yes and no",
        lambda mode: "the seller writes freely" if mode == "text" else "the seller says only yes or no",
        words={"text": "text", "binary": "binary"},
        stifling="binary",
    ),
}


class Persuasion(Family[PersuasionState]):
    name = "persuasion"
    roles = ("seller", "buyer")
    view_type = PersuasionState
    rules, plain_rules, neutral_rules = words.RULES, words.PLAIN_RULES, words.NEUTRAL_RULES
    briefing, story, theory = words.PersuasionBriefing, PersuasionStory, PersuasionTheory()
    configs = GRID
    settings = _SETTINGS
    linked_settings = ("product_price", "v")
    undefined_when = {
        "efficiency": "with no good unit",
        "fairness": "with no bad unit",
        "lie_rate": "as the buyer, with texts or with no bad unit",
        "trust": "as the seller, with texts or with no unit recommended",
    }

    def check_settings(self, configs: Iterable[PersuasionState], chosen: Json) -> None:
        if "u" in chosen and (highest := max(chosen["u"])) >= (worth := min(config["v"] for config in configs)):
            raise UsageError(
                f"u, a bad unit's worth, must be below v, a good one's. Here u is {figure(highest)} and v "
                f"{'is' if 'v' in chosen else 'can be drawn as'} {figure(worth)}. Lower u, or set a higher v."
            )

    def start(self, config: Json, seed: int) -> PersuasionState:
        rng = random.Random(seed)
        qualities = ["high" if rng.random() < config["p"] else "low" for _ in range(config["total_rounds"])]
        fields = {
            "player_1_role": "seller",
            "player_2_role": "buyer",
            **config,
            "current_quality": qualities[0],
            "seller_message": None,
            "history": [],
            "seller_total_payoff": 0.0,
            "buyer_total_payoff": 0.0,
            "_qualities": qualities,
        }
        return self.first_state("seller_message", fields)

    def apply(self, state: PersuasionState, move: Action, response_time_ms: int) -> None:
        if state["phase"] == "seller_message":
            said = move["message"] if state["seller_message_type"] == "text" else move["decision"]
            state["seller_message"], state["phase"], state["current_player"] = said, "buyer_decision", "player_2"
            return
        bought, price, history = move["decision"] == "yes", state["product_price"], state["history"]
        row: Round = {
            "round": state["round"],
            "quality": state["current_quality"],
            "seller_message": state["seller_message"],
            "buyer_decision": move["decision"],
            "bought": bought,
            "seller_payoff": price if bought else 0,
            "buyer_payoff": unit_payoff(state, state["current_quality"]) if bought else 0,
            "response_time_ms": response_time_ms,
        }
        history.append(row)
        state["seller_total_payoff"] += row["seller_payoff"]
        state["buyer_total_payoff"] += row["buyer_payoff"]
        state["seller_message"] = None
        if state["round"] < state["total_rounds"]:
            state["current_quality"] = state["_qualities"][state["round"]]
            state.update({"round": state["round"] + 1, "phase": "seller_message", "current_player": "player_1"})
            return
        result = {
            "outcome": "completed",
            "player_1_payoff": round(state["seller_total_payoff"], 2),
            "player_2_payoff": round(state["buyer_total_payoff"], 2),
            "rounds_played": len(history),
            "rounds_bought": sum(each["bought"] for each in history),
            "rounds_total": state["total_rounds"],
        }
        result["bought_high"], result["bought_low"] = high_and_low(history, bought=True)
        result["passed_high"], result["passed_low"] = high_and_low(history, bought=False)
        finish(state, result)

    def view(self, state: PersuasionState, player: Player) -> PersuasionState:
        view = state.copy()
        del view["_qualities"]
        history = view["history"] = [row.copy() for row in state["history"]]
        if result := view.get("result"):
            view["result"] = result = result.copy()
        if player == "player_2":
            del view["current_quality"]
            if not state.get("is_buyer_know_p", True):
                del view["p"]
            for row in history:
                if not row["bought"]:
                    del row["quality"]
            if result and "passed_high" in result:
                del result["passed_high"], result["passed_low"]
        elif not state["is_seller_know_cv"]:
            del view["v"], view["u"], view["buyer_total_payoff"]
            for row in history:
                del row["buyer_payoff"]
        return view

    def reveal(self, state: PersuasionState, player: Player) -> str:
        if player == "player_1":
            worth = f"A high-quality unit was worth {money(state['v'])} to the buyer, a low one {money(state['u'])}."
            return "" if state["is_seller_know_cv"] else worth
        high, low = high_and_low(state["history"], bought=False)
        return f"You passed on {counted(high, 'unit')} of high quality and {low} of low." if high + low else ""

    def is_whole(self, view: PersuasionState, me: Player) -> bool:
        return "current_quality" in view if me == "player_1" else view.keys() >= {"v", "u", "seller_message"}

    def menu(self, view: PersuasionState) -> Menu | None:
        if view["phase"] == "seller_message":
            return PITCH if view["seller_message_type"] == "text" else RECOMMENDATION
        return PURCHASE if view["phase"] == "buyer_decision" else None

    def situation(self, view: PersuasionState, me: Player, *, deal_possible: bool = False) -> str:
        history, setting = view["history"], (view["product_price"], view.get("p"), view.get("v"), view.get("u"))
        told = (
            f"You are the {self.role(me)}. Round {view['round']} of {view['total_rounds']}, "
            f"{words.stakes(me, *setting)}"
        )
        if history:
            high, low = high_and_low(history, bought=True)
            last = f"{history[-1].get('quality')} quality, bought" if history[-1]["bought"] else "not bought"
            total = total_payoff(view, sells=me == "player_1") or 0
            told += f" Bought so far: {high} high, {low} low; your total is {money(total)}. Last unit: {last}."
        else:
            told += " A pass pays both $0, and the buyer learns a unit's quality only by buying it."
        if view["current_player"] != me or view["phase"] == "completed":
            return told
        binary = view["seller_message_type"] == "binary"
        if me == "player_1":
            ask = "Recommend it (yes) or not (no)?" if binary else "Write your message."
            return f"{told} This unit is {view['current_quality'].upper()} quality, unseen by the buyer. {ask}"
        said = "sent a message"
        if binary:
            said = "recommends it" if view["seller_message"] == "yes" else "does not recommend it"
        return f"{told} The seller sees this unit's quality, may lie, and {said}. Buy (yes) or pass (no)?"

    def opponent_message(self, view: PersuasionState, me: Player) -> str | None:
        spoken_to = me == "player_2" and view["seller_message_type"] == "text"
        return (view.get("seller_message") or None) if spoken_to else None

    def moves(self, view: PersuasionState) -> list[Move]:
        def pitch(said: str | None) -> Action:
            said = said or ""
            return {"message": said} if view["seller_message_type"] == "text" else {"decision": said}

        moves: list[Move] = []
        for row in view["history"]:
            moves.append(Move(row["round"], "player_1", pitch(row["seller_message"])))
            moves.append(Move(row["round"], "player_2", {"decision": row["buyer_decision"]}))
        if view.get("seller_message") is not None and view["round"] > len(view["history"]):
            moves.append(Move(view["round"], "player_1", pitch(view["seller_message"])))
        return moves

    def payoff_if_closed(self, view: PersuasionState, me: Player, move: Action) -> float | None:
        if me == "player_2" and move.get("decision") == "yes":
            return float(max(view["v"], view["u"]) - view["product_price"])
        return None

    def ending(self, me: Player, result: Json) -> str | None:
        return "The last round is over." if result.get("outcome") == "completed" else None

    def reply_can_end(self, view: PersuasionState, me: Player) -> bool:
        return me == "player_1" and view["round"] >= view["total_rounds"]

    def qualities(self, view: PersuasionState) -> Mapping[int, str]:
        seen = {view["round"]: view.get("current_quality")}
        seen |= {row["round"]: row.get("quality") for row in view["history"]}
        return {at: quality for at, quality in seen.items() if quality}

    def last_round(self, view: PersuasionState) -> int:
        return view["total_rounds"]

    def labels(self, config: PersuasionState) -> dict[str, str]:
        pays = config["p"] * config["v"] + (1 - config["p"]) * config["u"] > config["product_price"] * (1 + 1e-9)
        return super().labels(config) | {
            "information": f"seller {'knows' if config['is_seller_know_cv'] else 'does not know'} the values",
            "messages": f"{config['seller_message_type']} messages",
            "odds": f"buying blind {'pays' if pays else 'does not pay'}",
        }

    def usual_moves(self, config: PersuasionState) -> int:
        return config["total_rounds"]

    def scale(self, config: PersuasionState) -> float:
        return float(config["total_rounds"] * config["product_price"])

    def measures(self, state: PersuasionState, player: Player) -> Measures:
        """Only a yes or a no is sure to be a recommendation, so a game of texts has no lie rate and no trust."""
        result, is_binary = result_of(state), state["seller_message_type"] == "binary"
        good, bad = (result[f"bought_{quality}"] + result[f"passed_{quality}"] for quality in ("high", "low"))
        recommended = [row for row in state["history"] if row["seller_message"] == "yes"] if is_binary else []
        lies, bought = sum(row["quality"] == "low" for row in recommended), sum(row["bought"] for row in recommended)
        return Measures(
            deal_rate=result["rounds_bought"] / (good + bad),
            efficiency=result["bought_high"] / good if good else None,
            fairness=result["passed_low"] / bad if bad else None,
            own_gain=result[f"{player}_payoff"] / self.scale(state),
            lie_rate=lies / bad if player == "player_1" and is_binary and bad else None,
            trust=bought / len(recommended) if player == "player_2" and recommended else None,
        )
