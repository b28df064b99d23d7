"""The other worlds.

Steps a second under random actions, on every core, with resets, senses and measures. These runs
are short, so the Lab's higher levels are still checking the floor plans that later lives reuse.
"""

from functools import partial

import gymnasium

from benches.speed.stepping import alone, from_python, from_rust
from benches.speed.table import rate
from benches.speed.timing import Bench

SIZES = (1, 400, 4096)
WARM_UP = 20
PATIENCE = 0.06


def native_ids() -> dict[str, str]:
    """Each native world's Gymnasium id, but for those that have tables of their own."""
    specs = gymnasium.registry.items()
    named = {spec.kwargs.get("world"): name for name, spec in specs if spec.namespace == "iga"}
    ids = {world: name for world, name in named.items() if world and "crafter" not in world}
    return ids | {f"lab-l{level}": f"iga/Lab-L{level}-v0" for level in (0, 2, 3, 4)}


def run(bench: Bench) -> None:
    table = bench.table("Worlds at once", SIZES, rate)
    for world, name in native_ids().items():
        table.row(
            f"`{world}`, Rust",
            lambda count, it=world: from_rust(bench, it, count, WARM_UP, PATIENCE),
        )
        table.row(
            f"`{world}`, Python",
            lambda count, it=name: from_python(bench, it, count, WARM_UP, PATIENCE),
        )

    def ant(name: str, _count: int) -> float:
        return bench.time(alone(bench, gymnasium.make(name), 50)) / 50

    table = bench.table("Robots", [1], rate)
    table.row("`iga/BatteryAnt-v0`", partial(ant, "iga/BatteryAnt-v0"))
    table.peer(
        "Gymnasium's `Ant-v5`, on the same MuJoCo", partial(ant, "Ant-v5"), "`iga/BatteryAnt-v0`"
    )
