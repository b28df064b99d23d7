"""Steps to solve MountainCar and DoorKey-8x8: on a few lines of wants, and on their own rewards.

Both arms have the same learner, settings, seeds and observations; neither sees the agenda.
The own reward gets five times the wants' budget. A task counts as solved at the first point of
the curve where 90% of the last 50 or more lives succeeded, and the final policy is then judged
on 100 fresh lives. It takes some minutes.

Run: python benches/sparse_tasks.py [--tasks NAME ...] [--seeds S ...]
"""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import Any

import iga

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "examples"))

TASKS = {
    "mountain-car": ("gym:MountainCar-v0", 60_000),
    "door-key": ("gym:door_key:SensedDoorKey-v0", 60_000),
}
OWN_BUDGETS = 5
SOLVED, WINDOW, LIVES = 0.9, 50, 100


def steps_to_solve(curve: list[dict[str, Any]]) -> int | None:
    for end, point in enumerate(curve):
        lives = successes = 0
        for earlier in reversed(curve[: end + 1]):
            lives += earlier["lives"]
            successes += round(earlier["lives"] * earlier["measures"]["succeeded"])
            if lives >= WINDOW:
                break
        if lives >= WINDOW and successes >= SOLVED * lives:
            return point["steps"]
    return None


def arm(world: str, wants: Path | None, steps: int, seed: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        run = iga.train(
            world,
            wants,
            success=True,
            observe=False,
            steps=steps,
            seed=seed,
            lives=LIVES,
            out=folder,
            threads=1,
        )
        solved, summary = steps_to_solve(run.curve), run.summary
    when = f"{solved:,}" if solved else f"not in {summary['steps']:,}"
    return f"{when:>18}{summary['after']['succeeded']:>8.0%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--seeds", nargs="+", type=int, default=range(101, 106))
    arguments = parser.parse_args()
    print(f"{'task':<14}{'seed':>5}{'wants: solved at':>18}{'fresh':>8}", end="")
    print(f"{'own: solved at':>18}{'fresh':>8}")
    for task in arguments.tasks:
        world, budget = TASKS[task]
        for seed in arguments.seeds:
            wanted = arm(world, ROOT / "wants" / f"{task}.wants", budget, seed)
            own = arm(world, None, OWN_BUDGETS * budget, seed)
            print(f"{task:<14}{seed:>5}{wanted}{own}", flush=True)


if __name__ == "__main__":
    main()
