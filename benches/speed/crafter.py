"""Crafter.

Steps a second under random actions. Ours include resets and full infos. Craftax runs its Classic
rules, compiled and batched, and is spared the making of new worlds.
"""

from functools import partial
from typing import Any

from benches.speed.stepping import alone, from_python, from_rust
from benches.speed.table import rate
from benches.speed.timing import Bench

SYMBOLS, PIXELS = "iga/Crafter-v0", "iga/CrafterPixels-v0"
POOL = 1024
WARM_UP = 400
# Deaths come in waves at first, so each burst must span many steps.
PATIENCE = 0.45


def package(bench: Bench, _count: int) -> float:
    import crafter

    advance = alone(bench, crafter.Env(seed=bench.seed), 500)
    return bench.time(advance) / 500


def craftax(bench: Bench, kind: str, count: int) -> float:
    import jax
    from craftax.craftax_env import make_craftax_env_from_name

    env = make_craftax_env_from_name(f"Craftax-Classic-{kind}-v1", auto_reset=False)
    key = jax.random.PRNGKey(bench.seed)
    _, state = jax.jit(jax.vmap(env.reset))(jax.random.split(key, count))

    @jax.jit
    def step(key: Any, state: Any) -> Any:
        key, for_actions, for_worlds = jax.random.split(key, 3)
        actions = jax.random.randint(for_actions, (count,), 0, env.num_actions)
        seen, state, *_ = jax.vmap(env.step)(jax.random.split(for_worlds, count), state, actions)
        return key, state, seen

    def advance() -> None:
        nonlocal key, state
        key, state, _ = jax.block_until_ready(step(key, state))

    # The second call compiles too, since a step's state differs in type from a reset's.
    advance()
    advance()
    return bench.time(advance, PATIENCE)


def run(bench: Bench) -> None:
    timing = {"warm_up": WARM_UP, "patience": PATIENCE}
    rust = partial(from_rust, bench, "crafter", **timing)
    python = partial(from_python, bench, SYMBOLS, **timing)
    table = bench.table("Worlds, as symbols", [1, 16, 400, 1024, 4096], rate)
    table.row("Rust, a new map each life", rust)
    table.row("Rust, on one thread", partial(rust, threads=1))
    table.row("Python, a new map each life", python)
    table.row("Python, a pool of maps", partial(python, pool=POOL))
    table.peer(
        "`craftax`, no resets",
        partial(craftax, bench, "Symbolic"),
        "Python, a new map each life",
        400,
        400,
    )

    timing = {"warm_up": WARM_UP // 2, "patience": PATIENCE}
    python = partial(from_python, bench, PIXELS, **timing)
    table = bench.table("Worlds, as pixels", [1, 256, 2560], rate)
    table.row("Rust, a new map each life", partial(from_rust, bench, "crafter-pixels", **timing))
    ours = "Python, a new map each life"
    table.row(ours, python)
    table.row("Python, a pool of maps", partial(python, pool=POOL), most=256)
    table.peer("`craftax`, no resets", partial(craftax, bench, "Pixels"), ours, 256, 256)
    table.peer("`crafter`, with numba", partial(package, bench), ours, most=1)
