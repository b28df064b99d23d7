"""A world that a test can hold up or crash on Ray's workers, by leaving files in a folder."""

import os
import time
from pathlib import Path

import gymnasium
from gymnasium.envs.classic_control import CartPoleEnv

SWITCHES = os.environ.get("WORKER_SWITCHES")


class SwitchedCartPole(CartPoleEnv):
    def __init__(self):
        if SWITCHES and Path(SWITCHES, "missing").exists():
            raise ImportError("this node lacks the simulator")
        super().__init__()
        self.steps = 0

    def step(self, action):
        self.steps += 1
        if SWITCHES and self.steps == 50:
            self.obey(Path(SWITCHES))
        return super().step(action)

    def obey(self, switches):
        if (switches / "crash").exists():
            (switches / f"crashed-{os.getpid()}").touch()
            os._exit(1)
        while (switches / "hold").exists():
            (switches / f"held-{os.getpid()}").touch()
            time.sleep(0.05)


gymnasium.register("SwitchedCartPole-v0", SwitchedCartPole, max_episode_steps=100)
