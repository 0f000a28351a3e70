import io
import json
import math
import random
from statistics import fmean, stdev

import pytest

from glee_mcp.arena.house import FIELDS
from glee_mcp.errors import UsageError
from glee_mcp.games import FAMILIES, GameSettings, Measures
from graph_agent import evaluate
from graph_agent.analysis.adjustment import adjuster
from graph_agent.analysis.adjustment.regression import RidgeFit
from graph_agent.evaluation.draws import draw_game
from graph_agent.evaluation.plan import Plan
from graph_agent.evaluation.scores import PlayedDraw, Score
from graph_agent.plumbing.progress import Progress
from graph_agent.policies.base import Decision, Policy
from graph_agent.report.page import render
from graph_agent.report.terminal import show
from graph_agent.studies.reporting import report
from tests.evaluation.players import HALVES, bargaining, command, halves, quitter, write
from tests.models.billed import player

RUN = {"games": 6, "families": "bargaining"}
UNKNOWN = {"rating": None, "stderr": None, "interval": None}


class Model(Policy):
    name, kind = "model", "model"
    moves = 0

    async def decide(self, game):
        self.moves += 1
        return Decision(halves(game), "model")


def broken(game):
    return {"decision": "maybe"}


def test_the_left_out_fits_are_those_that_refitting_gives():
    rng = random.Random(0)
    features = [{key: rng.gauss(0, 0.3) for key in rng.sample("abcde", 3)} for _ in range(8)]
    targets = [[rng.random(), rng.random()] for _ in features]
    fit, fresh = RidgeFit(features, targets), {"a": 0.2, "c": -0.4, "unseen": 1}
    refits = [RidgeFit(features[:at] + features[at + 1 :], targets[:at] + targets[at + 1 :]).model() for at in range(8)]
    for refit, own, predicted in zip(refits, features, fit.left_out, strict=True):
        assert predicted == pytest.approx(refit.predict(own))
    each = [model.predict(fresh) for model in (refits[1], refits[4], fit.model())]
    assert fit.model([1, 4], 1).predict(fresh) == pytest.approx([fmean(column) for column in zip(*each, strict=True)])


@pytest.mark.parametrize("field", FIELDS)
@pytest.mark.parametrize("family", FAMILIES)
def test_the_references_make_only_legal_moves(family, field, monkeypatch):
    rules, checked = FAMILIES[family], []
    apply = rules.apply

    def refereed(state, move, response_time_ms):
        checked.append(rules.menu(state).check(move))
        apply(state, move, response_time_ms)

    monkeypatch.setattr(rules, "apply", refereed)
    for number in range(8):
        features = adjuster.deal_features(draw_game(0, family, number), FIELDS[field])
        assert len(features) > 10
        assert all(abs(value) < 0.5 for value in features.values())
    assert checked


@pytest.mark.slow
@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("bargaining", "delta_1=0.01, delta_2=1, money_to_divide=1, max_rounds=1,2,13"),
        ("negotiation", "player_1_value=1, player_2_value=1000000000, max_rounds=2,open"),
        ("persuasion", "p=0,1, total_rounds=1, v=50, u=49, product_price=49,100"),
        ("ultimatum", "player_1_value=0,100, player_2_value=0, max_rounds=1"),
        ("first-price-auction", "player_1_value=0,100, max_rounds=1"),
    ],
)
def test_settings_at_their_limits_are_adjusted(family, settings):
    figures = evaluate("random", families=family, games=6, settings=settings, adjust=True)["policies"][0]["adjusted"]
    assert figures["interval"][0] <= figures["rating"] <= figures["interval"][1]


def simulated(seed, games, score):
    """The adjusted and the plain mean of `score`, a function of an auction's deal, which is None for a void game."""
    plan = Plan(("one",), ("first-price-auction",), games, "house", "house-1", False, seed, 1, GameSettings())
    family, scores = adjuster.FamilyAdjuster(plan, plan.families[0]), []
    for position in range(games):
        draw = plan.draw(position)
        scenario = draw.scenario
        scores.append(score(scenario))
        row = Score(0, "", scenario.player, "", "", 1, 0, 0, scores[-1], Measures())
        family.add(PlayedDraw(position, draw, [row]))
    family.finish(Progress(None))
    return family.estimate(0), fmean(each for each in scores if each is not None)


def own_value(scenario):
    return scenario.config[f"{scenario.player}_value"] / 100


@pytest.mark.slow
@pytest.mark.parametrize(
    ("score", "truth", "fitted"),
    [
        (lambda deal: own_value(deal) ** 3, 1 / 4, 200),
        (lambda deal: own_value(deal) ** 3, 1 / 4, 12),
        (lambda deal: own_value(deal) if own_value(deal) > 0.25 else None, 5 / 8, 200),
    ],
    ids=["left out", "beyond the fitted deals", "void by the deal"],
)
def test_a_known_mean_is_estimated_without_bias_and_with_a_true_interval(score, truth, fitted, monkeypatch):
    monkeypatch.setattr(adjuster, "FITTED_DEALS", fitted)
    monkeypatch.setattr(adjuster, "MOST_FRESH", 4)
    estimates, plain = zip(*(simulated(seed, 25, score) for seed in range(100)), strict=True)
    values = [each.mean for each in estimates]
    assert abs(fmean(values) - truth) < 3 * stdev(values) / math.sqrt(len(values))
    assert stdev(values) < 0.95 * stdev(plain)
    assert 0.88 <= fmean(abs(each.mean - truth) <= each.margin for each in estimates) < 1


@pytest.mark.slow
def test_a_model_is_adjusted_unless_told_not_to_and_the_plain_figures_stay():
    adjusted, plain = evaluate(Model(), quitter, **RUN), evaluate(Model(), quitter, **RUN, adjust=False)
    model = adjusted["policies"][0]["adjusted"]
    assert model == bargaining(adjusted)["adjusted"]
    assert model.keys() == UNKNOWN.keys()
    assert model["rating"] != bargaining(adjusted)["rating"] == bargaining(plain)["rating"]
    [pair] = adjusted["comparisons"]
    assert pair["adjusted"].items() < pair.items() and pair["interval"] == plain["comparisons"][0]["interval"]
    assert "adjusted" not in json.dumps([plain, evaluate(halves, **RUN)])


@pytest.mark.slow
def test_adjusting_narrows_the_interval_and_leaves_what_is_certain_certain():
    summary = evaluate(halves, halves, broken, families="bargaining", games=40, adjust=True)
    policy, _, forfeiter = summary["policies"]
    assert policy["adjusted"]["stderr"] < policy["stderr"] / 1.5
    assert forfeiter["adjusted"] == {"rating": -1600, "stderr": 0, "interval": [-1600, -1600]}
    verdicts = [each["adjusted"]["verdict"] for each in summary["comparisons"]]
    assert verdicts == ["the same in every game", "halves is better", "halves #2 is better"]


@pytest.mark.slow
def test_the_terminal_and_the_page_have_both_ratings_and_one_verdict():
    summary = evaluate(quitter, halves, families="bargaining", games=20, adjust=True, fail_if="worse")
    show(summary, printed := io.StringIO())
    policy, pair = summary["policies"][1], summary["comparisons"][0]
    for text in (printed.getvalue(), render(summary)):
        assert text.count("verdict:") == 1 and "The verdict: halves is better" in text
        assert all(f"{round(each['rating'])} " in text for each in (policy, policy["adjusted"]))
    assert f"{round(pair['difference'])} " in summary["gate"]["failures"][0]["reason"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"round_robin": True}, "--round-robin"), ({"opponent": quitter}, "--opponent"), ({"games": 4}, "--games 5")],
)
def test_where_it_cannot_apply_a_request_is_refused_and_the_default_says_so(options, cause, capsys):
    model = Model()
    with pytest.raises(UsageError, match=f"--adjust cannot apply: .*{cause}"):
        evaluate(model, halves, **RUN | options, adjust=True)
    assert not model.moves
    assert "adjusted" not in json.dumps(evaluate(model, halves, **RUN | options))
    assert capsys.readouterr().err.count("The ratings are not adjusted") == 1


@pytest.mark.slow
def test_a_run_that_stops_too_early_has_no_figure_and_resumes_to_the_same_ones(capsys):
    model = player()
    assert evaluate(model, **RUN, max_cost=0.02)["policies"][0]["adjusted"] == UNKNOWN
    assert "Too few rated games to adjust" in capsys.readouterr().err
    assert bargaining(evaluate(model, **RUN, resume=True)) == bargaining(evaluate(model, **RUN))
    assert evaluate(model, **RUN, token_budget=0)["policies"][0]["adjusted"] == UNKNOWN


@pytest.mark.slow
def test_a_report_adjusts_as_its_runs_did_if_their_deals_are_the_same(capsys):
    deals = RUN | {"settings": "delta_1=0.8,1", "role": "bob", "opponent": "stubborn"}
    together = evaluate(halves, quitter, **deals, adjust=True)
    evaluate(halves, **deals, adjust=True, out="one")
    evaluate(quitter, **deals, out="two")
    evaluate(quitter, **deals, seed=1, out="other")
    assert report(["one"])["policies"][0]["adjusted"] == together["policies"][0]["adjusted"]
    assert report(["one", "two"])["comparisons"] == together["comparisons"]
    assert "adjusted" not in json.dumps([report(["two"]), report(["one", "other"])])
    assert "not adjusted: the runs differ" in capsys.readouterr().err


@pytest.mark.slow
def test_the_command_gives_the_same_figures_in_several_jobs():
    path = str(write("half.py", HALVES.format(share=0.5)))
    done = command(path, "--family", "bargaining", "--games", "12", "--adjust", "--jobs", "2", "--json")
    expected = evaluate(halves, families="bargaining", games=12, adjust=True)
    assert bargaining(json.loads(done.stdout))["adjusted"] == bargaining(expected)["adjusted"]
