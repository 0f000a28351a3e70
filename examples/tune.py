"""Tune a bargainer's two numbers with Optuna, and confirm the best on games that the search never saw."""

import optuna

from graph_agent import evaluate


def bargainer(ask, least):
    def strategy(game):
        state, me = game["game_state"], game["your_player"]
        pot = state["money_to_divide"]
        if state["phase"] == "offer":
            return {"alice_gain" if me == "player_1" else "bob_gain": ask * pot}
        return {"decision": "accept" if state["last_offer"][f"{me}_gain"] >= least * pot else "reject"}

    return strategy


def rating(trial):
    policy = bargainer(trial.suggest_float("ask", 0.4, 0.9), trial.suggest_float("least", 0.0, 0.6))
    return evaluate(policy, families="bargaining", games=200, seed=1, progress=False)["policies"][0]["rating"]


study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
study.optimize(rating, n_trials=25)

# The best trial's own rating is flattered by its luck, so the verdict comes from a fresh seed.
[pair] = evaluate(bargainer(**study.best_params), bargainer(0.5, 0.5), families="bargaining", seed=2)["comparisons"]
print(study.best_params, "less an even split:", pair["difference"], pair["interval"])
