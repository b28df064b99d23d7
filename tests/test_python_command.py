"""The command line as the Python install offers it."""

import signal
import subprocess
import sys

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
