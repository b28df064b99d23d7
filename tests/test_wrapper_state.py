"""Copies, pickles and saved state pay as the wrapper would have."""

import copy
import gc
import json
import pickle
import threading
import weakref

import gymnasium
import numpy as np
import pytest
from scripted import FourValued, Scripted, rewards, series
from stable_baselines3.common.env_util import make_vec_env

import iga

WANTS = "keep b above 30 restore to 80\ngrow gained(y) fading"
LIFE = series(b=[80, 29, 50, 80, 10, 80, 20], x=[0, 2, 1, 3, 0, 4, 9])
COPIERS = [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))]


def wrapped(kind=Scripted, **options):
    inner = kind(LIFE, ending="terminated", reward=1.0)
    return iga.wrap(
        inner,
        WANTS,
        channels={"y": lambda obs, info: 2 * info["x"]},
        success=lambda obs, info: info["x"] > 9,
        imagine=lambda want, readings, arrival: arrival,
        **options,
    )


@pytest.mark.parametrize("copier", COPIERS)
@pytest.mark.parametrize("kind", [Scripted, FourValued])
@pytest.mark.parametrize("steps", range(6))
def test_a_copy_at_any_step_pays_identically(copier, kind, steps):
    env = copier(wrapped(kind))
    env.reset()
    rewards(env, steps)
    twin = copier(env)
    for _ in range(6 - steps):
        assert twin.step(0)[1:] == env.step(0)[1:]
    assert (twin.audit(), twin.trace) == (env.audit(), env.trace)
    assert env.audit().deaths == 1


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copied_channel_reads_the_copied_environment(copier):
    robot = Scripted([0] * 9)
    channels = {"near": lambda obs, info: robot.clock, "far": lambda obs, info: env.unwrapped.clock}
    env = iga.wrap(robot, "grow near\ngrow far", channels=channels, observe=True)
    env.reset()
    twin = copier(env)
    assert rewards(twin, 2) == [2, 2]
    assert robot.clock == 0


@pytest.mark.parametrize("copier", COPIERS)
@pytest.mark.parametrize("make", [gymnasium.make_vec, make_vec_env])
def test_a_copied_vector_pays_identically(copier, make):
    env = iga.wrap(make("CartPole-v1", 3), "keep obs[2] between -0.05 and 0.05", success=False)
    env.reset()
    twin, actions = copier(env), np.array([0, 1, 0])
    for _ in range(30):
        assert list(twin.step(actions)[1]) == list(env.step(actions)[1])
    assert twin.audit() == env.audit()
    assert env.audit().deaths > 0


@pytest.mark.parametrize("copier", COPIERS)
@pytest.mark.parametrize("make", [gymnasium.make_vec, make_vec_env])
@pytest.mark.parametrize("steps", [0, 3])
def test_an_edit_that_adds_a_sense_pays_the_same_in_a_copy(copier, make, steps):
    env, actions = iga.wrap(make("CartPole-v1", 3), "grow obs[0]"), np.ones(3, int)
    env.reset()
    for _ in range(steps):
        env.step(actions)
    twin = copier(copier(env))
    env.edit("grow obs[1]")
    paid = env.step(actions)[1]
    assert "obs[1]" not in twin.wants
    twin.edit("grow obs[1]")
    assert list(twin.step(actions)[1]) == list(paid)
    assert min(paid) > 0.1


@pytest.mark.parametrize("copier", COPIERS)
def test_an_info_that_cannot_be_copied_is_left_behind(copier):
    class Locked(Scripted):
        def step(self, action):
            *rest, info = super().step(action)
            return *rest, {**info, "lock": threading.Lock()}

    env = iga.wrap(Locked([0, 1, 3]), "grow x")
    env.reset()
    env.step(0)
    assert rewards(copier(env), 1) == [2]


def test_saved_state_carries_edits_and_the_open_life():
    env, fresh = wrapped(), wrapped()
    env.reset()
    rewards(env, 2)
    env.edit("keep b above 40 restore to 70")
    fresh.env = copy.deepcopy(env.env)
    fresh.load_state_dict(json.loads(json.dumps(env.state_dict())))
    assert (fresh.wants, fresh.agenda) == (env.wants, env.agenda)
    for _ in range(4):
        assert fresh.step(0)[1:] == env.step(0)[1:]


def test_state_that_does_not_fit_is_refused():
    env = wrapped()
    env.reset()
    own = env.state_dict()
    vector = iga.wrap(gymnasium.make_vec("CartPole-v1", 3), "grow obs[0]")
    for state, message in [
        ({"weights": 1}, "did not come from"),
        ({**own, "version": 2}, "version 2"),
        ({**own, "ledger": own["ledger"][:-9]}, "damaged"),
        (vector.state_dict(), "3 environments"),
        (wrapped(shaping_gamma=0.9, task_reward=1).state_dict(), "shaping_gamma=0.9"),
    ]:
        with pytest.raises(ValueError, match=message):
            env.load_state_dict(state)
        assert env.state_dict() == own


def test_a_wrapper_whose_channel_refers_to_it_is_freed():
    def make():
        env = iga.wrap(Scripted([0, 1]), "grow y", channels={"y": lambda obs, info: env.env.clock})
        return weakref.ref(env)

    reference = make()
    gc.collect()
    assert reference() is None
