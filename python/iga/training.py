"""Train iga's own learner on wants, in a built-in world or any Gymnasium environment."""

import json
import os
import sys
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import gymnasium
import numpy as np

from iga._core import training as _native
from iga._core.training import EnvError
from iga.policy import Policy
from iga.wrapper.options import Channel, Options, Wants, checked_callbacks, wants_text

__all__ = ["EnvError", "Run", "train"]


class Run:
    """A run's folder, whether :func:`train` or ``iga train`` made it."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        self._native = _native.Run(self.folder)
        self._functions = Options()
        self._factory: Callable[..., gymnasium.Env[Any, Any]] | None = None

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What came of it. ``before`` and ``after`` hold each measure's mean over fresh lives."""
        return self._native.summary()

    @property
    def curve(self) -> list[dict[str, Any]]:
        """The learning curve so far: points with ``steps``, ``lives``, ``measures``, ``losses``."""
        return self._native.curve()

    @cached_property
    def lives(self) -> list[dict[str, Any]]:
        """The fresh lives behind ``summary["after"]``: each one's seed, ending and measures."""
        return self._native.lives()

    @cached_property
    def policy(self) -> Policy:
        """The trained policy."""
        policy = Policy.load(self.folder)
        policy._options.update(self._functions)
        return policy

    def __fspath__(self) -> str:
        return os.fspath(self.folder)

    def __repr__(self) -> str:
        return f"Run({os.fspath(self)!r})"


def train(
    world: str | Callable[..., gymnasium.Env[Any, Any]],
    wants: Wants | None,
    *,
    channels: Mapping[str, Channel] | None = None,
    success: bool | Channel | None = None,
    task_reward: float | None = None,
    observe: bool = True,
    steps: int | None = None,
    seed: int = 0,
    lives: int | None = None,
    options: Mapping[str, Any] | None = None,
    learner: Mapping[str, Any] | None = None,
    flinch: bool | Wants | Mapping[str, Any] = False,
    start: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    threads: int | None = None,
    progress: Callable[[dict[str, Any]], object] | None = None,
) -> Run:
    """Train a policy, judge it on fresh lives and return the run.

    A ``KeyboardInterrupt``, or any other exception, leaves a run that resumes.

    Args:
        world: A name such as ``"crafter"`` or ``"gym:CartPole-v1"``, or a function that makes
            a new Gymnasium environment.
        wants: Text or a ``Path``; ``None`` learns from the world's own reward.
        channels: Senses of your own: for each name, a function of ``(obs, info)``.
        success: Whether a termination is a success, or a function of ``(obs, info)`` that says.
        task_reward: The weight of the world's own reward: by default 0, or 1 without wants.
        observe: Whether the policy sees the agenda.
        steps: Steps to train; the default depends on the world.
        seed: Fixes the whole run.
        lives: Fresh lives to judge the policy on.
        options: The world's options, or keywords for ``gymnasium.make`` or your function.
        learner: Learner settings to change, such as ``{"learning_rate": 0.001}``.
        flinch: Train under a flinch: ``True`` guards the wants' ``never`` lines. Or give other
            lines to guard, or settings such as ``{"wants": ..., "margin": 0.3}``.
        start: A finished run whose policy to go on from.
        out: The run's folder; by default a new one under ``runs/``.
        resume: Go on with the run in ``out``, if there is one. Give the same arguments.
        threads: Threads to train on; by default one a core.
        progress: Called with each new point of the learning curve.
    """
    name = _name(world)
    if resume and out is None:
        raise ValueError("resume=True needs the run's folder in out=")
    functions = Options(channels=channels) if channels else Options()
    callbacks = checked_callbacks({"channels": channels, "success": success})
    options = dict(options or {})
    if callable(success):
        functions["success"] = success
    elif success is not None:
        options["termination"] = "success" if success else "death"
    folder = _native.Run.new_folder(name) if out is None else Path(out)
    request = SimpleNamespace(
        world=name,
        factory=None if isinstance(world, str) else world,
        channels=callbacks.channels,
        success=functions.get("success"),
        wants=None if wants is None else wants_text(wants),
        task_reward=None if task_reward is None else float(task_reward),
        observe=bool(observe),
        steps=_whole("steps", steps),
        seed=_whole("seed", seed),
        lives=_whole("lives", lives),
        options=json.dumps(options, default=_storable),
        learner=json.dumps(dict(learner or {}), default=_storable),
        flinch=_flinch_settings(flinch),
        start=start,
        out=folder,
        resume=bool(resume),
        threads=_whole("threads", threads),
        progress=progress,
    )
    try:
        _native.train(request)
    except KeyboardInterrupt:
        if _native.Run.exists(folder):
            print(f"Stopped. Go on with out={str(folder)!r}, resume=True", file=sys.stderr)
        raise
    run = Run(folder)
    run._functions, run._factory = functions, request.factory
    return run


def _name(world: object) -> str:
    if not isinstance(world, str) and not callable(world):
        raise TypeError(
            f"world is {world!r}, but training needs several environments; give a name such as "
            '"gym:CartPole-v1", or a function that makes one'
        )
    return world if isinstance(world, str) else f"python:{getattr(world, '__name__', 'env')}"


def _flinch_settings(flinch: bool | Wants | Mapping[str, Any]) -> str | None:
    if isinstance(flinch, bool):
        return "{}" if flinch else None
    settings = dict(flinch) if isinstance(flinch, Mapping) else {"wants": flinch}
    if "wants" in settings:
        settings["wants"] = wants_text(settings["wants"])[0]
    return json.dumps(settings, default=_storable)


def _whole(name: str, value: Any) -> int | None:
    if value is None:
        return None
    if not isinstance(value, int | float | np.integer) or not 0 <= value < 2**63 or value % 1:
        raise ValueError(f"{name} is {value!r}, but must be a whole number that is not negative")
    return int(value)


def _storable(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(
        f"a run stores its options and settings, and cannot store {value!r}; "
        "pass it to the environment in a function of your own"
    )
