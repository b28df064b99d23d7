"""Steps a second under random actions: the Lab's L1 beside three DoorKey-8x8s.

Run ``python benches/lab_speed.py``, with ``minigrid``, ``envpool`` and ``xminigrid`` installed. A
peer that is missing is named and skipped. Words on the command line pick rows. Most of the time
goes to JAX's compiler, and setting ``JAX_COMPILATION_CACHE_DIR`` spares later runs that.

Like is set beside like. Everyone shows the turned 7x7 view, times out after 64 steps and resets
by itself; the Lab's full view is listed too. Actions are drawn beforehand. Each figure is the
best of several bursts, and a peer's is also the best of its settings:

- EnvPool runs on one thread and on every core, in step and asynchronously.
- XLand-MiniGrid runs on one device and on one a core. It is called once a step from Python, as
  the others are, and also left alone in a compiled loop, which only a learner in JAX can use.
  Its batches pay for a reset at every step, so a last row spares it all resets, as a bound.

The Lab draws layouts from floor plans that it checks once, so they are all made before timing.
"""

import math
import os
import sys
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import gymnasium
import numpy as np

import iga

CORES = os.cpu_count() or 1
os.environ["JAX_PLATFORMS"] = "cpu"
os.environ["JAX_NUM_CPU_DEVICES"] = str(CORES)

LAB, DOOR_KEY = "iga/Lab-L1-v0", "MiniGrid-DoorKey-8x8"
BATCHES = (1, 16, 2048, 16_384)
LIMIT = 64
BURSTS, SECONDS = 3, 0.15

Advance = Callable[[], object]
"""Takes ``LIMIT`` steps in each world."""


def rate(advance: Advance, worlds: int) -> float:
    advance()
    best = 0.0
    for _ in range(BURSTS):
        calls, began = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - began) < SECONDS or not calls:
            advance()
            calls += 1
        best = max(best, calls * LIMIT * worlds / elapsed)
    return best


def random_actions(choices: int, *shape: int, dtype: Any = np.int64) -> Any:
    return np.random.default_rng(0).integers(choices, size=(LIMIT, *shape), dtype=dtype)


def alone(env: Any) -> Advance:
    env.reset(seed=0)
    actions = random_actions(env.action_space.n).tolist()

    def advance() -> None:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()

    return advance


def together(envs: Any, actions: Any) -> Advance:
    def advance() -> None:
        for row in actions:
            envs.step(row)

    return advance


@cache
def make_floor_plans() -> None:
    envs = gymnasium.make_vec(LAB, 4096, mission=False)
    for _ in range(16):
        envs.reset()


def lab(view: str, worlds: int) -> Iterator[Advance]:
    make_floor_plans()
    if worlds == 1:
        yield alone(gymnasium.make(LAB, view=view))
    else:
        envs = gymnasium.make_vec(LAB, worlds, view=view)
        envs.reset(seed=0)
        yield together(envs, random_actions(9, worlds))


def minigrid(worlds: int) -> Iterator[Advance]:
    # A batch of these is a Python loop over them, and no faster.
    if worlds == 1:
        yield alone(gymnasium.make(f"minigrid:{DOOR_KEY}-v0", max_steps=LIMIT))


def envpool(worlds: int) -> Iterator[Advance]:
    from envpool import make_gymnasium

    make = partial(make_gymnasium, f"{DOOR_KEY}-v0", max_episode_steps=LIMIT, batch_size=worlds)
    actions = random_actions(7, worlds, dtype=np.int32)
    for threads in {1, min(CORES, worlds)}:
        envs = make(num_envs=worlds, num_threads=threads)
        envs.reset()
        yield together(envs, actions)

    # One half steps while Python handles the other.
    halves = make(num_envs=2 * worlds, num_threads=CORES)
    halves.async_reset()

    def advance() -> None:
        for row in actions:
            halves.send(row, halves.recv()[-1]["env_id"])

    yield advance


def xland(worlds: int, compiled_loop: bool = True, resets: bool = True) -> Iterator[Advance]:
    if resets or worlds == BATCHES[-1]:
        for devices in {1, math.gcd(CORES, worlds)}:
            yield xland_on(devices, worlds, compiled_loop, resets)


def xland_on(devices: int, worlds: int, compiled_loop: bool, resets: bool) -> Advance:
    import jax
    import xminigrid
    from xminigrid.wrappers import GymAutoResetWrapper

    env, params = xminigrid.make(DOOR_KEY, max_steps=LIMIT)
    if resets:
        env = GymAutoResetWrapper(env)
    reset, step = partial(env.reset, params), partial(env.step, params)
    # Under vmap every world pays for a reset at every step, so a lone world goes without it.
    shape: tuple[int, ...] = ()
    if worlds > 1:
        reset, step, shape = jax.vmap(reset), jax.vmap(step), (worlds // devices,)
    compiled: Any = jax.jit
    if devices > 1:
        compiled, shape = jax.pmap, (devices, *shape)

    def loop(state: Any, actions: Any) -> Any:
        def once(state: Any, row: Any) -> Any:
            state = step(state, row)
            return state, state.observation

        return jax.lax.scan(once, state, actions)

    keys = jax.random.split(jax.random.PRNGKey(0), worlds).reshape(*shape, -1)
    state = compiled(reset)(keys)
    actions = random_actions(env.num_actions(params), *shape, dtype=np.int32)
    if compiled_loop:
        run, actions = compiled(loop), np.swapaxes(actions, 0, 1) if devices > 1 else actions
    else:
        run = compiled(step)

    def advance() -> None:
        nonlocal state
        if compiled_loop:
            state, _ = run(state, actions)
        else:
            for row in actions:
                state = run(state, row)
        jax.block_until_ready(state)

    return advance


ROWS: dict[str, Callable[[int], Iterator[Advance]]] = {
    "iga, 7x7 view": partial(lab, "ego7"),
    "iga, full view": partial(lab, "full"),
    "minigrid": minigrid,
    "envpool": envpool,
    "xminigrid, from Python": partial(xland, compiled_loop=False),
    "xminigrid, compiled loop": xland,
    "xminigrid, loop, no resets": partial(xland, resets=False),
}


def main() -> None:
    """Print each row whose label contains any word given on the command line."""
    print(f"iga {iga.__version__} on {CORES} cores; steps a second")
    print(f"{'worlds':<28}" + "".join(f"{worlds:>12,}" for worlds in BATCHES))
    best: dict[str, float] = {}
    for label, settings in ROWS.items():
        if sys.argv[1:] and not any(word in label for word in sys.argv[1:]):
            continue
        try:
            rates = [max((rate(it, n) for it in settings(n)), default=0) for n in BATCHES]
        except ModuleNotFoundError as error:
            print(f"{label:<28}skipped: {error}")
            continue
        best[label] = max(rates)
        cells = (f"{each:>12,.0f}" if each else f"{'':>12}" for each in rates)
        print(f"{label:<28}{''.join(cells)}", flush=True)
    if ours := best.get("iga, 7x7 view"):
        for label, theirs in best.items():
            if not label.startswith("iga"):
                print(f"best against best, 7x7 view: {ours / theirs:,.1f} times {label}")


if __name__ == "__main__":
    main()
