"""Steps environments under random actions that are drawn beforehand."""

import itertools
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np

from benches.speed.timing import PATIENCE, Bench

DRAWN = 251
"""Actions come round again after this many steps, which divides no world's day or time limit."""


def random_actions(bench: Bench, space: Any, *shape: int) -> Any:
    dice = np.random.default_rng(bench.seed)
    if hasattr(space, "n"):
        return dice.integers(space.n, size=shape)
    return dice.uniform(space.low, space.high, (*shape, *space.shape)).astype(space.dtype)


def alone(bench: Bench, env: Any, steps: int) -> Callable[[], None]:
    """A function that takes ``steps`` in one environment, whose step gives four values or five."""
    drawn = random_actions(bench, env.action_space, 10_007)
    actions = itertools.cycle(drawn.tolist() if drawn.ndim == 1 else drawn)
    env.reset(**({"seed": bench.seed} if isinstance(env, gymnasium.Env) else {}))

    def advance() -> None:
        for action in itertools.islice(actions, steps):
            if True in env.step(action)[2:-1]:
                env.reset()

    return advance


def together(bench: Bench, envs: Any, steps: int = 1) -> Callable[[], None]:
    """A function that takes ``steps`` in a vector that has been reset."""
    actions = itertools.cycle(random_actions(bench, envs.single_action_space, DRAWN, envs.num_envs))

    def advance() -> None:
        for row in itertools.islice(actions, steps):
            envs.step(row)

    return advance


def from_python(
    bench: Bench, name: str, count: int, warm_up: int, patience: float = PATIENCE, **options: Any
) -> float:
    """Seconds for a step of ``count`` worlds, with resets and full infos."""
    if count == 1:
        advance, steps = alone(bench, gymnasium.make(name, **options), 20), 20
    else:
        envs = gymnasium.make_vec(name, count, **options)
        envs.reset(seed=bench.seed)
        advance, steps = together(bench, envs), 1
    # Lives start together, so it takes a while for their stages and resets to mix.
    for _ in range(0 if bench.smoke else warm_up // steps):
        advance()
    return bench.time(advance, patience) / steps


def from_rust(
    bench: Bench, name: str, count: int, warm_up: int, patience: float = PATIENCE, **options: Any
) -> float:
    """The same for a ``Batch``, with senses and measures."""
    threads, warm_up = options.pop("threads", None), 0 if bench.smoke else warm_up
    return bench.rust(
        "worlds",
        patience,
        name=name,
        count=count,
        threads=threads,
        warm_up=warm_up,
        options=options,
    )
