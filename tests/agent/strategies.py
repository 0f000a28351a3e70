"""Policies as users write them, for the tests and the benchmarks."""


def plain(game):
    """Ask a little more than half, concede steadily, recommend and buy everything."""
    state, me, kind = game["game_state"], game["your_player"], game["valid_actions"]["type"]
    if game["game_family"] == "bargaining":
        pot = state["money_to_divide"]
        if kind == "offer":
            alice = round(pot * (0.55 if me == "player_1" else 0.45))
            return {"alice_gain": alice, "bob_gain": pot - alice}
        enough = state["last_offer"][f"{me}_gain"] >= pot * (0.45 - 0.01 * state["round"])
        return {"decision": "accept" if enough else "reject"}
    if game["game_family"] == "negotiation":
        value, sign = state[f"{me}_value"], 1 if me == "player_1" else -1
        price = round(value * (1 + sign * max(0.05, 0.4 - 0.03 * state["round"])), 2)
        if kind == "offer":
            return {"product_price": price}
        if sign * (state["last_offer"]["price"] - value) > 0:
            return {"decision": "AcceptOffer"}
        return {"decision": "WalkAway"} if state["round"] >= 20 else {"decision": "RejectOffer", "product_price": price}
    return {"message": "I recommend this one."} if kind == "seller_message" else {"decision": "yes"}
