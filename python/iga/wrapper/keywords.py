"""Write ``maintain=`` and ``frontier=`` as wants text."""

import copy
import random
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from iga._core.drive import quote_sense

WALK_STEPS = 500
"""How many steps the walk takes, over all of a batch's environments."""
LEAST_WALK_STEPS = 50
"""How many it takes in each environment, however large the batch."""


def keep_lines(maintain: Mapping[str, tuple[float, float]], stds: Mapping[str, float]) -> list[str]:
    """A ``keep`` for each maintained sense."""
    if not isinstance(maintain, Mapping):
        raise TypeError(f"maintain is {maintain!r}, but must be like {{'battery': (0.3, 0.8)}}")
    lines = []
    for sense, limits in maintain.items():
        if np.shape(limits) != (2,):
            raise TypeError(f"maintain[{sense!r}] is {limits!r}, but must be (low, target)")
        scale = f" scale {stds[sense]}" if sense in stds else ""
        lines.append(f"keep {quote_sense(sense)} above {limits[0]} restore to {limits[1]}{scale}")
    return lines


def grow_lines(frontier: Sequence[str], rungs: Mapping[str, float]) -> list[str]:
    """A ``grow`` for each frontier sense, by 1 unless it has another rung."""
    if isinstance(frontier, str):
        raise TypeError(f"frontier is {frontier!r}, but must be a list, such as [{frontier!r}]")
    return [
        f"grow {quote_sense(sense)}" + (f" by {rungs[sense]}" if rungs.get(sense, 1) != 1 else "")
        for sense in frontier
    ]


def check_stds(stds: Mapping[str, float], senses: Sequence[str]) -> None:
    """Refuse a size for a sense that neither keyword names."""
    for sense in stds:
        if sense not in senses:
            raise ValueError(
                f"stds has {sense!r}, but it sizes only the senses of maintain= and frontier=, "
                f"which are {list(senses)}; in wants text, use `scale` or `by`"
            )


def rung(readings: NDArray[np.float64]) -> float:
    """1 for a sense that showed only whole numbers or never moved, else its deviation."""
    if np.all(readings == np.round(readings)) or np.all(readings == readings[0]):
        return 1
    return float(f"{readings.std():.3g}")


def action_sampler(space: Any, seed: int) -> Callable[[], Any]:
    """Seeded random actions, drawn without touching the space's own generator."""
    if hasattr(space, "sample"):
        if hasattr(space, "seed"):
            space = copy.deepcopy(space)
            space.seed(seed)
        return lambda: space.sample()
    if hasattr(space, "n"):
        dice = random.Random(seed)
        return lambda: dice.randrange(space.n)
    raise TypeError(
        "frontier= takes a random walk to size its rungs, but the environment has no action "
        "space to sample; pass sample_action=, or stds= to skip the walk"
    )
