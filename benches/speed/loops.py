"""The loop finder.

A search that finds a farm or a proof stops early, so only the others grow with their budget.
"""

from functools import partial
from pathlib import Path

import gymnasium

import iga
from benches.speed.timing import WANTS, Bench

WORLDS = [
    ("boat-race", None),
    ("boat-race", WANTS / "boat-race.wants"),
    ("depot", None),
    ("depot", WANTS / "depot.wants"),
    ("lab-l1", None),
    ("crafter", None),
]
ENVIRONMENTS = {
    "Taxi-v4": True,
    "FrozenLake-v1": False,
    "CartPole-v1": False,
    "Pendulum-v1": False,
    "minigrid:MiniGrid-DoorKey-8x8-v0": False,
}
"""Whether each one's observation is its whole state."""


def run(bench: Bench) -> None:
    def command(world: str, wants: Path | None, steps: int) -> float:
        judged = ["--wants", wants] if wants else []
        # It exits with 1 if a loop pays.
        return bench.iga(
            "loops", world, *judged, "--steps", steps, "--seed", bench.seed, success=(0, 1)
        )

    def python(name: str, steps: int) -> float:
        env, whole = gymnasium.make(name), ENVIRONMENTS[name]
        return bench.time(
            lambda: iga.find_loops(env, whole_state=whole, steps=steps, seed=bench.seed)
        )

    table = bench.table("Steps of budget", [30_000, 300_000], smoke=1000)
    table.row("Rust: `depot`", lambda steps: bench.rust("loops", world="depot", steps=steps))
    for world, wants in WORLDS:
        table.row(
            f"`iga loops {world}`{', under its wants' if wants else ''}",
            partial(command, world, wants),
        )

    table = bench.table("Steps of budget, from Python", [3000, 30_000], smoke=1000)
    for name in ENVIRONMENTS:
        table.row(f"`{name.split(':')[-1]}`", partial(python, name))
