"""Every format that iga reads, with its sample and a way to put it to use.

Each reader works in the current folder, which is a copy of ``samples/``, and returns answers
that depend on all of its files.
"""

import functools
import json
import os
import tempfile
from collections.abc import Callable
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import gymnasium
import numpy as np
import pandas

import iga
from iga._core.training import command_line

SAMPLES = Path(__file__).parent / "samples"


class Format(NamedTuple):
    read: Callable
    files: list[str]
    must_name: bool
    """Whether a refusal must name the file, as it can where iga opens it."""


FORMATS = {}


def reads(*files, must_name=True):
    def register(read):
        paths = [path for pattern in files for path in sorted(SAMPLES.glob(pattern))]
        names = [path.relative_to(SAMPLES).as_posix() for path in paths]
        FORMATS[read.__name__] = Format(read, names, must_name)
        return read

    return register


@contextmanager
def captured(stream):
    """The file that takes what Rust writes to ``stream``."""
    with tempfile.TemporaryFile() as file:
        own = os.dup(stream)
        os.dup2(file.fileno(), stream)
        try:
            yield file
        finally:
            os.dup2(own, stream)
            os.close(own)


def command(line):
    """What a command prints as JSON. A refusal is a ValueError, as it is from Python."""
    with captured(1) as out, captured(2) as errors:
        try:
            code = command_line([*line.split(), "--json"])
        finally:
            out.seek(0), errors.seek(0)
            printed, told = out.read(), errors.read().decode(errors="replace")
            # A card keeps an arm's panic as a failed run.
            if "panicked at" in told:
                raise RuntimeError(told[told.index("panicked at") :])
    if code == 2:
        raise ValueError(told[told.index("error: ") :])
    return json.loads(printed)


def live(env, steps, act):
    observation, _ = env.reset(seed=1)
    lived = []
    for step in range(steps):
        action = act(step, observation)
        observation, pay, terminated, truncated, _ = env.step(action)
        lived.append([action, pay])
        if terminated or truncated:
            break
    return lived


def frames(name, **options):
    return gymnasium.make_vec(name, 3, **options).reset(seed=0)[0]


@reads("robot.wants")
def wants():
    explained = command("check robot.wants")
    senses = ["battery", "dock_distance", "temp", "force", "left foot", "boxes", "has_key", "x"]
    rows = np.random.default_rng(0).random((len(senses) + 2, 24)) * np.arange(24)
    log = dict(zip([*senses, "speed", "inventory.wood"], rows, strict=True))
    return [[it["want"] for it in explained], iga.score(Path("robot.wants"), log).pay]


@reads("counters.wants")
def wants_with_counters():
    command("check counters.wants --world depot")
    wants = Path("counters.wants")
    env = iga.wrap(iga.discovery.Counted(gymnasium.make("iga/Depot-v0"), wants), wants)
    return live(env, 9, lambda step, _: [5, 4, 5, 4, 5, 0, 1, 1, 1][step])


@reads("kinds.toml")
def card():
    report = command("card run kinds.toml --smoke --threads 1")
    return [[it["arm"] for it in report["estimates"]], report["failures"]]


@reads("results/race/attempt-1/*")
def card_results():
    command("report race")
    return [command("verdicts race"), command("verdicts race --full")[0]["estimates"]]


@reads("runs/cards/race/development-1/*")
def stopped_card():
    report = command("card run race --development --threads 1")
    return [it for it in report["estimates"] if it["arm"] != "zero"]


@reads("objects.toml")
def object_set():
    env = gymnasium.make("iga/Lab-L3-v0", objects="objects.toml").unwrapped
    env.reset(seed=0)
    return [env.truth(), env.solution()]


@reads("lab-state.json", must_name=False)
def lab_state():
    env = gymnasium.make("iga/Lab-L4-v0", faults=True, render_mode="ansi").unwrapped
    env.reset(seed=0)
    first = env.set_state(Path("lab-state.json").read_text())
    env.render()
    shown = [first["image"][..., 0].ravel(), env.solution(), env.truth()]
    for action in [8, 4, 0, 6, 1, 5, 8, 2, 3, 3]:
        _, _, terminated, truncated, info = env.step(action)
        if terminated or truncated:
            break
    return [*shown, info, env.reset()[1]]


@reads("lab-state-with-senses.json", must_name=False)
def lab_state_with_senses():
    env = instrumented_lab()
    env.reset(seed=0)
    env.set_state(Path("lab-state-with-senses.json").read_text())
    return [env.step(action)[4] for action in [8, 4, 0, 6, 1, 5, 8, 2, 3, 3]][-1]


@functools.cache
def instrumented_lab():
    options = {"life": 1, "view": "notebook", "life_cap": 500, "schemas": "rules.schemas"}
    return gymnasium.make("iga/Lab-L3-v0", **options).unwrapped


@reads("pickled-life.json", must_name=False)
def pickled_world():
    env = gymnasium.make("iga/Crafter-v0").unwrapped
    env._native.batch.__setstate__((iga.__version__, Path("pickled-life.json").read_text()))
    return env.step(0)[0]


def scored(file):
    score = command(f"lab score {file} l3 --seed 1")
    return [score["j"], score["families"], score["kinds"], score["brier"]]


@reads("rules.schemas")
def schemas():
    return scored("rules.schemas")


# Rules that are cut between lines are sound, and are refused only for giving no sense.
@reads("rules.schemas", must_name=False)
def schemas_as_senses():
    return gymnasium.make("iga/Lab-L3-v0", life=1, schemas="rules.schemas").metadata["senses"]


@reads("reactions.schemas")
def schemas_with_reactions():
    return scored("reactions.schemas")


@reads("pickled-study.json", must_name=False)
def pickled_study():
    study = iga.lab.Study("L0")
    study.__setstate__({"_native": Path("pickled-study.json").read_text()})
    report = study.report()
    return [study.steps, report.j, report.exact_j, len(report.checkpoints), len(study.probes())]


@reads("answers.txt", must_name=False)
def probes():
    study = iga.lab.Study("L1", 0, families=["unlock"])
    exported, stored = study.export(), np.load("probes.npz")
    same = {name: np.array_equal(stored[name], exported[name]) for name in stored}
    score = study.grade(np.loadtxt("answers.txt"), stored)
    return [same, score.j, score.brier]


@reads("log.csv", must_name=False)
def log():
    wants = "keep battery above 0.3 restore to 0.8\ngrow boxes\nnever force above 50"
    return iga.score(wants, pandas.read_csv("log.csv"), success=False).rewards


@reads("demonstrations.csv")
def demonstrations():
    text = command("propose demonstrations.csv")["text"]
    return [line for line in text.splitlines() if line and not line.startswith("#")]


@reads("drive-state.json", must_name=False)
def drive_state():
    env = iga.wrap(gymnasium.make("iga/Depot-v0"), "grow boxes")
    env.reset(seed=0)
    for action in [0, 1, 1, 1, 2, 5]:
        env.step(action)
    env.load_state_dict(json.loads(Path("drive-state.json").read_text()))
    shown = [env.wants, len(env.agenda.splitlines()), [event.kind for event in env.trace]]
    pay = [env.step(action)[1] for action in [2, 3, 3]]
    env.edit("grow carrying weight 2")
    env.ledger_key()
    pay += [env.step(action)[1] for action in [3, 0, 4, 4, 1]]
    env.reset()
    return [*shown, pay, env.audit().ok, env.audit().total_pay]


@reads("instruments.safetensors")
def instruments():
    loaded = iga.senses.Instruments.load("instruments.safetensors")
    str(loaded.audit)
    return [loaded.names, loaded.read(np.array([[0, 0, 3], [7, 1, 24]], np.uint8))]


@reads("bands.safetensors")
def bands():
    loaded = iga.senses.Bands.load("bands.safetensors")
    str(loaded.audit)
    return [loaded.audit.routing, loaded(frames("iga/ChargeSensors-v0", random_start=True))]


@reads("finished/flinch.safetensors")
def flinch():
    loaded = iga.flinch.Flinch.load("finished/flinch.safetensors")
    env = loaded.wrap(gymnasium.make("iga/Depot-v0"))
    return [loaded.audit, live(env, 8, lambda step, _: 5), env.dangers]


@reads("finished/start.safetensors")
def policy():
    loaded = iga.Policy.load("finished/start.safetensors")
    env = loaded.wrap(gymnasium.make("iga/Depot-v0"), Path("finished/run.wants"))
    return live(env, 12, lambda _, observation: loaded.act(observation))


@reads("finished/*")
def finished_run():
    audit = command("audit finished")
    command("report finished")
    command("replay finished --gif finished.gif --to 1")
    run = iga.Run("finished")
    env = run.policy.wrap(gymnasium.make("iga/Depot-v0"))
    played = live(env, 12, lambda _, observation: run.policy.act(observation))
    return [audit["verdict"], run.summary["after"], len(run.curve), played]


def resumed(world, folder):
    summary = command(f"train {world} --out {folder} --resume --threads 1")
    kept = [point["measures"] for point in iga.Run(folder).curve[:1]]
    return [summary["before"], summary["ledger"]["steps"], kept]


@reads("stopped/*")
def stopped_run():
    return resumed("depot", "stopped")


@reads("imagining/*")
def imagining_run():
    audit = command("audit imagining")
    command("report imagining")
    command("replay imagining --gif imagining.gif --to 1")
    return [audit["verdict"], iga.imagination.load_run("imagining").play(seed=1).actions[:3]]


@reads("imagining-stopped/checkpoint.safetensors")
def stopped_imagining_run():
    return resumed("trap-corridor", "imagining-stopped")


def answers(name):
    """A format's answers, as plain values."""
    return json.loads(json.dumps(FORMATS[name].read(), default=lambda it: it.tolist()))
