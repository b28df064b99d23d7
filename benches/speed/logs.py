"""Wants, and random readings for them, shared by the drive's interfaces."""

import itertools
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

PAIR = ("keep {} above 0.3 restore to 0.8", "grow {}")
MIXED = (
    "keep {} between 0.3 and 0.85 worst 0",
    "grow gained({}) fading",
    "never {} below 0.21",
    "reach {} above 5",
    "keep {} above 0.4 confirm 3",
    "grow {} by 2 up to 20",
)
ONE_REGISTER = "band errands hold 50 slots 1\n"


def senses(count: int) -> list[str]:
    return [f"s{sense}" for sense in range(count)]


def wants(count: int, lines: tuple[str, ...] = PAIR) -> str:
    """One want a sense. ``lines`` take turns at a battery and a counter."""
    return "\n".join(map(str.format, itertools.cycle(lines), senses(count)))


def readings(seed: int, steps: int, lanes: int, count: int, rarity: int = 20) -> NDArray[Any]:
    """A reset and ``steps`` more, by step, lane and sense.

    Batteries drain unevenly and recharge, and are due about a third of the time.
    Counters rise on one step in ``rarity``.
    """
    dice, log = np.random.default_rng(seed), np.empty((steps + 1, lanes, count))
    batteries, counters = log[..., 0::2], log[..., 1::2]
    cycles = dice.uniform(0, 2 / 175, batteries.shape).cumsum(0) + dice.random(batteries.shape[1:])
    batteries[:] = np.interp(cycles - np.floor(cycles), [0, 0.8, 1], [0.9, 0.2, 0.9])
    counters[:] = (dice.random(counters.shape) < 1 / rarity).cumsum(0)
    return log


class Fleet(gymnasium.vector.VectorEnv):
    """Replays readings as masked array infos, so that a bare step costs nothing."""

    single_observation_space = gymnasium.spaces.Box(0, 1, (1,))
    single_action_space = gymnasium.spaces.Discrete(2)

    def __init__(self, seed: int, lanes: int, count: int, life: int = 200) -> None:
        self.num_envs = lanes
        # Lives end at different times, as they do in training.
        clock = (np.arange(life)[:, None] + np.arange(lanes) * 7) % life
        log = readings(seed, life, lanes, count)[clock, np.arange(lanes)].transpose(0, 2, 1).copy()
        shown, obs = np.ones(lanes, bool), np.zeros((lanes, 1), np.float32)
        names = senses(count)
        masks = {f"_{name}": shown for name in names}
        self.steps = itertools.cycle(
            [
                (
                    obs,
                    np.zeros(lanes),
                    ~shown,
                    now == life - 1,
                    dict(zip(names, row, strict=True)) | masks,
                )
                for now, row in zip(clock, log, strict=True)
            ]
        )

    def reset(self, **options: Any) -> Any:
        obs, *_, info = next(self.steps)
        return obs, info

    def step(self, actions: Any) -> Any:
        return next(self.steps)
