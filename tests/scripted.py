"""Environments that replay given readings, for the wrapper's tests."""

import itertools

import gymnasium
import numpy as np


class Scripted(gymnasium.Env):
    """Plays each life in turn. A life is a list of infos, of which the first is its reset's.

    A bare number stands for ``{"x": number}``. ``x`` is the observation too.
    """

    observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (1,), np.float32)
    action_space = gymnasium.spaces.Discrete(2)

    def __init__(self, *lives, ending="truncated", reward=0.0):
        self.lives, self.ending, self.reward = lives, ending, reward
        self.life, self.clock = -1, 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.life, self.clock = (self.life + 1) % len(self.lives), 0
        return self.show()

    def step(self, action):
        self.clock += 1
        obs, info = self.show()
        ending = self.ending if self.clock == len(self.lives[self.life]) - 1 else None
        return obs, self.reward, ending == "terminated", ending == "truncated", info

    def show(self):
        info = self.lives[self.life][self.clock]
        info = dict(info) if isinstance(info, dict) else {"x": float(info)}
        x = info.get("x")
        return np.array([x if isinstance(x, float) else 0], np.float32), info


class FourValued:
    """The same with the old API, and no spaces: reset gives no info."""

    def __init__(self, *lives, **options):
        self.inner = Scripted(*lives, **options)

    def reset(self):
        return self.inner.reset()[0]

    def step(self, action):
        obs, reward, terminated, truncated, info = self.inner.step(action)
        return obs, reward, terminated or truncated, {**info, "TimeLimit.truncated": truncated}


class Still(gymnasium.Env):
    """Shows whatever its ``obs`` and ``info`` are set to, and never ends."""

    action_space = gymnasium.spaces.Discrete(2)

    def __init__(self, obs=0, info=None, space=None):
        self.obs, self.info, self.observation_space = obs, info or {}, space

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.obs, self.info

    def step(self, action):
        return self.obs, 0.0, False, False, self.info


def series(**senses):
    """A life in which each sense takes its values in turn. A lone value is held."""
    length = max(len(values) for values in senses.values() if isinstance(values, list))
    columns = [
        it if isinstance(it, list) else itertools.repeat(it, length) for it in senses.values()
    ]
    return [dict(zip(senses, row, strict=True)) for row in zip(*columns, strict=True)]


def rewards(env, steps):
    """The rewards of the next steps of a single environment."""
    return [env.step(0)[1] for _ in range(steps)]
