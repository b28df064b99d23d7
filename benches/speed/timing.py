"""How every figure is timed: in this process, in Rust, or as a command."""

import itertools
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter
from typing import Any

from benches.speed.table import Show, Table, total

ROOT = Path(__file__).parents[2]
WANTS = ROOT / "wants"
BUILT = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release"
BURSTS = 3
PATIENCE = 0.15
"""Seconds spent on a figure, unless its row asks for more or one call takes longer."""

# A child's peak starts from its parent's, so a small parent stands between.
_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Bench:
    """What each part is given: a seed for its inputs, a folder, and the timers."""

    def __init__(self, seed: int, smoke: bool, folder: Path) -> None:
        self.seed, self.smoke, self.folder = seed, smoke, folder
        self._paths = (folder / str(number) for number in itertools.count())

    def table(
        self, title: str, sizes: Sequence[int], show: Show = total, smoke: int | None = None
    ) -> Table:
        """Begin a table. A smoke run takes only the size ``smoke``, or else the first."""
        return Table(title, sizes, show, (smoke or sizes[0]) if self.smoke else None)

    def new_path(self) -> Path:
        return next(self._paths)

    def file(self, text: str) -> Path:
        path = self.new_path()
        path.write_text(text, encoding="utf-8")
        return path

    def time(self, call: Callable[[], object], patience: float = PATIENCE) -> float:
        """Seconds a call: the median of a few bursts. A call that outlasts them is made once."""

        def burst(length: float) -> float:
            calls, began = 0, perf_counter()
            while (elapsed := perf_counter() - began) < length or not calls:
                call()
                calls += 1
            return elapsed / calls

        first = burst(0)
        if self.smoke or first > patience:
            return first
        return statistics.median(burst(patience / BURSTS) for _ in range(BURSTS))

    def added(self, bare: Callable[[], object], wrapped: Callable[[], object]) -> float:
        """Seconds that ``wrapped`` takes beyond ``bare``. They take turns, to cancel drift."""
        gaps: list[float] = []
        began = perf_counter()
        while not gaps or (not self.smoke and perf_counter() - began < 2 * PATIENCE):
            start, _, middle, _, end = (
                perf_counter(),
                bare(),
                perf_counter(),
                wrapped(),
                perf_counter(),
            )
            gaps.append((end - middle) - (middle - start))
        return statistics.median(gaps)

    def rust(self, case: str, patience: float = PATIENCE, **fields: Any) -> float:
        """Seconds for one of the cases of ``rust/src/main.rs``, which times as we do."""
        bench = {"seed": self.seed, "patience": 0 if self.smoke else patience}
        request = json.dumps([bench, {case: fields}], default=str)
        return float(self.run(BUILT / "iga-bench", request))

    def iga(self, *words: object, success: Sequence[int] = (0,)) -> float:
        """Seconds for the plain ``iga`` program. A function among ``words`` is called each time."""

        def call() -> None:
            given = (word() if callable(word) else word for word in words)
            self.run(BUILT / "iga", *given, success=success)

        return self.time(call)

    def peak_bytes(self, *command: object) -> float:
        unit = 1 if sys.platform == "darwin" else 1024
        return unit * float(self.run(sys.executable, "-c", _PEAK, *command))

    def run(self, *command: object, success: Sequence[int] = (0,)) -> str:
        words = [str(word) for word in command]
        result = subprocess.run(words, capture_output=True, encoding="utf-8", cwd=ROOT)
        if result.returncode not in success:
            raise RuntimeError(f"{' '.join(words)} failed:\n{result.stdout}{result.stderr}")
        return result.stdout
