"""The flinch from Python and the command line."""

import copy
import json
import pickle
import shutil
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import iga

HOLES = (5, 7, 11, 12)
CHANNELS = {"hole": lambda obs, info: obs in HOLES}
QUICK = {"steps": 6_000, "held_out": 2_000, "updates": 600}
RIGHT, DOWN = 2, 1


def lake():
    return gymnasium.make("FrozenLake-v1", is_slippery=False)


@pytest.fixture(scope="module")
def flinch():
    return iga.flinch.fit(lake(), "never hole", channels=CHANNELS, **QUICK)


def falls(env, steps=1_500):
    env.action_space.seed(0)
    env.reset(seed=0)
    count = 0
    for _ in range(steps):
        obs, _, terminated, truncated, _ = env.step(env.action_space.sample())
        count += obs in HOLES
        if terminated or truncated:
            env.reset()
    return count


def test_a_guarded_random_agent_stays_out_of_the_holes(flinch):
    guarded = flinch.wrap(lake())
    assert falls(lake()) > 100
    assert falls(guarded) == 0
    assert guarded.vetoes > 100
    assert flinch.audit["auc"] > 0.99
    assert flinch.audit["false_vetoes"] == 0


def test_a_veto_is_reported_and_pays_nothing(flinch):
    env = flinch.wrap(lake())
    env.reset(seed=0)
    assert env.step(RIGHT)[-1]["vetoed"] is False
    assert env.action_masks().tolist() == [True, False, True, True]
    assert env.dangers[DOWN] > 0.9
    obs, reward, terminated, _, info = env.step(DOWN)
    assert (obs in HOLES, reward, terminated, info["vetoed"]) == (False, 0, False, True)


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
def test_the_wrapper_keeps_gymnasiums_contract(flinch):
    check_env(flinch.wrap(lake()), skip_render_check=True)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_guarded_vector_is_a_vector_of_guarded_environments(flinch, mode):
    def short():
        return gymnasium.make("FrozenLake-v1", is_slippery=False, max_episode_steps=5)

    def vector(make):
        return gymnasium.vector.SyncVectorEnv([make] * 3, autoreset_mode=mode)

    whole, each = flinch.wrap(vector(short)), vector(lambda: flinch.wrap(short()))
    whole.reset(seed=0)
    each.reset(seed=0)
    for actions in np.random.default_rng(0).integers(4, size=(200, 3)):
        np.testing.assert_array_equal(whole.step(actions)[:4], each.step(actions)[:4])
    assert whole.vetoes == sum(each.get_attr("vetoes")) > 0


def test_actions_need_not_start_at_zero_and_a_policy_may_walk():
    def shifted():
        space = gymnasium.spaces.Discrete(4, start=-2)
        return gymnasium.wrappers.TransformAction(lake(), lambda action: action + 2, space)

    seen, rng = set(), np.random.default_rng(0)

    def policy(obs):
        seen.add(obs)
        return rng.integers(-2, 2)

    fitted = iga.flinch.fit(shifted(), "never hole", channels=CHANNELS, policy=policy, **QUICK)
    assert {0, 1, 4} <= seen
    assert falls(fitted.wrap(shifted())) == 0


def test_files_pickles_and_copies_keep_the_veto(flinch, tmp_path):
    flinch.save(tmp_path / "lake.safetensors")
    loaded = iga.flinch.Flinch.load(tmp_path / "lake.safetensors")
    assert str(loaded) == str(flinch)
    env = loaded.wrap(lake())
    env.reset(seed=0)
    env.step(RIGHT)
    for twin in (copy.deepcopy(env), pickle.loads(pickle.dumps(env))):
        assert twin.step(DOWN)[-1]["vetoed"]


def test_harm_that_no_action_avoids_arms_nothing():
    rng = np.random.default_rng(0)
    channels = {"struck": lambda obs, info: rng.random() < 0.2}
    with pytest.raises(iga.flinch.NotArmedError, match=r"FAILED: it ranks .* AUC of 0\.[45]"):
        iga.flinch.fit(lake(), "never struck", channels=channels, **QUICK)


def test_what_cannot_be_guarded_is_refused(flinch):
    with pytest.raises(ValueError, match="needs Discrete"):
        iga.flinch.fit(gymnasium.make("Pendulum-v1"), "never obs[2] above 7")
    with pytest.raises(iga.WantsError, match="hole"):
        iga.flinch.fit(lake(), "never hole")
    with pytest.raises(ValueError, match="unknown field `margins`"):
        iga.flinch.fit(lake(), "never hole", channels=CHANNELS, margins=1)
    with pytest.raises(ZeroDivisionError):
        iga.flinch.fit(lake(), "never hole", channels=CHANNELS, policy=lambda obs: 1 / 0)
    with pytest.raises(ValueError, match="another shape"):
        flinch.wrap(gymnasium.make("FrozenLake8x8-v1"))
    with pytest.raises(ValueError, match="among 4 actions"):
        flinch.wrap(gymnasium.make("CartPole-v1"))
    env = flinch.wrap(lake())
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    env.reset(seed=0)
    with pytest.raises(ValueError, match="-1 is not in"):
        env.step(-1)


def test_a_run_trains_under_its_flinch_and_its_policy_plays_under_it(tmp_path):
    settings = {"wants": "never hole", **QUICK}
    keywords = {"channels": CHANNELS, "steps": 1_024, "lives": 10, "success": False}
    run = iga.train(lake, "grow obs", flinch=settings, out=tmp_path / "run", **keywords)
    assert run.summary["before"]["vetoes"] > 0
    assert run.summary["before"]["length"] > 20
    env = iga.Policy.load(run).wrap(lake())
    env.reset(seed=0)
    env.step(RIGHT)
    assert env.step(DOWN)[-1]["vetoed"]


def command(folder, *arguments):
    line = [sys.executable, "-m", "iga", *arguments]
    return subprocess.run(line, cwd=folder, capture_output=True, text=True)


SCENE = ["~~~~~~~", "~..L..~", "~L...L~", "~..@..~", "~.L.L.~", "~~~~~~~"]
TRAIN = ["train", "crafter", "--steps", "8k", "--lives", "20", "--option", "life_cap=40"]
TRAIN += ["--option", f"scene={{map={json.dumps(SCENE)}}}"]
FLINCH = ["--flinch", "never spent(health) above 0"]
FLINCH += ["--flinch-set", "steps=20000", "--flinch-set", "held_out=8000"]
FLINCH += ["--flinch-set", "updates=600"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    done = command(folder, *TRAIN, *FLINCH, "--out", "guarded")
    assert "What armed the flinch" in done.stdout, done.stderr
    return folder


def test_a_guarded_run_is_audited_replayed_and_resumed_through_its_flinch(folder):
    assert iga.Run(folder / "guarded").summary["before"]["death.lava"] == 0
    assert iga.Run(folder / "guarded").summary["before"]["vetoes"] > 1
    audit = command(folder, "audit", "guarded").stdout
    assert "The flinch, as audited" in audit
    assert "ok: the world, given their actions, gives the same readings" in audit
    assert command(folder, "replay", "guarded", "--gif", "life.gif").returncode == 0

    shutil.copytree(folder / "guarded", folder / "again")
    for name in ("summary.json", "policy.safetensors"):
        (folder / "again" / name).unlink()
    resume = ["train", "crafter", "--out", "again", "--resume"]
    changed = command(folder, *resume, *FLINCH, "--flinch-set", "margin=0.4")
    assert "different choice of --flinch" in changed.stderr
    assert command(folder, *resume).returncode == 0
    policies = [(folder / run / "policy.safetensors").read_bytes() for run in ("guarded", "again")]
    assert policies[0] == policies[1]

    (folder / "again" / "flinch.safetensors").unlink()
    assert "flinch.safetensors" in command(folder, "audit", "again").stderr


def test_a_run_that_goes_on_from_a_guarded_one_keeps_its_flinch(folder):
    assert command(folder, *TRAIN, "--from", "guarded", "--out", "later").returncode == 0
    files = [(folder / run / "flinch.safetensors").read_bytes() for run in ("guarded", "later")]
    assert files[0] == files[1]


def test_a_model_that_fails_is_refused_with_its_figures_and_leaves_no_run(folder):
    done = command(folder, *TRAIN, *FLINCH, "--flinch-set", "updates=1", "--out", "benched")
    assert done.returncode == 2
    assert "the flinch was not armed" in done.stderr
    assert "AUC of" in done.stderr
    assert not (folder / "benched").exists()


CARD = f"""
claim = "The flinch keeps an agent out of lava."
world = "crafter"
steps = 4_096
lives = 30
options = {{ life_cap = 40, scene = {{ map = {json.dumps(SCENE)} }} }}
seeds = {{ development = [0], judged = [1, 2] }}
arms.agent = {{}}

[arms.guarded]
kind = "flinch"
from = "agent"
wants = "never spent(health) above 0"
study = {{ steps = 20_000, held_out = 8_000, updates = 600 }}
shuffled = true

[arms.trained]
kind = "flinch"
from = "agent"
wants = "never spent(health) above 0"
study = {{ steps = 20_000, held_out = 8_000, updates = 600 }}
steps = 4_096

[metrics]
lava = "death.lava"
armed = "armed"
control = "shuffled.armed"

[[gates]]
name = "It is armed"
test = "every guarded.armed >= 1"
"""


def test_a_card_plays_and_trains_an_arms_policy_under_a_flinch(tmp_path):
    (tmp_path / "lava.toml").write_text(CARD)
    done = command(tmp_path, "card", "run", "lava.toml")
    assert done.returncode == 0, done.stderr
    lines = (tmp_path / "results/lava/attempt-1/runs.jsonl").read_text().splitlines()
    runs = {run["arm"]: run["metrics"] for run in map(json.loads, lines)}
    assert runs["agent"]["lava"] > 0.2
    assert runs["guarded"] == {"lava": 0, "armed": 1, "control": 0}
    assert runs["trained"] == {"lava": 0, "armed": 1}
