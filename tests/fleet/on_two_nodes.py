"""Cards on a real Ray cluster of two nodes. test_ray_fleet.py runs this in its own namespaces."""

import fcntl
import json
import os
import signal
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import pytest

IGA = [sys.executable, "-m", "iga"]
CARD = """
claim = "A fleet changes nothing."
world = "boat-race"
steps = 1024
lives = 2
learner = { worlds = 4, minibatch = 64, hidden = [16] }
seeds = { development = [0], judged = [1, 2] }
metrics = { length = "length", reward = "task_reward" }
arms.drive = { wants_file = "race.wants" }
arms.later = { from = "drive", task_reward = 1 }
gates = [{ name = "It stands", test = "every pole.length >= 1" }]

[arms.pole]
world = "gym:switched_world:SwitchedCartPole-v0"
task_reward = 1
learner = { worlds = 4, minibatch = 64, hidden = [16] }
"""
RESULTS = "results/race/attempt-1/runs.jsonl"
SITTING = "runs/cards/race/judged-1"


def bring_up_loopback():
    set_flags, up = 0x8914, 1
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", up))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("switches")


@pytest.fixture(scope="module")
def cluster(folder):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run test_ray_fleet.py instead"
    bring_up_loopback()
    os.environ.update(
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # Everything binds to loopback.
        RAY_USAGE_STATS_ENABLED="0",
        RAY_enable_worker_prestart="0",  # Spare workers only cost time.
        RAY_prestart_worker_first_driver="0",
        WORKER_SWITCHES=str(folder),
        RAY_enable_metrics_collection="0",
        RAY_memory_monitor_refresh_ms="0",  # Other programs' memory must not end a task.
    )
    from ray._private import node, services
    from ray.cluster_utils import Cluster

    start_process = services.start_ray_process

    def start_without_agents(command, *arguments, **keywords):
        if Path(command[0]).name == "raylet":
            # A node insists on a command for each agent, and waits for any port it is not told.
            command = [
                *command,
                '--dashboard_agent_command=sh -c "exec sleep 600"',
                '--runtime_env_agent_command=sh -c "exec sleep 600"',
                "--dashboard_agent_listen_port=7001",
                "--metrics_agent_port=7002",
                "--metrics_export_port=7003",
                "--runtime_env_agent_port=7004",
            ]
        return start_process(command, *arguments, **keywords)

    # With its dashboard and usage reports switched off, Ray still starts the dashboard's
    # process, which probes for cloud providers and reports that reports are off.
    with (
        mock.patch.object(node.Node, "start_api_server"),
        mock.patch.object(services, "start_ray_process", start_without_agents),
    ):
        cluster = Cluster()
        for _ in range(2):
            cluster.add_node(
                node_ip_address="127.0.0.1",
                num_cpus=1,
                resources={"TPU": 0},  # A count spares the search, which may ask a cloud.
                object_store_memory=80 * 2**20,
                include_dashboard=False,
                include_log_monitor=False,
                no_monitor=True,
            )
    del os.environ["WORKER_SWITCHES"]
    yield cluster
    cluster.shutdown()


@pytest.fixture
def switches(folder):
    yield folder
    for file in folder.iterdir():
        file.unlink()


def with_card(home):
    (home / "race.toml").write_text(CARD)
    (home / "race.wants").write_text("grow progress\n")
    return home


@pytest.fixture
def home(tmp_path):
    return with_card(tmp_path)


@pytest.fixture(scope="module")
def local_results(tmp_path_factory):
    home = with_card(tmp_path_factory.mktemp("local"))
    subprocess.run([*IGA, "card", "run", "race.toml"], cwd=home, check=True)
    runs = results(home)
    assert len(runs) == 6
    assert all(run["metrics"] for run in runs)
    return runs


def results(home):
    runs = [json.loads(line) for line in (home / RESULTS).read_text().splitlines()]
    return [{**run, "seconds": None} for run in runs]


def start(home, address, *flags, iga=IGA):
    # The driver must keep itself on loopback, with its reports off.
    left_to_iga = ("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "RAY_USAGE_STATS_ENABLED")
    return subprocess.Popen(
        [*iga, "card", "run", "race.toml", "--ray", address, *flags],
        cwd=home,
        env={name: value for name, value in os.environ.items() if name not in left_to_iga},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(driver, code):
    out, err = driver.communicate(timeout=180)
    assert driver.returncode == code, out + err
    return out, err


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def marked(switches, mark):
    return [int(file.name.partition("-")[2]) for file in switches.glob(f"{mark}-*")]


def start_and_hold(home, cluster, switches):
    """Returns once the boat races are stored and each node is midway through a pole."""
    (switches / "hold").touch()
    driver = start(home, cluster.address)

    def is_held():
        assert driver.poll() is None, driver.communicate()
        return len(marked(switches, "held")) == 2 and len(stored(home)) == 4

    wait_until(is_held)
    return driver, marked(switches, "held")


def stored(home):
    return {file.name: file.stat().st_mtime_ns for file in (home / SITTING).glob("*-?.json")}


def parent(process):
    """A live process's parent, or None."""
    try:
        state, parent, *_ = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return None
    return None if state == "Z" else int(parent)


def test_ctrl_c_cancels_the_tasks(home, cluster, switches):
    driver, workers = start_and_hold(home, cluster, switches)
    driver.send_signal(signal.SIGINT)
    assert "Stopped and saved" in finish(driver, 130)[1]
    wait_until(lambda: not any(map(parent, workers)))
    assert sorted(marked(switches, "held")) == sorted(workers)
    assert len(stored(home)) == 4


def test_a_job_that_kills_every_worker_is_a_failed_run(home, cluster, switches):
    (switches / "crash").touch()
    out, _ = finish(start(home, cluster.address, "--development", "--json"), 1)
    [failure] = json.loads(out)["failures"]
    assert "pole" in failure
    assert "lost its worker on every try" in failure
    assert len(marked(switches, "crashed")) == 4


def test_a_worker_with_another_version_is_refused(home, cluster):
    older = "import iga.__main__ as m, iga._core as c; c.__version__ = '0.0.1'; exit(m.main())"
    _, err = finish(start(home, cluster.address, iga=[sys.executable, "-c", older]), 2)
    assert "and this is 0.0.1; install `iga-drive[ray]==0.0.1` on every node" in err
    assert not stored(home)


def test_a_worker_that_cannot_make_the_world_fails_no_run(home, cluster, switches):
    (switches / "missing").touch()
    _, err = finish(start(home, cluster.address), 2)
    assert "cannot run this card" in err
    assert "this node lacks the simulator" in err
    assert not stored(home)


# Last, since it leaves the cluster one node short.
def test_killing_driver_worker_and_node_changes_no_result(home, cluster, switches, local_results):
    driver, workers = start_and_hold(home, cluster, switches)
    driver.kill()
    finish(driver, -signal.SIGKILL)
    wait_until(lambda: not any(map(parent, workers)))
    kept = stored(home)
    for worker in workers:
        (switches / f"held-{worker}").unlink()

    driver, workers = start_and_hold(home, cluster, switches)
    [second] = cluster.worker_nodes
    by_node = {parent(worker): worker for worker in workers}
    head, other = (it.all_processes["raylet"][0].process.pid for it in (cluster.head_node, second))
    assert set(by_node) == {head, other}
    os.kill(by_node[head], signal.SIGKILL)
    cluster.remove_node(second, allow_graceful=False)
    wait_until(lambda: not any(map(parent, workers)))
    (switches / "hold").unlink()

    assert "2 of 6 runs to do" in finish(driver, 0)[1]
    assert kept.items() < stored(home).items()
    assert results(home) == local_results
    assert not [path for path in (home / SITTING).iterdir() if path.is_dir()]
