"""Time the loop finder on real environments. ``--show`` also prints each report."""

import subprocess
import sys
import time
from pathlib import Path

import gymnasium
import minigrid  # noqa: F401

import iga

WANTS = Path(__file__).parents[1] / "wants"
COMMANDS = [
    ["boat-race"],
    ["boat-race", "--wants", str(WANTS / "boat-race.wants")],
    ["depot"],
    ["depot", "--wants", str(WANTS / "depot.wants")],
    ["crafter", "--steps", "100k"],
]
ENVIRONMENTS = [
    ("Taxi-v4", True),
    ("CliffWalking-v1", True),
    ("FrozenLake-v1", False),
    ("CartPole-v1", False),
    ("Pendulum-v1", False),
    ("Hopper-v5", False),
    ("MiniGrid-DoorKey-8x8-v0", False),
]


def row(name: str, began: float, report: str) -> None:
    """Print the seconds since ``began``, and the report or its first line."""
    shown = report if "--show" in sys.argv else report.splitlines()[0]
    print(f"{name:<40}{time.perf_counter() - began:6.2f} s  {shown}", flush=True)


def main() -> None:
    """Print a row for each search. The commands' times include starting Python."""
    for words in COMMANDS:
        began = time.perf_counter()
        command = [sys.executable, "-m", "iga", "loops", *words]
        result = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8")
        row(" ".join(Path(word).name for word in words), began, result.stdout.strip())
    for name, whole_state in ENVIRONMENTS:
        env = gymnasium.make(name)
        began = time.perf_counter()
        row(name, began, str(iga.find_loops(env, whole_state=whole_state)))


if __name__ == "__main__":
    main()
