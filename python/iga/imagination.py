"""Train an agent that imagines its own targets, and is paid only for what it then perceives.

A :class:`Setup` holds a world, a frozen latent and two frozen evaluators. It trains agents, which
play episodes and show the targets that they held. The world's own reward is never learned from.
"""

from __future__ import annotations

import json
import math
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from iga._core import imagination as _native
from iga._core.imagination import NotFrozenError
from iga.flinch import Flinch
from iga.training import Run, _name, _storable, _whole
from iga.wrapper.options import Channel

__all__ = ["Agent", "Audit", "Episode", "NotFrozenError", "Setup", "Target", "load_run"]

Evaluator = Callable[[NDArray[np.float32]], ArrayLike]

_WALK = 5000


@dataclass(frozen=True)
class Audit:
    """Whether an audit passed, and its figures. It prints as a short account."""

    ok: bool
    figures: dict[str, Any]
    account: str

    def __str__(self) -> str:
        return self.account


@dataclass(frozen=True, eq=False)
class Target:
    """One target that a band held."""

    band: int
    """From 0 for the fastest."""
    step: int
    """The step after which it was taken up; 0 is the reset."""
    steps: int
    """How long it was held, not counting a step that ended the life early."""
    point: NDArray[np.float32]
    """Where it lies in the latent. Only the band's own coordinates are measured."""
    place: tuple[float, float, float] | None
    """In a toy world's own latent: the x, y and slow variable that it stands for."""
    source: str
    """What proposed it: ``"sample"``, ``"gradient"`` or ``"frontier"``."""
    closure: str
    """``"arrived"``, ``"timed_out"`` or ``"life_ended"``."""
    claim: float
    """What imagination said that it was worth, which is never paid."""
    paid: float
    """What nearing it paid."""


@dataclass(frozen=True, eq=False)
class Episode:
    """One life. ``points`` and ``senses`` begin at the reset, so they have one more row."""

    ending: str
    measures: dict[str, float]
    points: NDArray[np.float32]
    senses: dict[str, NDArray[np.float64]]
    actions: NDArray[Any]
    """As the world was given them, after any flinch."""
    pay: NDArray[np.float64]
    flinched: NDArray[np.bool_]
    targets: list[Target]
    events: list[str]
    """The same life in words."""


class Setup:
    """A world, with the latent, evaluators and settings of an agent that is to live in it.

    Making one audits the evaluators, and calibrates the veto unless you give one.

    Args:
        world: A name such as ``"grid"`` or ``"gym:Pendulum-v1"``, or a function that makes a
            new Gymnasium environment. A toy world has parts of its own, unless you give ``good``.
        good: From points ``[N, width]`` to how good each is: ``N`` values from 0 to a million.
        bad: The same for how bad each is; by default, nothing is.
        latent: From a batch of observations to points ``[N, width]``. It is given any picture as
            ``uint8 [N, H, W, C]``, then any numbers as ``float32 [N, count]``. By default the
            numbers are the point.
        support: Where the world can be: the steps of a random walk (5,000), or your own points.
        flinch: The danger above which a step is replaced, in a built-in world; an armed
            :class:`~iga.flinch.Flinch`, in any; or ``False`` for none.
        success: Whether a termination is a success, or a function of ``(obs, info)`` that says.
            By default it is a death.
        options: The world's options, or keywords for ``gymnasium.make`` or your function.
        learner: Learner settings to change, such as ``{"learning_rate": 0.001}``.
        seed: Fixes the random walk, and any bands that are learned from one.
        settings: The agent's, such as ``bands`` or ``veto``. With ``good``, ``life`` is required.
    """

    def __init__(
        self,
        world: str | Callable[..., gymnasium.Env[Any, Any]],
        *,
        good: Evaluator | None = None,
        bad: Evaluator | None = None,
        latent: Callable[..., ArrayLike] | None = None,
        support: int | ArrayLike | None = None,
        flinch: float | Flinch | None = None,
        success: bool | Channel | None = None,
        options: Mapping[str, Any] | None = None,
        learner: Mapping[str, Any] | None = None,
        seed: int = 0,
        **settings: Any,
    ) -> None:
        options = dict(options or {})
        if support is not None and good is None:
            raise ValueError(
                "`support` is for evaluators of your own; give `good`, or leave it out"
            )
        if success is not None and ":" not in _name(world):
            raise ValueError(f"`{world}` says itself how each life ends; leave `success` out")
        if success is not None and not callable(success):
            options["termination"] = "success" if success else "death"
        if flinch is not None and not isinstance(flinch, Flinch):
            settings["flinch"] = flinch
        _check_settings(_name(world), options, settings)
        sample = np.asarray(_WALK if support is None else support).tolist()
        request = SimpleNamespace(
            world=_name(world),
            factory=None if isinstance(world, str) else world,
            success=success if callable(success) else None,
            latent=latent,
            good=good,
            bad=bad,
            support=sample if isinstance(sample, list) else _whole("support", sample),
            armed=flinch._native if isinstance(flinch, Flinch) else None,
            seed=_whole("seed", seed) or 0,
            options=json.dumps(options, default=_storable),
            learner=json.dumps(dict(learner or {}), default=_storable),
            settings=json.dumps(settings, default=_storable),
        )
        self._native = _native.Setup(request)

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting of the agent, with the calibrated ``veto``."""
        return self._native.settings()

    def audit(self) -> Audit:
        """The offline audits of the evaluators: ``region``, ``proxy`` and ``slope``."""
        return Audit(*self._native.audit())

    def train(
        self,
        steps: int | None = None,
        *,
        seed: int = 0,
        progress: Callable[[dict[str, Any]], object] | None = None,
    ) -> Agent:
        """Train a new agent. It warns if the evaluators did not pass their audits.

        Args:
            steps: Steps to train: by default the toy world's budget, or 50,000.
            seed: Fixes the whole training.
            progress: Called with each new point of the learning curve.
        """
        if not (audit := self.audit()).ok:
            warnings.warn(f"the evaluators did not pass their audits\n{audit}", stacklevel=2)
        return Agent(
            *self._native.train(_whole("steps", steps), _whole("seed", seed) or 0, progress)
        )

    def load(self, path: str | os.PathLike[str]) -> Agent:
        """Read a saved agent, which must have trained with these settings, bar the learner's.

        Other parts than it trained with raise :class:`NotFrozenError`.
        """
        return Agent(self._native.load(Path(path)))


class Agent:
    """A trained agent, from :meth:`Setup.train`, :meth:`Setup.load` or :func:`load_run`."""

    def __init__(self, native: _native.Agent, curve: Sequence[dict[str, Any]] = ()) -> None:
        self._native = native
        self.curve = list(curve)
        """Its learning curve, as in a run. A saved file does not keep it."""

    def play(self, seed: int = 0) -> Episode:
        """Live one life in a new world. The seed fixes it, and it leaves no memory."""
        targets, life = self._native.play(_whole("seed", seed) or 0)
        path, steps = life["path"], life["path"][1:]
        unread = [np.nan] * len(life["senses"])
        readings = np.array([moment["senses"] or unread for moment in path], np.float64)
        return Episode(
            ending=life["ending"],
            measures=life["measures"],
            points=np.array([moment["point"] for moment in path], np.float32),
            senses=dict(zip(life["senses"], readings.T, strict=True)),
            actions=np.array([moment["action"] for moment in steps]),
            pay=np.array([moment["pay"] for moment in steps], np.float64),
            flinched=np.array([moment["flinched"] for moment in steps], np.bool_),
            targets=[_target(**target) for target in targets],
            events=[f"step {event['step']}: {event['text']}" for event in life["events"]],
        )

    def audit(self) -> Audit:
        """The checks of every hold and life of its training."""
        return Audit(*self._native.audit())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write all that it has learned to one file. The setup's parts are not stored."""
        self._native.save(Path(path))


def load_run(folder: str | os.PathLike[str]) -> Agent:
    """The agent that ``iga train`` trained in a toy world."""
    return Agent(_native.Agent.of_run(Path(folder)), Run(folder).curve)


def _check_settings(world: str, options: dict[str, Any], settings: dict[str, Any]) -> None:
    """Refuses what JSON cannot carry, and a life that Gymnasium would cut short."""
    for name, value in settings.items():
        if isinstance(value, float | np.floating) and not math.isfinite(value):
            raise ValueError(f"the setting `{name}` is {value}, but must be finite")
    spec = gymnasium.registry.get(world.removeprefix("gym:"))
    limit = spec and (options.get("max_episode_steps") or spec.max_episode_steps)
    life = settings.get("life")
    if isinstance(life, int | np.integer) and isinstance(limit, int) and 0 < limit < life:
        raise ValueError(
            f"`life` is {life}, but this world ends a life after {limit} steps, so an early "
            f"ending would be paid for steps that cannot be lived; give at most {limit}"
        )


def _target(band: int, step: int, closed: dict[str, Any], place: dict[str, Any] | None) -> Target:
    hold = closed["hold"]
    return Target(
        band=band,
        step=step,
        steps=closed["steps"],
        point=np.array(hold["target"], np.float32),
        place=None if place is None else (place["at"][0], place["at"][1], place["slow"]),
        source=hold["source"],
        closure=closed["closure"],
        claim=hold["iou"],
        paid=closed["paid"],
    )
