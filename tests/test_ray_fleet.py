"""`iga card run --ray`. Ray itself only ever runs where there is nothing but loopback."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

FLEET = Path(__file__).parent / "fleet"
# The process namespace ends whatever is left in it, however the test ends.
NAMESPACES = ["--user", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc"]
ISOLATED = ["unshare", *NAMESPACES]
CARD = """
claim = "It is never run."
world = "boat-race"
steps = 1024
seeds = { development = [0], judged = [1, 2] }
metrics = { laps = "laps" }
arms.zero = {}
gates = [{ name = "It sails", test = "every zero.laps >= 0" }]
"""


def refusal(home, address, prelude="pass"):
    (home / "race.toml").write_text(CARD)
    script = (
        f"import sys; {prelude}; from iga.__main__ import main; code = main(); "
        "assert not sys.modules.get('ray'); sys.exit(code)"
    )
    command = [sys.executable, "-c", script, "card", "run", "race.toml", "--ray", address]
    env = {**os.environ, "PYTHONSAFEPATH": ""}
    done = subprocess.run(command, cwd=home, env=env, capture_output=True, text=True)
    assert done.returncode == 2, done.stderr
    return done.stderr


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


def test_without_ray_the_error_names_the_extra(tmp_path, closed_port):
    assert "iga-drive[ray]" in refusal(tmp_path, closed_port, "sys.modules['ray'] = None")


def test_an_unreachable_address_is_refused_by_name(tmp_path, closed_port):
    assert f"cannot reach a Ray cluster at {closed_port}" in refusal(tmp_path, closed_port)


@pytest.mark.parametrize("address", ["local", "auto", "", "127.0.0.1:99999"])
def test_only_a_host_and_port_is_taken_so_no_cluster_is_started(tmp_path, address):
    assert f"HOST:PORT of a cluster's head, such as 127.0.0.1:6379, not '{address}'" in refusal(
        tmp_path, address
    )


@pytest.mark.parametrize(("chosen", "reports"), [(None, "0"), ("1", "1")])
def test_ray_loads_on_loopback_with_reports_off_unless_chosen(
    tmp_path, monkeypatch, chosen, reports
):
    names = ["RAY_USAGE_STATS_ENABLED", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"]
    for name in names:
        monkeypatch.delenv(name, raising=False)
    if chosen:
        monkeypatch.setenv(names[0], chosen)
    # This stands in for Ray, since the working folder comes first on the path.
    (tmp_path / "ray.py").write_text(f"import os; raise OSError([os.getenv(n) for n in {names}])")
    with socket.create_server(("127.0.0.1", 0)) as head:
        assert str([reports, "0"]) in refusal(tmp_path, f"127.0.0.1:{head.getsockname()[1]}")


def test_cards_on_a_real_cluster_of_two_nodes():
    if not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"]).returncode:
        pytest.skip("this machine allows no network namespace to keep Ray in")
    # Short, since Ray's sockets go under it.
    with tempfile.TemporaryDirectory() as home:
        paths = filter(None, [str(FLEET), os.environ.get("PYTHONPATH")])
        env = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
        env |= {"HOME": home, "TMPDIR": home, "PYTHONPATH": os.pathsep.join(paths)}
        inner = [sys.executable, "-m", "pytest", "-x", "--tb=short", FLEET / "on_two_nodes.py"]
        # The shell stays as the namespace's first process, to reap orphans.
        command = [*ISOLATED, "sh", "-c", '"$@"; exit $?', "sh", *inner]
        assert subprocess.run(command, cwd=home, env=env, timeout=600).returncode == 0
