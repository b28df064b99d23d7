from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

_Parts = tuple[bytes, list[NDArray[np.float64]]]

MOST_ACTIONS: int

def box_actions(low: Sequence[float], high: Sequence[float]) -> list[list[float]]: ...
def find(
    reset: Callable[[int], _Parts],
    step: Callable[[int], tuple[float, bool, bool, _Parts]],
    actions: Sequence[str],
    every_action: bool,
    whole_state: bool,
    steps: int,
    seed: int,
) -> tuple[str, str]: ...
