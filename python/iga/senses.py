"""Read senses from observations with frozen, audited heads.

``record`` a walk, ``fit`` heads to it, print the audit and ``freeze`` it. The
instruments' ``channels`` then feed wants, with no further use of telemetry.
``fit_bands`` learns a whole latent from a walk in the same way.
"""

import copy
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from iga._core import senses as _native
from iga._core.senses import Audit, AuditError, BandAudit, Bands, Finding, Head, Instruments

__all__ = [
    "Audit",
    "AuditError",
    "BandAudit",
    "BandGate",
    "Bands",
    "Finding",
    "Gate",
    "Head",
    "Instruments",
    "SlowFeature",
    "Walk",
    "find_window",
    "fit",
    "fit_bands",
    "record",
    "slow_features",
    "timescale",
]

Method = Literal["calibrated", "slow"]

_MOST_BYTES = 8 << 30


class Walk(NamedTuple):
    """Frames in the order seen, each sense's true value in each, and each one's life number."""

    frames: NDArray[Any]
    telemetry: Mapping[str, NDArray[Any]]
    lives: NDArray[Any]


class Gate(NamedTuple):
    """What a head must reach on held-out lives."""

    correlation: float = 0.9
    """The least correlation with the truth."""
    error: float = 0.5
    """The greatest root-mean-square error, in standard deviations of the truth."""
    exact: float = 0.995
    """The least share of frames that a calibrated head must read exactly, if its sense is whole."""


class BandGate(NamedTuple):
    """What bands must reach on held-out lives."""

    routing: float = 0.95
    """The least correlation of each sense with the best direction in its band."""
    reach: float = 0.8
    """The least length of far trips in the fastest band's steps, over that in true steps."""
    distortion: float = 0.2
    """The greatest relative error of each band's distances."""


class SlowFeature(NamedTuple):
    """A direction ``z = weights @ frame.ravel() + bias``, with zero mean and unit variance."""

    weights: NDArray[np.float64]
    bias: float
    change: float
    """The mean of ``(z[t + lag] - z[t]) ** 2`` within lives: 0 for a constant, 2 for noise."""


def fit(
    frames: ArrayLike,
    telemetry: Mapping[str, ArrayLike],
    lives: ArrayLike,
    *,
    method: Method = "calibrated",
    held_out: float | Walk = 0.25,
    gate: Gate | None = None,
) -> Audit:
    """Fit a head to each sense in ``telemetry``, and audit it on lives that it never saw.

    Args:
        frames: Observations of any one shape, stacked along the first axis.
        telemetry: Each sense's true value in each frame.
        lives: Each frame's life number. A new life begins wherever it changes.
        method: ``"calibrated"`` fits to the telemetry. ``"slow"`` takes its direction from the
            order of the frames alone; telemetry sets only its window, timescale and scale.
        held_out: The share of frames, in whole lives from the end, to keep for the audit; or
            a second walk.
        gate: What each head must reach, if not ``Gate()``.
    """
    return _native.fit((frames, telemetry, lives), method, held_out, gate or Gate())


def fit_bands(
    frames: ArrayLike,
    telemetry: Mapping[str, ArrayLike],
    lives: ArrayLike,
    *,
    routes: Sequence[Sequence[str]],
    sizes: Sequence[int] | None = None,
    held_out: float | Walk = 0.25,
    gate: BandGate | None = None,
    **plan: Any,
) -> BandAudit:
    """Learn a latent in bands of timescale, and audit it on lives that it never saw.

    The fit reads only the frames and their order. Telemetry judges it and sets each band's unit.

    Args:
        frames: Observations stacked along the first axis: up to 512 numbers each, or
            pictures with their channels last.
        telemetry: Each sense's true value in each frame. It may be empty if ``held_out``
            is a walk.
        lives: Each frame's life number. A new life begins wherever it changes.
        routes: The senses that each band should carry, from the fastest band.
        sizes: How many variables each band follows, if not one for each of its senses.
        held_out: The share of frames, in whole lives from the end, to keep for the audit; or
            a second walk.
        gate: What the bands must reach, if not ``BandGate()``.
        **plan: ``method``, ``steps``, ``coupling`` or ``seed``.
    """
    if any(isinstance(route, str) for route in routes):
        raise TypeError(f'give each band a list, as in [["x", "y"], ["charge"]], not {routes!r}')
    plan["sizes"] = [len(route) for route in routes] if sizes is None else sizes
    settings = [plan, (gate or BandGate())._asdict()]
    text = json.dumps(settings, default=lambda value: np.asarray(value).tolist(), allow_nan=False)
    return _native.fit_bands((frames, telemetry, lives), routes, held_out, text)


def timescale(values: ArrayLike, lives: ArrayLike) -> float | None:
    """The steps over which ``values`` forget themselves; None if constant or too few."""
    return _native.timescale(values, lives)


def find_window(
    frames: ArrayLike, values: ArrayLike, *, method: Method = "calibrated"
) -> NDArray[np.bool_]:
    """A mask, shaped like one frame, of the elements that a head for ``values`` would read."""
    one_life = np.zeros(np.shape(frames)[:1])
    return _native.find_window((frames, {"values": values}, one_life), "values", method)


def slow_features(frames: ArrayLike, lives: ArrayLike, *, lag: int = 1) -> list[SlowFeature]:
    """The uncorrelated directions that change least over ``lag`` steps, slowest first.

    No telemetry is used. A frame may have at most 512 elements, so crop or pool pictures.
    """
    return [SlowFeature(*found) for found in _native.slow_features((frames, {}, lives), lag)]


def record(
    env: Any,
    telemetry: Callable[[Any, dict[str, Any]], Mapping[str, float]],
    *,
    steps: int = 10_000,
    seed: int = 0,
    repeat: float = 0.0,
    before_step: Callable[[np.random.Generator], object] | None = None,
) -> Walk:
    """Take random actions in ``env``, and keep the frame and telemetry that each step gives.

    Args:
        env: A Gymnasium environment, or one whose ``step`` returns four values.
        telemetry: Gives each sense's true value from ``(observation, info)``.
        steps: How many frames to keep.
        seed: Fixes the actions and a Gymnasium environment's lives. Seed a four-value
            environment when you make it.
        repeat: The chance of repeating the last action, which carries a walk further.
        before_step: Called with the walk's generator, to put the environment in states that
            random play would not reach.
    """
    if isinstance(env, gymnasium.vector.VectorEnv):
        raise TypeError(f"record walks one environment, not a batch of {env.num_envs}")
    if not 0 <= repeat <= 1:
        raise ValueError(f"the chance of repeating must lie from 0 to 1, not {repeat}")
    rng = np.random.default_rng(seed)
    stream = _wander(env, rng, repeat, before_step)
    observation, info, life = next(stream)
    first = np.asarray(observation)
    if first.dtype.kind not in "biuf":
        raise TypeError(
            f"an observation must be an array of real numbers, not a {type(observation).__name__}; "
            "pick one with gymnasium.wrappers.TransformObservation"
        )
    truth = telemetry(observation, info)
    most = _MOST_BYTES // (first.nbytes + 8 * (len(truth) + 1))
    if not 1 <= steps <= most:
        raise ValueError(f"a walk in this environment takes from 1 to {most} steps, not {steps}")

    frames = np.empty((steps, *first.shape), first.dtype)
    columns = {name: np.empty(steps) for name in truth}
    lives = np.empty(steps, np.int64)
    for step in range(steps):
        if step:
            observation, info, life = next(stream)
            truth = telemetry(observation, info)
        if truth.keys() != columns.keys():
            raise ValueError(
                f"telemetry gave {list(columns)} at first but {list(truth)} at step {step}; "
                "give every sense at every step"
            )
        frames[step], lives[step] = observation, life
        for name, column in columns.items():
            column[step] = truth[name]
    return Walk(frames, columns, lives)


def _wander(
    env: Any,
    rng: np.random.Generator,
    repeat: float,
    before_step: Callable[[np.random.Generator], object] | None,
) -> Iterator[tuple[Any, dict[str, Any], int]]:
    """Yield each step's observation, info and life number, for ever."""
    # Seeding a copy leaves the caller's own action stream as it was.
    space = copy.deepcopy(env.action_space)
    if not hasattr(space, "sample"):
        space = gymnasium.spaces.Discrete(space.n)
    space.seed(int(rng.integers(2**31)))
    life = 0
    while True:
        if isinstance(env, gymnasium.Env):
            env.reset(seed=int(rng.integers(2**31)))
        else:
            env.reset()
        action, over = space.sample(), False
        while not over:
            if before_step is not None:
                before_step(rng)
            observation, _, *endings, info = env.step(action)
            yield observation, info, life
            over = any(endings)
            if rng.random() >= repeat:
                action = space.sample()
        life += 1
