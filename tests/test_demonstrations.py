"""Wants proposed from demonstrations: recording, the forms of a log, and the command."""

import importlib
import json
import re
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pandas as pd
import pytest

import iga

WALK = {"has_key": [0, 0, 1, 1, 1, 1], "exit_distance": [4, 5, 5, 3, 1, 0]}
WANTED = ["reach has_key", "then reach exit_distance below 0 weight 2"]


def lines(text):
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def command(folder, *arguments):
    line = [sys.executable, "-m", "iga", "propose", *arguments]
    return subprocess.run(line, cwd=folder, capture_output=True, text=True)


@pytest.fixture
def door_key(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent.parent / "examples")
    return importlib.import_module("door_key_demonstrations")


class Corridor(gymnasium.Env):
    """Three steps long. Its reset shows less than its steps do."""

    observation_space = gymnasium.spaces.Box(0, 9, (2, 2))
    action_space = gymnasium.spaces.Discrete(1)

    def reset(self, *, seed=None, options=None):
        self.place = 0
        return np.zeros((2, 2), np.float32), {"arm": {"place": 0}}

    def step(self, action):
        self.place += 1
        info = {"arm": {"place": self.place}, "load": 7 + self.place, "note": "fine"}
        if self.place == 3:
            info |= {"is_success": True, "summary": 1}
        return np.zeros((2, 2), np.float32), 1.0, self.place == 3, False, info


def test_door_key_is_solved_on_wants_proposed_from_three_demonstrations(
    door_key, monkeypatch, capsys
):
    monkeypatch.setattr(sys, "argv", ["example", "--steps", "25000"])
    door_key.main()
    printed = capsys.readouterr().out
    assert lines(printed)[:3] == [
        "reach has_key and key_distance below 1",
        "then reach door_open and door_distance below 1",
        "then reach goal_distance below 0 weight 3",
    ]
    before, after = map(int, re.search(r"(\d+)% before training, (\d+)% after", printed).groups())
    assert before < 20 and after > 80


def test_a_recording_is_a_log_that_scoring_pays_in_full(door_key):
    log = door_key.demonstrate(1)
    assert list(iga.score(iga.propose(log), log).returns) == [5, 5, 5]


def test_a_recorder_keeps_each_number_and_where_lives_end():
    env = iga.Recorder(Corridor(), {"twice": lambda obs, info: 2 * info["load"]})
    for steps in (1, 0, 3, 0):
        env.reset()
        for _ in range(steps):
            env.step(0)
    expected = {
        "arm.place": [0, 1, 0, 1, 2, 3],
        "load": [8, 8, 8, 8, 9, 10],
        "twice": [16, 16, 16, 16, 18, 20],
        "summary": [np.nan] * 5 + [1],
        "is_success": [0, 0, 0, 0, 0, 1],
        "terminated": [0, 0, 0, 0, 0, 1],
        "truncated": [0, 1, 0, 0, 0, 0],
    }
    np.testing.assert_equal(env.log, {name: np.array(it) for name, it in expected.items()})


def test_a_channels_mistake_is_not_recorded_as_a_gap():
    with pytest.raises(iga.ReadingError, match="`note` read 'fine' at step 1"):
        iga.record(Corridor(), lambda _: 0, channels={"note": lambda obs, info: info["note"]})


def test_a_saved_recording_gives_the_same_wants_and_is_never_overwritten(tmp_path):
    def swing():
        env = gymnasium.make("MountainCar-v0")
        return iga.record(env, lambda obs: 2 * int(obs[1] >= 0), lives=2, seed=0, out=path)

    path = tmp_path / "swing.csv"
    log, saved = swing(), path.read_text()
    assert iga.propose(path).replace(str(path), "log 1") == iga.propose(log)
    with pytest.raises(FileExistsError):
        swing()
    assert path.read_text() == saved


def test_a_life_with_no_end_is_cut_off():
    log = iga.record(gymnasium.make("Pendulum-v1").unwrapped, lambda _: [0.0], max_steps=5)
    assert list(log["truncated"]) == [0, 0, 0, 0, 0, 1]


def test_logs_come_in_every_form_that_scoring_takes():
    frame = pd.DataFrame(WALK).assign(who="someone")
    assert lines(iga.propose(WALK)) == lines(iga.propose([frame, WALK])) == WANTED
    assert "who: does not start with a number" in iga.propose(frame)
    nested = {"bag": {"key": WALK["has_key"]}, "obs": np.c_[np.ones(6), WALK["exit_distance"]]}
    assert lines(iga.propose(nested)) == ["reach bag.key", "then reach obs[1] below 0 weight 2"]
    assert lines(iga.propose(nested, ignore="obs*")) == ["reach bag.key"]
    masked = {**WALK, "has_key": np.ma.masked_equal(WALK["has_key"], 0)}
    with pytest.warns(UserWarning, match="has_key is left out because it is NaN in row 0"):
        assert "has_key" not in " ".join(lines(iga.propose(masked)))


def test_success_speaks_of_terminations_as_it_does_in_scoring():
    log = {"tilt": [0, 0, 0, 0, 10], "fell": [0, 0, 0, 0, 1], "truncated": [0, 0, 1, 0, 0]}
    assert lines(iga.propose(log, terminated="fell", success=False)) == ["never tilt above 5"]


def test_disagreement_warns_and_having_nothing_in_common_raises():
    with pytest.warns(UserWarning, match="in 2 of 3 demonstrations, but not in log 3"):
        iga.propose([WALK, WALK, {**WALK, "has_key": [0] * 6}])
    with pytest.raises(ValueError, match="share no milestone"):
        iga.propose([{"x": [0, 1, 5]}, {"x": [0, -2, -5]}])
    with pytest.raises(TypeError, match="must be a data frame or a mapping"):
        iga.propose(np.zeros((3, 2)))


def test_the_command_writes_a_new_file_and_never_replaces_one(tmp_path):
    pd.DataFrame({**WALK, "lava": 0}).to_csv(tmp_path / "walk.csv")
    (tmp_path / "fall.csv").write_text("has_key,exit_distance,lava\n0,4,0\n0,4,1\n")
    arguments = ["walk.csv", "--bad", "fall.csv", "--out", "walk.wants"]
    done = command(tmp_path, *arguments, "--json")
    wants = tmp_path / "walk.wants"
    assert json.loads(done.stdout) == {"text": wants.read_text(), "doubts": []}
    assert lines(wants.read_text()) == [*WANTED, "never lava"]

    wants.write_text("edited")
    again = command(tmp_path, *arguments)
    assert again.returncode == 2 and "give --out a new name" in again.stderr
    assert wants.read_text() == "edited"


def test_lives_whose_rows_take_turns_are_refused():
    log = {"episode": [0, 1, 0, 1, 1], "key": [0, 0, 1, 0, 1]}
    with pytest.raises(ValueError, match="episode 0 comes again"):
        iga.propose(log)
