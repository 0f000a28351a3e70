"""The kitchen and Pistonball."""

import random
import threading
from statistics import fmean

import pytest

from graph_agent.training import make_env
from graph_agent.training.environments.overcooked.floor_plan import LAYOUTS
from graph_agent.training.environments.overcooked.kitchen import SKILLS, Kitchen
from graph_agent.training.environments.turns import chosen_word
from tests.training.scripts import cook, piston


def rewards(env, count):
    found = [env.collect_trajectory(env.initial_policies(), task).reward for task in env.sample_tasks(count)]
    print(f"mean reward {fmean(found):.1f}")
    return found


@pytest.mark.parametrize("layout", LAYOUTS)
def test_scripted_cooks_deliver_soup_in_every_kitchen(layout, model):
    model(lambda name, system, user: cook(user))
    assert min(rewards(make_env("overcooked", {"layout": layout}), 3)) >= 100


def test_one_soup_takes_three_onions_twenty_steps_and_a_dish():
    kitchen = Kitchen("cramped_room", 0)
    chef, [pot] = kitchen.cooks[0], kitchen.pots.values()

    def do(*skills):
        for skill in skills:
            assert kitchen.choose(chef, skill) is None
            while chef.skill:
                kitchen.advance()

    do("fetch_onion", "fill_pot", "fetch_onion", "fill_pot", "fetch_dish")
    assert kitchen.possible(chef) == ["put_down", "wait"]
    do("put_down", "fetch_onion", "fill_pot")
    filled = kitchen.time
    do("fetch_dish", "plate")
    assert (kitchen.time - filled, chef.holds, pot.onions) == (20 + 1, "soup", 3)
    do("put_down", "deliver")
    assert (kitchen.soups, chef.holds) == (1, None)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_random_cooks_never_collide_and_never_get_stuck(layout):
    kitchen, rng, began = Kitchen(layout, 1), random.Random(1), {}
    for _ in range(1000):
        for index, chef in enumerate(kitchen.cooks):
            if chef.skill is None:
                kitchen.choose(chef, rng.choice(kitchen.possible(chef)))
                began[index] = kitchen.time
        before = [chef.place for chef in kitchen.cooks]
        kitchen.advance()
        after = [chef.place for chef in kitchen.cooks]
        assert after[0] != after[1] and after != before[::-1]
        assert all(kitchen.floor.distance[old][new] <= 1 for old, new in zip(before, after, strict=True))
        assert kitchen.time - min(began.values()) < 60


def test_an_impossible_skill_is_a_wait_and_the_cook_is_told(model):
    model(lambda *_: "deliver")
    env = make_env("overcooked")
    episode = env.collect_trajectory(env.initial_policies(), {"seed": 0})
    assert (episode.reward, len(episode.steps), episode.metadata["steps"]) == (0, 160, 400)
    assert "deliver was not possible, so you waited" in episode.steps[2]["input"]


@pytest.mark.parametrize(
    ("reply", "skill"),
    [
        ("Fetch an onion.", "fetch_onion"),
        ("I could wait, but I will fill the pot", "fill_pot"),
        ("**Action:** put_down, and then wait", "put_down"),
        ('{"skill": "plate"}', "plate"),
        ("The waiter has a template", None),
    ],
)
def test_a_skill_is_read_as_models_write_it(reply, skill):
    assert chosen_word(reply, SKILLS) == skill


@pytest.mark.extras
@pytest.mark.parametrize("pistons", [10, 20])
def test_scripted_pistons_beat_standing_still(pistons, model):
    env = make_env("pistonball", {"num_pistons": pistons})
    model(lambda *_: "stay")
    still = rewards(env, 3)
    model(lambda name, system, user: piston(user))
    assert fmean(rewards(env, 3)) > fmean(still) + 50


@pytest.mark.extras
def test_pistons_are_asked_together_and_see_only_their_neighbourhood(model):
    everyone = threading.Barrier(12, timeout=60)
    model(lambda *_: f"stay {everyone.wait()}")
    env = make_env("pistonball", {"num_pistons": 12, "max_cycles": 6})
    episode = env.collect_trajectory(env.initial_policies(), {"seed": 0})
    assert (len(episode.steps), episode.metadata["cycles"]) == (24, 6)
    seen = [step["input"] for step in episode.steps[:12]]
    assert all("out of sight" in text for text in seen[:7]) and "ball's centre" in seen[10]
    assert "On your left is the wall" in seen[0]
