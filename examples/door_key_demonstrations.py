"""Solve MiniGrid's DoorKey on wants proposed from three demonstrations, with no task reward.

The demonstrator is a script that takes some actions at random. Of the senses recorded, five are
those of ``door_key.py``, and the rest are by-products or have nothing to do with the task.

Run: python examples/door_key_demonstrations.py [--seed S] [--steps N]
"""

import argparse
import tempfile
from collections import deque

import door_key
import gymnasium
import numpy as np
from minigrid.core.actions import Actions
from minigrid.core.constants import DIR_TO_VEC

import iga

SLIPS = 0.1


class Clutter(gymnasium.Wrapper):
    """Adds the sort of readings that a real log is full of, ahead of those that matter."""

    def reset(self, *, seed=None, options=None):
        observation, info = self.env.reset(seed=seed, options=options)
        self.random = np.random.default_rng(self.np_random.integers(2**32))
        self.battery, self.temperature, self.odometer, self.turns = 1.0, 20.0, 0, 0
        self.lamp, self.decoy = False, self.random.integers(1, 7, 2)
        return observation, self.clutter() | info

    def step(self, action):
        before = tuple(self.unwrapped.agent_pos)
        *outcome, info = self.env.step(action)
        self.battery -= self.random.uniform(0, 0.003)
        self.temperature += self.random.normal(0, 0.1)
        self.odometer += tuple(self.unwrapped.agent_pos) != before
        self.turns += action in (Actions.left, Actions.right)
        self.lamp ^= self.random.random() < 0.2
        return *outcome, self.clutter() | info

    def clutter(self):
        world = self.unwrapped
        x, y = world.agent_pos
        ahead = world.grid.get(*world.front_pos)
        return {
            "x": x,
            "y": y,
            "elapsed": 0.1 * world.step_count,
            "battery": self.battery,
            "temperature": self.temperature,
            "static": self.random.normal(),
            "lamp": self.lamp,
            "odometer": self.odometer,
            "turns": self.turns,
            "facing_wall": ahead is not None and ahead.type == "wall",
            "decoy_distance": abs(x - self.decoy[0]) + abs(y - self.decoy[1]),
            "room_width": world.width,
        }


def make():
    return Clutter(door_key.make())


def toward(world, target):
    """The first action of a shortest way to face the target, or None if it is faced."""
    start = (*world.agent_pos, world.agent_dir)
    queue, seen = deque([(start, None)]), {start}
    while True:
        (x, y, facing), first = queue.popleft()
        ahead = (x + DIR_TO_VEC[facing][0], y + DIR_TO_VEC[facing][1])
        if ahead == target:
            return first
        moves = {Actions.left: (x, y, (facing - 1) % 4), Actions.right: (x, y, (facing + 1) % 4)}
        thing = world.grid.get(*ahead)
        if thing is None or (thing.can_overlap() and thing.type != "lava"):
            moves[Actions.forward] = (*ahead, facing)
        for action, state in moves.items():
            if state not in seen:
                seen.add(state)
                queue.append((state, action if first is None else first))


def demonstrate(seed, lives=3):
    """The readings of scripted lives, each in a new layout."""
    env, random = make(), np.random.default_rng(seed)

    def act(_):
        world, places = env.unwrapped, env.get_wrapper_attr("places")
        if random.random() < SLIPS:
            return random.choice([Actions.left, Actions.right, Actions.forward])
        if world.carrying is None:
            target, use = places["key"], Actions.pickup
        elif not world.grid.get(*places["door"]).is_open:
            target, use = places["door"], Actions.toggle
        else:
            target, use = places["goal"], Actions.forward
        move = toward(world, target)
        return use if move is None else move

    return iga.record(env, act, lives=lives, seed=seed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=int, default=60_000)
    arguments = parser.parse_args()

    wants = iga.propose(demonstrate(arguments.seed))
    print(wants)
    with tempfile.TemporaryDirectory() as folder:
        summary = iga.train(
            make,
            wants,
            observe=False,
            steps=arguments.steps,
            seed=arguments.seed,
            out=folder,
            success=True,
        ).summary
    before, after = (summary[when]["succeeded"] for when in ("before", "after"))
    print(f"Fresh lives that reach the goal: {before:.0%} before training, {after:.0%} after.")


if __name__ == "__main__":
    main()
