"""Give an environment wants of its own.

Progress toward those wants replaces the reward. The environment's own reward
stays available as ``info["task_reward"]``. Every adapter here hands its step to
one ledger in Rust, and holds no reward logic.
"""

from iga._core.drive import ReadingError, WantsError
from iga.wrapper.driven import Driven
from iga.wrapper.kinds import wrap
from iga.wrapper.options import Options
from iga.wrapper.records import Audit, Event
from iga.wrapper.single import DriveWrapper, PlainDriveWrapper
from iga.wrapper.vector import PoolDriveWrapper, VectorDriveWrapper

__all__ = [
    "Audit",
    "DriveWrapper",
    "Driven",
    "Event",
    "Options",
    "PlainDriveWrapper",
    "PoolDriveWrapper",
    "ReadingError",
    "VectorDriveWrapper",
    "WantsError",
    "wrap",
]
