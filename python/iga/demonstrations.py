"""Record demonstrated lives, and propose the wants that describe them."""

import csv
import os
import warnings
from array import array
from collections.abc import Callable, Iterable, Mapping
from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from iga._core import demonstrations as _native
from iga.scoring import read_log
from iga.wrapper.options import Channel, checked_callbacks

__all__ = ["Recorder", "propose", "record"]

Log = dict[str, NDArray[np.float64]]

_ENDINGS = ("terminated", "truncated")


def propose(
    logs: Any,
    *,
    bad: Any = (),
    senses: str | Iterable[str] = (),
    ignore: str | Iterable[str] = (),
    terminated: ArrayLike | None = None,
    truncated: ArrayLike | None = None,
    success: ArrayLike | None = None,
) -> str:
    """Wants text for the demonstrations in ``logs``, with its evidence in comments.

    ``logs`` is one log or a list of them: each what :func:`iga.score` takes, or
    the path of a CSV file. ``bad`` is the same, for lives that show what not to
    do. ``senses`` lists the only senses to use, and ``ignore`` some to leave
    out. The last three keywords are those of :func:`iga.score`.

    Warns where the lives disagree, and raises ``ValueError`` if they share nothing.
    """

    def sources(given: Any, title: str) -> list[Any]:
        is_one = hasattr(given, "items") or not isinstance(given, Iterable) or _is_path(given)
        return [
            _source(log, f"{title} {number}", terminated, truncated, success)
            for number, log in enumerate([given] if is_one else given, 1)
        ]

    text, doubts = _native.propose(
        sources(logs, "log"), sources(bad, "bad log"), _names(senses), _names(ignore)
    )
    for doubt in doubts:
        warnings.warn(doubt, stacklevel=2)
    return text


def _is_path(log: Any) -> bool:
    return isinstance(log, str | os.PathLike)


def _names(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _source(log: Any, name: str, *endings: ArrayLike | None) -> Any:
    if _is_path(log):
        if any(given is not None for given in endings):
            raise TypeError(
                f"terminated=, truncated= and success= are for logs in memory; in {log}, "
                "call those columns terminated, truncated and is_success"
            )
        return log
    columns, rows, flags = read_log(log, *endings)
    for given in endings:
        if isinstance(given, str):
            columns.pop(given, None)
    columns |= {key: flags[key] for key in _ENDINGS if flags[key] is not None}
    if flags["success"] is not None:
        # As in scoring, it speaks only of terminations.
        ended = np.asarray(columns.get("terminated", np.zeros(rows)), dtype=bool)
        columns["is_success"] = np.asarray(flags["success"], dtype=bool) | ~ended
    return name, columns, rows


class Recorder(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Keeps the readings of an environment while a person or a script drives it.

    It records ``channels``, which are as for :func:`iga.wrap`, and every number
    in the info and the observation, apart from pictures and grids.
    """

    def __init__(
        self, env: gymnasium.Env[Any, Any], channels: Mapping[str, Channel] | None = None
    ) -> None:
        super().__init__(env)
        self._channels = checked_callbacks({"channels": channels}).channels
        self._columns: dict[str, array[float]] = {}
        self._start: dict[str, float] = {}
        self._rows = self._steps = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start a life. One that was under way counts as truncated."""
        obs, info = self.env.reset(seed=seed, options=options)
        if self._steps:
            self._columns["truncated"][-1] = 1
        self._start, self._steps = _native.readings(obs, info, self._channels, 0), 0
        return obs, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        """Take a step, and keep what it shows."""
        obs, reward, terminated, truncated, info = self.env.step(action)
        readings = _native.readings(obs, info, self._channels, self._steps + 1)
        if self._steps == 0:
            # What a reset lacks is marked at the first step, as the ledger does.
            self._add(readings | self._start, False, False)
        self._add(readings, terminated, truncated)
        self._start, self._steps = {}, 0 if terminated or truncated else self._steps + 1
        return obs, reward, terminated, truncated, info

    def _add(self, readings: dict[str, float], terminated: bool, truncated: bool) -> None:
        row = readings | {"terminated": float(terminated), "truncated": float(truncated)}
        for name in row:
            if name not in self._columns:
                self._columns[name] = array("d", [np.nan]) * self._rows
        for name, column in self._columns.items():
            column.append(row.get(name, np.nan))
        self._rows += 1

    @property
    def log(self) -> Log:
        """The lives so far, for :func:`iga.propose` or :func:`iga.score`. Gaps are NaN."""
        log = {name: np.array(column) for name, column in self._columns.items()}
        if "is_success" in log:
            # Many environments give it only once it is true.
            log["is_success"] = np.nan_to_num(log["is_success"])
        return log

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the log as a new CSV file, for ``iga propose``."""
        log = self.log
        with open(path, "x", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(log)
            for row in zip(*log.values(), strict=True):
                writer.writerow(repr(float(value)).removesuffix(".0") for value in row)


def record(
    env: gymnasium.Env[Any, Any],
    act: Callable[[Any], Any],
    *,
    lives: int = 1,
    seed: int | None = None,
    channels: Mapping[str, Channel] | None = None,
    max_steps: int = 20_000,
    out: str | os.PathLike[str] | None = None,
) -> Log:
    """The log of ``lives`` lives in which ``act(obs)`` chooses each action.

    ``seed`` seeds the first reset. A life is cut off after ``max_steps``.
    ``out`` names a new CSV file to save the log in as well.
    """
    if lives < 1 or max_steps < 1:
        raise ValueError(
            f"lives is {lives} and max_steps is {max_steps}, but both must be positive"
        )
    if out is not None and os.path.lexists(out):
        raise FileExistsError(f"{out} exists, and may hold a demonstration; give out= a new name")
    recorder = Recorder(gymnasium.wrappers.TimeLimit(env, max_steps), channels)
    for life in range(lives):
        obs, _ = recorder.reset(seed=None if life else seed)
        terminated = truncated = False
        while not (terminated or truncated):
            obs, _, terminated, truncated, _ = recorder.step(act(obs))
    if out is not None:
        recorder.save(out)
    return recorder.log
