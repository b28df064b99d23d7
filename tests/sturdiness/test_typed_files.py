"""Files as editors and spreadsheets save them are read rightly, or refused with the cause."""

import re
from pathlib import Path

import pandas
import pytest
from formats import answers

import iga

pytestmark = pytest.mark.usefixtures("samples")


def rewrite(file, old, new):
    text = Path(file).read_text()
    assert old in text
    Path(file).write_bytes(text.replace(old, new).encode())


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("wants", "robot.wants"),
        ("wants_with_counters", "counters.wants"),
        ("schemas", "rules.schemas"),
        ("demonstrations", "demonstrations.csv"),
    ],
)
def test_any_line_ending_will_do(name, file, ending):
    usual = answers(name)
    rewrite(file, "\n", ending)
    assert answers(name) == usual


@pytest.mark.parametrize(
    ("name", "file", "old", "new", "cause"),
    [
        ("card", "kinds.toml", "steps = 128", "steps =\u00a0128", "U+00A0"),
        ("card", "kinds.toml", ">= 1", ">= \u20131", "U+2013"),
        ("object_set", "objects.toml", '= "key"', '=\u00a0"key"', "U+00A0"),
        ("object_set", "objects.toml", '"key"', "\u201ckey\u201d", "U+201C"),
        ("log", "log.csv", ",", ";", "sep=';'"),
        ("log", "log.csv", ",", "\t", r"sep='\t'"),
    ],
)
def test_a_character_that_is_easy_to_overlook_is_named(name, file, old, new, cause):
    rewrite(file, old, new)
    with pytest.raises(ValueError, match=re.escape(cause)):
        answers(name)


def test_text_that_is_no_log_is_named():
    with pytest.raises(ValueError, match=r"robot\.wants: no column holds numbers"):
        iga.propose(Path("robot.wants"))


def test_a_logs_endings_are_found_in_any_case():
    rewrite("log.csv", "terminated,truncated", "TERMINATED, Truncated")
    score = iga.score("grow boxes", pandas.read_csv("log.csv"), success=True)
    assert list(score.returns) == [4, 1]
