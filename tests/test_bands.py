"""Banded latents and the toy worlds, as Python sees them."""

import json
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import iga
from iga import senses
from iga._core.worlds import TOYS

ROUTES = [["x", "y"], ["charge"]]


def record(name, steps, seed=0):
    env = gymnasium.make(name, random_start=True, life_cap=50)
    names = ("x", "y", "charge")
    return senses.record(env, lambda _, info: {k: info[k] for k in names}, steps=steps, seed=seed)


@pytest.fixture(scope="module")
def walk():
    return record("iga/ChargeSensors-v0", 8_000)


@pytest.fixture(scope="module")
def bands(walk):
    return senses.fit_bands(*walk, routes=ROUTES, steps=np.int64(400)).freeze()


@pytest.mark.filterwarnings("ignore:.*infinity")
@pytest.mark.parametrize("toy", TOYS)
def test_gymnasium_accepts_each_toy_world(toy):
    name = "iga/" + "".join(map(str.capitalize, toy.split("-"))) + "-v0"
    check_env(gymnasium.make(name, render_mode="rgb_array").unwrapped)


def test_a_toy_world_can_tell_the_wrapper_of_its_success():
    env = gymnasium.make("iga/TrapCorridorHarmless-v0")
    env = iga.wrap(env, "grow x", success=lambda _, info: info["success"] == 1)
    env.reset(seed=0)
    steps = [env.step(np.array([1, 0], np.float32)) for _ in range(8)]
    assert steps[-1][2]
    assert all(step[1] > 0 for step in steps)


def test_latent_distances_are_in_the_unit_of_the_senses(walk, bands):
    fresh = record("iga/ChargeSensors-v0", 1_000, seed=1)
    latents, truth = bands(fresh.frames), fresh.telemetry
    assert bands.slices == [slice(0, 3, 1), slice(3, 4, 1)]

    def apart(points):
        return np.linalg.norm(points[:500] - points[500:], axis=1)

    assert np.abs(apart(latents[:, :2]) - apart(np.c_[truth["x"], truth["y"]])).mean() < 0.05
    assert np.abs(apart(latents[:, 3:]) - apart(truth["charge"][:, None])).mean() < 0.04
    assert bands.audit.geometry[0]["stride"] == pytest.approx(0.077, abs=0.01)


def test_any_stack_is_encoded_as_its_frames_are(walk, bands):
    stack = walk.frames[:6].reshape(2, 3, 32)
    np.testing.assert_allclose(bands(stack)[1, 2], bands(stack[1, 2]), atol=1e-5)
    assert bands(stack[:0]).shape == (0, 3, 4)
    with pytest.raises(ValueError, match=r"shape \[32\], not \[31\]"):
        bands(np.zeros(31))


def test_bands_survive_a_file_and_a_pickle(walk, bands, tmp_path):
    bands.save(tmp_path / "bands")
    for copy in senses.Bands.load(tmp_path / "bands"), pickle.loads(pickle.dumps(bands)):
        np.testing.assert_array_equal(copy(walk.frames[:50]), bands(walk.frames[:50]))
    with pytest.raises(ValueError, match="not a sound file"):
        senses.Instruments.load(tmp_path / "bands")


def test_a_fit_needs_no_telemetry_and_a_failed_audit_cannot_freeze(walk):
    held_out = record("iga/ChargeSensors-v0", 1_000, seed=1)
    audit = senses.fit_bands(
        walk.frames,
        {},
        walk.lives,
        routes=ROUTES,
        sizes=[7, 1],
        method="principal",
        held_out=held_out,
        gate=senses.BandGate(routing=0.99),
    )
    assert 0.5 < audit.routing["charge"] < 0.99
    assert audit.geometry == [None, None]
    with pytest.raises(senses.AuditError, match="is routed at"):
        audit.freeze()


@pytest.mark.parametrize(
    ("settings", "error", "words"),
    [
        ({"routes": ["x", "charge"]}, TypeError, "give each band a list"),
        ({"routes": [["x"], []]}, ValueError, "`sizes`"),
        ({"routes": ROUTES, "step": 5}, ValueError, "unknown field `step`"),
        ({"routes": ROUTES, "method": "pca"}, ValueError, "`ladder` or `principal`"),
        ({"routes": [["fuel"]], "method": "principal"}, KeyError, "no sense named `fuel`"),
    ],
)
def test_bad_settings_are_refused_by_name(walk, settings, error, words):
    with pytest.raises(error, match=words):
        senses.fit_bands(*walk, **settings)


CARD = """
claim = "Gates come first."
world = "charge-sensors"
options = { random_start = true, life_cap = 30 }
steps = 500
lives = 2
seeds = { development = [0], judged = [1] }
metrics = { routing = "routing", reach = "reach", passed = "passed", length = "length" }
gates = [{ name = "It passes", test = "every sound.passed >= 1" }]
"""
ARM = """
[arms.{}]
kind = "bands"
frames = 5_000
held_out = 1_000
routes = [["x", "y"], ["charge"]]
plan = {{ steps = 100 }}
{}
"""


def test_a_card_runs_no_later_gate_after_a_miss(tmp_path):
    arms = {
        "sound": "",
        "misrouted": "gate = { routing = 1 }",
        "bent": "gate = { distortion = 0 }",
        "behind": "lead = 1",
    }
    (tmp_path / "own.toml").write_text(CARD + "".join(ARM.format(*arm) for arm in arms.items()))
    command = [sys.executable, "-m", "iga", "card", "run", "own.toml"]
    subprocess.run(command, cwd=tmp_path, check=True)
    lines = (tmp_path / "results/own/attempt-1/runs.jsonl").read_text().splitlines()
    assert {run["arm"]: set(run["metrics"]) for run in map(json.loads, lines)} == {
        "sound": {"routing", "reach", "passed", "length"},
        "misrouted": {"routing", "passed"},
        "bent": {"routing", "reach", "passed"},
        "behind": {"routing", "reach", "passed"},
    }
