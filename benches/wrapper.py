"""What the drive adds to a step, from Python. Run: python benches/wrapper.py

Each environment is timed bare and wrapped, in turns, on the same actions. The
best round of each is reported, since other work on the machine only adds time.
"""

import itertools
import resource
import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import VectorEnv
from gymnasium.wrappers import RecordEpisodeStatistics, vector

import iga

POLE = "keep obs[2] between -0.05 and 0.05\nkeep obs[0] between -1 and 1"
ROBOT = "keep battery above 0.3 restore to 0.8\ngrow boxes"
BATCH = 1024
ROUNDS = 300


class Fleet(VectorEnv):
    """Replays recorded robots with masked array infos, so that a bare step costs nothing."""

    num_envs = BATCH
    single_observation_space = gymnasium.spaces.Box(0, 1, (1,))
    single_action_space = gymnasium.spaces.Discrete(2)

    def __init__(self, life: int = 200) -> None:
        dice, shown = np.random.default_rng(0), np.ones(BATCH, bool)
        clock = (np.arange(life)[:, None] + dice.integers(life, size=BATCH)) % life
        battery = 0.55 + 0.4 * np.sin(clock / 9 + dice.uniform(0, 7, BATCH))
        boxes = clock // dice.integers(5, 20, BATCH)
        obs, zeros = np.zeros((BATCH, 1), np.float32), np.zeros(BATCH)
        self.steps = itertools.cycle(
            [
                (
                    obs,
                    zeros,
                    ~shown,
                    now == life - 1,
                    {"battery": charge, "_battery": shown, "boxes": count, "_boxes": shown},
                )
                for now, charge, count in zip(clock, battery, boxes, strict=True)
            ]
        )

    def reset(self, **options: Any) -> Any:
        obs, *_, info = next(self.steps)
        return obs, info

    def step(self, actions: Any) -> Any:
        return next(self.steps)


class Robot:
    """One recorded robot, with the four-value step."""

    steps = itertools.cycle(
        [(0, 0.0, n == 199, {"battery": n * 7 % 100 / 100, "boxes": n // 9}) for n in range(200)]
    )

    def reset(self) -> int:
        return 0

    def step(self, action: int) -> Any:
        return next(self.steps)


def time_single(env: Any, actions: list[Any]) -> float:
    env.reset(seed=0)
    start = time.perf_counter()
    for action in actions:
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()
    return (time.perf_counter() - start) / len(actions)


def time_batch(env: Any, actions: list[Any]) -> float:
    start = time.perf_counter()
    for action in actions:
        env.step(action)
    return (time.perf_counter() - start) / len(actions) / BATCH


def compare(title: str, make: Callable[[], Any], wrappers: dict[str, Callable[[Any], Any]]) -> None:
    envs = {"bare": make(), **{name: wrap(make()) for name, wrap in wrappers.items()}}
    dice = np.random.default_rng(0)
    actions: list[Any]
    if isinstance(envs["bare"], VectorEnv):
        timer, actions = time_batch, list(dice.integers(2, size=(20, BATCH)))
    else:
        timer, actions = time_single, dice.integers(2, size=500).tolist()
    for env in envs.values():
        env.reset(seed=0)
    rounds = [[timer(env, actions) for env in envs.values()] for _ in range(ROUNDS)]
    bare, *wrapped = 1e9 * np.min(rounds, axis=0)
    print(f"\n{title}: {bare:,.0f} ns a bare step of one environment")
    for name, total in zip(wrappers, wrapped, strict=True):
        share = f"{(total - bare) / bare:>7.2f} of a bare step" if bare > 10 else ""
        print(f"  {name:<44}{total - bare:>8,.1f} ns added{share}")


def memory() -> None:
    env = iga.wrap(Robot(), ROBOT, success=False)
    print("\nPeak memory, with one robot")
    for before, after in itertools.pairwise([0, 100_000, 10_000_000]):
        for _ in range(after - before):
            env.step(0)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        print(f"  after {after:>10,} steps {peak:>10,} KiB")


def main() -> None:
    memory()
    channels = {"angle": lambda obs, info: obs[2], "place": lambda obs, info: obs[0]}
    named = POLE.replace("obs[2]", "angle").replace("obs[0]", "place")
    compare(
        "CartPole-v1, resets included",
        lambda: gymnasium.make("CartPole-v1"),
        {
            "two wants on paths": lambda env: iga.wrap(env, POLE, success=False),
            "two wants on channels": lambda env: iga.wrap(
                env, named, success=False, channels=channels
            ),
            "two wants on paths, observe=True": lambda env: iga.wrap(
                env, POLE, success=False, observe=True
            ),
            "Gymnasium's RecordEpisodeStatistics": RecordEpisodeStatistics,
        },
    )
    compare(
        f"{BATCH:,} recorded robots with array infos",
        Fleet,
        {
            "two wants": lambda env: iga.wrap(env, ROBOT),
            "two wants, observe=True": lambda env: iga.wrap(env, ROBOT, observe=True),
        },
    )
    compare(
        f"{BATCH:,} CartPoles, whose lives last about 22 steps",
        lambda: gymnasium.make_vec("CartPole-v1", BATCH),
        {
            "two wants on paths": lambda env: iga.wrap(env, POLE, success=False),
            "Gymnasium's RecordEpisodeStatistics": vector.RecordEpisodeStatistics,
        },
    )


if __name__ == "__main__":
    main()
