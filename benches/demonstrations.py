"""Steps to solve three tasks on wants proposed from three scripted demonstrations, unedited.

Each seed has demonstrations of its own, and wants never get the task's reward. The learner,
its settings and the meaning of solved are those of sparse_tasks.py. Each row gives the proposed
wants' result beside a reference: the shipped wants, or the task's own reward where there are none.
It takes some minutes.

Run: python benches/demonstrations.py [--tasks NAME ...] [--seeds S ...] [--no-reference]
"""

import argparse
import sys
import tempfile
from pathlib import Path

import gymnasium
import numpy as np
from sparse_tasks import LIVES, ROOT, steps_to_solve

import iga

sys.path.append(str(ROOT / "examples"))
import door_key_demonstrations as door_key

STEPS, DEMONSTRATIONS = 60_000, 3


def mountain_car():
    return gymnasium.make("MountainCar-v0")


def demonstrate_mountain_car(seed):
    """Pushes the way that the car is going, with slips."""
    env, random = mountain_car(), np.random.default_rng(seed)

    def act(obs):
        return random.integers(3) if random.random() < door_key.SLIPS else 2 * int(obs[1] >= 0)

    return iga.propose(iga.record(env, act, lives=DEMONSTRATIONS, seed=seed))


class LavaGap(gymnasium.Wrapper):
    """MiniGrid's LavaGap, with its place and straight-line distances in the info."""

    def __init__(self):
        super().__init__(gymnasium.make("MiniGrid-LavaGapS7-v0"))

    def reset(self, *, seed=None, options=None):
        observation, _ = self.env.reset(seed=seed, options=options)
        grid = self.unwrapped.grid
        cells = [(x, y) for x in range(grid.width) for y in range(grid.height)]
        self.lava = [cell for cell in cells if (it := grid.get(*cell)) and it.type == "lava"]
        return observation, self.senses()

    def step(self, action):
        *outcome, _ = self.env.step(action)
        return *outcome, self.senses()

    def senses(self):
        world = self.unwrapped
        x, y = map(int, world.agent_pos)
        goal, *lava = (abs(x - a) + abs(y - b) for a, b in [world.goal_pos, *self.lava])
        place = {"x": x, "y": y, "elapsed": world.step_count}
        return place | {"lava_distance": min(lava), "goal_distance": goal, "is_success": goal == 0}


def demonstrate_lava_gap(seed):
    """Three lives go through the gap. Three more act at random, and fail."""
    env, random = LavaGap(), np.random.default_rng(seed)

    def act(_):
        move = door_key.toward(env.unwrapped, tuple(env.unwrapped.goal_pos))
        return env.unwrapped.actions.forward if move is None else move

    good = iga.record(env, act, lives=DEMONSTRATIONS, seed=seed)
    careless = iga.record(env, lambda _: random.integers(3), lives=DEMONSTRATIONS)
    return iga.propose([good, careless])


# The environment, its proposed wants, and what a termination means.
TASKS = {
    "door-key": (door_key.make, lambda seed: iga.propose(door_key.demonstrate(seed)), True),
    "mountain-car": (mountain_car, demonstrate_mountain_car, True),
    "lava-gap": (LavaGap, demonstrate_lava_gap, lambda _, info: info["is_success"]),
}


def arm(make, wants: str | Path | None, success, seed: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        settings = {"steps": STEPS, "lives": LIVES, "threads": 1, "observe": False}
        run = iga.train(make, wants, success=success, seed=seed, out=folder, **settings)
        solved, summary = steps_to_solve(run.curve), run.summary
    when = f"{solved:,}" if solved else f"not in {summary['steps']:,}"
    return f"{when:>22}{summary['after']['succeeded']:>8.0%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--seeds", nargs="+", type=int, default=range(301, 306))
    parser.add_argument("--no-reference", action="store_true")
    arguments = parser.parse_args()
    print(f"{'task':<14}{'seed':>5}{'proposed: solved at':>22}{'fresh':>8}", end="")
    print(f"{'reference: solved at':>22}{'fresh':>8}")
    for task in arguments.tasks:
        make, propose, success = TASKS[task]
        shipped = ROOT / "wants" / f"{task}.wants"
        for seed in arguments.seeds:
            wants = propose(seed)
            row = f"{task:<14}{seed:>5}{arm(make, wants, success, seed)}"
            if not arguments.no_reference:
                row += arm(make, shipped if shipped.exists() else None, success, seed)
            lines = [line for line in wants.splitlines() if line and not line.startswith("#")]
            print(row, *lines, sep="\n    ", flush=True)


if __name__ == "__main__":
    main()
