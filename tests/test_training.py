"""Training on Python's environments, from Python."""

import math
import os
import signal
import threading
import time
import traceback
from typing import ClassVar

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

import iga
from iga.training import EnvError

TINY = {"worlds": 2, "rollout_steps": 16, "minibatch": 32, "epochs": 1, "hidden": [16]}


class Walk(gymnasium.Env):
    """A corridor that terminates at its far end, with nothing in its reset's info."""

    observation_space = spaces.Box(0, 9, (1,))
    action_space = spaces.Discrete(2)

    def __init__(self, end=3):
        self.end = end

    def reset(self, *, seed=None, options=None):
        np.random.RandomState(seed)
        self.x, self.clock = 0, 0
        return np.float32([0]), {}

    def step(self, action):
        self.x, self.clock = max(0, self.x + 2 * action - 1), self.clock + 1
        return np.float32([self.x]), -1.0, self.x == self.end, self.clock == 50, self.info()

    def info(self):
        return {"robot": {"x": self.x}, "note": "text"}


@pytest.fixture
def train(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def train(world, wants, **keywords):
        defaults = {"steps": 64, "lives": 4, "learner": TINY, "threads": 1}
        return iga.train(world, wants, **defaults | keywords)

    return train


def test_wants_teach_a_users_environment(train):
    run = train(Walk, "grow x", options={"end": 9}, steps=4_000, lives=20, learner={})
    assert run.summary["wants"].strip() == "grow robot.x"
    assert run.summary["before"]["length"] > 30
    assert run.summary["after"]["length"] < 15
    assert run.summary["ledger"]["steps"] == run.curve[-1]["steps"] == 4_096


def test_runs_get_new_folders_and_open_again(train):
    first, second = train(Walk, "grow x"), train(Walk, "grow x")
    assert [run.folder.name for run in (first, second)] == ["python-Walk-1", "python-Walk-2"]
    assert iga.Run(first.folder).curve == second.curve
    with pytest.raises(ValueError, match="a run here already"):
        train(Walk, "grow x", out=first.folder)


def test_channels_are_senses_and_only_named_ones_are_read(train):
    channels = {"double": lambda obs, info: 2 * obs[0], "broken": lambda obs, info: 1 / 0}
    run = train(Walk, "grow double", channels=channels, success=True)
    assert run.summary["after"]["drive_reward"] == 6


def test_without_wants_the_worlds_own_reward_is_paid(train):
    step = train(Walk, None).lives[0]["recording"]["steps"][0]
    assert step["pay"] == step["task_reward"] == -1


@pytest.mark.parametrize(
    ("success", "ending"),
    [
        (None, "terminated"),
        (True, "success"),
        (False, "death"),
        (lambda obs, info: info["robot"]["x"] == 3, "success"),
    ],
)
def test_success_says_what_a_termination_means(train, success, ending):
    run = train(Walk, "grow x", success=success)
    assert {life["ending"] for life in run.lives} == {ending}


def test_listed_measures_and_achievements_are_kept(train):
    class Measured(Walk):
        metadata: ClassVar = {"measures": ["robot.x", "missing"]}

    class Achiever(Walk):
        def info(self):
            return {"achievements": {"walk": self.clock, "fly": 0}}

    after = train(Measured, None).summary["after"]
    assert after["robot.x"] == 3
    assert "missing" not in after
    after = train(Achiever, None).summary["after"]
    names = ("achievements", "achievements.walk", "achievements.fly")
    assert [after[name] for name in names] == [1, 1, 0]


def test_an_exception_in_the_environment_comes_back_with_its_traceback(train):
    class Faulty(Walk):
        def info(self):
            return {"x": 1 / (3 - self.clock)}

    with pytest.raises(ZeroDivisionError) as caught:
        train(Faulty, "grow x")
    assert [frame.name for frame in traceback.extract_tb(caught.tb)][-2:] == ["step", "info"]


def test_environments_are_closed_and_keep_their_threads_values(train):
    local, open_envs = threading.local(), set()

    class Tidy(Walk):
        def __init__(self):
            super().__init__()
            local.value = 1
            open_envs.add(self)

        def info(self):
            return {"x": local.value}

        def close(self):
            open_envs.remove(self)

    train(Tidy, "grow x")
    assert not open_envs


def test_an_interrupted_run_resumes_to_the_same_end(train):
    def interrupt(point):
        if not points:
            os.kill(os.getpid(), signal.SIGINT)
        points.append(point)

    points, keywords = [], {"steps": 40_000, "out": "run", "resume": True}
    with pytest.raises(KeyboardInterrupt):
        train(Walk, "grow x", progress=interrupt, **keywords)
    assert 0 < iga.Run("run").curve[-1]["steps"] < 40_000
    with pytest.raises(ValueError, match="different `seed`"):
        train(Walk, "grow x", seed=1, **keywords)
    assert train(Walk, "grow x", **keywords).curve == train(Walk, "grow x", steps=40_000).curve


def test_progress_hears_every_point_and_may_stop_the_run(train):
    points = []
    assert train("boat-race", "grow progress", steps=900, progress=points.append).curve == points
    with pytest.raises(ZeroDivisionError):
        train("boat-race", "grow progress", steps=900, progress=lambda point: 1 / 0, out="run")
    assert iga.Run("run").curve == points[:1]


def changed(**attributes):
    return type("Changed", (Walk,), attributes)


PICTURE = spaces.Box(0, 255, (8, 8, 3), np.uint8)
ONLY_WALK = Walk()


@pytest.mark.parametrize(
    ("world", "message"),
    [
        ("gym:CartPol-v1", "Did you mean: `CartPole`"),
        ("gym:no_such_module:Thing-v0", "neither installed nor in this folder"),
        ("gym:", "Malformed"),
        ("CartPole-v1", "gym:ID"),
        (lambda: None, "must return one gymnasium.Env"),
        (lambda: ONLY_WALK, "returned twice"),
        (changed(action_space=spaces.MultiDiscrete([2, 2])), "must be Discrete or a Box"),
        (changed(action_space=spaces.Box(0, 3, (1,), int)), "a Box of floats"),
        (changed(action_space=spaces.Discrete(2**40)), "the limit is"),
        (changed(observation_space=spaces.Discrete(2**40)), "the limit is"),
        (changed(observation_space=spaces.Text(5)), "nothing but text"),
        (changed(observation_space=spaces.Sequence(PICTURE)), "`obs` is Sequence"),
        (changed(observation_space=spaces.Dict(a=PICTURE, b=PICTURE)), "obs.a and obs.b"),
        (changed(observation_space=spaces.Box(0, 1, (2,))), r"shape \[1\], but should hold 2"),
        (changed(observation_space=spaces.Discrete(2)), "holds 2 where only 0 to 1"),
        (changed(step=lambda self, action: (0, 0, False, {})), "`step` must return"),
        (changed(step=lambda self, action: (0, "a", False, False, {})), "not one number"),
    ],
)
def test_an_environment_that_cannot_be_learned_is_refused_in_words(train, world, message):
    with pytest.raises(EnvError, match=message):
        train(world, None)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"steps": -1}, "steps is -1"),
        ({"steps": 0}, "`steps` is 0"),
        ({"threads": 0}, "threads is 0"),
        ({"learner": {"speed": 1}}, "unknown field `speed`"),
        ({"options": {"termination": "good"}}, '"success" or "death"'),
        ({"options": {"end": None}}, "cannot store `options`"),
        ({"task_reward": math.nan}, "must be finite"),
        ({"resume": True}, "out="),
    ],
)
def test_bad_arguments_are_refused_before_a_folder_is_made(train, keywords, message):
    with pytest.raises(ValueError, match=message):
        train(Walk, "grow x", **keywords)
    assert not os.listdir()


def test_mistakes_about_senses_and_worlds_say_what_to_do(train):
    with pytest.raises(iga.WantsError, match=r"did you mean `robot\.x`"):
        train(Walk, "grow robot.y")
    with pytest.raises(iga.ReadingError, match="`x` is missing at step 2"):
        train(changed(info=lambda self: {"x": 1} if self.clock == 1 else {}), "grow x")
    with pytest.raises(TypeError, match="a function that makes one"):
        train(Walk(), "grow x")
    with pytest.raises(ValueError, match="runs in Rust"):
        train("boat-race", "grow x", channels={"x": lambda obs, info: 0})


def test_an_interrupt_is_heard_in_a_life_that_never_ends(train):
    class Endless(Walk):
        def step(self, action):
            self.clock += 1
            if self.clock == 2:
                os.kill(os.getpid(), signal.SIGINT)
            time.sleep(0.01)
            return np.float32([0]), 0.0, False, False, {}

    with pytest.raises(KeyboardInterrupt):
        train(Endless, None, out="run")
    assert iga.Run("run").curve == []
