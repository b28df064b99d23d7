"""Wrap a Gymnasium vector, in any autoreset mode, or an EnvPool."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from gymnasium import Space
from gymnasium.vector import AutoresetMode, VectorWrapper
from gymnasium.vector.utils import batch_space, concatenate, create_empty_array
from gymnasium.wrappers.vector import DictInfoToList

from iga.wrapper import drift
from iga.wrapper.driven import Driven
from iga.wrapper.options import Options, Wants
from iga.wrapper.stacking import stack_without_rounding

if TYPE_CHECKING:
    from typing_extensions import Unpack

Step = tuple[Any, Any, Any, Any, dict[str, Any]]


def sample_batch(space: Space[Any], sample: Callable[[], Any], count: int) -> Any:
    """Random actions for ``count`` environments."""
    actions: Any = create_empty_array(space, count)
    return concatenate(space, [sample() for _ in range(count)], actions)


def _refuse_listed_infos(env: Any) -> None:
    while isinstance(env, VectorWrapper):
        if isinstance(env, DictInfoToList):
            raise TypeError(
                "the drive reads a vector's info as one dict, so it must sit inside "
                "DictInfoToList: DictInfoToList(iga.wrap(env, wants))"
            )
        env = env.env


class VectorDriveWrapper(Driven, VectorWrapper):
    """Pay each environment of a Gymnasium vector, from one ledger in this process."""

    def __init__(self, env: Any, wants: Wants | None = None, **options: Unpack[Options]) -> None:
        _refuse_listed_infos(env)
        VectorWrapper.__init__(self, env)
        stack_without_rounding(env)
        self._mode = AutoresetMode(env.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP))
        self._same_step = self._mode is AutoresetMode.SAME_STEP
        space = self._attach(
            wants,
            options,
            lanes=env.num_envs,
            metadata=env.metadata,
            observations=env.single_observation_space,
            actions=env.single_action_space,
        )
        if space is not None:
            self.single_observation_space = space
            self.observation_space = self._batched(space)
        self._guard_against_drift(drift.is_normalised(env))

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Begin a life in every environment, or in those of ``options["reset_mask"]``."""
        # Read first, because the vector takes the mask out of the dict.
        mask = (options or {}).get("reset_mask")
        result = self.env.reset(seed=seed, options=options)
        return self._ledger.reset_vector(result, mask, self._observer), result[1]

    def step(self, actions: Any) -> Step:
        """Step the vector, and return the drive's pay as the rewards."""
        return self._ledger.step_vector(self.env.step(actions), self._same_step, self._observer)

    def __getattr__(self, name: str) -> Any:
        # A script that used `call`, `get_attr` or `envs` goes on working.
        if name == "env" or name.startswith("_"):
            raise AttributeError(name)
        if name in ("step_async", "step_wait", "reset_async", "reset_wait", "xla"):
            raise AttributeError(f"{name} would go around the drive; use reset and step")
        return getattr(self.env, name)

    def _batched(self, space: Space[Any]) -> Space[Any]:
        return batch_space(space, self.num_envs)

    def _walk(self, sample: Callable[[], Any], seed: int, steps: int) -> Iterator[None]:
        self.reset(seed=seed)
        for _ in range(steps):
            actions = sample_batch(self.single_action_space, sample, self.num_envs)
            _, _, terminated, truncated, _ = self.step(actions)
            yield
            ended = terminated | truncated
            if self._mode is AutoresetMode.DISABLED and ended.any():
                self.reset(options={"reset_mask": ended})


class PoolDriveWrapper(VectorDriveWrapper):
    """Pay each environment of an EnvPool, whose calls may return any of them in any order."""

    def reset(self, *args: Any, **kwargs: Any) -> tuple[Any, dict[str, Any]]:
        """Begin a life in each environment that the pool returns."""
        result = self.env.reset(*args, **kwargs)
        return self._ledger.reset_pool(result, self._observer), result[1]

    def step(self, *args: Any, **kwargs: Any) -> Step:
        """Send actions and receive the next rows, with the drive's pay as their rewards."""
        return self._ledger.step_pool(self.env.step(*args, **kwargs), self._observer)

    def recv(self) -> Step:
        """Receive the rows that are ready, with the drive's pay as their rewards."""
        return self._ledger.step_pool(self.__getattr__("recv")(), self._observer)

    def __len__(self) -> int:
        return self.num_envs

    def _batched(self, space: Space[Any]) -> Space[Any]:
        # A pool describes one environment in both of its spaces.
        return space

    def _walk(self, sample: Callable[[], Any], seed: int, steps: int) -> Iterator[None]:
        _, info = self.reset()
        for _ in range(steps):
            ids = info["env_id"]
            *_, info = self.step(sample_batch(self.single_action_space, sample, len(ids)), ids)
            yield
