"""Steps a second under random actions: our Crafter beside ``crafter`` and ``craftax``.

Run ``python benches/crafter_speed.py``. A peer that is not installed is named and skipped.
Our figures go through ``gymnasium.make_vec`` and include resets and full infos. Craftax runs
its Classic rules, compiled and batched, and is spared the making of new worlds.
"""

import os
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium
import numpy as np

import iga

os.environ["JAX_PLATFORMS"] = "cpu"

SECONDS = 2.0
ACTIONS = 17
POOL = 1024


def rate(advance: Callable[[], int], warm_up: int = 1) -> float:
    """Steps a second, where ``advance`` takes some steps and says how many."""
    for _ in range(warm_up):
        advance()
    steps, began = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - began) < SECONDS:
        steps += advance()
    return steps / elapsed


def ours(name: str, worlds: int, **options: Any) -> float:
    envs = gymnasium.make_vec(name, worlds, autoreset_mode="NextStep", **options)
    envs.reset(seed=0)
    random = np.random.default_rng(0)

    def advance() -> int:
        for actions in random.integers(ACTIONS, size=(20, worlds)):
            envs.step(actions)
        return 20 * worlds

    # Lives start together, so it takes a while for days, nights and resets to mix.
    return rate(advance, warm_up=40)


def single(env: Any) -> float:
    """Either kind of single environment: Gymnasium's, or the package's with four values."""
    env.reset()
    random = np.random.default_rng(0)

    def advance() -> int:
        for action in random.integers(ACTIONS, size=100).tolist():
            if any(env.step(action)[2:-1]):
                env.reset()
        return 100

    return rate(advance)


def package() -> float:
    import crafter

    return single(crafter.Env(seed=0))


def craftax(kind: str, worlds: int) -> float:
    import jax
    from craftax.craftax_env import make_craftax_env_from_name

    env = make_craftax_env_from_name(f"Craftax-Classic-{kind}-v1", auto_reset=False)
    key = jax.random.PRNGKey(0)
    _, state = jax.jit(jax.vmap(env.reset))(jax.random.split(key, worlds))

    @jax.jit
    def step(key: Any, state: Any) -> Any:
        key, for_actions, for_worlds = jax.random.split(key, 3)
        actions = jax.random.randint(for_actions, (worlds,), 0, ACTIONS)
        observations, state, *_ = jax.vmap(env.step)(
            jax.random.split(for_worlds, worlds), state, actions
        )
        return key, state, observations

    def advance() -> int:
        nonlocal key, state
        key, state, _ = jax.block_until_ready(step(key, state))
        return worlds

    return rate(advance, warm_up=3)


SYMBOLS, PIXELS = "iga/Crafter-v0", "iga/CrafterPixels-v0"
ROWS: dict[str, Callable[[], float]] = {
    "iga, symbols, a new world each life, 1,024 worlds": partial(ours, SYMBOLS, 1024),
    "iga, symbols, pool, 1,024 worlds": partial(ours, SYMBOLS, 1024, pool=POOL),
    "iga, symbols, pool, 1,024 worlds, one thread": partial(
        ours, SYMBOLS, 1024, pool=POOL, threads=1
    ),
    "iga, pixels, a new world each life, 256 worlds": partial(ours, PIXELS, 256),
    "iga, pixels, pool, 256 worlds": partial(ours, PIXELS, 256, pool=POOL),
    "iga, pixels, one environment": lambda: single(gymnasium.make(PIXELS)),
    "crafter, pixels, one environment": package,
    "craftax, symbols, no resets, 256 worlds": partial(craftax, "Symbolic", 256),
    "craftax, pixels, no resets, 256 worlds": partial(craftax, "Pixels", 256),
}


def main() -> None:
    """Print each row whose label contains all the words given on the command line."""
    print(f"iga {iga.__version__} on {os.cpu_count()} cores; steps a second")
    for label, measure in ROWS.items():
        if all(word in label for word in sys.argv[1:]):
            try:
                figure = f"{measure():,.0f}"
            except ModuleNotFoundError as error:
                figure = f"skipped: {error.name} is not installed"
            print(f"{label:<52}{figure:>12}", flush=True)


if __name__ == "__main__":
    main()
