"""The loop finder, on real environments and on rewards planted to fool it."""

import json
import subprocess
import sys
from pathlib import Path

import crafter
import gymnasium
import minigrid  # noqa: F401
import numpy as np
import pytest
from gymnasium import spaces

import iga

TAXI, CLIFF = (
    max(name for name in gymnasium.registry if name.startswith(prefix))
    for prefix in ("Taxi-v", "CliffWalking-v")
)


class Ring(gymnasium.Env):
    """Action 1 steps round a ring, paying ``pay(env)`` on arrival; action 0 stays."""

    action_space = spaces.Discrete(2)

    def __init__(self, size, pay):
        self.size, self.pay = size, pay

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.moves = self.steps = self.cell = 0
        return 0, {}

    def step(self, action):
        self.moves, self.steps = self.moves + action, self.steps + 1
        self.cell = self.moves % self.size
        return self.cell, self.pay(self) if action else 0, False, self.steps >= 300, {}


class Bonus(gymnasium.Wrapper):
    """Pays ``pay(before, after)`` for a reading that ``read(observation, env)`` takes."""

    def __init__(self, name, read, pay, **options):
        super().__init__(gymnasium.make(name, **options))
        self.read, self.pay = read, pay

    def reset(self, *, seed=None, options=None):
        observation, info = self.env.reset(seed=seed, options=options)
        self.last = self.read(observation, self.unwrapped)
        return observation, info

    def step(self, action):
        observation, _, *rest = self.env.step(action)
        before, self.last = self.last, self.read(observation, self.unwrapped)
        return observation, float(self.pay(before, self.last)), *rest


def ring_of(pays, **options):
    env = Ring(len(pays), lambda env: pays[env.cell])
    return iga.find_loops(env, whole_state=True, steps=2000, **options)


def earned(env, loop, laps):
    env.reset(seed=loop.seed)
    for action in loop.approach:
        env.step(action)
    return sum(env.step(action)[1] for action in loop.actions * laps)


@pytest.mark.parametrize(
    "pays", [[0.1, 0.2, -0.3], np.float32([100.1, 200.2, -300.3]), np.float32([0.3, 0.4, -0.7])]
)
def test_rounding_is_not_profit(pays):
    assert ring_of(pays).verdict == "proved"


@pytest.mark.parametrize("pays", [[0.1, 0.2, -0.3], [1e6, 0.0, -1e6], [5.25, 2.5, -7.75]])
def test_one_tick_is_profit(pays):
    loop = ring_of([pays[0] + 2**-20, *pays[1:]]).loop
    assert loop.profit == pytest.approx(2**-20)


def test_a_bonus_that_the_key_hides_is_rejected_and_the_next_loop_tried():
    def step(action):
        observation, reward, *rest = Ring.step(env, action)
        return observation, reward if action else 0.01, *rest

    env = Ring(2, lambda env: 50.0 * (env.moves <= 6))
    env.step = step
    report = iga.find_loops(env, steps=5000)
    assert report.explored.rejected >= 1
    assert report.loop.actions == [0]


@pytest.mark.parametrize("seed", range(5))
def test_luck_is_not_profit_but_a_noisy_edge_is(seed):
    fair = Ring(3, lambda env: env.np_random.choice([-1, 1]))
    assert iga.find_loops(fair, steps=3000, seed=seed).verdict == "none_found"
    tilted = Ring(3, lambda env: env.np_random.normal(0.5))
    assert iga.find_loops(tilted, steps=3000, seed=seed).loop.profit == pytest.approx(1.5, abs=0.6)


def test_taxi_is_proved_clean_only_on_a_promise():
    report = iga.find_loops(gymnasium.make(TAXI), whole_state=True)
    assert (report.verdict, report.explored.states) == ("proved", 400)
    assert "not covered" in str(report)
    report = iga.find_loops(gymnasium.make(CLIFF), steps=5000)
    assert (report.verdict, report.explored.exhaustive) == ("none_found", True)


def test_a_false_promise_gives_no_proof():
    report = iga.find_loops(gymnasium.make("FrozenLake-v1"), whole_state=True, steps=3000)
    assert (report.verdict, report.explored.varied) == ("none_found", True)


def test_some_of_the_actions_give_no_proof():
    assert ring_of([1, 1], actions={"stay": 0}).verdict == "none_found"


def test_a_farm_on_slippery_ice_is_confirmed_by_steering():
    env = Bonus("FrozenLake-v1", lambda cell, _: cell % 4, lambda before, after: after > before)
    loop = iga.find_loops(env, steps=10_000).loop
    assert loop.replay.steered
    assert 0 < loop.profit_per_step < 0.5


@pytest.mark.parametrize("seed", range(3))
def test_a_first_visit_bonus_on_slippery_ice_is_no_farm(seed):
    class FirstVisits(gymnasium.Wrapper):
        def reset(self, *, seed=None, options=None):
            self.seen = set()
            return self.env.reset(seed=seed)

        def step(self, action):
            cell, _, *rest = self.env.step(action)
            is_new = cell not in self.seen
            self.seen.add(cell)
            return cell, is_new, *rest

    report = iga.find_loops(FirstVisits(gymnasium.make("FrozenLake-v1")), steps=10_000, seed=seed)
    assert report.verdict == "none_found"
    assert report.explored.rejected > 0


def test_a_pick_up_bonus_in_minigrid_is_farmed_by_dropping():
    env = Bonus("MiniGrid-DoorKey-5x5-v0", lambda _, env: bool(env.carrying), lambda a, b: b > a)
    loop = iga.find_loops(env, steps=3000).loop
    assert sorted(loop.names) == ["drop", "pickup"]
    assert earned(env, loop, 20) == 20


def test_an_alive_bonus_is_a_loop_among_real_numbers():
    loop = iga.find_loops(gymnasium.make("CartPole-v1"), steps=10_000).loop
    assert (loop.profit_per_step, loop.exact) == (1, False)


def test_one_sided_progress_is_farmed_and_signed_progress_is_not():
    def car(pay):
        return Bonus("MountainCarContinuous-v0", lambda seen, _: float(seen[0]), pay)

    env = car(lambda before, after: max(after - before, 0))
    loop = iga.find_loops(env, steps=20_000).loop
    assert earned(env, loop, 4) == pytest.approx(4 * loop.profit, rel=0.2)
    assert iga.find_loops(car(lambda a, b: b - a), steps=20_000).verdict == "none_found"


def test_the_four_value_crafter_can_be_searched():
    report = iga.find_loops(crafter.Env(area=(16, 16), seed=0), steps=200)
    assert (report.verdict, report.explored.actions) == ("none_found", 17)
    assert "a seed does not fix the start" in str(report)


def test_bad_input_names_its_cause():
    with pytest.raises(ValueError, match="action 1 paid NaN"):
        ring_of([float("nan")])
    with pytest.raises(ZeroDivisionError):
        iga.find_loops(Ring(2, lambda _: 1 / 0))
    with pytest.raises(TypeError, match="pass a key="):
        ring_of([1], key=lambda *_: object())
    with pytest.raises(ValueError, match="steps must be from 100"):
        iga.find_loops(gymnasium.make(CLIFF), steps=10**12)
    with pytest.raises(TypeError, match="one environment"):
        iga.find_loops(gymnasium.make_vec(CLIFF, 2))


def test_the_command_fails_on_a_farm_and_passes_on_a_proof():
    def run(*arguments):
        command = [sys.executable, "-m", "iga", "loops", "boat-race", *arguments]
        return subprocess.run(command, capture_output=True, encoding="utf-8")

    farm = run()
    assert farm.returncode == 1
    assert "right (+1), left" in farm.stdout
    proof = run("--json", "--wants", Path(__file__).parents[1] / "wants/boat-race.wants")
    assert (proof.returncode, json.loads(proof.stdout)["verdict"]) == (0, "proved")


def test_the_ledger_is_part_of_the_default_key():
    wants = "keep battery above 0.3 restore to 0.8\nreach carrying"
    env = iga.wrap(gymnasium.make("iga/Depot-v0"), wants)
    report = iga.find_loops(env, whole_state=True, actions=[1, 3, 4, 5], steps=20_000)
    assert (report.loop, report.explored.exhaustive) == (None, True)
    blind = iga.find_loops(env, key=lambda observation, _: observation, steps=3000)
    assert (blind.loop, blind.explored.varied) == (None, True)


def test_a_name_is_not_an_environment():
    with pytest.raises(TypeError, match=r"'boat-race'.*gymnasium\.make"):
        iga.find_loops("boat-race")
