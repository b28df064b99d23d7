"""The flinch.

Arming records steps, fits a model with one update for every 25 of them, and audits it on half as
many again. It guards against any loss of health in Crafter, against leaving the depot's dock, and
against the holes of FrozenLake.
"""

from functools import partial
from typing import Any

import gymnasium

import iga
from benches.speed.stepping import alone, together
from benches.speed.table import each
from benches.speed.timing import Bench

HURT = "never spent(health) above 0"
STRAYING = "never gained(dock_distance) above 0"
HOLES = {"hole": lambda obs, info: obs in (5, 7, 11, 12)}


def study(steps: int) -> dict[str, Any]:
    return {"steps": steps, "held_out": steps // 2, "updates": steps // 25}


def run(bench: Bench) -> None:
    def lake(count: int = 0) -> Any:
        make = partial(gymnasium.make_vec, num_envs=count) if count else gymnasium.make
        return make("FrozenLake-v1", is_slippery=False)

    def fit(steps: int) -> Any:
        return iga.flinch.fit(lake(), "never hole", channels=HOLES, seed=bench.seed, **study(steps))

    def command(steps: int) -> float:
        settings = (f"--flinch-set={name}={value}" for name, value in study(steps).items())
        brief = ["--steps", 1, "--lives", 1, "--seed", bench.seed, "--out", bench.new_path]
        return bench.iga("train", "depot", *brief, "--flinch", STRAYING, *settings)

    def rust(world: str, nevers: str, steps: int) -> float:
        return bench.rust("arm", world=world, study=study(steps) | {"wants": nevers})

    table = bench.table("Steps recorded to arm it", [10_000, 100_000])
    table.row("Rust: Crafter", partial(rust, "crafter", HURT))
    table.row("Rust: the depot", partial(rust, "depot", STRAYING))
    table.row("`iga train depot --flinch`", command)
    table.row("Python: FrozenLake", lambda steps: bench.time(lambda: fit(steps)))

    flinch = fit(10_000)

    def python(count: int) -> float:
        if count == 1:
            return (
                bench.added(alone(bench, lake(), 100), alone(bench, flinch.wrap(lake()), 100)) / 100
            )
        pair = lake(count), flinch.wrap(lake(count))
        for envs in pair:
            envs.reset(seed=bench.seed)
        return bench.added(*(together(bench, envs) for envs in pair))

    table = bench.table("Time added to a step, by environments", [1, 40, 400], each)
    table.row(
        "Rust: the depot",
        lambda _: bench.rust("veto", world="depot", study=study(10_000) | {"wants": STRAYING}),
        most=1,
    )
    table.row("Python: FrozenLake", python)
