"""The imagining agent.

Training in a toy world. The command also judges 20 lives and writes the run.
"""

from functools import partial

from benches.speed.timing import Bench
from iga import imagination


def run(bench: Bench) -> None:
    def rust(world: str, steps: int) -> float:
        return bench.rust("imagine", world=world, steps=steps)

    def python(world: str, steps: int) -> float:
        return bench.time(lambda: imagination.Setup(world).train(steps=steps, seed=bench.seed))

    def command(world: str, steps: int) -> float:
        return bench.iga(
            "train",
            world,
            "--steps",
            steps,
            "--lives",
            20,
            "--seed",
            bench.seed,
            "--out",
            bench.new_path,
        )

    table = bench.table("Steps trained", [10_000, 100_000], smoke=1000)
    for world in "trap-corridor", "charge":
        table.row(f"Rust: `{world}`", partial(rust, world))
    table.row("Python: `trap-corridor`", partial(python, "trap-corridor"))
    table.row("`iga train trap-corridor`", partial(command, "trap-corridor"))
