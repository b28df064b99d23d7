"""The drive.

Time for one environment's step, with the audit and the trace. Unless a row says otherwise,
there are two wants: one keeps a battery that is due about a third of the time, and one grows a
count that rises on one step in 20.
"""

from collections.abc import Callable
from functools import partial

import iga
from benches.speed import logs
from benches.speed.table import each
from benches.speed.timing import Bench

LIFE = 200


def run(bench: Bench) -> None:
    def rust(wants: str, count: int, lanes: int, life: int, rarity: int = 20) -> float:
        log = bench.folder / "log"
        logs.readings(bench.seed, life, lanes, count, rarity).tofile(log)
        return bench.rust("drive", wants=bench.file(wants), log=log, lanes=lanes)

    def score(wants: str, count: int, life: int) -> float:
        columns = logs.readings(bench.seed, life, 1, count)[:, 0].T.copy()
        log = dict(zip(logs.senses(count), columns, strict=True))
        return bench.time(lambda: iga.score(wants, log))

    two = logs.wants(2)
    table = bench.table("Environments", [1, 64, 400, 1024, 4096, 40_960], each)
    table.row("Rust", lambda lanes: rust(two, 2, lanes, LIFE) / LIFE)
    table.row(
        "Rust, an arrival on every step",
        lambda lanes: rust(two, 2, lanes, LIFE, 1) / LIFE,
        most=4096,
    )

    def stepped(wants: Callable[[int], str], count: int) -> float:
        return rust(wants(count), count, 4, LIFE) / LIFE / 4

    mixed = partial(logs.wants, lines=logs.MIXED)
    table = bench.table("Wants", [1, 10, 100, 1000, 10_000])
    table.row("Rust", partial(stepped, logs.wants))
    table.row("Rust, with every verb and option", partial(stepped, mixed))
    table.row(
        "The same, sharing one register",
        partial(stepped, lambda count: logs.ONE_REGISTER + mixed(count)),
    )
    table.row("Python: `iga.score`", lambda count: score(logs.wants(count), count, LIFE) / LIFE)

    table = bench.table("Steps in a life", [10, 1000, 1_000_000, 10_000_000], each)
    table.row("Rust", partial(rust, two, 2, 1))
    table.row("Python: `iga.score`", partial(score, two, 2))
