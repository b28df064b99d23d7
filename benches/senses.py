"""Time fitting and reading heads beside the same work in NumPy and SciPy, on one core.

Run: python benches/senses.py
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import timeit
from collections.abc import Callable
from typing import Any

import crafter
import numpy as np
import scipy.linalg
from numpy.typing import NDArray

from iga import senses

Array = NDArray[Any]
LinearHead = tuple[Array, Array, float]


def dealt_walk() -> senses.Walk:
    env = crafter.Env(area=(16, 16), seed=0)

    def deal(rng: np.random.Generator) -> None:
        inventory = env._player.inventory
        inventory.update({name: int(rng.integers(10)) for name in inventory})

    return senses.record(env, lambda _, info: info["inventory"], steps=4_000, before_step=deal)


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


def compare(
    work: str, ours: Callable[[], object], theirs: Callable[[], object], calls: int = 1
) -> None:
    ours_s, theirs_s = (
        min(timeit.repeat(job, number=calls, repeat=5)) / calls for job in (ours, theirs)
    )
    print(f"{work:<48}{1e3 * ours_s:>10.4f}{1e3 * theirs_s:>12.4f}{theirs_s / ours_s:>8.1f}x")


def main() -> None:
    walk = dealt_walk()
    flat = walk.frames.reshape(len(walk.frames), -1)
    instruments, heads = senses.fit(*walk).freeze(), numpy_fit(walk)
    assert (instruments.read(walk.frames) == numpy_read(heads, flat)).all()
    ours = list(instruments.channels.values())
    theirs = [numpy_channel(head, instruments.shape) for head in heads]
    frame = walk.frames[0]

    rng = np.random.default_rng(0)
    sensors = rng.normal(size=(40_000, 64)).astype(np.float32)
    lives = np.arange(len(sensors)) // 200
    changes = [feature.change for feature in senses.slow_features(sensors, lives)]
    assert np.allclose(changes, scipy_slow_features(sensors, lives))

    print(f"{'Milliseconds':<48}{'iga':>10}{'NumPy/SciPy':>12}{'ratio':>9}")
    compare(
        "Fit and audit 16 counters, 4,000 Crafter frames",
        lambda: senses.fit(*walk),
        lambda: numpy_fit(walk),
    )
    compare(
        "Slow features, 40,000 frames of 64 sensors",
        lambda: senses.slow_features(sensors, lives),
        lambda: scipy_slow_features(sensors, lives),
    )
    compare(
        "Read 16 counters from 4,000 frames",
        lambda: instruments.read(walk.frames),
        lambda: numpy_read(heads, flat),
    )
    compare(
        "Call 16 channels on one frame",
        lambda: [channel(frame, None) for channel in ours],
        lambda: [channel(frame, None) for channel in theirs],
        calls=1_000,
    )


if __name__ == "__main__":
    main()
