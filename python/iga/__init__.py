"""State wants as text and pay an agent a reward that cannot be farmed."""

from iga import discovery, envs, flinch, imagination, lab, senses
from iga._core import __version__
from iga.demonstrations import Recorder, propose, record
from iga.discovery import discover
from iga.loops import find_loops
from iga.policy import Policy
from iga.scoring import score
from iga.training import Run, train
from iga.wrapper import DriveWrapper, ReadingError, WantsError, wrap

__all__ = [
    "DriveWrapper",
    "Policy",
    "ReadingError",
    "Recorder",
    "Run",
    "WantsError",
    "__version__",
    "discover",
    "discovery",
    "envs",
    "find_loops",
    "flinch",
    "imagination",
    "lab",
    "propose",
    "record",
    "score",
    "senses",
    "train",
    "wrap",
]
