"""Stable-Baselines3's PPO, given our worlds, network and batches."""

from typing import Any

import gymnasium
import numpy as np
import torch
from gymnasium.spaces import Box, MultiDiscrete
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecEnv
from torch import nn

from benches.speed.timing import Bench

WORLDS = 128
ROLLOUT_STEPS = 32
WIDTH = 128


class Batch(VecEnv):
    """Our native batch as SB3 wants it, with as little added as SB3 allows."""

    def __init__(self, threads: int, one_hot: bool) -> None:
        self.envs = gymnasium.make_vec(
            "iga/Crafter-v0", WORLDS, autoreset_mode="SameStep", threads=threads
        )
        space = self.envs.single_observation_space
        self.sizes = space.nvec
        # SB3 turns a MultiDiscrete into one-hot rows, and passes a Box through.
        seen = MultiDiscrete(self.sizes) if one_hot else Box(0, 255, space.shape, np.uint8)
        super().__init__(WORLDS, seen, self.envs.single_action_space)

    def reset(self) -> Any:
        return self.envs.reset(seed=0)[0]

    def step_async(self, actions: Any) -> None:
        self.actions = actions

    def step_wait(self) -> Any:
        seen, rewards, terminated, truncated, _ = self.envs.step(self.actions)
        return seen, rewards, terminated | truncated, [{}] * WORLDS

    def close(self) -> None:
        self.envs.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.envs, attr_name)] * WORLDS

    def set_attr(self, *_: Any, **__: Any) -> None:
        raise NotImplementedError

    def env_method(self, *_: Any, **__: Any) -> list[Any]:
        raise NotImplementedError

    def env_is_wrapped(self, *_: Any, **__: Any) -> list[bool]:
        return [False] * WORLDS


class Trunk(BaseFeaturesExtractor):
    """Two rectified layers, shared by the policy and the value."""

    def __init__(self, space: gymnasium.Space[Any], sizes: Any, one_hot: bool) -> None:
        super().__init__(space, WIDTH)
        inputs = int(sizes.sum())
        self.offsets = None if one_hot else torch.as_tensor(sizes.cumsum() - sizes)
        first = nn.Linear(inputs, WIDTH) if one_hot else nn.EmbeddingBag(inputs, WIDTH, mode="sum")
        self.layers = nn.Sequential(first, nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU())

    def forward(self, seen: torch.Tensor) -> Any:
        return self.layers(seen if self.offsets is None else seen.long() + self.offsets)


def _time(bench: Bench, model: PPO, steps: int) -> float:
    model.learn(model.n_envs * model.n_steps)
    before = model.num_timesteps
    seconds = bench.time(lambda: model.learn(steps, reset_num_timesteps=False), patience=0)
    # Whole rollouts are taken, so there may have been a few more steps.
    return seconds * steps / (model.num_timesteps - before)


def on_crafter(bench: Bench, steps: int, threads: int, one_hot: bool) -> float:
    torch.set_num_threads(threads)
    batch = Batch(threads, one_hot)
    model = PPO(
        "MlpPolicy",
        batch,
        learning_rate=3e-3,
        n_steps=ROLLOUT_STEPS,
        batch_size=512,
        n_epochs=1,
        gae_lambda=0.9,
        ent_coef=0.01,
        device="cpu",
        seed=bench.seed,
        policy_kwargs={
            "net_arch": [],
            "features_extractor_class": Trunk,
            "features_extractor_kwargs": {"sizes": batch.sizes, "one_hot": one_hot},
        },
    )
    return _time(bench, model, steps)


def on_cartpole(bench: Bench, steps: int) -> float:
    """With our batches for slow worlds, and SB3's own smaller network."""
    torch.set_num_threads(1)
    envs = make_vec_env("CartPole-v1", 8, seed=bench.seed)
    model = PPO("MlpPolicy", envs, n_steps=128, batch_size=128, device="cpu", seed=bench.seed)
    return _time(bench, model, steps)
