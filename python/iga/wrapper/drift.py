"""Notice observations that are rescaled in training, which would move every limit on them."""

import re
from typing import Any

from gymnasium import Wrapper
from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv, VectorWrapper

PROBLEM = (
    "NormalizeObservation rescales `obs` as it learns, so limits on it will "
    "drift; wrap with the drive first, and normalise after"
)
STATISTICS = "obs_rms"
"""The attribute by which ``NormalizeObservation`` is known in another process."""


def is_normalised(env: Any) -> bool:
    """Whether ``NormalizeObservation`` wraps ``env``, or any environment inside a vector."""
    while isinstance(env, Wrapper | VectorWrapper):
        if type(env).__name__ == "NormalizeObservation":
            return True
        env = env.env
    if isinstance(env, SyncVectorEnv | AsyncVectorEnv):
        return any(env.call("has_wrapper_attr", STATISTICS))
    return False


def refuse_observations(wants: str) -> None:
    """Raise if ``wants`` read the observation."""
    if re.search(r"\bobs\b", wants):
        raise ValueError(PROBLEM)
