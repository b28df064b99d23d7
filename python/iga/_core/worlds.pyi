from collections.abc import Sequence
from typing import TypeAlias, final

import numpy as np
from numpy.typing import NDArray

_Arrays: TypeAlias = tuple[
    NDArray[np.uint8],
    NDArray[np.float32],
    NDArray[np.uint8],
    NDArray[np.float64],
    NDArray[np.float64],
]

CRAFTER_THINGS: list[str]

@final
class Batch:
    def __new__(
        cls, name: str, count: int, options: str, autoreset: str, threads: int | None
    ) -> Batch: ...
    def spec(self) -> str: ...
    def reset(self, seeds: Sequence[int | None], mask: Sequence[bool], arrays: _Arrays) -> None: ...
    def step(
        self,
        actions: NDArray[np.int64] | NDArray[np.float32],
        arrays: _Arrays,
        finals: _Arrays | None,
    ) -> tuple[NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_]]: ...
    def render(self) -> list[NDArray[np.uint8]]: ...

def names() -> list[str]: ...
def crafter_score(success_rates: Sequence[float]) -> float: ...
def crafter_symbols(
    view: Sequence[int], facing: int, sleeping: bool, daylight: float, counters: Sequence[int]
) -> NDArray[np.uint8]: ...
