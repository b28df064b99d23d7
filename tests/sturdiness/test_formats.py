"""Files that an earlier build wrote still open, and give the answers that it gave."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from formats import FORMATS, answers

HERE = Path(__file__).parent
RECORDED = json.loads((HERE / "answers.json").read_text())


def leaves(value, path=""):
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: leaf for key, it in items for at, leaf in leaves(it, f"{path}/{key}").items()}


@pytest.mark.parametrize("name", FORMATS)
def test_a_sample_gives_the_recorded_answers(samples, name):
    given, recorded = leaves(answers(name)), leaves(RECORDED[name])
    # Later releases may report more, and other processors round differently.
    assert {at: given.get(at, "missing") for at in recorded} == pytest.approx(recorded, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "file", "version"),
    [
        ("card_results", "cards/race.toml", "iga_card = 1"),
        ("card_results", "results/race/attempt-1/attempt.json", '"iga_results": 1'),
        ("lab_state", "lab-state.json", '{"format":1,"worlds"'),
        ("lab_state", "lab-state.json", '{"format":1,"settings"'),
        ("schemas", "rules.schemas", "schemas 1"),
        ("drive_state", "drive-state.json", '"version": 1'),
        ("drive_state", "drive-state.json", r"version\\\":1"),
        ("instruments", "instruments.safetensors", r"version\":1"),
        ("bands", "bands.safetensors", r"version\":1"),
        ("flinch", "finished/flinch.safetensors", r"version\":1"),
        ("policy", "finished/start.safetensors", r"version\":1"),
        ("finished_run", "finished/run.toml", "iga_run = 1"),
        ("stopped_run", "stopped/checkpoint.safetensors", r"version\":1"),
        ("imagining_run", "imagining/agent.safetensors", r"version\":1"),
        ("stopped_imagining_run", "imagining-stopped/checkpoint.safetensors", r"version\":1"),
    ],
)
def test_a_newer_format_is_refused_by_its_number(samples, name, file, version):
    data = Path(file).read_bytes()
    Path(file).write_bytes(data.replace(version.encode(), version.replace("1", "9").encode(), 1))
    with pytest.raises(ValueError, match=re.compile(r"\b9\b.*upgrade", re.S)):
        answers(name)


@pytest.mark.skipif(sys.platform != "linux", reason="it limits memory as Linux does")
def test_damaged_files_work_or_are_refused(is_thorough):
    fuzz = [sys.executable, HERE / "fuzz.py", "--cases", "3000" if is_thorough else "40"]
    done = subprocess.run(fuzz, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("name", "file", "kept"),
    [
        ("instruments", "instruments.safetensors", 600),
        ("bands", "bands.safetensors", 600),
        ("finished_run", "finished/senses.safetensors", 600),
        ("finished_run", "finished/lives.jsonl", 0),
        ("stopped_run", "stopped/run.wants", 17),
    ],
)
def test_a_file_that_was_cut_short_is_named(samples, name, file, kept):
    Path(file).write_bytes(Path(file).read_bytes()[:kept])
    with pytest.raises(ValueError, match=file):
        answers(name)
