"""State wants as text and pay an agent a reward that cannot be farmed."""

from iga import envs, senses
from iga._core import __version__

__all__ = ["__version__", "envs", "senses"]
