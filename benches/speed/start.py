"""Starting up.

Commands are timed from outside, so they include starting the program.
"""

import sys
from functools import partial

import iga
from benches.speed import logs
from benches.speed.timing import Bench


def run(bench: Bench) -> None:
    def python(*words: str) -> float:
        start = partial(bench.run, sys.executable, *words)
        start()
        return bench.time(start, patience=0.5)

    table = bench.table("Runs of the command", [1])
    table.row("`iga --version`", lambda _: bench.iga("--version"))
    table.row("The same from the Python install", lambda _: python("-m", "iga", "--version"))
    table.row("`import iga`", lambda _: python("-c", "import iga"))
    table.row("`import gymnasium`, which that includes", lambda _: python("-c", "import gymnasium"))
    table.row("`iga verdicts`", lambda _: bench.iga("verdicts", success=(0, 1)))
    table.row(
        "`iga report` of the largest card",
        lambda _: bench.iga("report", "battery", "--out", bench.folder / "card.html"),
    )

    def text(count: int) -> str:
        return logs.wants(count, logs.MIXED)

    def wrap(count: int) -> float:
        fleet, wants = logs.Fleet(bench.seed, 1, count, life=2), text(count)
        return bench.time(lambda: iga.wrap(fleet, wants).reset())

    def edit(count: int) -> float:
        env = iga.wrap(logs.Fleet(bench.seed, 16, count, life=2), text(count))
        env.reset()
        return bench.time(lambda: env.edit("keep s0 above 0.5"))

    table = bench.table("Reading this many wants", [1, 100, 1000, 10_000])
    table.row("Rust: a new drive", lambda count: bench.rust("parse", wants=bench.file(text(count))))
    table.row("Python: `iga.wrap`, and the first reset", wrap)
    table.row("Python: an edit in 16 environments", edit)
    table.row("`iga check`", lambda count: bench.iga("check", bench.file(text(count))))
