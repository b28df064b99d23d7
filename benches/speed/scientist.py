"""The scientist.

One life, whose cost depends much on its seed.
"""

from functools import partial

from benches.speed.timing import BUILT, Bench


def run(bench: Bench) -> None:
    def rust(level: str, steps: int) -> float:
        return bench.rust("scientist", level=level, steps=steps)

    def learn(steps: int) -> list[object]:
        return ["lab", "learn", "l1", "--steps", steps, "--seed", bench.seed]

    def score(steps: int) -> float:
        bench.run(BUILT / "iga", *learn(steps), "--out", rules := bench.new_path())
        return bench.iga("lab", "score", rules, "l1", "--seed", bench.seed)

    table = bench.table("Steps in the life", [512, 5120], smoke=32)
    for level in "L0", "L1", "L2", "L3", "L4":
        table.row(f"Rust: {level}", partial(rust, level))
    table.row("`iga lab learn l1`", lambda steps: bench.iga(*learn(steps)))
    table.row("`iga lab score`, on the rules that it learned", score)
