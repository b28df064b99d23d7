"""The Lab's observations, as dicts with MiniGrid's keys and codes."""

import math
from typing import Any, Literal

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

View = Literal["full", "ego7", "rgb", "notebook"]

MISSION = "get to the green goal square"
_HIGHEST_CODES = (10, 5, 2)
_TILE = 8
_NOTEBOOK_SIDE, _HIGHEST_NOTEBOOK_CODE = 11, 12


class LabObservations:
    """Names the parts of the bytes that the Lab writes. The arrays share those bytes.

    Args:
        side: Squares along each side of the board, wall included.
        view: ``"full"``, ``"ego7"``, ``"rgb"`` or ``"notebook"``.
        mission: Whether to add the constant ``mission``.

    Attributes:
        space: The space of one observation.
    """

    def __init__(self, side: int, view: View = "full", mission: bool = True) -> None:
        shapes: dict[str, tuple[int, ...]] = {"image": (7, 7, 3)}
        highest: int | tuple[int, ...] = _HIGHEST_CODES
        if view == "full":
            shapes = {"image": (side, side, 3), "under": (side, side, 3), "hand": (3,)}
        elif view == "rgb":
            shapes = {"image": ((side + 1) * _TILE, side * _TILE, 3)}
            highest = 255
        elif view == "notebook":
            shapes = {"image": (_NOTEBOOK_SIDE, _NOTEBOOK_SIDE), "faced": (1,), "hand": (1,)}
            highest = _HIGHEST_NOTEBOOK_CODE
        self._has_direction, self._has_mission = view != "rgb", mission
        self._missions: tuple[str, ...] = ()
        self._arrays: list[tuple[str, slice, tuple[int, ...]]] = []
        parts: dict[str, spaces.Space[Any]] = {}
        end = 0
        for name, shape in shapes.items():
            start, end = end, end + math.prod(shape)
            self._arrays.append((name, slice(start, end), shape))
            # Learners take bytes that run to 255 for a photograph, and shrink or convolve them.
            high = np.full(shape, highest, np.uint8)
            parts[name] = spaces.Box(0, high, shape, np.uint8)
        if self._has_direction:
            parts["direction"] = spaces.Discrete(4)
        if mission:
            letters = "".join(sorted(set(MISSION)))
            parts["mission"] = spaces.Text(len(MISSION), min_length=len(MISSION), charset=letters)
        self.space = spaces.Dict(parts)

    def __call__(self, row: NDArray[np.uint8]) -> dict[str, Any]:
        """The observation in one row of bytes."""
        observation: dict[str, Any] = {}
        for name, span, shape in self._arrays:
            observation[name] = row[span].reshape(shape)
        if self._has_direction:
            observation["direction"] = row.item(-1)
        if self._has_mission:
            observation["mission"] = MISSION
        return observation

    def batch(self, rows: NDArray[np.uint8]) -> dict[str, Any]:
        """The observations in many rows, stacked as Gymnasium's vectors stack them."""
        observation: dict[str, Any] = {}
        for name, span, shape in self._arrays:
            observation[name] = rows[:, span].reshape(-1, *shape)
        if self._has_direction:
            observation["direction"] = rows[:, -1].astype(np.int64)
        if self._has_mission:
            if len(self._missions) != len(rows):
                self._missions = (MISSION,) * len(rows)
            observation["mission"] = self._missions
        return observation

    def batch_space(self, count: int) -> spaces.Dict:
        """The space of ``count`` stacked observations."""
        # Gymnasium would copy the text's space for each row, which takes seconds in a large batch.
        return spaces.Dict(
            {
                name: spaces.Tuple([part] * count)
                if name == "mission"
                else batch_space(part, count)
                for name, part in self.space.items()
            }
        )
