"""Questions about what would happen, as objects and as arrays."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from iga._core.lab import LONGEST_HISTORY, LONGEST_PLAN
from iga.envs.lab_observations import LabObservations

if TYPE_CHECKING:
    from iga._core.lab import _RawProbe

Observation = dict[str, Any]

_FORMAT = 1


class History(NamedTuple):
    """The start of an episode: its first observation, then one more after each action."""

    observations: list[Observation]
    actions: list[int]


class Question(NamedTuple):
    """Will ``image[cell]``, or ``hand`` if ``cell`` is ``None``, be the triple ``shows``?"""

    cell: tuple[int, int] | None
    shows: tuple[int, int, int]

    def holds(self, observation: Observation) -> bool:
        """The answer, if the plan ends in ``observation``."""
        shown = observation["hand"] if self.cell is None else observation["image"][self.cell]
        return tuple(map(int, shown)) == self.shows


class Probe(NamedTuple):
    """The arguments of one call to ``predict``."""

    history: History
    plan: list[int]
    question: Question


def roll_out(
    model: Callable[[History, int], Observation],
    history: History,
    plan: Sequence[int],
    question: Question,
    samples: int = 1,
) -> float:
    """Answer a probe with a model of the next observation, by feeding it its own predictions.

    Args:
        model: Takes the history so far and an action, and returns the next observation.
        samples: How many times to play the plan. Raise it for a model that draws at random.

    Returns:
        The share of the plays at whose end the question holds.
    """
    if samples < 1:
        raise ValueError(f"samples is {samples}, but must be at least 1")
    held = 0
    for _ in range(samples):
        observations, actions = history
        for action in plan:
            observation = model(History(observations, actions), action)
            if not isinstance(observation, Mapping):
                kind = type(observation).__name__
                raise TypeError(f"the model returned a {kind}; return the observation's whole dict")
            observations, actions = [*observations, observation], [*actions, action]
        held += question.holds(observations[-1])
    return held / samples


@functools.cache
def _names(length: int) -> LabObservations:
    return LabObservations(side=math.isqrt(length // 6))


def read_observation(row: NDArray[np.uint8]) -> Observation:
    """The observation in a row of bytes, as the Lab's environments give it."""
    return _names(len(row))(row)


def read_probe(raw: _RawProbe) -> Probe:
    """A probe from the compiled half."""
    rows, actions, plan, cell, shows = raw
    history = History([read_observation(row) for row in rows], actions)
    return Probe(history, plan, Question(cell, shows))


def as_arrays(raws: Sequence[_RawProbe], life: str) -> dict[str, NDArray[Any]]:
    """Probes padded to one shape. See :meth:`Study.export`."""
    count, length = len(raws), raws[0][0].shape[1]
    rows = np.zeros((count, LONGEST_HISTORY + 1, length), np.uint8)
    actions = np.full((count, LONGEST_HISTORY), -1, np.int64)
    plans = np.full((count, LONGEST_PLAN), -1, np.int64)
    for index, (seen, taken, plan, _, _) in enumerate(raws):
        rows[index, : len(seen)] = seen
        actions[index, : len(taken)] = taken
        plans[index, : len(plan)] = plan
    stacked = _names(length).batch(rows.reshape(-1, length))
    del stacked["mission"]
    return {
        "format": np.array(_FORMAT),
        "life": np.array(life),
        **{name: it.reshape(count, -1, *it.shape[1:]) for name, it in stacked.items()},
        "actions": actions,
        "history_length": (actions >= 0).sum(axis=1),
        "plan": plans,
        "plan_length": (plans >= 0).sum(axis=1),
        "cell": np.array([raw[3] or (-1, -1) for raw in raws], np.int64),
        "shows": np.array([raw[4] for raw in raws], np.uint8),
    }


def require_same(given: Mapping[str, Any], own: dict[str, NDArray[Any]]) -> None:
    """Refuse exported probes that are not ``own``. The arrays decide, and the names explain."""
    if not isinstance(given, Mapping):
        raise TypeError(
            f"probes is a {type(given).__name__}; pass what export() or numpy.load returned"
        )
    if given.get("format", _FORMAT) > _FORMAT:
        raise ValueError(
            f"the probes are in format {given['format']}, and this iga reads {_FORMAT}; upgrade iga"
        )
    names = [name for name in own if name != "life"]
    if missing := [name for name in names if name not in given]:
        raise ValueError(f"the probes lack {', '.join(missing)}; pass all that export() returned")
    if not all(np.array_equal(given[name], own[name]) for name in names):
        raise ValueError(
            f"the probes ({given.get('life', 'of an unnamed life')}) are not this study's "
            f"({own['life']}); grade them, unchanged, with the study that exported them"
        )
