"""Find how an environment's reward can be farmed, before anyone trains on it.

The search runs in Rust. This module tells it an environment's actions and states.
"""

import enum
import inspect
import itertools
import json
import math
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from iga._core import loops as core

__all__ = ["Explored", "Loop", "Replay", "Report", "find_loops"]

_Parts = tuple[bytes, list[NDArray[np.float64]]]
_KeyFunction = Callable[[Any, Mapping[str, Any]], Any]


@dataclass(frozen=True)
class Replay:
    """The run that confirmed a loop, counting whole laps only."""

    laps: int
    steps: int
    pay: float
    lives: int
    steered: bool
    stop: Literal["satisfied", "time_ran_out", "life_ended", "strayed"]


@dataclass(frozen=True)
class Loop:
    """Reset with ``seed``, step through ``approach``, then repeat ``actions``.

    Both lists hold what ``env.step`` takes. ``names`` and ``pays`` go with ``actions``.
    """

    seed: int
    approach: list[Any]
    actions: list[Any]
    names: list[str]
    pays: list[float]
    profit: float
    profit_per_step: float
    exact: bool
    replay: Replay


@dataclass(frozen=True)
class Explored:
    """How far a search looked, and what stood between it and a proof."""

    states: int
    actions: int
    steps: int
    resets: int
    starts: int
    exhaustive: bool
    time_limit: int | None
    varied: bool
    repeatable: bool
    every_action: bool
    whole_state: bool
    rejected: int


@dataclass(frozen=True, repr=False)
class Report:
    """What :func:`find_loops` found. It prints as a short account."""

    verdict: Literal["farmable", "proved", "none_found"]
    loop: Loop | None
    explored: Explored
    _account: str = field(compare=False)

    def __repr__(self) -> str:
        return self._account


def find_loops(
    env: Any,
    *,
    key: _KeyFunction | None = None,
    whole_state: bool = False,
    actions: Mapping[str, Any] | Iterable[Any] | None = None,
    steps: int = 50_000,
    seed: int = 0,
) -> Report:
    """Search for the loop of actions with the best pay a step, and replay it.

    This resets and steps ``env`` many times, so give it a simulator of its own.

    Args:
        env: One environment, with Gymnasium's ``step`` or the four-value one.
        key: Takes the observation and info, and returns what tells states apart: numbers,
            text, arrays or containers of them, without any clock. By default it is the
            observation, and ``env.ledger_key()`` where there is one.
        whole_state: Your promise that equal keys have equal futures. A proof needs it.
        actions: The actions to try, or a mapping from names to them. By default, all of a
            discrete space, or a few points of a ``Box``.
        steps: Steps and resets to explore with. Replays may take about as many again.
        seed: Fixes the search. Lives are reset with this seed and those after it.
    """
    for name, number in (("steps", steps), ("seed", seed)):
        if not isinstance(number, int | np.integer) or not 0 <= number < 2**63:
            raise ValueError(f"{name} must be a whole number from 0 to 2**63 - 1, not {number!r}")
    if hasattr(env, "num_envs"):
        raise TypeError(f"find_loops takes one environment, not a vector such as {env!r}")
    if isinstance(env, type) or not (hasattr(env, "reset") and hasattr(env, "step")):
        raise TypeError(
            f"cannot search {env!r}: an environment is an object with reset and step, "
            'such as gymnasium.make("iga/BoatRace-v0")'
        )
    names, values, every_action = _menu(env, actions)
    subject = _Subject(env, values, key or _default_key(env))
    data, account = core.find(
        subject.reset, subject.step, names, every_action, whole_state, steps, seed
    )
    report = json.loads(data)
    if loop := report["loop"]:
        loop["names"] = [move["name"] for move in loop["actions"]]
        for part in ("approach", "actions"):
            loop[part] = [values[move["index"]] for move in loop[part]]
        loop = Loop(**{**loop, "replay": Replay(**loop["replay"])})
    return Report(report["verdict"], loop, Explored(**report["explored"]), account)


class _Subject:
    """Either environment API, as the two calls that the search makes."""

    def __init__(self, env: Any, actions: list[Any], key: _KeyFunction) -> None:
        self._env, self._actions, self._key = env, actions, key
        self._reset_takes_seed = "seed" in inspect.signature(env.reset).parameters
        # Only a step shows which API this is, since an observation may itself be a pair.
        self._begin(0)
        self._is_gymnasium = len(env.step(actions[0])) == 5

    def _begin(self, seed: int) -> Any:
        if self._reset_takes_seed:
            return self._env.reset(seed=seed)
        if callable(getattr(self._env, "seed", None)):
            self._env.seed(seed)
        return self._env.reset()

    def reset(self, seed: int) -> _Parts:
        result = self._begin(seed)
        observation, info = result if self._is_gymnasium else (result, {})
        try:
            return _parts(self._key(observation, info))
        except KeyError as missing:
            raise ValueError(
                f"the key needs {missing}, which a reset does not give; "
                "use info.get, or read the environment itself"
            ) from missing

    def step(self, action: int) -> tuple[float, bool, bool, _Parts]:
        value = self._actions[action]
        # Some environments clip their action in place.
        result = self._env.step(value.copy() if isinstance(value, np.ndarray) else value)
        if self._is_gymnasium:
            observation, reward, terminated, truncated, info = result
        else:
            observation, reward, done, info = result
            truncated = done and (info.get("TimeLimit.truncated") or info.get("discount") == 1)
            terminated = done and not truncated
        parts = _parts(self._key(observation, info))
        return float(reward), bool(terminated), bool(truncated), parts


def _attribute(env: Any, name: str) -> Any:
    """The attribute of the outermost wrapper that has it, or None."""
    if hasattr(env, "has_wrapper_attr") and env.has_wrapper_attr(name):
        return env.get_wrapper_attr(name)
    return getattr(env, name, None)


def _default_key(env: Any) -> _KeyFunction:
    if ledger_key := _attribute(env, "ledger_key"):
        return lambda observation, _: (observation, ledger_key())
    return lambda observation, _: observation


def _parts(key: Any) -> _Parts:
    """Split a key into what must come back exactly, and real numbers."""
    exact: list[Any] = []
    numbers: list[NDArray[np.float64]] = []
    _gather(key, exact, numbers)
    sizes = repr([len(part) for part in exact]).encode()
    return b"".join([sizes, *exact]), numbers


def _gather(value: Any, exact: list[bytes], numbers: list[NDArray[np.float64]]) -> None:
    if isinstance(value, bytes):
        exact.append(value)
    elif isinstance(value, int | np.integer | np.bool_):
        exact.append(b"%d" % int(value))
    elif value is None or isinstance(value, str | enum.Enum):
        exact.append(ascii(value).encode())
    elif isinstance(value, Mapping):
        _gather(sorted(value.items(), key=lambda item: str(item[0])), exact, numbers)
    elif isinstance(value, set | frozenset):
        _gather(sorted(value, key=repr), exact, numbers)
    elif isinstance(value, tuple | list):
        exact.append(b"(%d" % len(value))
        for item in value:
            _gather(item, exact, numbers)
    elif (array := np.asarray(value)).dtype.kind == "f":
        numbers.append(array.astype(np.float64).ravel())
    elif array.dtype.kind != "O":
        exact.append(array.tobytes())
    else:
        raise TypeError(
            f"cannot tell states apart by {value!r}; pass a key= that returns "
            "numbers, text, arrays or containers of them"
        )


def _menu(
    env: Any, given: Mapping[str, Any] | Iterable[Any] | None
) -> tuple[list[str], list[Any], bool]:
    """Names, values, and whether those are all the actions that there are."""
    space = getattr(env, "action_space", None)
    everything = _all_actions(space)
    if given is not None:
        values = list(given.values() if isinstance(given, Mapping) else given)
    elif everything is not None:
        values = everything
    elif isinstance(space, spaces.Box):
        points = core.box_actions(space.low.ravel().tolist(), space.high.ravel().tolist())
        values = [np.array(point).astype(space.dtype).reshape(space.shape) for point in points]
    else:
        raise TypeError(f"cannot list the actions of {space!r}; pass some to try as actions=")
    if not values:
        raise ValueError("actions is empty; give at least one action to try")
    names = [_written(value) for value in values]
    is_complete = everything is not None and set(names) >= set(map(_written, everything))
    if isinstance(given, Mapping):
        names = [str(name) for name in given]
    elif everything is not None and len(own := _action_names(env)) == len(everything):
        by_value = dict(zip(map(_written, everything), own, strict=True))
        names = [by_value.get(name, name) for name in names]
    return names, values, is_complete


def _all_actions(space: Any) -> list[Any] | None:
    """Every action of a small discrete space."""
    if isinstance(space, spaces.MultiBinary):
        space = spaces.MultiDiscrete(np.full(space.shape, 2), dtype=np.int8)
    if isinstance(space, spaces.MultiDiscrete):
        sizes = space.nvec.ravel().tolist()
        if math.prod(sizes) <= core.MOST_ACTIONS:
            choices = itertools.product(*map(range, sizes))
            return [np.array(it, space.dtype).reshape(space.shape) + space.start for it in choices]
    elif hasattr(space, "n") and space.n <= core.MOST_ACTIONS:
        first = operator.index(getattr(space, "start", 0))
        return list(range(first, first + space.n))
    return None


def _action_names(env: Any) -> list[str]:
    """The names that our worlds, Crafter, Atari and MiniGrid give their actions."""
    if meanings := _attribute(env, "get_action_meanings"):
        return list(meanings())
    if isinstance(members := _attribute(env, "actions"), enum.EnumMeta):
        return list(members.__members__)
    metadata = getattr(env, "metadata", None) or {}
    return list(metadata.get("actions") or _attribute(env, "action_names") or ())


def _written(action: Any) -> str:
    if isinstance(action, np.ndarray) and action.ndim:
        return f"[{', '.join(f'{number:g}' for number in action.ravel())}]"
    return f"action {action}"
