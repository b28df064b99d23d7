"""The benchmark still runs. Its figures are never judged here."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT))
from benches.speed.__main__ import PARTS  # noqa: E402
from benches.speed.table import Table, rate, total  # noqa: E402


def bench(*words):
    command = [sys.executable, "-m", "benches.speed", *words]
    return subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")


def test_every_part_gives_a_figure_for_each_of_its_rows():
    # The Rust programs come from `cargo test --workspace --release`.
    result = bench("--smoke", "--seed", "0")
    assert result.returncode == 0, result.stderr
    sections = result.stdout.split("\n## ")[1:]
    assert len(sections) == len(PARTS)
    for section in sections:
        rows = [line for line in section.splitlines() if line.startswith("| ")]
        assert len(rows) >= 2
        assert all(re.match(r"\| .+ \| -?\d.* \|.*\|$", row) for row in rows), section


def test_an_unknown_part_is_refused_with_the_choices():
    result = bench("craftr")
    assert result.returncode == 2 and "'craftr'" in result.stderr and "crafter" in result.stderr


@pytest.mark.parametrize(("power", "growth"), [(0, "×1.0"), (1, "×10.0"), (2, "×100.0")])
def test_growth_is_the_cost_of_ten_times_the_job(capsys, power, growth):
    Table("Size", [1, 20, 200], total, None).row("ours", lambda size: size**power)
    assert capsys.readouterr().out.endswith(f"| {growth} |\n")


@pytest.mark.parametrize(("show", "lead"), [(rate, "20"), (total, "4")])
def test_a_lead_is_best_against_best_only_among_rates(capsys, show, lead):
    table = Table("Size", [1, 10], show, None)
    table.row("ours", {1: 1.0, 10: 2.0}.get)
    table.peer("theirs", lambda _: 4.0, "ours", most=1)
    assert capsys.readouterr().out.endswith(f"| we lead by {lead} |\n")
