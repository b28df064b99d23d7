"""The Python examples run, and their agents learn from wants alone."""

import re
import runpy
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.fixture
def run(monkeypatch, capsys):
    def example(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        printed = capsys.readouterr().out
        assert "ok: the pay handed out" in printed
        return printed

    return example


def test_a_users_own_robot_works_without_running_flat(run):
    printed = run("own_robot.py")
    assert int(re.search(r"carried (\d+) boxes", printed)[1]) > 100
    assert "in 1 life" in printed


# Under random actions the pole stands for about 22 steps.
def test_sb3_learns_to_balance(run):
    printed = run("sb3_cartpole.py", "--steps", "12000")
    assert int(re.search(r"balanced for (\d+)", printed)[1]) > 150


def test_the_pytorch_loop_learns_to_balance(run):
    printed = run("torch_ppo.py", "--steps", "25000")
    assert float(re.findall(r"task return +(\S+)", printed)[-1]) > 80


def test_the_pytorch_loop_runs_on_crafters_pixels(run):
    assert "over 128 steps" in run(
        "torch_ppo.py", "--task", "crafter", "--envs", "2", "--steps", "1"
    )
