"""The Lab.

Steps a second under random actions, on our L1 and on the peers' DoorKey-8x8. All time out after
64 steps and reset by themselves, and the peers show the 7×7 view. Each of a peer's figures is at
its best settings: EnvPool on one thread or all, in step or not, and XLand-MiniGrid on one device
or one a core. Only a learner in JAX can use the compiled loop.
"""

import math
import os
from functools import partial
from typing import Any

import gymnasium
import numpy as np

from benches.speed.stepping import alone, from_python, from_rust
from benches.speed.table import rate
from benches.speed.timing import Bench

CORES = os.cpu_count() or 1
LAB, DOOR_KEY = "iga/Lab-L1-v0", "MiniGrid-DoorKey-8x8"
SIZES = (1, 16, 2048, 20_480)
LIMIT = 64


def random_actions(bench: Bench, choices: int, *shape: int) -> Any:
    return np.random.default_rng(bench.seed).integers(choices, size=(LIMIT, *shape), dtype=np.int32)


def minigrid(bench: Bench, _count: int) -> float:
    env = gymnasium.make(f"minigrid:{DOOR_KEY}-v0", max_steps=LIMIT)
    return bench.time(alone(bench, env, LIMIT)) / LIMIT


def envpool(bench: Bench, count: int) -> float:
    from envpool import make_gymnasium

    make = partial(make_gymnasium, f"{DOOR_KEY}-v0", max_episode_steps=LIMIT, batch_size=count)
    actions, times = random_actions(bench, 7, count), []
    for threads in {1, min(CORES, count)}:
        envs = make(num_envs=count, num_threads=threads)
        envs.reset()
        times.append(bench.time(lambda envs=envs: [envs.step(row) and None for row in actions]))
    # One half steps while Python handles the other.
    halves = make(num_envs=2 * count, num_threads=CORES)
    halves.async_reset()
    times.append(
        bench.time(lambda: [halves.send(row, halves.recv()[-1]["env_id"]) for row in actions])
    )
    return min(times) / LIMIT


def xland(bench: Bench, count: int, looped: bool = True, resets: bool = True) -> float:
    return min(xland_on(bench, it, count, looped, resets) for it in {1, math.gcd(CORES, count)})


def xland_on(bench: Bench, devices: int, count: int, looped: bool, resets: bool) -> float:
    import jax
    import xminigrid
    from xminigrid.wrappers import GymAutoResetWrapper

    env, params = xminigrid.make(DOOR_KEY, max_steps=LIMIT)
    if resets:
        env = GymAutoResetWrapper(env)
    reset, step = partial(env.reset, params), partial(env.step, params)
    reset, step, shape = jax.vmap(reset), jax.vmap(step), (count // devices,)
    compiled: Any = jax.jit
    if devices > 1:
        compiled, shape = jax.pmap, (devices, *shape)

    def once(state: Any, row: Any) -> Any:
        state = step(state, row)
        return state, state.observation

    keys = jax.random.split(jax.random.PRNGKey(bench.seed), count).reshape(*shape, -1)
    state = compiled(reset)(keys)
    actions = random_actions(bench, env.num_actions(params), *shape)
    if looped and devices > 1:
        actions = np.swapaxes(actions, 0, 1)
    call = compiled(partial(jax.lax.scan, once) if looped else step)

    def advance() -> None:
        nonlocal state
        if looped:
            state, _ = call(state, actions)
        else:
            for row in actions:
                state = call(state, row)
        jax.block_until_ready(state)

    advance()
    return bench.time(advance) / LIMIT


def run(bench: Bench) -> None:
    # Layouts are drawn from floor plans that are checked once, so those are made before timing.
    planner = gymnasium.make_vec(LAB, 4096, mission=False)
    for _ in range(0 if bench.smoke else 16):
        planner.reset()

    table, ours = bench.table("Worlds", SIZES, rate), "Python, 7×7 view"
    # A new process makes its own plans, as lives begin.
    table.row(
        "Rust, 7×7 view",
        lambda count: from_rust(bench, "lab-l1", count, LIMIT * (1 + 30_000 // count), view="ego7"),
    )
    table.row(ours, partial(from_python, bench, LAB, warm_up=LIMIT, patience=0.3, view="ego7"))
    table.row("Python, full view", partial(from_python, bench, LAB, warm_up=LIMIT))
    table.row(
        "Python, pictures", partial(from_python, bench, LAB, warm_up=LIMIT, view="rgb"), most=2048
    )
    table.peer("`minigrid`", partial(minigrid, bench), ours, most=1)
    # Compiling is slow, so the peers run only up to the size at which they are fastest.
    table.peer("EnvPool", partial(envpool, bench), ours, most=2048)
    table.peer(
        "XLand-MiniGrid, called each step", partial(xland, bench, looped=False), ours, 2048, 2048
    )
    table.peer("XLand-MiniGrid, in a compiled loop", partial(xland, bench), ours, 2048, 2048)
    table.peer(
        "The same with no resets, as a bound", partial(xland, bench, resets=False), ours, SIZES[-1]
    )
