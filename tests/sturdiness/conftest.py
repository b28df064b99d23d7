"""``pytest tests/sturdiness --thorough`` runs these tests at full length."""

import shutil
from pathlib import Path

import pytest
from formats import SAMPLES


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="many more kills and damaged files")
    parser.addoption("--disk", type=Path, help="an empty file system of at most 64 MB, to fill")


@pytest.fixture
def is_thorough(request):
    return request.config.getoption("thorough", False)


@pytest.fixture
def samples(tmp_path, monkeypatch):
    """Works in a copy of the samples."""
    monkeypatch.chdir(shutil.copytree(SAMPLES, tmp_path / "samples"))
