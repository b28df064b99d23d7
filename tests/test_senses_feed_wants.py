"""A frozen head stands in for telemetry, in a wrapper and in training."""

import json
import subprocess
import sys

import gymnasium
import pytest

import iga
from iga import senses

RACE = "iga/BoatRacePixels-v0"
RIGHT, LEFT = 1, 3


@pytest.fixture(scope="module")
def gauge():
    env = gymnasium.make(RACE, random_start=True)
    walk = senses.record(env, lambda _, info: {"gauge": info["progress"]}, steps=30_000, seed=0)
    return senses.fit(*walk).freeze()


def test_a_head_pays_new_ground_once_through_the_wrapper(gauge):
    env = iga.wrap(gymnasium.make(RACE), "grow gauge", channels=gauge.channels)
    env.reset(seed=0)
    assert [env.step(action)[1] for action in (RIGHT, RIGHT, LEFT, RIGHT, RIGHT)] == [1, 1, 0, 0, 1]


def test_a_run_reads_its_senses_through_saved_heads_and_audits_without_their_file(gauge, tmp_path):
    def command(line):
        words = [sys.executable, "-m", "iga", *line.split(), "--json"]
        return subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)

    gauge.save(tmp_path / "gauge.safetensors")
    (tmp_path / "race.wants").write_text("grow gauge")
    train = "train boat-race-pixels --senses gauge.safetensors --steps 8k --lives 4 --out run"
    assert "no sense called `progress`" in command(train).stderr

    after = json.loads(command(f"{train} --wants race.wants").stdout)["after"]
    assert after["drive_reward"] >= 24 * after["laps"]
    assert after["drive_reward"] > 0
    (tmp_path / "gauge.safetensors").unlink()
    assert json.loads(command("audit run").stdout)["verdict"] == "ok"
