"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.M | re.S)


def pages_with(language):
    found = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.name)


def run(folder, *arguments, exits=(0,)):
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode in exits, done.stderr
    return done.stdout


@pages_with("python")
def test_python_examples_run(page, tmp_path):
    (tmp_path / "example.py").write_text("\n".join(blocks(page, "python")))
    run(tmp_path, "example.py")


@pages_with("wants")
def test_wants_examples_are_well_formed(page, tmp_path):
    for block in blocks(page, "wants"):
        (tmp_path / "example.wants").write_text(block)
        assert "well formed" in run(tmp_path, "-m", "iga", "check", "example.wants")


@pages_with("console")
def test_transcripts_show_what_the_commands_print(page, tmp_path):
    """Each `$ iga` line is run. Lines under it must be printed, with `...` for any text."""
    (tmp_path / "wants").symlink_to(ROOT / "wants")
    for block in blocks(page, "console"):
        for transcript in block.split("$ iga ")[1:]:
            command, *expected = transcript.strip().splitlines()
            # A paying loop is a failed check, and the manual shows some on purpose.
            exits = (0, 1) if command.startswith("loops") else (0,)
            printed = run(tmp_path, "-m", "iga", *shlex.split(command), exits=exits)
            printed = " ".join(printed.split())
            for line in expected:
                pattern = ".*".join(map(re.escape, " ".join(line.split()).split("...")))
                assert re.search(pattern, printed), f"iga {command} did not print {line!r}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.M | re.S)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
