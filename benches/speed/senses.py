"""Senses.

NumPy and SciPy do the same work on the same frames, and must get the same answers. They have one
thread, as our heads do.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import gymnasium
import numpy as np
import scipy.linalg
from numpy.typing import NDArray

from benches.speed.timing import Bench
from iga import senses

Array = NDArray[Any]
LinearHead = tuple[Array, Array, float]


def numpy_fit(walk: senses.Walk) -> list[LinearHead]:
    """Find each counter's pixels, fit them by least squares, and check the last quarter."""
    flat = walk.frames.reshape(len(walk.frames), -1)
    cut = len(flat) * 3 // 4
    frames, heads = flat[:cut], []
    varies = frames.min(0) != frames.max(0)
    for truth in walk.telemetry.values():
        fixed = varies.copy()
        for value in np.unique(truth[:cut]):
            group = frames[truth[:cut] == value]
            fixed &= group.min(0) == group.max(0)
        window = np.flatnonzero(fixed)
        design = np.column_stack([frames[:, window], np.ones(cut)])
        solution = np.linalg.lstsq(design, truth[:cut], rcond=None)[0]
        heads.append((window, solution[:-1], solution[-1]))
    held_out = np.column_stack(list(walk.telemetry.values()))[cut:]
    assert (numpy_read(heads, flat[cut:]) == held_out).all()
    return heads


def numpy_read(heads: list[LinearHead], flat: Array) -> Array:
    return np.column_stack([flat[:, at] @ weights + bias for at, weights, bias in heads]).round()


def numpy_channel(head: LinearHead, shape: tuple[int, ...]) -> Callable[[Array, Any], float]:
    window, weights, bias = head
    index = np.unravel_index(window, shape)
    return lambda frame, info: float(round(frame[index] @ weights + bias))


def scipy_slow_features(frames: Array, lives: Array) -> Array:
    x = frames.astype(float)
    changes = np.diff(x, axis=0)[lives[1:] == lives[:-1]]
    return scipy.linalg.eigvalsh(changes.T @ changes / len(changes), np.cov(x.T, bias=True))


def counters(bench: Bench) -> None:
    @cache
    def walk(frames: int) -> senses.Walk:
        env = gymnasium.make("iga/CrafterPixels-v0", deal=True, random_start=True)
        return senses.record(env, lambda _, info: info["inventory"], steps=frames, seed=bench.seed)

    def flat(frames: int) -> Array:
        return walk(frames).frames.reshape(frames, -1)

    sizes = [1000, 10_000]
    instruments = senses.fit(*walk(sizes[0])).freeze()
    heads = cache(lambda: numpy_fit(walk(sizes[0])))

    def theirs_read(frames: int) -> float:
        assert (instruments.read(walk(frames).frames) == numpy_read(heads(), flat(frames))).all()
        return bench.time(lambda: numpy_read(heads(), flat(frames)))

    def timed(work: Callable[[senses.Walk], object]) -> Callable[[int], float]:
        return lambda frames: bench.time(lambda it=walk(frames): work(it))  # noqa: B008

    table = bench.table("Crafter frames", sizes)
    table.row(
        "Rust: fit and audit 16 counters", lambda frames: bench.rust("fit_senses", frames=frames)
    )
    table.row(ours := "Python: fit and audit 16 counters", timed(lambda it: senses.fit(*it)))
    table.peer("The same in NumPy", timed(numpy_fit), ours)
    table.row("Rust: read them", lambda frames: bench.rust("read_senses", frames=frames))
    table.row(ours := "Python: read them", timed(lambda it: instruments.read(it.frames)))
    table.peer("The same in NumPy", theirs_read, ours)

    def call(channels: list[Any]) -> float:
        frame = walk(sizes[0]).frames[0]
        return bench.time(lambda: [channel(frame, None) for channel in channels])

    table = bench.table("Frames, one at a time", [1])
    table.row(ours := "Python: call 16 channels", lambda _: call([*instruments.channels.values()]))
    table.peer(
        "The same in NumPy",
        lambda _: call([numpy_channel(head, instruments.shape) for head in heads()]),
        ours,
    )


def slow_features(bench: Bench) -> None:
    @cache
    def walk(frames: int) -> tuple[Array, Array]:
        sensors = np.random.default_rng(bench.seed).standard_normal((frames, 64), np.float32)
        return sensors, np.arange(frames) // 200

    def ours(frames: int) -> float:
        sensors, lives = walk(frames)
        return bench.time(lambda: senses.slow_features(sensors, lives))

    def theirs(frames: int) -> float:
        changes = [feature.change for feature in senses.slow_features(*walk(frames))]
        assert np.allclose(changes, scipy_slow_features(*walk(frames)))
        return bench.time(lambda: scipy_slow_features(*walk(frames)))

    table = bench.table("Frames of 64 sensors", [40_000, 400_000], smoke=1000)
    table.row("Python: slow features", ours)
    table.peer("The same in SciPy", theirs, "Python: slow features")


def bands(bench: Bench) -> None:
    def python(frames: int) -> float:
        env = gymnasium.make("iga/ChargeSensors-v0", random_start=True, life_cap=100)
        walk = senses.record(
            env,
            lambda _, info: {"x": info["x"], "charge": info["charge"]},
            steps=frames,
            seed=bench.seed,
        )
        return bench.time(lambda: senses.fit_bands(*walk, routes=[["x"], ["charge"]]))

    table = bench.table("Frames of `charge-sensors`", [5000, 50_000], smoke=1000)
    table.row("Rust: fit a banded latent", lambda frames: bench.rust("bands", frames=frames))
    table.row("Python: fit and audit it", python)


def run(bench: Bench) -> None:
    counters(bench)
    slow_features(bench)
    bands(bench)
