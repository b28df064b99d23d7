"""The Lab's cards, with a researcher's agent in the scientist's place."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import iga

AGENTS = """
import random


class Agent:
    def __init__(self, seed):
        self.dice = random.Random(seed)

    def act(self, observation, task):
        return self.dice.randrange(9)

    def observe(self, step):
        pass

    def end_episode(self, ending):
        pass

    def predict(self, history, plan, question):
        return 0.5

    def predict_each(self, probes):
        return [0.5] * len(probes)


class Broken(Agent):
    def end_episode(self, ending):
        raise RuntimeError("no more <b>")
"""
CARD = """
claim = "It learns."
world = "lab-l0"
steps = 256
seeds = { development = [0], judged = [1, 2, 3] }
metrics = { j = "j" }
arms.own = { kind = "lab" }
arms.pooled = { kind = "lab", scientist = { memory = "pooled" } }
gates = [{ name = "It learns", test = "mean own.j >= 0.5" }]
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(AGENTS)
    (tmp_path / "small.toml").write_text(CARD)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def command(line):
    # -I leaves the working folder off the path, as the installed command does.
    start = f"import sys; sys.path[:0] = {sys.path!r}; from iga.__main__ import main; exit(main())"
    run = [sys.executable, "-I", "-c", start, *line.split()]
    return subprocess.run(run, capture_output=True, text=True)


def agents():
    namespace = {"__name__": "mine"}
    exec(AGENTS, namespace)
    return namespace


def stored(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_an_agent_takes_the_scientists_place_and_leaves_the_record_alone(home):
    assert command("card run small.toml").returncode == 0
    record = stored(home / "results")
    done = command("card run small.toml --agent mine:Agent")
    assert done.returncode == 1, done.stderr
    assert "MISS" in done.stdout and "NOT THE RECORD" in done.stdout
    assert "not ablations of mine:Agent: pooled." in done.stdout
    assert stored(home / "results") == record
    page = (home / "runs/cards/small@mine.Agent/judged-1/report.html").read_text()
    assert "not iga's record" in page and "edited after its run" not in page
    assert [row["verdict"] for row in json.loads(command("verdicts small --json").stdout)] == [
        "pass"
    ]


def test_a_run_with_an_agent_never_becomes_a_record(home):
    run = iga.lab.run_card("small.toml", agents()["Agent"])
    assert run.values["own"]["j"] == [0, 0, 0] and min(run.values["pooled"]["j"]) > 0.5
    assert [(gate.name, gate.verdict) for gate in run.gates] == [("It learns", "miss")]
    assert run.baselines == ["pooled"] and run.report.is_file()
    assert not (home / "results").exists()


def test_a_few_seeds_give_figures_and_no_verdict(home):
    given = []

    def make(seed):
        given.append(seed)
        return agents()["Agent"](seed)

    run = iga.lab.run_card("small.toml", make, seeds=2)
    assert (run.seeds, run.gates, run.values["own"]["j"]) == ([1, 2], [], [0, 0])
    assert "off course" in str(run)
    assert len(set(given[-2:])) == 2 and not {1, 2} & set(given)


def test_a_crash_shows_where_it_was_and_scores_zero(home):
    done = command("card run small.toml --agent mine:Broken")
    assert done.returncode == 1
    assert "MISS" in done.stdout and "in end_episode" in done.stdout
    page = next(home.glob("runs/cards/*/*/report.html")).read_text()
    assert "no more &lt;b&gt;" in page


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("small.toml --agent mine", "write MODULE:NAME"),
        ("small.toml --agent ../mine:Agent", "write MODULE:NAME"),
        ("small.toml --agent yours:Agent", "No module named 'yours'"),
        ("small.toml --agent mine:random", "makes no agents"),
        ("small.toml --agent mine:random.Random", "has no method act"),
        ("boat-race --agent mine:Agent", "has no scientist to replace"),
    ],
)
def test_a_wrong_agent_is_refused_before_anything_is_run(home, line, message):
    done = command(f"card run {line}")
    assert done.returncode == 2 and message in done.stderr
    assert not (home / "runs").exists()


def test_one_agent_cannot_serve_for_many_lives(home):
    with pytest.raises(TypeError, match="pass its class"):
        iga.lab.run_card("small.toml", agents()["Agent"](0))


@pytest.mark.parametrize(
    "name",
    [
        "sanity",
        "discovery",
        "observation",
        "experiment",
        "palette",
        "confounder",
        "sleep",
        "composition",
        "social",
    ],
)
def test_every_protocol_takes_an_agent(home, name):
    card = Path(__file__).parents[1] / f"cards/lab-{name}.toml"
    run = iga.lab.run_card(card, agents()["Agent"], mode="smoke")
    assert run.failures == [] and set(run.values) > set(run.baselines)
