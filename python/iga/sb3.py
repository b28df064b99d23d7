"""Stable-Baselines3: the wrapper of its ``VecEnv``, and a callback that logs each want."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from iga.wrapper import drift
from iga.wrapper.driven import Driven
from iga.wrapper.options import Options, Wants

try:
    from stable_baselines3.common.callbacks import BaseCallback
    from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper, unwrap_vec_normalize
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "iga.sb3 needs Stable-Baselines3; install it with: pip install stable-baselines3"
    ) from error

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["DriveCallback", "VecDriveWrapper"]


class VecDriveWrapper(Driven, VecEnvWrapper):
    """Pay each environment of a ``VecEnv``, from one ledger in this process."""

    def __init__(self, env: VecEnv, wants: Wants | None = None, **options: Unpack[Options]) -> None:
        if unwrap_vec_normalize(env) is not None:
            raise ValueError(
                "VecNormalize rescales readings as it learns, so the drive must sit inside it: "
                "VecNormalize(iga.wrap(env, wants))"
            )
        VecEnvWrapper.__init__(self, env)
        # SB3 reads only these names, and their values cannot be copied or pickled.
        self.class_attributes = dict.fromkeys(self.class_attributes)
        space = self._attach(
            wants,
            options,
            lanes=env.num_envs,
            metadata=env.get_attr("metadata", 0)[0] if env.has_attr("metadata") else None,
            observations=env.observation_space,
            actions=env.action_space,
        )
        if space is not None:
            self.observation_space = space
        self._guard_against_drift(env.has_attr(drift.STATISTICS))

    def reset(self) -> Any:
        """Begin a life in every environment."""
        obs = self.venv.reset()
        return self._ledger.reset_listed(obs, self.unwrapped.reset_infos, self._observer)

    def step_wait(self) -> tuple[Any, Any, Any, list[dict[str, Any]]]:
        """Finish a step, and return the drive's pay as the rewards."""
        result = self.venv.step_wait()
        return self._ledger.step_listed(result, self.unwrapped.reset_infos, self._observer)

    def _walk(self, sample: Callable[[], Any], seed: int, steps: int) -> Iterator[None]:
        # Seeds that the user has set wait for the first reset, which is theirs and not the walk's.
        seeds = list(self.unwrapped._seeds)
        self.seed(seed)
        self.reset()
        self.unwrapped._seeds = seeds
        for _ in range(steps):
            self.step(np.array([sample() for _ in range(self.num_envs)]))
            yield


class DriveCallback(BaseCallback):
    """Log the mean of the lives that end in each rollout, under ``drive/``.

    The returns go to every output. Each want's ``drive_pay/`` and
    ``drive_in_range/`` go to all but the console, which cuts long names short.
    """

    def _on_step(self) -> bool:
        for info in self.locals["infos"]:
            if "drive_episode" not in info:
                continue
            episode = info["drive_episode"]
            for name in ("task_return", "drive_return", "return"):
                self.logger.record_mean(f"drive/{name}", episode[name])
            for group in ("pay", "in_range"):
                for want, value in episode[group].items():
                    self.logger.record_mean(f"drive_{group}/{want}", value, ("stdout", "log"))
        return True
