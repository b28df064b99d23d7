"""Training steps a second on symbolic Crafter: our PPO beside Stable-Baselines3's.

Run ``python benches/learner.py`` in a checkout, with cargo on the path. Both learners get the
same worlds, network, batches and thread count. SB3 is timed with its own one-hot input, and with
the same first layer as an ``EmbeddingBag``; the ratio is to the faster of the two.
"""

import subprocess
import time
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from gymnasium.spaces import Box, MultiDiscrete
from stable_baselines3 import PPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecEnv
from torch import nn

import iga  # noqa: F401 (registers the environments)

WORLDS = 128
ROLLOUT_STEPS = 32
WIDTH = 128
PEER_ROLLOUTS = 12
OUR_STEPS = {"symbols": 2_000_000, "pooled": 2_000_000, "agenda": 2_000_000, "pixels": 100_000}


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


def sb3(threads: int, one_hot: bool) -> float:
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
        seed=0,
        policy_kwargs={
            "net_arch": [],
            "features_extractor_class": Trunk,
            "features_extractor_kwargs": {"sizes": batch.sizes, "one_hot": one_hot},
        },
    )
    model.learn(2 * WORLDS * ROLLOUT_STEPS)
    steps, began = PEER_ROLLOUTS * WORLDS * ROLLOUT_STEPS, time.perf_counter()
    model.learn(steps, reset_num_timesteps=False)
    return steps / (time.perf_counter() - began)


def ours(case: str, threads: int) -> float:
    command = ["cargo", "bench", "-q", "-p", "iga-learn", "--bench", "train", "--"]
    arguments = [case, str(threads), str(OUR_STEPS[case])]
    table = subprocess.check_output(command + arguments, cwd=Path(__file__).parent, text=True)
    names, values = (line.split() for line in table.splitlines())
    return float(values[names.index("steps/s")])


def main() -> None:
    print(f"{'training steps a second':<40}{'1 thread':>12}{'2 threads':>12}")

    def row(label: str, rates: list[float], style: str = ",.0f") -> list[float]:
        print(f"{label:<40}" + "".join(f"{rate:>12{style}}" for rate in rates), flush=True)
        return rates

    mine = {case: row(f"iga, {case}", [ours(case, n) for n in (1, 2)]) for case in OUR_STEPS}
    dense = row("SB3, symbols as one-hot rows", [sb3(n, one_hot=True) for n in (1, 2)])
    bagged = row("SB3, symbols in an EmbeddingBag", [sb3(n, one_hot=False) for n in (1, 2)])
    ratios = [own / max(peers) for own, *peers in zip(mine["symbols"], dense, bagged, strict=True)]
    row("iga over the faster SB3", ratios, ".1f")


if __name__ == "__main__":
    main()
