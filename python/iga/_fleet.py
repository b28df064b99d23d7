"""Sends a card's jobs to a Ray cluster that is already running, for ``iga card run --ray``."""

import importlib.util
import ipaddress
import logging
import os
import re
import signal
import socket
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from iga import _core
from iga._core.fleet import FleetError

_RETRIES = 3
_CONNECT_SECONDS = 5
_POLL_SECONDS = 0.1

# Ray reads these as it is imported. The user's own settings win.
_SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Under `uv run`, Ray would upload the working folder.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    # Ray would wait minutes for a port that is not a cluster's.
    "RAY_NUM_REDIS_GET_RETRIES": "1",
    "RAY_py_gcs_connect_timeout_s": str(_CONNECT_SECONDS),
    "RAY_gcs_server_request_timeout_seconds": "15",
}


class Answer(NamedTuple):
    """A job's number, and either its outcomes as JSON or why there are none."""

    number: int
    outcomes: str | None
    failure: str = ""


class Cluster:
    """A connection to the cluster at ``HOST:PORT``, and the jobs that are out on it."""

    def __init__(self, address: str) -> None:
        if importlib.util.find_spec("ray") is None:
            raise FleetError("--ray needs Ray; install it with `pip install 'iga-drive[ray]'`")
        is_loopback = _reach(address)
        for name, value in _SETTINGS.items():
            os.environ.setdefault(name, value)
        if is_loopback:
            # Ray would swap it for an outward address, found by aiming a socket at a public one.
            os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        import ray

        on_terminate = signal.getsignal(signal.SIGTERM)
        try:
            ray.init(address, logging_level=logging.ERROR)
        except Exception as error:
            # Ray puts whole tracebacks in its messages.
            cause = str(error.__cause__ or error).strip().rpartition("\n")[2]
            raise FleetError(
                f"cannot join a Ray cluster at {address}: {cause}\n"
                "Give the address that `ray start --head` printed, on one of that cluster's nodes."
            ) from error
        # Ray's handler raises SystemExit, which would pass for a fault of the cluster.
        signal.signal(signal.SIGTERM, on_terminate)
        self._task = ray.remote(num_cpus=1, max_retries=_RETRIES)(_portable_task())
        self._numbers: dict[Any, int] = {}
        if not ray.cluster_resources().get("CPU"):
            print(f"The cluster at {address} has no CPUs yet; waiting for one.", file=sys.stderr)

    def send(self, number: int, job: str) -> None:
        """Queue a job."""
        self._numbers[self._task.remote(_core.__version__, job)] = number

    def receive(self) -> Answer | None:
        """Wait a moment for a job to end."""
        import ray
        from ray.exceptions import NodeDiedError, OutOfMemoryError, WorkerCrashedError

        ready, _ = ray.wait(list(self._numbers), timeout=_POLL_SECONDS)
        if not ready:
            return None
        number = self._numbers.pop(ready[0])
        try:
            outcomes, refusal = ray.get(ready[0])
        except (NodeDiedError, OutOfMemoryError, WorkerCrashedError) as error:
            cause = str(error).strip().partition("\n")[0]
            return Answer(number, None, f"Ray lost its worker on every try: {cause}")
        if refusal:
            raise FleetError(refusal)
        return Answer(number, outcomes)

    def close(self) -> None:
        """Cancel the jobs that are still out, and leave the cluster running."""
        import ray

        # Last first, so that no queued job starts in the place of a cancelled one.
        for task in reversed(self._numbers):
            ray.cancel(task, force=True)
        ray.shutdown()


def _reach(address: str) -> bool:
    """Check that something listens at the address, and say whether that is on loopback."""
    # This also keeps out `local` and `auto`, for which Ray would start or pick a cluster.
    parts = re.fullmatch(r"(?:([\w.-]+)|\[([\w:.]+)\]):(\d{1,5})", address, re.ASCII)
    if not parts or not 0 < int(parts[3]) < 2**16:
        raise FleetError(
            f"--ray takes the HOST:PORT of a cluster's head, such as 127.0.0.1:6379, "
            f"not {address!r}"
        )
    try:
        with socket.create_connection(
            (parts[1] or parts[2], int(parts[3])), _CONNECT_SECONDS
        ) as connection:
            return ipaddress.ip_address(connection.getpeername()[0]).is_loopback
    except (OSError, UnicodeError) as error:
        raise FleetError(
            f"cannot reach a Ray cluster at {address}: {error}; "
            "start one with `ray start --head`, or leave out --ray to run here"
        ) from error


def _portable_task() -> Callable[[str, str], tuple[str, str]]:
    # A nested function travels as code, so a worker with another iga, or none, can still answer.
    def iga_job(version: str, job: str) -> tuple[str, str]:
        """Return the job's outcomes, or else why this worker cannot run it."""
        import socket
        import tempfile

        worker = f"the Ray worker on {socket.gethostname()}"
        remedy = f"install `iga-drive[ray]=={version}` on every node"
        try:
            from iga._core import __version__ as installed
        except ImportError as error:
            return "", f"{worker} cannot import iga ({error}); {remedy}"
        if installed != version:
            return "", f"{worker} has iga {installed}, and this is {version}; {remedy}"
        from iga._core import fleet

        with tempfile.TemporaryDirectory(prefix="iga-job-") as folder:
            try:
                return fleet.run_job(job, folder), ""
            except fleet.FleetError as error:
                return "", f"{worker} cannot run this card: {error}"

    return iga_job
