import pickle

import crafter
import gymnasium
import numpy as np
import pytest
import scipy.linalg

from iga import senses

LIVES = np.arange(4000) // 100


def drift(rng, timescales):
    memory = np.exp(-1 / np.array(timescales, float))
    values = rng.normal(size=(len(LIVES), len(memory)))
    for step in range(1, len(values)):
        values[step] = memory * values[step - 1] + np.sqrt(1 - memory**2) * values[step]
    return values


@pytest.fixture(scope="module")
def walk():
    """Static, with a bar for fuel in row 2. Nothing shows luck."""
    rng = np.random.default_rng(0)
    fuel = np.clip(np.round(4 + 2 * drift(rng, [20])[:, 0]), 0, 8)
    frames = rng.integers(256, size=(len(LIVES), 6, 8), dtype=np.uint8)
    frames[:, 2] = 255 * (np.arange(8) < fuel[:, None])
    return senses.Walk(frames, {"fuel": fuel, "luck": rng.random(len(LIVES))}, LIVES)


@pytest.fixture(scope="module")
def instruments(walk):
    return senses.fit(*walk).freeze(["fuel"])


def cart_telemetry(observation, info):
    return {"angle": observation[2]}


@pytest.mark.parametrize(("lag", "width"), [(1, 5), (7, 5), (2, 35)])
def test_slow_features_solve_the_eigenproblem_as_scipy_does(lag, width):
    rng = np.random.default_rng(lag)
    sources = drift(rng, np.geomspace(1, 81, width))
    frames = (sources @ rng.normal(size=(width, width)) + 3).astype(np.float32)
    x = frames.astype(float)
    changes = (x[lag:] - x[:-lag])[LIVES[lag:] == LIVES[:-lag]]
    values, vectors = scipy.linalg.eigh(changes.T @ changes / len(changes), np.cov(x.T, bias=True))

    features = senses.slow_features(frames, LIVES, lag=lag)

    np.testing.assert_allclose([feature.change for feature in features], values, rtol=1e-8)
    for (weights, bias, _), vector in zip(features, vectors.T, strict=True):
        np.testing.assert_allclose(weights * np.sign(weights @ vector), vector, atol=1e-7)
        assert (x @ weights + bias).mean() == pytest.approx(0, abs=1e-9)


def test_copied_and_constant_elements_add_no_slow_features():
    x = drift(np.random.default_rng(0), [2, 20])
    padded = np.column_stack([x, 2 * x[:, 0], np.full(len(x), 0.1)])
    plain, found = (senses.slow_features(frames, LIVES) for frames in (x, padded))
    assert [each.change for each in found] == pytest.approx([each.change for each in plain])


def test_calibration_and_its_figures_match_numpy():
    rng = np.random.default_rng(0)
    x = drift(rng, [2, 5, 10]).astype(np.float32)
    truth = x @ [1, -2, 3] + rng.normal(size=len(x))
    design = np.column_stack([x, np.ones(len(x))])
    expected = design[3000:] @ np.linalg.lstsq(design[:3000], truth[:3000], rcond=None)[0]

    audit = senses.fit(x, {"y": truth}, LIVES)

    np.testing.assert_allclose(audit.freeze().read(x[3000:])[:, 0], expected, atol=1e-9)
    finding, held_out = audit.findings["y"], truth[3000:]
    assert finding.correlation == pytest.approx(np.corrcoef(expected, held_out)[0, 1])
    assert finding.error == pytest.approx(
        np.mean((expected - held_out) ** 2) ** 0.5 / held_out.std()
    )
    assert (finding.frames, finding.low, finding.high) == (1000, held_out.min(), held_out.max())


def test_timescale_recovers_a_known_one():
    assert senses.timescale(drift(np.random.default_rng(0), [8])[:, 0], LIVES) == pytest.approx(
        8, rel=0.2
    )


def test_the_window_is_the_bar(walk, instruments):
    bar = np.zeros((6, 8), bool)
    bar[2] = True
    np.testing.assert_array_equal(senses.find_window(walk.frames, walk.telemetry["fuel"]), bar)
    np.testing.assert_array_equal(instruments.channels["fuel"].window, bar)


@pytest.mark.parametrize("method", ["calibrated", "slow"])
def test_only_heads_that_pass_can_be_frozen(walk, method):
    audit = senses.fit(*walk, method=method)
    assert audit.passed == ["fuel"]
    assert audit.findings["fuel"].exact == 1
    assert str(audit).endswith("1 of 2 passed on 1000 held-out frames")
    with pytest.raises(senses.AuditError, match=r"luck .*FAIL: correlation under 0\.9"):
        audit.freeze()
    with pytest.raises(KeyError, match="choose from: fuel, luck"):
        audit.freeze(["feul"])


def test_a_second_walk_and_a_gate_decide_the_audit(walk, instruments):
    fuel = {"fuel": walk.telemetry["fuel"]}
    off_now_and_then = {"fuel": fuel["fuel"][:500] + (np.arange(500) % 50 == 0)}
    other = senses.Walk(walk.frames[:500], off_now_and_then, LIVES[:500])
    lenient = senses.Gate(exact=0.97)
    assert senses.fit(walk.frames, fuel, LIVES, held_out=other).passed == []
    assert senses.fit(walk.frames, fuel, LIVES, held_out=other, gate=lenient).passed == ["fuel"]
    assert instruments.audit_on(other).findings["fuel"].fault == "exact under 99.50%"
    assert instruments.audit_on(other, lenient).passed == ["fuel"]


@pytest.mark.parametrize(
    "form",
    [
        np.asarray,
        np.asfortranarray,
        lambda frame: frame[::-1].copy()[::-1],
        lambda frame: np.asfortranarray(frame, float),
        lambda frame: frame.astype(">i4"),
        np.ndarray.tolist,
    ],
)
def test_a_reading_ignores_how_the_frame_is_stored(walk, instruments, form):
    head = instruments.channels["fuel"]
    for frame, fuel in zip(walk.frames[::200], walk.telemetry["fuel"][::200], strict=True):
        assert head(form(frame), {"fuel": -1}) == fuel
        assert instruments.read(form(frame)).tolist() == [fuel]


def test_any_stack_of_frames_can_be_read(walk, instruments):
    readings = instruments.read(walk.frames.reshape(40, 100, 6, 8))
    np.testing.assert_array_equal(readings, walk.telemetry["fuel"].reshape(40, 100, 1))
    assert instruments.read(walk.frames[:0]).shape == (0, 1)


def test_a_frame_of_another_shape_is_refused(walk, instruments):
    for read in (instruments.read, instruments.channels["fuel"]):
        with pytest.raises(ValueError, match=r"shape \[6, 8\], not \[8, 6\]"):
            read(walk.frames[0].T)


def test_heads_survive_pickling_and_saving(walk, instruments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    instruments.save("senses.safetensors")
    for copy in (
        senses.Instruments.load("senses.safetensors"),
        pickle.loads(pickle.dumps(instruments)),
    ):
        assert str(copy.audit) == str(instruments.audit)
        np.testing.assert_array_equal(copy.read(walk.frames), instruments.read(walk.frames))
    head = pickle.loads(pickle.dumps(instruments.channels))["fuel"]
    assert (head.name, head(walk.frames[9])) == ("fuel", walk.telemetry["fuel"][9])


def test_a_missing_or_foreign_file_is_named_as_such(tmp_path):
    path = tmp_path / "other"
    with pytest.raises(FileNotFoundError, match="other"):
        senses.Instruments.load(path)
    path.write_text("keep fuel above 3")
    with pytest.raises(ValueError, match="not a sound file"):
        senses.Instruments.load(path)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"lives": LIVES[1:]}, ValueError, "4000 frames but 3999 life labels"),
        ({"lives": LIVES == 3}, TypeError, r"np\.cumsum\(starts\)"),
        ({"lives": 0 * LIVES}, ValueError, "from one life"),
        ({"telemetry": {"fuel": [1, 2]}}, ValueError, "`fuel` has 2 values for 4000 frames"),
        ({"telemetry": {"fuel": np.full(4000, np.nan)}}, ValueError, "`fuel` is NaN in frame 0"),
        ({"telemetry": {"fuel": np.zeros((4000, 2))}}, ValueError, "one number for each frame"),
        ({"telemetry": LIVES}, TypeError, "map each sense's name"),
        ({"frames": np.full((4000, 2), np.inf)}, ValueError, "frame 0 holds inf"),
        ({"frames": np.zeros((4000, 0))}, ValueError, r"its shape is \[0\]"),
        ({"frames": np.zeros((0, 3))}, ValueError, "one or more whole frames"),
        ({"frames": [{"image": 0}] * 4000}, TypeError, "array of real numbers"),
        ({"method": "pca"}, ValueError, "choose from: calibrated, slow"),
        ({"held_out": 1}, ValueError, "between 0 and 1, not 1"),
        ({"gate": senses.Gate(exact=99.5)}, ValueError, "`exact` must lie from 0 to 1, not 99.5"),
    ],
)
def test_bad_input_names_its_cause(walk, change, error, message):
    with pytest.raises(error, match=message):
        senses.fit(**walk._asdict() | change)


def test_slow_features_refuse_a_whole_picture_and_a_lag_past_every_life():
    with pytest.raises(ValueError, match="crop or pool"):
        senses.slow_features(np.zeros((4, 64, 64, 3)), [0] * 4)
    with pytest.raises(ValueError, match="shorter than the longest life"):
        senses.slow_features(np.eye(4), [0, 0, 1, 1], lag=2)


def test_a_gymnasium_walk_is_fixed_by_its_seed():
    env = gymnasium.make("CartPole-v1")
    first, again, other = (
        senses.record(env, cart_telemetry, steps=300, seed=seed) for seed in (1, 1, 2)
    )
    np.testing.assert_array_equal(first.frames, again.frames)
    assert not np.array_equal(first.frames, other.frames)
    np.testing.assert_array_equal(first.telemetry["angle"], first.frames[:, 2])
    falls = np.abs(first.frames[:-1, 2]) > env.unwrapped.theta_threshold_radians
    np.testing.assert_array_equal(np.diff(first.lives), falls)


def test_a_walk_that_always_repeats_pushes_one_way_for_a_whole_life():
    walk = senses.record(gymnasium.make("CartPole-v1"), cart_telemetry, steps=100, repeat=1)
    for life in np.unique(walk.lives):
        assert len(np.unique(np.sign(walk.frames[walk.lives == life, 1]))) == 1


def test_record_refuses_what_it_cannot_keep():
    env = gymnasium.make("CartPole-v1")
    with pytest.raises(ValueError, match="steps, not 1000000000000"):
        senses.record(env, cart_telemetry, steps=10**12)
    with pytest.raises(ValueError, match="every sense at every step"):
        senses.record(env, lambda observation, info: {str(observation[1] > 0): 1})
    with pytest.raises(TypeError, match="not a batch of 2"):
        senses.record(gymnasium.make_vec("CartPole-v1", 2), cart_telemetry)


def test_every_counter_of_the_crafter_package_is_read_exactly():
    env = crafter.Env(area=(16, 16), length=100, seed=0)

    def deal(rng):
        inventory = env._player.inventory
        inventory.update({name: int(rng.integers(10)) for name in inventory})

    def inventory(observation, info):
        return info["inventory"]

    instruments = senses.fit(*senses.record(env, inventory, steps=600, before_step=deal)).freeze()

    assert [finding.exact for finding in instruments.audit.findings.values()] == [1] * 16
    env.reset()
    observation, _, _, info = env.step(0)
    readings = {name: head(observation, {}) for name, head in instruments.channels.items()}
    assert readings == info["inventory"]
