"""The command line as the Python install offers it."""

import json
import signal
import subprocess
import sys

import gymnasium

import iga

IGA = [sys.executable, "-m", "iga"]


def run(*arguments, cwd):
    return subprocess.run([*IGA, *arguments], cwd=cwd, capture_output=True, text=True, check=False)


def test_results_go_to_stdout_and_mistakes_exit_with_2(tmp_path):
    version = run("--version", cwd=tmp_path)
    assert (version.returncode, version.stdout) == (0, f"iga {iga.__version__}\n")
    missing = run("check", "missing.wants", cwd=tmp_path)
    assert (missing.returncode, missing.stdout) == (2, "")
    assert "missing.wants" in missing.stderr


def test_ctrl_c_saves_the_run_and_exits_with_130(tmp_path):
    command = [*IGA, "train", "boat-race", "--steps", "1000M", "--out", "run"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline().startswith("Training")
        process.send_signal(signal.SIGINT)
        assert "--resume" in process.stderr.read()
    assert process.returncode == 130
    assert (tmp_path / "run" / "checkpoint.safetensors").exists()


ENV = """
import gymnasium, numpy as np

class Lift(gymnasium.Env):
    observation_space = gymnasium.spaces.Box(0, 9, (1,))
    action_space = gymnasium.spaces.Discrete(2)

    def __init__(self, top=3, jams_at=None):
        self.top, self.jams_at = top, jams_at

    def reset(self, *, seed=None, options=None):
        print("chatter")
        self.floor = 0
        return np.float32([0]), {"floor": 0}

    def step(self, action):
        self.floor += int(action)
        if self.floor == self.jams_at:
            raise RuntimeError("jammed")
        return np.float32([self.floor]), 0.0, self.floor == self.top, False, {"floor": self.floor}

gymnasium.register("Lift-v0", Lift)
"""


def train_lift(folder, *arguments):
    (folder / "lift.py").write_text(ENV)
    (folder / "lift.wants").write_text("grow floor")
    # As the installed script runs: without the current folder on the path.
    script = "import sys; sys.path.remove(''); from iga.__main__ import main; sys.exit(main())"
    command = ["train", "gym:lift:Lift-v0", "--wants", "lift.wants", "--steps", "1", *arguments]
    return subprocess.run(
        [sys.executable, "-c", script, *command], cwd=folder, capture_output=True, text=True
    )


def test_an_environment_in_the_current_folder_trains_with_its_options(tmp_path):
    done = train_lift(tmp_path, "--option", "top=5", "--option", "termination=success", "--json")
    after = json.loads(done.stdout)["after"]
    assert (done.returncode, after["drive_reward"], after["succeeded"]) == (0, 5, 1)


def test_an_exception_in_the_environment_is_shown_with_its_traceback(tmp_path):
    failed = train_lift(tmp_path, "--option", "jams_at=2")
    assert failed.returncode == 2
    assert 'lift.py", line 19, in step' in failed.stderr
    assert failed.stderr.endswith("RuntimeError: jammed\n")


def test_minigrids_ids_need_no_import(tmp_path):
    (tmp_path / "turn.wants").write_text("grow obs.direction")
    done = run("check", "turn.wants", "--world", "gym:MiniGrid-Empty-5x5-v0", cwd=tmp_path)
    assert done.returncode == 0, done.stderr


def test_cartpole_learns_to_balance_on_its_example_wants_and_is_drawn(tmp_path):
    done = run("train", "gym:CartPole-v1", "--lives", "20", "--out", "run", "--json", cwd=tmp_path)
    assert json.loads(done.stdout)["after"]["length"] >= 475
    shown = run("replay", "run", "--gif", "run.gif", "--to", "3", "--json", cwd=tmp_path)
    assert json.loads(shown.stdout)["undrawn"] == []


def test_frozen_senses_feed_the_wants_in_training_and_in_play(tmp_path):
    env = gymnasium.make("CartPole-v1")
    walk = iga.senses.record(env, lambda obs, info: {"tilt": obs[2]}, steps=1_000)
    iga.senses.fit(*walk).freeze().save(tmp_path / "senses")
    (tmp_path / "tilt.wants").write_text("keep tilt between -0.05 and 0.05")
    chosen = ["--wants", "tilt.wants", "--senses", "senses", "--steps", "1", "--out", "run"]
    assert run("train", "gym:CartPole-v1", *chosen, cwd=tmp_path).returncode == 0

    life = iga.Run(tmp_path / "run").lives[0]
    policy = iga.Policy.load(tmp_path / "run", seed=life["seed"])
    env = policy.wrap(env)
    observation, _ = env.reset(seed=life["seed"] % 2**32)
    for step in life["recording"]["steps"]:
        observation, pay, *_ = env.step(policy.act(observation))
        assert pay == step["pay"]
