"""Find the events that a trained agent causes, and give the next generation senses for them.

``discover`` writes a wants file for a person to edit or accept. ``iga.train`` reads its ``count``
lines by itself; for any other learner, ``Counted`` puts them in an environment's ``info``.
"""

from __future__ import annotations

import operator
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, SupportsFloat

import gymnasium
from gymnasium import spaces

from iga import _gym
from iga._core import training as _native
from iga._core.training import EnvError
from iga.wrapper.options import Channel, Wants, checked_callbacks, wants_text

if TYPE_CHECKING:
    from iga.training import Run

__all__ = ["Counted", "Discovery", "discover"]

Env = gymnasium.Env[Any, Any]
Info = dict[str, Any]


@dataclass(frozen=True, repr=False)
class Discovery:
    """What one generation offers the next. It prints as the file."""

    path: Path
    """The file, which ``iga.train`` takes as its wants."""
    wants: str
    """The file's text, as it was written."""
    events: list[dict[str, Any]]
    """Every change that followed an action: its ``name``, ``definition``, ``verdict``, evidence."""

    @property
    def proposed(self) -> list[dict[str, Any]]:
        """The events that got a counter and a want."""
        return [event for event in self.events if event["verdict"] == "proposed"]

    def __str__(self) -> str:
        return self.wants

    def __repr__(self) -> str:
        return f"<Discovery of {len(self.proposed)} events, in {self.path}>"


def discover(
    run: Run | str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    steps: int | None = None,
    world: Callable[..., Env] | None = None,
    channels: Mapping[str, Channel] | None = None,
) -> Discovery:
    """Record new lives of a finished run, and propose a sense for each event that it causes.

    Args:
        run: A finished run, in a world with discrete actions and categories in its observations.
        out: The wants file to write, which must be new; by default ``next.wants`` in the run.
        steps: Steps to record; by default a tenth of the run's, from 100,000 to 2,000,000.
        world: The function that made the run's environments, if one did.
        channels: The run's own senses. A run that ``iga.train`` returned remembers both.
    """
    if steps is not None and (not 0 <= steps < 2**63 or steps % 1):
        raise ValueError(f"steps is {steps!r}, but must be a whole number above 0")
    folder, functions = Path(run), getattr(run, "_functions", {})
    path = folder / "next.wants" if out is None else Path(out)
    readers = checked_callbacks({"channels": channels or functions.get("channels")}).channels
    wants, findings = _native.discover(
        folder,
        path,
        None if steps is None else int(steps),
        world or getattr(run, "_factory", None),
        readers,
        functions.get("success"),
    )
    return Discovery(path, wants, findings["events"])


class Counted(gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs):
    """An environment whose ``info`` also holds each sense that the ``count`` lines define.

    Wrap it with the same wants afterwards: ``iga.wrap(Counted(env, wants), wants)``.
    """

    def __init__(self, env: Env, wants: Wants) -> None:
        if not isinstance(env, gymnasium.Env):
            raise TypeError(
                f"counters go on one gymnasium.Env, not {env!r}; "
                "in a batch, put them on each environment as it is made"
            )
        if not isinstance(env.action_space, spaces.Discrete):
            raise EnvError(f"counters need Discrete actions, not {env.action_space}")
        gymnasium.utils.RecordConstructorArgs.__init__(self, wants=wants)
        super().__init__(env)
        outline, text = _gym.Outline(env), wants_text(wants)
        senses = outline.senses or []
        self._arguments = text, outline.parts, outline.legend, outline.action_names, senses
        self._tally = _native.Tally(*self._arguments)
        self._first_action = int(env.action_space.start)
        self._totals = dict.fromkeys(_native.counted_senses(*text), 0.0)
        self._seen: bytes | None = None
        self.metadata = {**env.metadata, "counted": list(self._totals)}
        if outline.senses is not None:
            self.metadata["senses"] = [*senses, *self._totals]

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        """Start a life, with every counter at 0."""
        observation, info = self.env.reset(seed=seed, options=options)
        self._seen, self._totals = (
            self._tally.symbols(observation),
            dict.fromkeys(self._totals, 0.0),
        )
        return observation, {**info, **self._totals}

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, Info]:
        """Take ``action``, and count it if it is one of the events."""
        if (before := self._seen) is None:
            raise gymnasium.error.ResetNeeded("the counters have no observation yet; call reset")
        observation, reward, terminated, truncated, info = self.env.step(action)
        self._seen = self._tally.symbols(observation)
        counts = self._tally.count(before, operator.index(action) - self._first_action, self._seen)
        for name, count in zip(self._totals, counts, strict=True):
            self._totals[name] += count
        return observation, reward, terminated, truncated, {**info, **self._totals}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_tally": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _tally=_native.Tally(*state["_arguments"]))
