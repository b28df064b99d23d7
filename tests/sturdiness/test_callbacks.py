"""An exception in a user's function comes back as itself, and the work goes on afterwards."""

import traceback

import gymnasium
import numpy as np
import pytest
from stable_baselines3.common.vec_env import DummyVecEnv

import iga

WANTS = "keep tilt between -0.02 and 0.02\ngrow obs[0] by 0.01"


class Unplugged(Exception):
    pass


class Fuse:
    """Raises on one of its calls."""

    def __init__(self, call=None, error=Unplugged):
        self.calls, self.call, self.error = 0, call, error

    def blow(self):
        self.calls += 1
        if self.calls == self.call:
            raise self.error


class Pole(gymnasium.Wrapper):
    def __init__(self, fuses):
        super().__init__(gymnasium.make("CartPole-v1"))
        self.fuses = fuses

    def reset(self, **options):
        self.fuses["reset"].blow()
        return super().reset(**options)

    def step(self, action):
        self.fuses["step"].blow()
        return super().step(action)


def parts(**blown):
    fuses = {name: Fuse() for name in ("reset", "step", "channel", "success")} | blown
    functions = {
        "channels": {"tilt": lambda obs, info: fuses["channel"].blow() or obs[2]},
        "success": lambda obs, info: fuses["success"].blow() or obs[2] > 0,
    }
    return lambda: Pole(fuses), functions


def assert_came_from_the_fuse(caught):
    assert traceback.extract_tb(caught.tb)[-1].name == "blow"


BATCHES = {
    "next step": lambda makers: gymnasium.vector.SyncVectorEnv(makers),
    "same step": lambda makers: gymnasium.vector.SyncVectorEnv(makers, autoreset_mode="SameStep"),
    "sb3": DummyVecEnv,
}


@pytest.mark.parametrize("error", [Unplugged, KeyboardInterrupt])
@pytest.mark.parametrize("batch", BATCHES)
@pytest.mark.parametrize("part", ["reset", "step", "channel", "success"])
def test_a_batchs_ledger_is_whole_whichever_call_raises(part, batch, error):
    for call in range(5, 45, 3 if part in ("step", "channel") else 13):
        make, functions = parts(**{part: Fuse(call, error)})
        envs = iga.wrap(BATCHES[batch]([make] * 3), WANTS, **functions)
        envs.reset()
        with pytest.raises(error) as caught:
            for _ in range(1_000):
                before = envs.ledger_key(), envs.audit(), envs.trace
                envs.step(np.ones(3, int))
        assert_came_from_the_fuse(caught)
        assert (envs.ledger_key(), envs.audit(), envs.trace) == before
        envs.reset()
        for _ in range(20):
            envs.step(np.ones(3, int))
        assert envs.audit().ok


@pytest.mark.parametrize(
    ("part", "call"), [("reset", 20), ("step", 400), ("channel", 400), ("success", 14)]
)
def test_training_resumes_to_the_same_end_after_an_exception(tmp_path, part, call):
    def train(out, **blown):
        make, functions = parts(**blown)
        small = {"steps": 512, "lives": 2, "learner": {"worlds": 2, "hidden": [16], "epochs": 1}}
        return iga.train(make, WANTS, out=tmp_path / out, resume=True, **small, **functions)

    with pytest.raises(Unplugged) as caught:
        train("broken", **{part: Fuse(call)})
    assert_came_from_the_fuse(caught)
    resumed, unbroken = train("broken"), train("unbroken")
    assert (resumed.curve, resumed.lives) == (unbroken.curve, unbroken.lives)
    assert resumed.summary["ledger"] == unbroken.summary["ledger"]


TOOLS = {
    "loops": lambda env, own: iga.find_loops(iga.wrap(env, WANTS, **own), steps=1_000),
    "flinch": lambda env, own: iga.flinch.fit(env, "never tilt above 0", channels=own["channels"]),
    "record": lambda env, own: iga.senses.record(
        env, lambda *seen: {"tilt": own["channels"]["tilt"](*seen)}, steps=1_000
    ),
}


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("part", ["reset", "step", "channel"])
def test_a_tool_passes_an_exception_on(part, tool):
    make, functions = parts(**{part: Fuse(7)})
    with pytest.raises(Unplugged) as caught:
        TOOLS[tool](make(), functions)
    assert_came_from_the_fuse(caught)
