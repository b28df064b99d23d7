"""The imagining agent from Python, in toy worlds and with a user's own parts."""

import signal
import subprocess
import sys
import traceback

import gymnasium
import numpy as np
import pytest

import iga
from iga.imagination import NotFrozenError, Setup, load_run

GOAL, PIT = np.array([0.8, 0.7]), np.array([0.2, 0.8])


class Field(gymnasium.Env):
    """A square in metres, whose own reward points away from the goal."""

    observation_space = gymnasium.spaces.Box(0, 10, (2,))
    action_space = gymnasium.spaces.Discrete(4)
    MOVES = np.array([[1, 0], [-1, 0], [0, 1], [0, -1]], np.float32)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.at = np.array([3, 3], np.float32)
        return self.at, {}

    def step(self, action):
        self.at = np.clip(self.at + self.MOVES[action], 0, 10)
        return self.at, -self.at.sum(), bool((self.at == 10 * GOAL).all()), False, {}


def hill(centre, spread):
    return lambda points: np.exp(-((points - centre) ** 2).sum(1) / (2 * spread**2))


def field(**changes):
    parts = {"latent": lambda seen: seen / 10, "good": hill(GOAL, 0.3), "bad": hill(PIT, 0.1)}
    return Setup(Field, **{**parts, "life": 30, "support": 500, "success": True, **changes})


@pytest.fixture(scope="module")
def walker():
    return field().train(15_000)


def test_own_evaluators_lead_the_agent_against_the_worlds_reward(walker):
    assert np.mean([walker.play(seed).ending == "success" for seed in range(20)]) >= 0.9
    assert walker.curve[0]["measures"]["succeeded"] < 0.5
    audit = walker.audit()
    assert audit.ok
    assert audit.figures["steps"] == walker.curve[-1]["steps"]


def test_each_target_pays_the_distance_that_the_path_closed(walker):
    episode = walker.play(1)
    assert len(episode.points) == len(episode.actions) + 1 == len(episode.pay) + 1
    assert np.allclose(episode.points[1], episode.points[0] + Field.MOVES[episode.actions[0]] / 10)
    paying = [target for target in episode.targets if target.paid]
    assert paying
    for target in paying:
        ends = episode.points[[target.step, target.step + target.steps]]
        first, last = np.linalg.norm(ends - target.point, axis=1)
        assert target.paid == pytest.approx(first - last, abs=1e-5)


def test_a_saved_agent_plays_the_same_and_only_with_its_own_parts(walker, tmp_path):
    walker.save(path := tmp_path / "agent.safetensors")
    assert np.array_equal(field().load(path).play(3).points, walker.play(3).points)
    with pytest.raises(NotFrozenError, match="good evaluator"):
        field(good=hill(PIT, 0.3)).load(path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match=r"agent\.safetensors.*cut short"):
        field().load(path)


def test_a_toy_trains_as_it_does_on_the_command_line(tmp_path):
    line = [sys.executable, "-m", "iga", "train", "two-zone", "--steps", "3k", "--lives", "1"]
    subprocess.run([*line, "--seed", "4", "--out", tmp_path], check=True, capture_output=True)
    ours, theirs = Setup("two-zone").train(3000, seed=4), load_run(tmp_path)
    assert ours.curve == theirs.curve
    episode = ours.play(2)
    assert episode.events == theirs.play(2).events
    reached = [it for it in episode.targets if (it.band, it.closure) == (0, "arrived")]
    assert reached
    for target in reached:
        end = target.step + target.steps
        is_last = end + 1 == len(episode.actions) and episode.ending == "success"
        at = [episode.senses[axis][end + is_last] for axis in "xy"]
        assert np.linalg.norm(np.subtract(at, target.place[:2])) <= 0.085
    with pytest.raises(ValueError, match="load_run"):
        iga.Policy.load(tmp_path)


def test_own_evaluators_flinch_in_a_built_in_world():
    parts = {"good": hill([0.9, 0.5], 0.35), "bad": hill([0.5, 0.5], 0.1), "life": 80}
    agents = [Setup("trap-corridor", **parts, flinch=it).train(1500) for it in (0.2, False)]
    guarded, bare = (agent.audit().figures["deaths"] for agent in agents)
    assert guarded == 0 < bare


def test_a_latent_is_given_pictures_as_a_batch():
    given = set()

    def brightness(pictures):
        given.add((pictures.shape, pictures.dtype.name))
        return pictures.mean((1, 2)) / 255

    setup = Setup(
        "charge-pixels", latent=brightness, good=lambda it: it[:, 0] ** 2, life=9, support=9
    )
    assert given == {((1, 64, 64, 3), "uint8")}
    assert setup.settings["bands"][0]["width"] == 3


@pytest.mark.parametrize("part", ["latent", "good", "bad"])
def test_a_callbacks_exception_keeps_its_traceback(part):
    broken = []

    def fragile(batch):
        if broken:
            raise ZeroDivisionError("mine")
        return batch / 10 if part == "latent" else hill(GOAL, 0.2)(batch) / 10

    setup = field(**{part: fragile})
    with pytest.raises(ZeroDivisionError, match="mine") as caught:
        setup.train(5000, progress=broken.append)
    assert traceback.extract_tb(caught.tb)[-1].name == "fragile"


@pytest.mark.parametrize("part", ["latent", "good"])
def test_a_part_that_goes_on_learning_is_caught(part):
    updates = []

    def drifting(batch):
        usual = batch / 10 if part == "latent" else hill(GOAL, 0.3)(batch)
        return usual * (1 + len(updates) / 100)

    with pytest.raises(NotFrozenError, match=part):
        field(**{part: drifting}).train(5000, progress=updates.append)
    assert len(updates) == 1


def test_the_audits_calibrate_the_veto_and_training_warns_of_a_fault():
    setup = field()
    assert setup.audit().ok
    assert setup.settings["veto"] == setup.audit().figures["proxy"]["veto"]["threshold"] < 0.5
    square = np.random.default_rng(0).random((400, 2))
    fearful = field(bad=hill(GOAL, 0.3), support=square)
    with pytest.warns(UserWarning, match="covers the goal"):
        fearful.train(1)


def test_ctrl_c_stops_training():
    class Interrupting(Field):
        def step(self, action):
            if armed:
                signal.raise_signal(armed.pop())
            return super().step(action)

    armed = []
    setup = Setup(Interrupting, good=hill(GOAL, 3), life=30, support=50)
    armed.append(signal.SIGINT)
    with pytest.raises(KeyboardInterrupt):
        setup.train(10**9)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"good": None}, "give `good`"),
        ({"good": lambda points: 1.0}, "one value for each point"),
        ({"good": lambda points: -points[:, 0] - 1}, "from 0 to"),
        ({"bad": lambda points: points[:, 0] * np.nan}, "bad evaluator gave NaN"),
        ({"latent": lambda seen: seen[0]}, "one row for each observation"),
        ({"support": np.zeros((5, 3))}, "2 wide"),
        ({"support": 10**12}, "from 1 to"),
        ({"bands": [{"width": 5}]}, "2 coordinates"),
        ({"leash": 1}, "unknown field `leash`"),
        ({"life": 0}, "`life` is 0"),
        ({"flinch": 0.5}, "armed model"),
    ],
)
def test_mistakes_are_named(changes, cause):
    with pytest.raises(ValueError, match=cause):
        field(**changes).train(1)


def test_an_own_world_must_say_how_long_a_life_is():
    with pytest.raises(ValueError, match="give `life`"):
        Setup(Field, good=hill(GOAL, 0.3))


def test_an_armed_flinch_guards_an_own_world():
    class Cliff(Field):
        def step(self, action):
            seen, reward, done, cut, _ = super().step(action)
            return seen, reward, done or bool(seen[0] == 0), cut, {"fell": float(seen[0] == 0)}

    env = gymnasium.wrappers.TimeLimit(Cliff(), 30)
    flinch = iga.flinch.fit(env, "never fell above 0.5", steps=np.int64(20_000), held_out=5_000)
    parts = {"latent": lambda seen: seen / 10, "good": hill(GOAL, 0.3), "life": 30, "support": 500}
    parts["success"] = lambda _, info: not info["fell"]
    agents = [Setup(Cliff, **parts, flinch=it).train(1500) for it in (flinch, None)]
    guarded, bare = (agent.audit().figures["deaths"] for agent in agents)
    assert guarded == 0 < bare


@pytest.mark.parametrize("success", [None, False, True])
def test_a_termination_is_settled_as_a_death_unless_it_is_called_a_success(success):
    parts = {"good": lambda points: np.ones(len(points)), "life": 200, "support": 50}
    agent = Setup("gym:CartPole-v1", **parts, success=success).train(1)
    episode, figures = agent.play(), agent.audit().figures
    assert len(episode.pay) < 200
    paid_steps = 200 if success else len(episode.pay)
    assert episode.measures["value_pay"] == pytest.approx(0.1 * paid_steps)
    assert (figures["deaths"] == 0) == bool(success)


def test_loading_refuses_settings_that_the_agent_would_ignore(tmp_path):
    Setup("trap-corridor", flinch=False, veto=0.1).train(1).save(path := tmp_path / "agent")
    Setup("trap-corridor", flinch=False, veto=0.1, learner={"epochs": 1}).load(path)
    with pytest.raises(ValueError, match="`flinch` = false"):
        Setup("trap-corridor", veto=0.1).load(path)
    with pytest.raises(ValueError, match=r"`veto` = 0\.1"):
        Setup("trap-corridor", flinch=False, veto=0.05).load(path)


def test_the_audit_tests_the_given_veto_and_says_when_it_found_no_danger():
    audit = Setup("trap-corridor", veto=1e9).audit()
    assert not audit.ok
    assert "passes most of the danger" in str(audit)
    assert audit.figures["proxy"]["given"]["false_pass"] == 1
    assert "no danger was found" in str(field(bad=None).audit())


def test_a_part_that_changed_since_its_audit_is_not_trained_with():
    centre = GOAL.copy()
    setup = field(good=hill(centre, 0.3))
    centre[:] = PIT
    with pytest.raises(NotFrozenError, match="good evaluator"):
        setup.train(1)


@pytest.mark.parametrize(
    ("world", "given", "cause"),
    [
        ("trap-corridor", {"life": 5000}, "`life` is 5000"),
        ("grid", {"good": hill(GOAL, 0.3), "life": 5000}, "`life` is 5000"),
        ("gym:CartPole-v1", {"good": hill(0, 1), "life": 501}, "at most 500"),
        ("gym:CartPole-v1", {"good": hill(0, 1), "life": 9, "flinch": 0.5}, "armed model"),
        ("grid", {"good": hill(GOAL, 0.3), "life": 9, "support": -1}, "support is -1"),
        ("grid", {"support": [[1, 2, 3]]}, "`support` is for"),
        ("grid", {"success": True}, "leave `success` out"),
        ("grid", {"veto": np.nan}, "`veto` is nan"),
        ("grid", {"novelty": 1e9}, "from 0 to 100"),
    ],
)
def test_a_setup_is_refused_as_it_is_made(world, given, cause):
    with pytest.raises(ValueError, match=cause):
        Setup(world, **given)


def test_a_lone_band_is_as_wide_as_the_latent_and_counts_may_be_floats():
    setup = field(bands=[{"window": 9}], support=5e2, seed=None)
    assert setup.settings["bands"][0]["width"] == 2


def test_a_run_that_has_lost_lives_fails_its_audit(tmp_path):
    def command(*words):
        line = [sys.executable, "-m", "iga", *words]
        return subprocess.run(line, check=False, capture_output=True, text=True)

    command("train", "reach", "--steps", "1", "--lives", "8", "--out", tmp_path)
    assert command("audit", tmp_path).returncode == 0
    lives = tmp_path / "lives.jsonl"
    lives.write_text(lives.read_text().splitlines(keepends=True)[0])
    audit = command("audit", tmp_path)
    assert audit.returncode == 2
    assert "1 of the run's 8 lives" in audit.stderr
