"""One life through the wrapper, as a program of its own, so that its memory can be told apart."""

import itertools
import sys
from typing import Any

import iga


class Robot:
    """Has the four-value step, and never stops."""

    def __init__(self) -> None:
        self.clock = itertools.count()

    def reset(self) -> int:
        return 0

    def step(self, action: int) -> Any:
        now = next(self.clock)
        return 0, 0.0, False, {"battery": now % 100 / 100, "boxes": now // 20}


if __name__ == "__main__":
    env = iga.wrap(Robot(), "keep battery above 0.3 restore to 0.8\ngrow boxes", success=False)
    env.reset()
    for _ in range(int(sys.argv[1])):
        env.step(0)
    assert env.audit().ok
