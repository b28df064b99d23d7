"""The learner.

Training steps a second on Crafter, with two layers of 128, 128 worlds × 32 steps and minibatches
of 512. Stable-Baselines3 gets the same worlds, network, batches and threads. The peak is that of
fused multiply-adds on one core, measured in the same run. Only the dense layers' products count
toward our share of it, over the whole time of training, the worlds' included.
"""

from functools import partial
from typing import Any

from benches.speed.table import count, rate
from benches.speed.timing import WANTS, Bench

SIZES = (102_400, 1_024_000)
ROLLOUT = 4096
OUTPUTS = 18


def dense_operations(width: int) -> int:
    """In a step: two passes forward and two products backward, each a multiply and an add."""
    return 4 * 2 * width * (width + OUTPUTS)


def sb3(bench: Bench, threads: int, one_hot: bool, steps: int) -> float:
    from benches.speed.sb3 import on_crafter

    return on_crafter(bench, steps, threads, one_hot)


def run(bench: Bench) -> None:
    def train(steps: int, threads: int, world: str = "crafter", **fields: Any) -> float:
        return bench.rust("train", world=world, steps=steps, threads=threads, **fields)

    for threads, title in (1, "Steps, on one thread"), (2, "Steps, on two"):
        table, on = bench.table(title, SIZES, rate, smoke=ROLLOUT), partial(train, threads=threads)
        ours = "Symbols, a new map each life"
        table.row(ours, on)
        table.row("Symbols, a pool of maps", partial(on, options={"pool": 256}))
        table.row(
            "Symbols, paid by a drive that shows its agenda",
            partial(on, wants=WANTS / "crafter.wants"),
        )
        table.row("Pixels", partial(on, world="crafter-pixels"), most=SIZES[0])
        table.peer(
            "Stable-Baselines3's PPO", partial(sb3, bench, threads, True), ours, most=SIZES[0]
        )
        table.peer(
            "The same, with a custom `EmbeddingBag` first layer",
            partial(sb3, bench, threads, False),
            ours,
            most=SIZES[0],
        )

    peak = 1 / bench.rust("peak")

    def share(seconds: float, width: int) -> str:
        return (
            f"{count(1 / seconds)} steps a second: {dense_operations(width) / seconds / peak:.0%}"
        )

    def of_width(width: int, **fields: Any) -> float:
        steps = ROLLOUT * (1 if bench.smoke else 2 + 2_000_000 // width**2)
        return train(steps, 1, settings={"hidden": [width, width]}, **fields) / steps

    table = bench.table(f"Share of a peak of {count(peak)}FLOP/s, by width", [128, 256, 512], share)
    table.row("A new map each life", of_width)
    table.row("A pool of maps", partial(of_width, options={"pool": 256}))
