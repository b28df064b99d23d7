"""Runs, reports and replays.

A run's time is the whole of it: its folder, training, judging 20 lives and the audit.
"""

from functools import cache, partial
from pathlib import Path

import iga
from benches.speed.table import megabytes
from benches.speed.timing import BUILT, WANTS, Bench

LIVES = 20


def sb3(bench: Bench, steps: int) -> float:
    from benches.speed.sb3 import on_cartpole

    return on_cartpole(bench, steps)


def run(bench: Bench) -> None:
    def words(world: str, steps: int, out: object, *more: object) -> list[object]:
        return [
            "train",
            world,
            "--steps",
            steps,
            "--lives",
            LIVES,
            "--seed",
            bench.seed,
            "--out",
            out,
            *more,
        ]

    def python(world: str, wants: Path, steps: int, success: bool | None = None) -> float:
        train = partial(
            iga.train, world, wants, steps=steps, lives=LIVES, seed=bench.seed, success=success
        )
        return bench.time(lambda: train(out=bench.new_path()))

    @cache
    def trained(world: str, steps: int, *more: object) -> Path:
        bench.run(BUILT / "iga", *words(world, steps, folder := bench.new_path(), *more))
        return folder

    sizes = [100_000, 1_000_000]
    table = bench.table("Steps trained on Crafter", sizes, smoke=4096)
    table.row("`iga train`", lambda steps: bench.iga(*words("crafter", steps, bench.new_path)))
    table.row("Python: `iga.train`", partial(python, "crafter", WANTS / "crafter.wants"))
    table.row(
        "Rust: checking the run again",
        lambda steps: bench.rust("audit", run=trained("crafter", steps)),
    )
    table.row("`iga audit`", lambda steps: bench.iga("audit", trained("crafter", steps)))
    table.row("Rust: its report", lambda steps: bench.rust("report", run=trained("crafter", steps)))
    table.row(
        "`iga report`",
        lambda steps: bench.iga(
            "report", trained("crafter", steps), "--out", bench.folder / "run.html"
        ),
    )
    table = bench.table("Steps trained on Crafter", sizes, megabytes, smoke=4096)
    table.row(
        "Peak memory of `iga train`",
        lambda steps: bench.peak_bytes(BUILT / "iga", *words("crafter", steps, bench.new_path())),
    )

    table = bench.table("Steps trained on Gymnasium's CartPole", [5120, 51_200], smoke=1024)
    ours = "Python: `iga.train`"
    table.row(ours, partial(python, "gym:CartPole-v1", WANTS / "cartpole.wants", success=False))
    table.peer("Stable-Baselines3's PPO, training only", partial(sb3, bench), ours, most=5120)

    table = bench.table("Steps replayed as a GIF", [10, 100], smoke=1)
    for world in "boat-race", "crafter":
        folder = trained(world, 4096 if bench.smoke else sizes[world == "crafter"])
        table.row(
            f"Rust: `{world}`", lambda steps, it=folder: bench.rust("replay", run=it, steps=steps)
        )
        table.row(
            f"`iga replay`: `{world}`",
            lambda steps, it=folder: bench.iga(
                "replay", it, "--gif", bench.folder / "run.gif", "--to", steps
            ),
        )
