"""Choose the adapter that speaks an environment's own API."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any, overload

import gymnasium
from gymnasium.vector import VectorEnv

from iga.wrapper.options import Options, Wants
from iga.wrapper.vector import PoolDriveWrapper, VectorDriveWrapper

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from iga.wrapper.single import DriveWrapper


@overload
def wrap(
    env: VectorEnv, wants: Wants | None = None, **options: Unpack[Options]
) -> VectorDriveWrapper: ...
@overload
def wrap(
    env: gymnasium.Env[Any, Any], wants: Wants | None = None, **options: Unpack[Options]
) -> DriveWrapper: ...
@overload
def wrap(env: object, wants: Wants | None = None, **options: Unpack[Options]) -> Any: ...
def wrap(env: object, wants: Wants | None = None, **options: Unpack[Options]) -> Any:
    """Give ``env`` wants, as text or a ``Path``, and get the same kind of environment back.

    It takes a Gymnasium environment or vector, a Stable-Baselines3 ``VecEnv``, an
    EnvPool, or any object with ``reset`` and ``step``. :class:`Options` lists the keywords.
    """
    return wrapper_for(env)(env, wants, **options)


def wrapper_for(env: object) -> Any:
    """The class that wraps ``env``."""
    from iga.wrapper.single import DriveWrapper, PlainDriveWrapper

    if isinstance(env, VectorEnv):
        return PoolDriveWrapper if hasattr(env.unwrapped, "async_reset") else VectorDriveWrapper
    if isinstance(env, gymnasium.Env):
        return DriveWrapper
    # Whoever holds a VecEnv has imported its module, and nobody else should pay to.
    sb3 = sys.modules.get("stable_baselines3.common.vec_env")
    if sb3 is not None and isinstance(env, sb3.VecEnv):
        from iga.sb3 import VecDriveWrapper

        return VecDriveWrapper
    if hasattr(env, "async_reset"):
        raise TypeError("this pool has the dm_env API; make it with envpool.make_gymnasium")
    if isinstance(env, type) or not (hasattr(env, "reset") and hasattr(env, "step")):
        raise TypeError(
            f"cannot wrap {env!r}: an environment is an object with reset and step, "
            'such as gymnasium.make("CartPole-v1")'
        )
    return PlainDriveWrapper
