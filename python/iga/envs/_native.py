"""Translate between a native batch's flat arrays and Gymnasium's spaces and infos."""

import json
import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from iga._core.worlds import Batch, Labs

RENDERING: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 10}


class Views(NamedTuple):
    """What the worlds show, a row for each."""

    symbols: NDArray[np.uint8]
    numbers: NDArray[np.float32]
    pixels: NDArray[np.uint8]
    senses: NDArray[np.float64]
    measures: NDArray[np.float64]


class InfoTree:
    """Puts values at their dotted paths in nested dicts.

    A name that is also a group, such as ``achievements``, becomes ``achievements_total``.
    """

    def __init__(self, paths: Iterable[tuple[str, int]]) -> None:
        leaves: dict[str, int] = {}
        groups: dict[str, list[tuple[str, int]]] = {}
        for path, index in paths:
            head, dot, rest = path.partition(".")
            if dot:
                groups.setdefault(head, []).append((rest, index))
            else:
                leaves[head] = index
        self._leaves = [(f"{key}_total" if key in groups else key, i) for key, i in leaves.items()]
        self._groups = {key: InfoTree(members) for key, members in groups.items()}
        self._masks = [f"_{key}" for key in (*dict(self._leaves), *groups)]

    def fill(self, values: Sequence[Any], mask: NDArray[np.bool_] | None = None) -> dict[str, Any]:
        """Build an info. With ``mask``, each key gets the ``_key`` that vector infos have."""
        info = {key: values[index] for key, index in self._leaves}
        for key, group in self._groups.items():
            info[key] = group.fill(values, mask)
        if mask is not None:
            info.update(dict.fromkeys(self._masks, mask))
        return info


class Native:
    """A native batch, with the spaces and names of one of its worlds."""

    _BATCH: type[Batch | Labs] = Batch

    def __init__(
        self,
        world: str,
        count: int,
        options: Mapping[str, Any],
        autoreset: AutoresetMode,
        threads: int | None,
    ) -> None:
        text = json.dumps(options, default=operator.index)
        self.batch = self._BATCH(world, count, text, autoreset.value, threads)
        self.count = count
        spec = json.loads(self.batch.spec())
        self.senses: list[str] = spec["senses"]
        self.measures: list[str] = spec["measures"]
        self.info = InfoTree((name, i) for i, name in enumerate(self.senses + self.measures))

        layout, image = spec["layout"], spec["layout"]["image"]
        self._tile = image["tile"] if image else None
        picture = (image["height"], image["width"], image["channels"]) if image else (0,)
        self._shapes = [
            (count, len(layout["symbols"])),
            (count, layout["numbers"]),
            (count, *picture),
        ]
        parts: dict[str, spaces.Space[Any]] = {}
        if sizes := layout["symbols"]:
            symbols = spaces.MultiDiscrete(sizes, np.uint8 if max(sizes) < 256 else np.int16)
            # Learners add these counts up to size a one-hot input, which overflows a byte.
            symbols.nvec = np.array(sizes)
            parts["symbols"] = symbols
        if layout["numbers"]:
            parts["numbers"] = spaces.Box(-np.inf, np.inf, (layout["numbers"],), np.float32)
        if image:
            parts["pixels"] = spaces.Box(0, 255, picture, np.uint8)
        self._parts = list(parts)
        self.observation_space = parts[self._parts[0]] if len(parts) == 1 else spaces.Dict(parts)

        self.action_names: list[str] = spec["actions"].get("Discrete", [])
        self.action_space: spaces.Space[Any]
        if bounds := spec["actions"].get("Continuous"):
            self.action_space = spaces.Box(*np.array([bounds["low"], bounds["high"]], np.float32))
        else:
            self.action_space = spaces.Discrete(len(self.action_names))

    def metadata(self, termination: str) -> dict[str, Any]:
        """What the drive wrapper and Gymnasium read about the world."""
        names = {"senses": self.senses, "measures": self.measures, "actions": self.action_names}
        metadata = {**RENDERING, **names, "termination": termination, "tile": self._tile}
        if isinstance(self.batch, Batch) and (fields := self.batch.legend()):
            metadata["legend"] = {name: (places, values) for name, places, values in fields}
        return metadata

    def batch_space(self) -> spaces.Space[Any]:
        """The space of all the worlds' observations together."""
        return batch_space(self.observation_space, self.count)

    def new_views(self) -> Views:
        """Fresh arrays, because callers keep old observations and infos."""
        symbols, numbers, pixels = self._shapes
        return Views(
            np.empty(symbols, np.uint8),
            np.empty(numbers, np.float32),
            np.empty(pixels, np.uint8),
            np.empty((self.count, len(self.senses))),
            np.empty((self.count, len(self.measures))),
        )

    def observation(self, views: Views, rows: int | slice) -> Any:
        """The observation of one row, or of several."""
        if len(self._parts) == 1:
            return getattr(views, self._parts[0])[rows]
        return {part: getattr(views, part)[rows] for part in self._parts}

    def actions(self, given: Any, leading: tuple[int, ...]) -> NDArray[Any]:
        """Actions as the batch takes them, refusing any of the wrong kind or shape."""
        array = np.asarray(given)
        if self.action_names and array.dtype.kind not in "iu":
            last = len(self.action_names) - 1
            raise TypeError(f"an action is a whole number from 0 to {last}, but got {given!r}")
        shape = leading + (self.action_space.shape or ())
        if array.shape != shape:
            raise ValueError(f"expected actions of shape {shape}, not {array.shape}")
        return np.ascontiguousarray(array, np.int64 if self.action_names else np.float32)


def checked_render_mode(mode: str | None) -> str | None:
    """Return ``mode`` if our worlds offer it."""
    if mode not in (None, "rgb_array"):
        raise ValueError(f"there is no render mode {mode!r}; use 'rgb_array' or None")
    return mode


def life_seed(seed: int | None, generator: np.random.Generator, seeded: bool) -> int | None:
    """The native seed for a reset. ``None`` goes on to the next life of the last seed."""
    if seed is None:
        return None if seeded else int(generator.integers(2**63))
    if operator.index(seed) < 0:
        raise ValueError(f"a seed must be 0 or more, not {seed}")
    return int(seed) % 2**64
