"""Proposing wants.

Discovery records a Crafter agent that has had 200k steps of training. The demonstrations are
lives of 200 steps, in which four senses switch on in turn and the others are noise.
Rust and the command read them from a CSV file, and Python has them as arrays.
"""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import iga
from benches.speed import logs
from benches.speed.timing import BUILT, Bench

LIFE = 200


def discovery(bench: Bench) -> None:
    run, trained = bench.new_path(), 4096 if bench.smoke else 200_000
    bench.run(
        BUILT / "iga",
        "train",
        "crafter",
        "--steps",
        trained,
        "--lives",
        1,
        "--seed",
        bench.seed,
        "--out",
        run,
    )

    def out() -> Path:
        return bench.new_path().with_suffix(".wants")

    table = bench.table("Steps recorded", [50_000, 500_000], smoke=5000)
    table.row("Rust", lambda steps: bench.rust("discover", run=run, steps=steps))
    table.row(
        "Python: `iga.discover`",
        lambda steps: bench.time(lambda: iga.discover(run, out(), steps=steps)),
    )
    table.row(
        "`iga discover`", lambda steps: bench.iga("discover", run, "--steps", steps, "--out", out)
    )


def demonstrations(bench: Bench) -> None:
    @cache
    def log(lives: int, count: int) -> dict[str, Any]:
        dice, clock = np.random.default_rng(bench.seed), np.arange(LIFE)
        readings = dice.integers(10, size=(count, lives, LIFE))
        usual = np.array([40, 80, 120, 160])[:, None, None]
        readings[: len(usual)] = clock > usual + dice.integers(-15, 15, (len(usual), lives, 1))
        columns = dict(zip(logs.senses(count), readings.reshape(count, -1), strict=True))
        return columns | {"truncated": np.tile(clock == LIFE - 1, lives)}

    @cache
    def csv(lives: int, count: int) -> Path:
        path, columns = bench.new_path().with_suffix(".csv"), log(lives, count)
        rows = np.column_stack([*columns.values()])
        np.savetxt(path, rows, "%g", ",", header=",".join(columns), comments="")
        return path

    table = bench.table("Lives shown, with 10 senses", [3, 100, 1000])
    table.row("Rust", lambda lives: bench.rust("propose", log=csv(lives, 10)))
    table.row(
        "Python: `iga.propose`", lambda lives: bench.time(lambda: iga.propose(log(lives, 10)))
    )
    table.row("`iga propose`", lambda lives: bench.iga("propose", csv(lives, 10)))
    table = bench.table("Senses, in 10 lives", [10, 100, 1000])
    table.row("Rust", lambda count: bench.rust("propose", log=csv(10, count)))


def run(bench: Bench) -> None:
    discovery(bench)
    demonstrations(bench)
