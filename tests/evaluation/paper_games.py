"""Games of our own, written in the layout of the GLEE paper's dataset."""

import csv
import io
import json

from glee_mcp.games import FAMILIES
from glee_mcp.games.negotiation.state import scale_of

NAMES = {"player_1": "Alice", "player_2": "Bob"}


def config_file(family, args, models=("model-a", "model-b")):
    """A model named `otree` or `otree_LLM` has that type too, as in the games with people."""
    config = {"game_type": family, "game_args": args, "commit": "0" * 40}
    for (player, name), model in zip(NAMES.items(), models, strict=True):
        config[f"{player}_type"] = model if model.startswith("otree") else "litellm"
        config[f"{player}_args"] = {"public_name": name, "model_name": model}
    return config


def write_game(data, game_id, config, moves, dataset="llm_vs_llm"):
    folder = data.joinpath(dataset, str(config["game_type"]), *game_id[:3], game_id)
    folder.mkdir(parents=True)
    (folder / "config.json").write_text(json.dumps(config), encoding="utf-8")
    (folder / "game.csv").write_bytes(moves if isinstance(moves, bytes) else moves.encode())
    return folder


def paper_args(family, config):
    """The `game_args` of one of our configurations."""
    if family == "persuasion":
        kept = {key: value for key, value in config.items() if key != "u"}
        return kept | {"v": config["v"] / config["product_price"], "c": 0, "is_myopic": False}
    args = {"max_rounds": 99} | {key: value for key, value in config.items() if key != "horizon_known"}
    if family == "negotiation":
        scale = args["product_price_order"] = scale_of(config["player_2_value"])
        args["seller_value"], args["buyer_value"] = (args.pop(f"{player}_value") / scale for player in NAMES)
    return args


def paper_moves(match):
    """The `game.csv` of one of our finished games."""
    state, rows = match.state, []
    for at, player, move, *_ in FAMILIES[match.family.name].moves(state):
        move, who = dict(move), {"player": NAMES[player], "round": at}
        if match.family.name == "persuasion" and player == "player_1":
            quality = state["history"][at - 1]["quality"]
            worth = state["v" if quality == "high" else "u"]
            rows.append({"round_quality": f"{quality}-quality", "product_worth": worth, **who, "player": "Nature"})
        if match.family.name == "negotiation" and "decision" in move:
            rows.append({**who, "decision": move.pop("decision").replace("WalkAway", "DealWithJhon")})
            who["round"] += 1
        if move:
            rows.append(move | who)
    writer = csv.DictWriter(text := io.StringIO(), list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
