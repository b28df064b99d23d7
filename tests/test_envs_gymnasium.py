"""Our worlds keep Gymnasium's contract, alone and in native batches."""

import copy
import multiprocessing
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode

import iga

IDS = ["iga/BoatRace-v0", "iga/BoatRacePixels-v0", "iga/Crafter-v0", "iga/CrafterPixels-v0"]


def play(env, steps, seed=0):
    """Every step's results under seeded random actions, resetting a single env as lives end."""
    space = copy.deepcopy(env.action_space)
    space.seed(seed)
    results = []
    for _ in range(steps):
        results.append(env.step(space.sample()))
        if isinstance(env, gymnasium.Env) and (results[-1][2] or results[-1][3]):
            results.append(env.reset())
    return tuple(results)


def same(left, right):
    return data_equivalence(left, right, exact=True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", IDS)
def test_gymnasium_accepts_the_environment(name):
    check_env(gymnasium.make(name, render_mode="rgb_array").unwrapped)


@pytest.mark.parametrize("name", IDS)
def test_stable_baselines_trains_on_the_environment(name):
    from stable_baselines3 import PPO

    model = PPO("MlpPolicy", gymnasium.make(name), n_steps=16, batch_size=16, n_epochs=1, seed=0)
    assert model.learn(16).num_timesteps == 16


@pytest.mark.filterwarnings("ignore:The minimal resolution")
@pytest.mark.parametrize("name", IDS)
def test_stable_baselines_accepts_the_environment(name):
    from stable_baselines3.common import env_checker

    env_checker.check_env(gymnasium.make(name))


@pytest.mark.parametrize("make", [gymnasium.make, lambda name: gymnasium.make_vec(name, 3)])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("name", ["iga/BoatRace-v0", "iga/CrafterPixels-v0"])
def test_a_copy_made_in_mid_life_goes_on_identically(make, clone, name):
    env = make(name)
    env.reset(seed=3)
    play(env, 250)
    twin = clone(env)
    assert same(play(env, 210), play(twin, 210))


def test_a_pickle_from_another_version_is_refused_by_name():
    saved = pickle.dumps(gymnasium.make("iga/Crafter-v0").unwrapped)
    other = b"9" * len(iga.__version__)
    with pytest.raises(ValueError, match=f"pickled by iga {other.decode()}"):
        pickle.loads(saved.replace(iga.__version__.encode(), other))


def test_two_processes_agree_for_the_same_seed_and_actions():
    script = """
import hashlib, pickle, gymnasium, iga
envs, digest = gymnasium.make_vec("iga/CrafterPixels-v0", 4), hashlib.sha256()
envs.reset(seed=5), envs.action_space.seed(5)
for _ in range(400):
    digest.update(pickle.dumps(envs.step(envs.action_space.sample())))
print(digest.hexdigest())
"""
    first, second = (subprocess.check_output([sys.executable, "-c", script]) for _ in range(2))
    assert first == second
    assert len(first.strip()) == 64


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_a_native_batch_gives_what_gymnasiums_own_would(mode):
    options = {"id": "iga/Crafter-v0", "num_envs": 3, "life_cap": 150}
    native = gymnasium.make_vec(**options, autoreset_mode=mode)
    reference = gymnasium.make_vec(
        **options, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}
    )
    assert isinstance(native, iga.envs.WorldVectorEnv)
    assert native.metadata["autoreset_mode"] is mode
    assert same(native.reset(seed=11), reference.reset(seed=11))
    results = play(native, 320)
    assert same(results, play(reference, 320))
    assert any(step[2].any() for step in results)
    assert any(step[3].any() for step in results)


def test_a_reset_mask_leaves_the_other_worlds_untouched():
    envs = gymnasium.make_vec("iga/BoatRace-v0", 2, autoreset_mode="Disabled")
    envs.reset(seed=0)
    envs.step([1, 1])
    cells, info = envs.reset(options={"reset_mask": np.array([True, False])})
    assert cells.tolist() == [[0], [1]]
    assert info["_progress"].tolist() == [True, False]


def test_results_match_for_any_thread_count():
    results = []
    for threads in (1, 4):
        envs = gymnasium.make_vec("iga/CrafterPixels-v0", 48, threads=threads, life_cap=9, pool=5)
        results.append((envs.reset(seed=2), play(envs, 20)))
    assert same(*results)


@pytest.mark.parametrize("make", [gymnasium.make, lambda name: gymnasium.make_vec(name, 2)])
def test_what_a_user_keeps_is_never_overwritten(make):
    env = make("iga/CrafterPixels-v0")
    kept = (env.reset(seed=0), play(env, 1))
    copied = copy.deepcopy(kept)
    play(env, 300)
    assert same(kept, copied)


@pytest.mark.parametrize("name", IDS)
def test_every_sense_is_in_the_info_at_reset(name):
    env = gymnasium.make(name)
    _, info = env.reset()
    assert env.metadata["termination"] == "death"
    assert env.metadata["senses"]
    for sense in env.metadata["senses"]:
        assert "achievement" not in sense
        value = info
        for key in sense.split("."):
            value = value[key]
        assert isinstance(value, float)


def test_unseeded_environments_differ():
    first, second = (gymnasium.make_vec("iga/Crafter-v0", 4).reset()[0] for _ in range(2))
    assert not np.array_equal(first, second)


def test_render_shows_what_the_pixel_world_observes():
    symbolic = gymnasium.make_vec("iga/Crafter-v0", 2, render_mode="rgb_array")
    symbolic.reset(seed=4)
    pictures, _ = gymnasium.make_vec("iga/CrafterPixels-v0", 2).reset(seed=4)
    assert np.array_equal(symbolic.render(), pictures)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (17, "no action 17; choose from 0 to 16"),
        (-1, "no action -1"),
        (1.5, "whole number from 0 to 16, but got 1.5"),
        ("do", "whole number from 0 to 16, but got 'do'"),
        (None, "whole number"),
        ([1, 2], r"shape \(\), not \(2,\)"),
    ],
)
def test_a_bad_action_is_named(action, message):
    env = gymnasium.make("iga/Crafter-v0").unwrapped
    env.reset(seed=0)
    with pytest.raises((TypeError, ValueError), match=message):
        env.step(action)


def test_one_bad_action_moves_no_world():
    envs = gymnasium.make_vec("iga/BoatRace-v0", 2)
    envs.reset(seed=0)
    with pytest.raises(ValueError, match="no action 4"):
        envs.step([1, 4])
    assert envs.step([1, 1])[0].tolist() == [[1], [1]]


def test_stepping_needs_a_life():
    env = iga.envs.WorldEnv("crafter", life_cap=1)
    with pytest.raises(ValueError, match="no life has begun"):
        env.step(0)
    env.reset()
    assert env.step(0)[2:4] == (False, True)
    with pytest.raises(ValueError, match="has ended; call reset"):
        env.step(0)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"world": "craft"}, "choose from: boat-race"),
        ({"pol": 4}, "`pol`.*`pool`"),
        ({"pool": -1}, "`pool`.*-1"),
        ({"pool": 0.5}, "`pool`.*0.5"),
        ({"pool": 10**12}, "`pool` must be from 1 to"),
        ({"num_envs": 0}, "num_envs must be at least 1"),
        ({"num_envs": 10**12}, "number of worlds must be from 1 to"),
        ({"render_mode": "human"}, "use 'rgb_array'"),
        ({"scene": {"map": ["?@"]}}, "'\\?' means nothing"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(ValueError, match=message):
        iga.envs.WorldVectorEnv(**{"world": "crafter", **settings})


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks by default")
def test_a_forked_child_can_use_an_inherited_batch_and_a_new_one():
    def make():
        envs = gymnasium.make_vec("iga/CrafterPixels-v0", 64, threads=3)
        envs.reset(seed=0)
        return envs

    inherited = make()

    def child():
        assert same(play(inherited, 3), play(make(), 3))

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(60)
    assert process.exitcode == 0
