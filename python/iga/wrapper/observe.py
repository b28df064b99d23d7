"""Show the agenda to the policy, in the form that suits each observation space."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from iga._core.drive import append

AGENDA = "agenda"
OBSERVATION = "observation"

Features = NDArray[np.float32]
Observer = Callable[[Any, Features], Any]
"""Joins features to one observation, or rows of features to a batch of them."""


def with_agenda(space: Any, width: int) -> tuple[spaces.Space[Any], Observer]:
    """The space of observations that have ``width`` features, and the function that adds them."""
    agenda = spaces.Box(0, 1, (width,), np.float32)
    space = _as_space(space)
    if isinstance(space, spaces.Dict):
        if AGENDA in space.spaces:
            raise ValueError(f"observe=True adds the key {AGENDA!r}, which the observation has")
        return spaces.Dict({**space.spaces, AGENDA: agenda}), _add_key
    if isinstance(space, spaces.Tuple):
        return spaces.Tuple((*space.spaces, agenda)), _add_item
    if isinstance(space, spaces.Discrete):
        return _one_hot_space(np.array([space.n]), np.array([space.start]), width)
    if isinstance(space, spaces.MultiDiscrete):
        return _one_hot_space(space.nvec.ravel(), space.start.ravel(), width)
    if isinstance(space, spaces.Box | spaces.MultiBinary) and len(space.shape) <= 1:
        flat: Any = spaces.flatten_space(space)
        wide = bool(np.promote_types(flat.dtype, np.float32) != np.float32)
        dtype: Any = np.float64 if wide else np.float32
        low, high = np.append(flat.low, agenda.low), np.append(flat.high, agenda.high)
        joined = spaces.Box(low.astype(dtype), high.astype(dtype), dtype=dtype)
        return joined, partial(append if space.shape else _append_to_scalar, wide)
    return spaces.Dict({OBSERVATION: space, AGENDA: agenda}), _pair


def blank(space: Any) -> Any:
    """A value shaped like an observation, to learn its paths from; None if there is no telling."""
    if isinstance(space, spaces.Dict):
        return {key: blank(part) for key, part in space.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(blank(part) for part in space)
    if isinstance(space, spaces.Space) and space.shape is not None:
        return np.broadcast_to(np.uint8(0), space.shape)
    return None


def _as_space(space: Any) -> spaces.Space[Any]:
    if isinstance(space, spaces.Space):
        return space
    # The old gym and the crafter package have boxes of their own.
    if all(hasattr(space, field) for field in ("low", "high", "shape", "dtype")):
        return spaces.Box(space.low, space.high, space.shape, space.dtype)
    raise TypeError(
        f"observe=True must know the observation's shape, but observation_space is {space!r}; "
        "give the environment a Gymnasium space"
    )


def _one_hot_space(
    sizes: NDArray[np.integer], starts: NDArray[np.integer], width: int
) -> tuple[spaces.Box, Observer]:
    ends = np.cumsum(sizes, dtype=np.int64)
    length = int(ends[-1])
    space = spaces.Box(0, 1, (length + width,), np.float32)
    return space, partial(_one_hot, ends - sizes.astype(np.int64) - starts.astype(np.int64), length)


def _one_hot(offsets: NDArray[np.int64], length: int, obs: Any, features: Features) -> Features:
    rows = features.shape[:-1]
    joined = np.zeros((*rows, length + features.shape[-1]), np.float32)
    np.put_along_axis(joined, np.reshape(obs, (*rows, -1)).astype(np.int64) + offsets, 1, axis=-1)
    joined[..., length:] = features
    return joined


def _append_to_scalar(wide: bool, obs: Any, features: Features) -> NDArray[np.floating]:
    return append(wide, np.expand_dims(obs, -1), features)


def _add_key(obs: Mapping[str, Any], features: Features) -> dict[str, Any]:
    return {**obs, AGENDA: features}


def _add_item(obs: tuple[Any, ...], features: Features) -> tuple[Any, ...]:
    return (*obs, features)


def _pair(obs: Any, features: Features) -> dict[str, Any]:
    return {OBSERVATION: obs, AGENDA: features}
