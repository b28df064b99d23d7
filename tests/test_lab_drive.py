"""The Lab's experiments and frozen schemas reach wants, from Gymnasium and the command line."""

import json
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest

import iga


def command(folder, *arguments):
    words = [sys.executable, "-m", "iga", *map(str, arguments)]
    return subprocess.run(words, cwd=folder, capture_output=True, text=True)


def learn(factory, level):
    folder = factory.mktemp(level)
    assert command(folder, "lab", "learn", level, "--seed", 3, "--out", "rules.txt").returncode == 0
    return folder / "rules.txt"


@pytest.fixture(scope="module")
def l1_rules(tmp_path_factory):
    return learn(tmp_path_factory, "l1")


@pytest.fixture(scope="module")
def l4_rules(tmp_path_factory):
    return learn(tmp_path_factory, "l4")


def demonstrate(env, steps):
    teacher, paid = iga.envs.LabDemonstrator(env, density=1), 0
    for _ in range(steps):
        _, reward, terminated, truncated, info = env.step(teacher.act())
        paid += reward
        if terminated or truncated:
            assert env.reset()[1]["experiments"] == info["experiments"]
    return paid, info


def test_wrap_pays_each_experiment_once_a_life_across_episodes():
    env = iga.wrap(gymnasium.make("iga/Lab-L1-v0", experiments=True), "grow experiments")
    env.reset(seed=0)
    paid, info = demonstrate(env, 640)
    assert paid == info["experiments"] > 20
    assert env.reset(seed=0)[1]["experiments"] == 0


def test_a_batch_of_long_lives_starts_each_with_a_blank_notebook():
    envs = gymnasium.make_vec("iga/Lab-L1-v0", 8, view="notebook", life_cap=200)
    envs.reset(seed=0)
    envs.action_space.seed(0)
    deals = envs.unwrapped.truth()
    for step in range(1, 201):
        batch, _, terminated, truncated, infos = envs.step(envs.action_space.sample())
        assert not terminated.any() and truncated.tolist() == [step == 200] * 8
    assert envs.observation_space.contains(batch) and infos["experiments"].sum() > 8
    assert not envs.step(envs.action_space.sample())[4]["experiments"].any()
    assert all(old != new for old, new in zip(deals, envs.unwrapped.truth(), strict=True))


def test_states_and_pickles_keep_the_record_and_need_no_file(l1_rules, tmp_path):
    rules = tmp_path / "rules.txt"
    rules.write_text(l1_rules.read_text())
    env = iga.envs.LabEnv("L1", experiments=True, life=3, schemas=rules)
    env.reset(seed=0)
    assert demonstrate(env, 500)[1]["squares_lit"] > 0
    rules.unlink()
    copy, state = pickle.loads(pickle.dumps(env)), env.get_state()
    expected = demonstrate(env, 200)
    assert demonstrate(copy, 200) == expected
    env.set_state(state)
    assert demonstrate(env, 200) == expected
    with pytest.raises(ValueError, match="other instruments"):
        iga.envs.LabEnv("L1", life=3).set_state(state)


def test_a_flinch_from_schemas_prevents_deaths_in_a_batch(l4_rules):
    def deaths(**options):
        envs = gymnasium.make_vec("iga/Lab-L4-v0", 32, life=3, view="ego7", **options)
        envs.reset(seed=0)
        actions = np.random.default_rng(0).integers(9, size=(120, 32))
        return sum((envs.step(row)[1] < 0).sum() for row in actions), envs.unwrapped

    (bare, _), (guarded, envs) = deaths(), deaths(schemas=l4_rules, flinch=True)
    assert bare >= 10 and guarded <= bare / 4 and sum(envs.vetoes()) > 0
    assert "of breaches are vetoed" in envs.audits()


def test_schemas_of_another_life_may_not_veto(l4_rules):
    with pytest.raises(ValueError, match="may not veto; were they learned on life 4"):
        gymnasium.make("iga/Lab-L4-v0", life=4, schemas=l4_rules, flinch=True)


def test_a_run_on_schema_senses_keeps_its_own_copy_of_the_rules(l1_rules, tmp_path):
    rules = tmp_path / "rules.txt"
    rules.write_text(l1_rules.read_text())
    (tmp_path / "key.wants").write_text("reach holds_what_unlocks")
    train = "train lab-l1 --wants key.wants --steps 10k --lives 20 --out run --json"
    done = command(tmp_path, *train.split(), "--option", "life=3", "--option", "schemas=rules.txt")
    assert json.loads(done.stdout)["after"]["drive_reward"] > 0
    rules.unlink()
    assert command(tmp_path, "audit", "run").returncode == 0


def test_the_audit_command_fails_where_nothing_is_earned(l1_rules):
    audit = ["lab", "audit", l1_rules, "l1", "--seed", 3, "--json"]
    assert len(json.loads(command(l1_rules.parent, *audit).stdout)["senses"]) == 8
    harmless = command(l1_rules.parent, *audit, "--flinch")
    assert harmless.returncode == 1 and json.loads(harmless.stdout)["flinch"]["armed"] == 0
