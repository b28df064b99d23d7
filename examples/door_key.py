"""MiniGrid's DoorKey with senses in its info, for ``wants/door-key.wants``.

iga train gym:examples.door_key:SensedDoorKey-v0 --wants wants/door-key.wants
"""

import gymnasium
import minigrid  # noqa: F401 - registers MiniGrid's ids


class Senses(gymnasium.Wrapper):
    """Adds what the agent holds, the door's state and straight-line distances, walls ignored."""

    def reset(self, *, seed=None, options=None):
        observation, _ = self.env.reset(seed=seed, options=options)
        grid = self.unwrapped.grid
        cells = [(x, y) for x in range(grid.width) for y in range(grid.height)]
        self.places = {thing.type: cell for cell in cells if (thing := grid.get(*cell))}
        return observation, self.senses()

    def step(self, action):
        *outcome, _ = self.env.step(action)
        return *outcome, self.senses()

    def senses(self):
        world = self.unwrapped
        x, y = map(int, world.agent_pos)
        distances = {
            f"{thing}_distance": abs(x - self.places[thing][0]) + abs(y - self.places[thing][1])
            for thing in ("key", "door", "goal")
        }
        door = world.grid.get(*self.places["door"])
        return {"has_key": world.carrying is not None, "door_open": door.is_open, **distances}


def make(size=8):
    return Senses(gymnasium.make(f"MiniGrid-DoorKey-{size}x{size}-v0"))


gymnasium.register("SensedDoorKey-v0", make)
