"""Puts an agent through one life, and scores it."""

from __future__ import annotations

import json
import numbers
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from iga._core import lab as native
from iga.lab.agent import Agent, require
from iga.lab.probes import Probe, as_arrays, read_probe, require_same
from iga.lab.report import Choices, Report, Score

_MOST_PUZZLES = 100_000


def _whole(name: str, value: Any, least: int, most: int = 2**64 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} is {value!r}, but must be an integer")
    if not least <= int(value) <= most:
        raise ValueError(f"{name} is {value}, but must be from {least} to {most}")
    return int(value)


class Study:
    """One life and its probes. It is the life that ``reset(seed=seed)`` starts in Gymnasium.

    It can be pickled or copied at any step, and keeps its checkpoints.

    Args:
        level: ``"L0"`` to ``"L4"``, or ``"Mimic"``.
        seed: Fixes the deal, the layouts and the probes.
        families: The families of probes to ask. The default is all that the level has.
        palette, shuffle_actions, scramble, faults, objects: As for the Lab's environments.
    """

    def __init__(
        self,
        level: str = "L1",
        seed: int = 0,
        *,
        families: Sequence[str] | None = None,
        palette: str = "full",
        shuffle_actions: bool = False,
        scramble: bool = False,
        faults: bool = False,
        objects: str | os.PathLike[str] | None = None,
    ) -> None:
        flags = {"shuffle_actions": shuffle_actions, "scramble": scramble, "faults": faults}
        for name, flag in flags.items():
            if not isinstance(flag, bool):
                raise TypeError(f"{name} is {flag!r}, but must be True or False")
        if not isinstance(level, str):
            raise TypeError(f"level is {level!r}, but must be a name, such as 'L1'")
        if isinstance(families, str):
            raise TypeError(f"families is {families!r}, but must be a list, such as [{families!r}]")
        path = None if objects is None else os.fspath(objects)
        options = json.dumps({**flags, "palette": palette, "objects": path})
        self._seed = _whole("seed", seed, 0)
        self._native = native.Study(level, self._seed, options, families)
        changed = [name for name, flag in flags.items() if flag]
        changed += [] if palette == "full" else [f"palette {palette}"]
        changed += [] if path is None else [f"objects {os.path.basename(path)}"]
        changed += [] if families is None else [f"families {' '.join(families)}"]
        self._life = ", ".join([self.level, f"seed {self._seed}", *changed])
        self._has_shown_probes = False

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_native": self._native.save()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _native=native.Study.restore(state["_native"]))

    @property
    def level(self) -> str:
        """The level's name."""
        return self._native.level

    @property
    def steps(self) -> int:
        """Steps lived so far."""
        return self._native.steps

    def live(self, agent: Any, steps: int, *, watch: float | Study | None = None) -> None:
        """Let ``agent`` take ``steps`` more steps, through as many episodes as that makes.

        With ``watch``, a demonstrator acts instead. That share of its time, from 0 to 1, begins
        scripted experiments, and the rest is random. If ``watch`` is another study of the same
        life, the agent is yoked to it, and is shown exactly what that one's agent was.
        """
        if isinstance(watch, bool | str):
            raise TypeError(
                f"watch is {watch!r}, but must be None to act, a share from 0 to 1, or a Study"
            )
        if watch is self:
            raise ValueError("a study cannot watch itself; make another of the same life")
        require(agent, "observe", "end_episode", *(["act"] if watch is None else []))
        if isinstance(watch, Study):
            self._native.follow(agent, _whole("steps", steps, 0), watch._native)
        else:
            self._native.live(agent, _whole("steps", steps, 0), watch)

    def check(self, agent: Agent) -> Score:
        """Ask copies of ``agent`` every probe, and keep the score as a checkpoint."""
        require(agent, "predict")
        return Score(**json.loads(self._native.check(agent)))

    def puzzle_success(self, agent: Any, count: int = 100) -> float:
        """The share of ``count`` held-out layouts in which a fresh copy reaches the goal."""
        require(agent, "act", "observe")
        return self._native.puzzle_success(agent, _whole("count", count, 1, _MOST_PUZZLES))

    def choice_test(self, agent: Any) -> Choices:
        """Which of two objects a fresh copy first brings to a barrier, in 80 trials."""
        require(agent, "act", "observe")
        return Choices(*self._native.choice_test(agent))

    def report(self, name: str = "The agent", puzzles: float | None = None) -> Report:
        """The checkpoints so far, with the result of :meth:`puzzle_success` if it is given."""
        title = f"{name} on {self.level}, life {self._seed}"
        text, picture = self._native.report(title, puzzles)
        checkpoints, flips, n80, exact_j = json.loads(text)
        return Report(
            **checkpoints[-1]["score"],
            stability=None if flips is None else 1 - flips,
            n80=n80,
            puzzles=puzzles,
            exact_j=exact_j,
            checkpoints=[(it["steps"], Score(**it["score"])) for it in checkpoints],
            svg=picture.svg,
        )

    def probes(self) -> list[Probe]:
        """The probes, shuffled and without their answers."""
        self._has_shown_probes = True
        return [read_probe(raw) for raw in self._native.probes()]

    def export(self) -> dict[str, NDArray[Any]]:
        """The same probes as arrays, one row each, ready for ``numpy.savez``.

        ``image``, ``under``, ``hand`` and ``direction`` hold ``history_length + 1`` observations
        and then zeros. ``actions`` and ``plan`` are padded with -1. ``cell`` is (-1, -1) for the
        hand, and ``shows`` is the triple asked about. ``life`` names the life, in words.
        """
        self._has_shown_probes = True
        return as_arrays(self._native.probes(), self._life)

    def grade(self, answers: ArrayLike, probes: Mapping[str, Any] | None = None) -> Score:
        """Score one probability for each of :meth:`probes`, in their order.

        Args:
            probes: The exported arrays that were answered. Another life's are refused. Leave
                them out only if this very object gave out the probes.
        """
        if probes is not None:
            require_same(probes, as_arrays(self._native.probes(), self._life))
        elif not self._has_shown_probes:
            raise TypeError(
                "this study has given out no probes, so the answers may be another life's; "
                "pass the arrays that were answered too: grade(answers, numpy.load(FILE))"
            )
        given = np.asarray(answers, np.float64)
        if given.ndim != 1:
            raise ValueError(f"the answers have shape {given.shape}; give one number a probe")
        return Score(**json.loads(self._native.grade(given.tolist())))


def score(
    agent: Agent,
    level: str = "L1",
    seed: int = 0,
    *,
    steps: int = 2048,
    watch: float | Study | None = None,
    every: int = native.CHECKPOINT_STEPS,
    puzzles: int = 20,
    **options: Any,
) -> Report:
    """Let ``agent`` live one life, and measure what it learns.

    Args:
        agent: It is changed by the life, and by nothing else.
        level, seed, options: As for :class:`Study`.
        steps: The length of the life.
        watch: Makes the agent watch a demonstrator, or another study. See :meth:`Study.live`.
        every: Steps between checkpoints. There is always one at the end.
        puzzles: How many held-out layouts to set at the end. The mimic room has none.
    """
    steps, every = _whole("steps", steps, 0), _whole("every", every, 1)
    puzzles = _whole("puzzles", puzzles, 0, _MOST_PUZZLES)
    study = Study(level, seed, **options)
    has_puzzles = puzzles > 0 and study.level != "Mimic"
    require(agent, "predict", *(["act"] if has_puzzles else []))
    for done in range(0, max(steps, 1), every):
        study.live(agent, min(every, steps - done), watch=watch)
        study.check(agent)
    solved = study.puzzle_success(agent, puzzles) if has_puzzles else None
    return study.report(type(agent).__name__, solved)
