"""The drive in `iga.wrap`.

Time added to one environment's step, resets included. The bare and the wrapped environment take
turns. There are two wants, unless a column says otherwise.
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium
from gymnasium.wrappers import RecordEpisodeStatistics, vector

import iga
from benches.speed import logs
from benches.speed.stepping import alone, together
from benches.speed.table import each, megabytes, total
from benches.speed.timing import Bench

POLE = "keep obs[2] between -0.05 and 0.05\nkeep obs[0] between -1 and 1"
CHANNELS = {"angle": lambda obs, info: obs[2], "place": lambda obs, info: obs[0]}
NAMED = POLE.replace("obs[2]", "angle").replace("obs[0]", "place")
STEPS = 200

Wrap = Callable[[Any], Any]


def run(bench: Bench) -> None:
    def single(wrap: Wrap, _count: int) -> float:
        bare, wrapped = gymnasium.make("CartPole-v1"), wrap(gymnasium.make("CartPole-v1"))
        return bench.added(alone(bench, bare, STEPS), alone(bench, wrapped, STEPS)) / STEPS

    def batch(make: Callable[[int], Any], wrap: Wrap, count: int) -> float:
        pair = make(count), wrap(make(count))
        for envs in pair:
            envs.reset(seed=bench.seed)
        return bench.added(*(together(bench, envs, 20) for envs in pair)) / 20

    step = bench.time(alone(bench, gymnasium.make("CartPole-v1"), STEPS)) / STEPS
    pole = partial(iga.wrap, wants=POLE, success=False)
    table = bench.table(
        f"CartPoles, whose bare step takes {total(step, 1)}",
        [1],
        lambda added, _: f"{total(added, 1)}, or {added / step:.2f} of a bare step",
    )
    table.row("Senses as paths", partial(single, pole))
    table.row("With `channels`", partial(single, partial(pole, wants=NAMED, channels=CHANNELS)))
    table.row("With `observe=True`", partial(single, partial(pole, observe=True)))
    table.row(
        "For scale: Gymnasium's `RecordEpisodeStatistics`", partial(single, RecordEpisodeStatistics)
    )

    robots = partial(logs.Fleet, bench.seed, count=2)
    poles = partial(gymnasium.make_vec, "CartPole-v1")
    two = partial(iga.wrap, wants=logs.wants(2))
    table = bench.table("Environments in a vector", [1, 16, 400, 1024, 4096, 40_960], each)
    table.row("Array infos, lives of 200 steps", partial(batch, robots, two))
    table.row("With `observe=True`", partial(batch, robots, partial(two, observe=True)), most=4096)
    table.row("CartPoles, whose lives last 22 steps", partial(batch, poles, pole), most=4096)
    table.row(
        "For scale: `RecordEpisodeStatistics` on those",
        partial(batch, poles, vector.RecordEpisodeStatistics),
        most=4096,
    )

    def many(count: int) -> float:
        wrap = partial(iga.wrap, wants=logs.wants(count, logs.MIXED), observe=True)
        return batch(partial(logs.Fleet, bench.seed, count=count), wrap, 16) / 16

    table = bench.table("Wants, in 16 environments", [1, 10, 100, 1000])
    table.row("Every verb and option, with `observe=True`", many)

    table = bench.table("Steps in a life", [10, 1_000_000, 10_000_000], megabytes)
    table.row(
        "Peak memory", partial(bench.peak_bytes, sys.executable, "-m", "benches.speed.long_life")
    )
