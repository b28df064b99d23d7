"""Keep a Gymnasium vector from rounding its environments' infos.

A vector stores each key in the type that its first environment gave, so an
integer 0 there would turn another's 0.5 into 0 before the drive could read it.
"""

from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv

_NUMBERS = (int, float, np.number, np.ndarray)
_NARROW = np.typecodes["AllInteger"] + "?ef"


class _WideningStacker:
    """Stands in for a vector's own ``_add_info``, and widens an array before it would round."""

    def __init__(self, vector: VectorEnv) -> None:
        self._vector = vector

    def __call__(self, stacked: dict[str, Any], info: dict[str, Any], index: int) -> Any:
        for key, value in info.items():
            array = stacked.get(key)
            if type(array) is not np.ndarray or array.dtype.char not in _NARROW:
                continue
            if isinstance(value, _NUMBERS) and array.dtype != type(value):
                wide = np.promote_types(array.dtype, np.asarray(value).dtype)
                stacked[key] = array.astype(wide, copy=False)
        return type(self._vector)._add_info(self._vector, stacked, info, index)


def stack_without_rounding(env: Any) -> None:
    """Make the vector beneath ``env`` store each info key in a type that holds every value."""
    vector = env.unwrapped
    if hasattr(type(vector), "_add_info"):
        vector._add_info = _WideningStacker(vector)
