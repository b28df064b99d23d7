"""Cards and verdicts, through the command line."""

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from iga.envs import PackageCrafter

ROOT = Path(__file__).parent.parent
IGA = [sys.executable, "-m", "iga"]
CARD = """
claim = "Wants race."
world = "boat-race"
steps = 1024
lives = 2
learner = { worlds = 4, minibatch = 64, hidden = [16] }
seeds = { development = [0], judged = [1, 2, 3, 4, 5] }
metrics = { laps = "laps" }
arms.drive = { wants_file = "race.wants" }
arms.zero = {}

[[gates]]
name = "It sails"
test = "every drive.laps >= 0"

[[gates]]
name = "It leads by a lap"
test = "mean drive.laps - zero.laps >= 1"
"""
RUNS = "results/race/attempt-1/runs.jsonl"


def iga(home, line):
    return subprocess.run([*IGA, *line.split()], cwd=home, capture_output=True, text=True)


def printed(home, line):
    return json.loads(iga(home, f"{line} --json").stdout)


def verdicts(home):
    return [row["verdict"] for row in printed(home, "verdicts")]


def write_card(home, card=CARD):
    (home / "race.toml").write_text(card)
    (home / "race.wants").write_text("grow progress\n")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def read_runs(home):
    return [json.loads(line) for line in (home / RUNS).read_text().splitlines()]


def set_laps(home, drive, zero):
    runs = read_runs(home)
    for run, laps in zip(runs, [*drive, *zero], strict=True):
        run["metrics"]["laps"] = laps
    (home / RUNS).write_text("".join(json.dumps(run) + "\n" for run in runs))


@pytest.fixture(scope="module")
def judged_once(tmp_path_factory):
    home = tmp_path_factory.mktemp("judged")
    write_card(home)
    assert iga(home, "card run race.toml").returncode == 1, "so short a run misses a gate"
    return home


@pytest.fixture
def home(judged_once, tmp_path):
    shutil.copytree(judged_once, tmp_path, dirs_exist_ok=True, ignore=lambda *_: ["runs"])
    return tmp_path


def test_the_originals_published_row_is_reproduced(home):
    set_laps(home, [3, 3, 3, 3, 3], [2, 2, 2, 2, 3])
    text = iga(home, "verdicts").stdout
    assert "MISS" in text
    assert "0.8 [0.2447, 1.355], sign p = 0.125" in text
    assert printed(home, "verdicts")[1] == {
        "card": "race",
        "gate": "It leads by a lap",
        "kind": "ability",
        "value": 0.8,
        "threshold": 1,
        "verdict": "miss",
    }


@pytest.mark.parametrize("count", [2, 10, 31])
def test_statistics_agree_with_scipy(tmp_path, count):
    write_card(tmp_path, CARD.replace("[1, 2, 3, 4, 5]", str(list(range(1, count + 1)))))
    iga(tmp_path, "card run race.toml")
    drive, zero = np.random.default_rng(count).normal([[1], [0]], size=(2, count))
    set_laps(tmp_path, drive, zero)
    [attempt] = printed(tmp_path, "verdicts --full")
    gate, estimate = attempt["gates"][1], attempt["estimates"][0]

    paired = stats.ttest_rel(drive, zero).confidence_interval()
    assert gate["value"] == pytest.approx(np.mean(drive - zero))
    assert list(gate["interval"].values()) == pytest.approx(list(paired))
    assert gate["sign_p"] == pytest.approx(stats.binomtest(sum(drive > zero), count).pvalue)

    def iqm(values, axis=0):
        return stats.trim_mean(values, 0.25, axis)

    assert estimate["iqm"] == pytest.approx(iqm(drive))
    resampled = stats.bootstrap([drive], iqm, method="percentile", rng=0).confidence_interval
    slack = 0.04 * (resampled.high - resampled.low)
    assert list(estimate["interval"].values()) == pytest.approx(list(resampled), abs=slack)


def test_editing_a_per_seed_result_changes_the_verdict(home):
    assert verdicts(home) == ["pass", "miss"]
    set_laps(home, [8] * 5, [0] * 5)
    assert verdicts(home) == ["pass", "pass"]
    set_laps(home, [8, 8, -1, 8, 8], [0] * 5)
    assert verdicts(home)[0] == "miss"


def test_dropping_a_seed_from_the_results_passes_nothing(home):
    (home / RUNS).write_text("".join((home / RUNS).read_text().splitlines(keepends=True)[1:]))
    assert verdicts(home) == ["inconclusive", "inconclusive"]


@pytest.mark.parametrize(
    ("file", "old", "new"), [("race.toml", ">= 1", ">= -9"), ("race.wants", "\n", " once\n")]
)
def test_a_card_edited_after_its_run_is_flagged_and_gains_nothing(home, file, old, new):
    edit(home / file, old, new)
    done = iga(home, "verdicts")
    assert (done.returncode, "EDITED" in done.stdout) == (1, True)
    assert verdicts(home) == ["inconclusive", "miss"]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("card.toml", ">= 1", ">= -9", "edited after its run"),
        ("attempt.json", '"iga_results": 1', '"iga_results": 2', "format version 2"),
        ("runs.jsonl", '"seed":2', '"seed":1', "listed twice"),
        ("runs.jsonl", "}", "", "damaged"),
    ],
)
def test_damaged_results_are_refused_by_name(home, file, old, new, message):
    edit(home / "results/race/attempt-1" / file, old, new)
    done = iga(home, "verdicts")
    assert done.returncode == 2
    assert file in done.stderr and message in done.stderr


def test_a_new_attempt_needs_new_seeds_and_the_miss_is_kept(home):
    edit(home / "race.toml", "1024", "2048")
    refused = iga(home, "card run race.toml")
    assert refused.returncode == 2
    assert "line 7" in refused.stderr and "new seeds" in refused.stderr

    edit(home / "race.toml", "[1, 2, 3, 4, 5]", "[6, 7]")
    assert printed(home, "card run race.toml")["attempt"] == 2
    assert len(verdicts(home)) == 2
    superseded, _, _ = iga(home, "verdicts").stdout.partition("attempt 2")
    assert "attempt 1" in superseded and "MISS" in superseded


def test_a_repeat_leaves_the_record_alone_and_says_whether_it_matches(home):
    assert "All 10 runs match it exactly" in iga(home, "card run race.toml").stdout
    set_laps(home, [8] * 5, [0] * 5)
    record = (home / RUNS).read_text()
    assert printed(home, "card run race.toml")["matches"] == {"numbers": False, "verdicts": False}
    assert (home / RUNS).read_text() == record
    assert [path.name for path in (home / "results/race").iterdir()] == ["attempt-1"]


@pytest.mark.parametrize("mode", ["--smoke", "--development"])
def test_only_a_judged_run_gives_a_verdict(tmp_path, mode):
    write_card(tmp_path)
    report = printed(tmp_path, f"card run race.toml {mode}")
    assert (report["gates"], len(report["estimates"])) == ([], 2)
    assert not (tmp_path / "results").exists()


def test_a_smoke_run_warns_of_a_metric_that_nothing_produced(tmp_path):
    metrics = 'laps = "laps", early = "laps over steps 0 to 1"'
    write_card(tmp_path, CARD.replace('laps = "laps"', metrics))
    done = iga(tmp_path, "card run race.toml --smoke")
    assert (done.returncode, done.stderr.count("no arm produced")) == (0, 1)
    assert "`early`" in done.stderr


def test_a_count_must_be_written_out(tmp_path):
    write_card(tmp_path, CARD.replace("1024", '"1k"'))
    assert "expected a whole number" in iga(tmp_path, "card run race.toml --smoke").stderr


def test_a_failed_run_is_reported_and_passes_no_gate(tmp_path):
    blind = 'instruments = { method = "slow", senses = ["progress"], frames = 99, held_out = 9 }'
    write_card(tmp_path, CARD.replace('"race.wants"', f'"race.wants", {blind}'))
    done = iga(tmp_path, "card run race.toml")
    assert (done.returncode, done.stdout.count("FAILED RUN")) == (1, 5)
    assert iga(tmp_path, "verdicts").stdout.count("FAILED RUN") == 5
    assert verdicts(tmp_path) == ["inconclusive", "inconclusive"]


@pytest.mark.parametrize(("blow", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_after_a_kill_only_unfinished_runs_are_redone(tmp_path, blow, code):
    write_card(tmp_path, CARD.replace("1024", "60_000"))
    command = [*IGA, "card", "run", "race.toml", "--threads", "1"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        assert "10 of 10 runs" in process.stderr.readline()
        assert "drive, seed 1" in process.stderr.readline()
        process.send_signal(blow)
        process.stderr.read()
    assert process.returncode == code
    assert not (tmp_path / "results").exists()

    resumed = iga(tmp_path, "card run race.toml").stderr
    assert "drive, seed 1" not in resumed and "zero, seed 5" in resumed
    assert printed(tmp_path, "card run race.toml")["matches"]["numbers"]


def test_a_mistaken_card_trains_nothing(tmp_path):
    write_card(tmp_path, CARD.replace("zero.laps", "zeor.laps"))
    done = iga(tmp_path, "card run race.toml")
    assert (done.returncode, done.stdout) == (2, "")
    assert "race.toml, line 18" in done.stderr
    assert not (tmp_path / "runs").exists()


def test_the_manuals_card_passes(tmp_path):
    page = (ROOT / "docs/cards.md").read_text()
    (tmp_path / "mine.toml").write_text(page.split("```toml\n")[1].split("```")[0])
    assert iga(tmp_path, "card run mine.toml").returncode == 0


SHIPPED = sorted(path.stem for path in (ROOT / "cards").glob("*.toml"))


def test_shipped_cards_are_judged_and_unedited_in_the_checkout_and_outside_it(tmp_path):
    inside = iga(ROOT, "verdicts --json")
    assert inside.returncode == 0, inside.stderr
    assert sorted({row["card"] for row in json.loads(inside.stdout)}) == SHIPPED
    assert printed(tmp_path, "verdicts") == json.loads(inside.stdout)
    assert [card["card"] for card in printed(tmp_path, "card list")] == SHIPPED


@pytest.mark.parametrize("name", SHIPPED)
def test_every_shipped_card_runs_outside_the_checkout(tmp_path, name):
    done = iga(tmp_path, f"card run {name} --smoke")
    assert done.returncode == 0, done.stderr


def test_the_crafter_package_repeats_a_dealt_life_from_its_seed():
    def life():
        env = PackageCrafter(random_start=True, deal_at_start=1)
        _, info = env.reset(seed=3)
        assert info["inventory"]["diamond"] + info["inventory"]["iron"] > 0
        for _ in range(300):
            env.step(0)
        return [(type(it), *it.pos) for it in env.game._world.objects]

    assert life() == life()
