"""The Lab's probes.

The agent acts at random and answers at once, so these are the costs of the test itself. A life
has a checkpoint every 128 steps, at which every probe is asked.
"""

import random
from functools import partial
from typing import Any

import iga
from benches.speed.timing import Bench


class Guesser:
    """Keeps nothing, since it is copied for every probe."""

    def act(self, observation: Any, task: Any) -> int:
        return random.randrange(9)

    def observe(self, step: Any) -> None:
        pass

    def end_episode(self, ending: Any) -> None:
        pass

    def predict(self, history: Any, plan: Any, question: Any) -> float:
        return 0.5


def run(bench: Bench) -> None:
    def rust(level: str, steps: int) -> float:
        return bench.rust("probes", level=level, steps=steps)

    def python(level: str, steps: int) -> float:
        return bench.time(lambda: iga.lab.score(Guesser(), level, bench.seed, steps=steps))

    random.seed(bench.seed)
    table = bench.table("Steps in the life", [512, 5120], smoke=128)
    for level in "L1", "L4":
        table.row(f"Rust: {level}", partial(rust, level))
        table.row(f"Python: `iga.lab.score` on {level}", partial(python, level))
