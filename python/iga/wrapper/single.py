"""Wrap one environment: a Gymnasium one, or any object with ``reset`` and ``step``."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import gymnasium
from gymnasium.utils import RecordConstructorArgs

from iga.wrapper import drift, kinds
from iga.wrapper.driven import Driven
from iga.wrapper.options import Options, Wants

if TYPE_CHECKING:
    from typing_extensions import Unpack


class DriveWrapper(Driven, gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Pay an environment's progress toward ``wants``, which are text or a ``Path``.

    ``info`` gains ``drive_reward`` and ``task_reward``, and ``drive_episode``
    when a life ends. :class:`Options` lists the keywords. Anything that is not
    a single Gymnasium environment gets its own API back, as from :func:`wrap`.
    """

    def __new__(cls, env: Any = None, *args: Any, **options: Any) -> DriveWrapper:
        """Choose the kind of wrapper that suits ``env``."""
        # Unpickling gives no environment, and a subclass must get its own kind.
        kind = kinds.wrapper_for(env) if cls is DriveWrapper and env is not None else DriveWrapper
        if kind is DriveWrapper:
            return object.__new__(cls)
        other: DriveWrapper = kind(env, *args, **options)
        return other

    def __init__(self, env: Any, wants: Wants | None = None, **options: Unpack[Options]) -> None:
        gymnasium.Wrapper.__init__(self, env)
        RecordConstructorArgs.__init__(self, _disable_deepcopy=True, wants=wants, **options)
        space = self._attach(
            wants,
            options,
            lanes=1,
            metadata=env.metadata,
            observations=getattr(env, "observation_space", None),
            actions=getattr(env, "action_space", None),
        )
        if space is not None:
            self.observation_space = space
        self._guard_against_drift(drift.is_normalised(env))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Begin a life. Nothing is paid across a reset."""
        obs, info = self.env.reset(seed=seed, options=options)
        return self._ledger.reset(obs, info, self._observer), info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Step the environment, and return the drive's pay as the reward."""
        return self._ledger.step(self.env.step(action), self._observer)

    def _walk(self, sample: Callable[[], Any], seed: int, steps: int) -> Iterator[None]:
        generator = self.np_random
        self.reset(seed=seed)
        for _ in range(steps):
            _, _, terminated, truncated, _ = self.step(sample())
            yield
            if terminated or truncated:
                self.reset()
        # Otherwise every worker's unseeded lives would follow from the walk's one seed.
        self.np_random = generator


class PlainDriveWrapper(Driven):
    """The wrapper of any other object. It answers in the object's own form, and lends its names."""

    def __init__(self, env: Any, wants: Wants | None = None, **options: Unpack[Options]) -> None:
        self.env = env
        space = self._attach(
            wants,
            options,
            lanes=1,
            metadata=getattr(env, "metadata", None),
            observations=getattr(env, "observation_space", None),
            actions=getattr(env, "action_space", None),
        )
        if space is not None:
            self.observation_space = space

    def reset(self, *args: Any, **kwargs: Any) -> Any:
        """Begin a life. The object may return an observation, or one and an info."""
        result = self.env.reset(*args, **kwargs)
        if isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], Mapping):
            return self._ledger.reset(result[0], result[1], self._observer), result[1]
        return self._ledger.reset(result, None, self._observer)

    def step(self, *args: Any, **kwargs: Any) -> Any:
        """Step the object, and return its four or five values with the drive's pay as reward."""
        return self._ledger.step(self.env.step(*args, **kwargs), self._observer)

    def __getattr__(self, name: str) -> Any:
        if name == "env" or name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.env, name)

    def _walk(self, sample: Callable[[], Any], seed: int, steps: int) -> Iterator[None]:
        self.reset()
        for _ in range(steps):
            _, _, *stops, _ = self.step(sample())
            yield
            if any(stops):
                self.reset()
