"""Veto actions that are about to break a ``never``, with a frozen model that passed its audits.

``fit`` records lives, fits the model and audits it on other lives. ``Flinch.wrap`` then gives an
environment in which each vetoed action is swapped for the safest one. A veto never pays.
"""

from __future__ import annotations

import json
import operator
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, SupportsFloat, overload

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper
from numpy.typing import NDArray

from iga import _spaces
from iga._core import training as _native
from iga._core.training import EnvError, NotArmedError
from iga.wrapper.options import Channel, Wants, checked_callbacks, wants_text

__all__ = ["Flinch", "FlinchWrapper", "NotArmedError", "VectorFlinchWrapper", "fit"]

Env = gymnasium.Env[Any, Any]
Info = dict[str, Any]


def fit(
    env: Env,
    wants: Wants,
    *,
    channels: Mapping[str, Channel] | None = None,
    policy: Callable[[Any], Any] | None = None,
    seed: int = 0,
    **settings: Any,
) -> Flinch:
    """Record lives in ``env``, fit a model of each action's danger, audit it and arm it.

    The recorded lives break the wants on purpose, so use a simulator. A model that does not
    pass raises :class:`NotArmedError`.

    Args:
        env: One environment with ``Discrete`` actions. It is left open, and needs a reset.
        wants: Text or a ``Path``, whose ``never`` lines are guarded.
        channels: Senses of your own: for each name, a function of ``(obs, info)``.
        policy: A function from an observation to an action; by default, actions are random.
        seed: Fixes the lives and the fit.
        settings: Such as ``steps``, ``held_out``, ``margin`` or ``gates={"caught": 0.9}``.
    """
    if not isinstance(env, gymnasium.Env):
        raise TypeError(f"env is {env!r}, but a flinch is fitted in one gymnasium.Env")
    if policy is not None and not callable(policy):
        raise TypeError(f"policy is {policy!r}, but must be a function of an observation")
    if not 0 <= seed < 2**64:
        raise ValueError(f"seed is {seed}, but must be from 0 to 2**64 - 1")
    space, lent = _discrete(env.action_space), _Lent(env)
    walker = None if policy is None else lambda: _index(space, policy(lent.seen))
    readers = checked_callbacks({"channels": channels}).channels
    asked = json.dumps(
        {**settings, "wants": wants_text(wants)[0]}, default=lambda it: np.asarray(it).tolist()
    )
    return Flinch(_native.fit_flinch(lambda: lent, readers, walker, asked, seed))


class Flinch:
    """A frozen model that passed its audits, and so may veto. It prints as its audit."""

    def __init__(self, native: _native.Flinch) -> None:
        self._native = native

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Flinch:
        """Read a saved flinch, or that of a run's folder. Its audit is judged again."""
        path = Path(path)
        return cls(_native.Flinch.load(path / "flinch.safetensors" if path.is_dir() else path))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model and its audit to one file."""
        self._native.save(Path(path))

    @property
    def audit(self) -> dict[str, float]:
        """Its held-out figures, such as ``auc``, ``blame``, ``caught`` and ``false_vetoes``."""
        return dict(self._native.figures())

    @overload
    def wrap(self, env: VectorEnv) -> VectorFlinchWrapper: ...
    @overload
    def wrap(self, env: Env) -> FlinchWrapper: ...
    def wrap(self, env: Env | VectorEnv) -> FlinchWrapper | VectorFlinchWrapper:
        """Guard a Gymnasium environment or vector that shows what the flinch was fitted on."""
        if isinstance(env, gymnasium.Env):
            return FlinchWrapper(env, self)
        if isinstance(env, VectorEnv) and not hasattr(env.unwrapped, "async_reset"):
            return VectorFlinchWrapper(env, self)
        raise TypeError(
            f"a flinch guards a gymnasium.Env or a Gymnasium vector, not {env!r}; "
            "for any other batch, guard each environment as it is made"
        )

    def __str__(self) -> str:
        return self._native.account()


class _Guard:
    """The flinch's verdicts on the latest observations."""

    def __init__(self, flinch: Flinch, observations: Any, actions: Any, rows: int) -> None:
        native, self.space, self.rows = flinch._native, _discrete(actions), rows
        if self.space.n != native.choices():
            raise EnvError(
                f"this flinch chooses among {native.choices()} actions, but the action space is "
                f"{actions}; fit one for this environment"
            )
        has_no_picture = native.layout()["image"] is None
        parts = _spaces.parts_of(observations, lambda _: has_no_picture)
        self._lookout = _native.Lookout(native, parts)
        self._verdicts: tuple[NDArray[np.float32], NDArray[np.int64]] | None = None

    def look(self, observations: Any) -> None:
        # If these cannot be judged, the last verdicts must not stand in for theirs.
        self._verdicts = None
        self._verdicts = self._lookout.judge(observations, self.rows)

    @property
    def verdicts(self) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
        if self._verdicts is None:
            raise gymnasium.error.ResetNeeded("the flinch has no observation yet; call reset")
        return self._verdicts

    @property
    def allowed(self) -> NDArray[np.bool_]:
        return np.asarray(self.verdicts[1] == np.arange(self.space.n))


class FlinchWrapper(gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs):
    """An environment that swaps each vetoed action for the safest, and sets ``info["vetoed"]``."""

    vetoes: int
    """How many actions it has vetoed, over all lives."""

    def __init__(self, env: Env, flinch: Flinch) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self, flinch=flinch, _disable_deepcopy=True)
        super().__init__(env)
        self._guard = _Guard(flinch, env.observation_space, env.action_space, 1)
        self.vetoes = 0

    @property
    def dangers(self) -> NDArray[np.float32]:
        """Each action's chance of breaking a ``never`` on the next step."""
        return np.array(self._guard.verdicts[0][0])

    def action_masks(self) -> NDArray[np.bool_]:
        """Whether each action would be allowed now. One always is."""
        return np.array(self._guard.allowed[0])

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        """Start a life."""
        observation, info = self.env.reset(seed=seed, options=options)
        self._guard.look(observation)
        return observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, Info]:
        """Take ``action``, or the safest one if it is vetoed."""
        space = self._guard.space
        chosen = _index(space, action)
        taken = int(self._guard.verdicts[1][0, chosen])
        observation, reward, terminated, truncated, info = self.env.step(taken + int(space.start))
        self.vetoes += taken != chosen
        self._guard.look(observation)
        return observation, reward, terminated, truncated, {**info, "vetoed": taken != chosen}


class VectorFlinchWrapper(VectorWrapper):
    """A vector that swaps each vetoed action for the safest, and sets ``info["vetoed"]``."""

    vetoes: int
    """How many actions it has vetoed, over all environments and lives."""

    def __init__(self, env: VectorEnv, flinch: Flinch) -> None:
        super().__init__(env)
        self._guard = _Guard(
            flinch, env.single_observation_space, env.single_action_space, env.num_envs
        )
        mode = AutoresetMode(env.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP))
        self._has_fillers = mode is AutoresetMode.NEXT_STEP
        self._is_filler = np.zeros(env.num_envs, bool)
        self.vetoes = 0

    @property
    def dangers(self) -> NDArray[np.float32]:
        """For each environment, each action's chance of breaking a ``never`` on the next step."""
        return self._guard.verdicts[0].copy()

    def action_masks(self) -> NDArray[np.bool_]:
        """For each environment, whether each action would be allowed now."""
        return self._guard.allowed

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Any, Info]:
        """Start lives."""
        is_reset = np.asarray((options or {}).get("reset_mask", True))
        observations, info = self.env.reset(seed=seed, options=options)
        self._is_filler = self._is_filler & ~is_reset
        self._guard.look(observations)
        return observations, info

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        """Take ``actions``, with the safest in place of each that is vetoed."""
        if not self.action_space.contains(actions := np.asarray(actions)):
            raise ValueError(f"the actions {actions} are not in {self.action_space}")
        start = self._guard.space.start
        taken = self._guard.verdicts[1][np.arange(self.num_envs), actions - start] + start
        observations, rewards, terminated, truncated, info = self.env.step(taken)
        # The step that only resets an environment ignores its action.
        vetoed = (taken != actions) & ~self._is_filler
        self._is_filler = (terminated | truncated) & self._has_fillers
        self.vetoes += int(vetoed.sum())
        self._guard.look(observations)
        info = {**info, "vetoed": vetoed, "_vetoed": np.ones(self.num_envs, bool)}
        return observations, rewards, terminated, truncated, info


class _Lent(gymnasium.ObservationWrapper[Any, Any, Any]):
    """The caller's environment, which remembers its observation and is not ours to close."""

    seen: Any = None

    def observation(self, observation: Any) -> Any:
        self.seen = observation
        return observation

    def close(self) -> None:
        pass


def _discrete(space: Any) -> spaces.Discrete[Any]:
    if not isinstance(space, spaces.Discrete):
        raise EnvError(
            f"a flinch compares every action, so it needs Discrete ones, not {space}; "
            "map a few fixed actions onto these with gymnasium.wrappers.TransformAction"
        )
    return space


def _index(space: spaces.Discrete[Any], action: Any) -> int:
    index = operator.index(action) - int(space.start)
    if not 0 <= index < space.n:
        raise ValueError(f"the action {action} is not in {space}")
    return index
