"""A kill or a full disk loses nothing that was finished, and changes no result."""

import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

CARD = """
claim = "Wants race."
world = "boat-race"
steps = 20_000
lives = 4
learner = { worlds = 4, minibatch = 64, hidden = [16] }
seeds = { development = [0], judged = [1, 2, 3] }
metrics = { laps = "laps", farmable = "farmable" }
arms.drive = { wants = "grow progress" }
arms.later = { wants = "grow progress", from = "drive" }
arms.loops = { kind = "loops", steps = 1_000 }
gates = [{ name = "It sails", test = "every later.laps >= 0" }]
"""
# Moments are counted from the end of Python's start-up.
START = "import sys, iga.__main__ as it; print(flush=True); sys.exit(it.main())"


class Training:
    line = "train depot --steps 300k --lives 20 --threads 1 --out run --resume"

    @staticmethod
    def finished(home):
        """The pieces of work that are on the disk."""
        curve = home / "run/metrics.jsonl"
        return set(curve.read_text().splitlines()) if curve.exists() else set()

    @staticmethod
    def result(home):
        files = {path.name: path.read_bytes() for path in (home / "run").iterdir()}
        return {**files, "summary.json": {**json.loads(files["summary.json"]), "seconds": 0}}


class Card:
    line = "card run race.toml --threads 2"

    @staticmethod
    def finished(home):
        # Each holds the seconds that it took, so one that was done again would differ.
        ends = [*home.glob("runs/cards/race/judged-1/*/summary.json"), *home.glob("results/*/a*/*")]
        return {(path, path.read_bytes()) for path in ends}

    @staticmethod
    def result(home):
        lines = (home / "results/race/attempt-1/runs.jsonl").read_text().splitlines()
        return os.listdir(home / "results/race"), [{**json.loads(it), "seconds": 0} for it in lines]


def new_home(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "race.toml").write_text(CARD)
    return folder


@contextmanager
def started(work, home, stderr=subprocess.PIPE):
    command = [sys.executable, "-c", START, *work.line.split()]
    with subprocess.Popen(command, cwd=home, stdout=subprocess.PIPE, stderr=stderr) as process:
        process.stdout.readline()
        yield process


def finish(work, home):
    with started(work, home) as process:
        began = time.monotonic()
        told = process.communicate()[1]
    assert process.returncode == 0, told
    return time.monotonic() - began


@pytest.fixture(scope="module", params=[Training, Card])
def unbroken(request, tmp_path_factory):
    home = new_home(tmp_path_factory.mktemp("unbroken"))
    seconds = finish(request.param, home)
    return request.param, request.param.result(home), seconds


def test_kills_at_random_moments_change_nothing(unbroken, tmp_path, is_thorough):
    (work, result, seconds), rng = unbroken, random.Random(0)
    home, kills = new_home(tmp_path / "home"), 0
    while kills < (50 if is_thorough else 3):
        before = work.finished(home)
        with started(work, home) as process:
            time.sleep(seconds * rng.random() ** 2 / 2)
            # A run saves at a Ctrl-C, so these kills fall before, in and after a checkpoint.
            if rng.random() < 0.5:
                process.send_signal(signal.SIGINT)
                time.sleep(0.02 * rng.random())
            process.kill()
            told = process.communicate()[1]
        assert process.returncode in (0, 130, -signal.SIGINT, -signal.SIGKILL), told
        assert work.finished(home) >= before
        kills += process.returncode == -signal.SIGKILL
        if process.returncode == 0:
            assert work.result(home) == result
            new_home(home)
    finish(work, home)
    assert work.result(home) == result


@pytest.fixture
def disk(request, tmp_path):
    """A folder, and a way to leave a process only so many more bytes there."""
    mount = request.config.getoption("disk", None)
    assert mount is None or shutil.disk_usage(mount).total <= 64 << 20, "that disk is too large"

    @contextmanager
    def limit(process, room):
        with suppress(ProcessLookupError):
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (room, room))
        yield "File too large"

    @contextmanager
    def fill(_, room):
        with suppress(OSError):
            (mount / "ballast").write_bytes(bytes(max(shutil.disk_usage(mount).free - 8 * room, 0)))
        yield "No space left"
        (mount / "ballast").unlink()

    home = new_home((mount or tmp_path) / "home")
    yield home, fill if mount else limit
    shutil.rmtree(home)


@pytest.mark.skipif(sys.platform != "linux", reason="it limits a running process as Linux does")
def test_a_full_disk_is_named_and_changes_nothing(unbroken, disk, is_thorough):
    (work, result, seconds), (home, fill), rng = unbroken, disk, random.Random(0)
    refusals = 0
    while refusals < (20 if is_thorough else 1):
        before = work.finished(home)
        with started(work, home) as process:
            process.stderr.readline()
            time.sleep(seconds * rng.random() ** 2 / 2)
            with fill(process, rng.randrange(8_000)) as cause:
                told = process.communicate()[1].decode()
        assert work.finished(home) >= before
        if process.returncode == 0:
            assert work.result(home) == result
            new_home(home)
        else:
            assert (process.returncode, cause in told.splitlines()[-1]) == (2, True), told
            refusals += 1
    finish(work, home)
    assert work.result(home) == result


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs a device that is always full")
def test_a_log_on_a_full_disk_does_not_stop_the_work(unbroken, tmp_path):
    work, result, _ = unbroken
    with open("/dev/full", "w") as log, started(work, new_home(tmp_path), log) as process:
        process.communicate()
    assert (process.returncode, work.result(tmp_path)) == (0, result)


def test_a_folder_that_could_not_be_filled_can_be_used_again(tmp_path):
    (tmp_path / "run").mkdir()
    command = [sys.executable, "-m", "iga", "train", "boat-race", "--steps", "1", "--out", "run"]

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))

    refused = subprocess.run(command, cwd=tmp_path, capture_output=True, preexec_fn=limit)
    assert refused.stderr.startswith(b"error: run: File too large")
    assert os.listdir(tmp_path / "run") == []
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


def test_what_a_kill_left_half_written_is_cleared_away(samples):
    command = [sys.executable, "-m", "iga", "train", "depot", "--no-wants", "--steps", "1"]
    Path("made/.tmpABCDEF").mkdir(parents=True)
    shutil.copy("stopped/run.toml", "made/.tmpABCDEF")
    shutil.copy("stopped/run.wants", "made")
    subprocess.run([*command, "--out", "made"], check=True, capture_output=True)
    assert not {".tmpABCDEF", "run.wants"} & set(os.listdir("made"))


@pytest.mark.parametrize(
    "arm",
    [
        'kind = "loops", world = "crafter", steps = 50_000_000',
        "task_reward = 1, reward_model = { epochs = 1_000_000_000 }",
    ],
    ids=["loop search", "reward model"],
)
def test_ctrl_c_ends_a_card_in_work_that_cannot_be_saved(tmp_path, arm):
    card = CARD[: CARD.index("metrics")] + f'arms.long = {{ {arm} }}\nmetrics.x = "METRIC"\n'
    card += 'gates = [{ name = "It ends", test = "every long.x >= 0" }]'
    metric = "states" if "loops" in arm else "laps"
    (tmp_path / "race.toml").write_text(card.replace("METRIC", metric))
    with started(Card, tmp_path) as process:
        assert process.stderr.readline().startswith(b"Running")
        time.sleep(0.3)
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(60) == 130
        finally:
            process.kill()
    assert not list(tmp_path.glob("runs/cards/race/*/long-*.json"))
