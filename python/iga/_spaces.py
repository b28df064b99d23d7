"""Describe Gymnasium's spaces in the learner's terms: symbols, numbers and one picture."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from iga._core.training import EnvError
from iga.wrapper.observe import AGENDA

MOST_VALUES = 1 << 16
"""The most values that a discrete observation or action may take."""
_MOST_ELEMENTS = 1 << 22
_TILE = 8
_MOST_COLOURS = 4
_MINIGRID_CELL = [11, 6, 4]
"""How many objects, colours and states a MiniGrid cell can show."""

Shape = tuple[int, ...]


class Symbols(NamedTuple):
    """Categories, each with its count of values and its first."""

    counts: list[int]
    starts: list[int]


class Pixels(NamedTuple):
    """A picture. A first axis of ``layers`` colours or frames is counted among its channels."""

    height: int
    width: int
    channels: int
    layers: int
    tile: int


class Numbers(NamedTuple):
    """Real numbers."""

    size: int


class Part(NamedTuple):
    """One array in an observation, and the keys that lead to it."""

    name: str
    keys: list[Any]
    kind: Symbols | Pixels | Numbers


def parts_of(space: Any, is_grid: Callable[[Shape], bool], tile: int | None = None) -> list[Part]:
    """The arrays that a policy reads. ``is_grid`` tells MiniGrid's cells from RGB pixels."""
    parts = []
    for name, keys, leaf in leaves(space):
        if isinstance(leaf, spaces.Text) or type(leaf).__name__.endswith("MissionSpace"):
            continue
        if getattr(leaf, "shape", None) is None or math.prod(leaf.shape):
            parts.append(Part(name, keys, _kind(name, leaf, is_grid, tile or _TILE)))
    if not parts:
        raise EnvError(f"the observation space is {space}, which has nothing but text to read")
    if len(pictures := [part.name for part in parts if isinstance(part.kind, Pixels)]) > 1:
        raise EnvError(
            f"a policy reads one picture, but {' and '.join(pictures)} are pictures; "
            "pick one with gymnasium.wrappers.FilterObservation, or join them"
        )
    return parts


def leaves(
    tree: Any, name: str = "obs", keys: tuple[Any, ...] = ()
) -> Iterator[tuple[str, list[Any], Any]]:
    """Each array of a space or an observation, with its name and keys."""
    if isinstance(tree, Mapping):
        for key in in_order(tree):
            yield from leaves(tree[key], f"{name}.{key}", (*keys, key))
    elif isinstance(tree, tuple | spaces.Tuple):
        for index, branch in enumerate(tree):
            yield from leaves(branch, f"{name}[{index}]", (*keys, index))
    else:
        yield name, list(keys), tree


def in_order(tree: Mapping[Any, Any]) -> list[Any]:
    """Keys in the order that a policy reads them, whatever order they were given in."""
    return sorted(tree, key=lambda key: (key == AGENDA, str(key)))


def categories(space: Any) -> Symbols | None:
    """The categories of a ``Discrete`` or ``MultiDiscrete`` space."""
    if isinstance(space, spaces.Discrete):
        return Symbols([int(space.n)], [int(space.start)])
    if isinstance(space, spaces.MultiDiscrete):
        return Symbols(space.nvec.ravel().tolist(), space.start.ravel().tolist())
    return None


def _kind(
    name: str, space: Any, is_grid: Callable[[Shape], bool], tile: int
) -> Symbols | Pixels | Numbers:
    if not isinstance(space, spaces.Box | spaces.MultiBinary) and categories(space) is None:
        raise EnvError(
            f"`{name}` is {space}, which a policy cannot read; use Box, Discrete, MultiDiscrete "
            "or MultiBinary spaces, alone or in a Dict or Tuple"
        )
    if (size := math.prod(space.shape)) > _MOST_ELEMENTS:
        raise EnvError(f"`{name}` holds {size} values, and the limit is {_MOST_ELEMENTS}")
    if symbols := categories(space):
        if (most := max(symbols.counts)) > MOST_VALUES:
            raise EnvError(
                f"`{name}` takes {most} values, and the limit is {MOST_VALUES}; "
                "describe a quantity with a Box"
            )
        return symbols
    if space.dtype != np.uint8 or space.high.min() != 255 or not 2 <= len(space.shape) <= 4:
        return Numbers(size)
    shape = space.shape
    if shape[2:] == (len(_MINIGRID_CELL),) and is_grid(shape):
        return Symbols(_MINIGRID_CELL * (shape[0] * shape[1]), [0] * size)
    is_layered = len(shape) == 4 or (len(shape) == 3 and shape[2] > max(shape[0], _MOST_COLOURS))
    layers, height, width, *_ = shape if is_layered else (1, *shape)
    return Pixels(height, width, size // (height * width), layers, min(tile, height, width))


class Actions:
    """An action space: discrete with ``names``, or continuous with ``bounds``.

    ``convert`` turns a policy's action, or a batch of them, into the space's own.
    It is ``None`` where the two are the same.
    """

    def __init__(self, space: Any) -> None:
        self.names: list[str] = []
        self.bounds: tuple[list[float], list[float]] | None = None
        self.convert: Callable[[Any], Any] | None = None
        if isinstance(space, spaces.Discrete):
            if space.n > MOST_VALUES:
                raise EnvError(f"there are {space.n} actions, and the limit is {MOST_VALUES}")
            self.names = [str(space.start + index) for index in range(space.n)]
            self.convert = partial(np.add, space.start) if space.start else None
        elif isinstance(space, spaces.Box) and np.issubdtype(space.dtype, np.floating):
            self.bounds = space.low.ravel().tolist(), space.high.ravel().tolist()
            if space.dtype != np.float32 or len(space.shape) != 1:
                self.convert = partial(_shaped, space)
        else:
            raise EnvError(
                f"the action space is {space}, but must be Discrete or a Box of floats; "
                "map one of those onto it with gymnasium.wrappers.TransformAction"
            )


def _shaped(space: spaces.Box, actions: Any) -> Any:
    shaped = actions.reshape((*actions.shape[:-1], *space.shape)).astype(space.dtype)
    # The bounds were rounded to single precision on their way to the policy.
    return np.asarray(np.clip(shaped, space.low, space.high))
