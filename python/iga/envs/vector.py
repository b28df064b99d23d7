"""Any native world as a threaded Gymnasium vector environment."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from iga.envs._native import RENDERING, Native, Views, checked_render_mode, life_seed


class WorldVectorEnv(VectorEnv[Any, Any, Any]):
    """Many worlds of one name, stepped in Rust with the interpreter lock released.

    It gives what Gymnasium's ``SyncVectorEnv`` would give for as many
    ``WorldEnv``, at any number of threads.

    Args:
        world: A name such as ``"crafter"``.
        num_envs: How many worlds.
        autoreset_mode: Any of Gymnasium's three modes.
        threads: The most threads to use; by default, one for each core.
        render_mode: ``"rgb_array"`` or ``None``.
        termination: What a termination means in this world, for the drive wrapper.
        **options: The world's own options, such as ``pool`` or ``life_cap``.
    """

    metadata = RENDERING
    _NATIVE = Native

    def __init__(
        self,
        world: str,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int | None = None,
        render_mode: str | None = None,
        termination: str = "death",
        **options: Any,
    ) -> None:
        for name, number in (("num_envs", num_envs), ("threads", threads)):
            if number is not None and number < 1:
                raise ValueError(f"{name} must be at least 1, not {number}")
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self._native = self._NATIVE(world, num_envs, options, self.autoreset_mode, threads)
        self._seeded = False
        self._everyone = np.ones(num_envs, bool)
        self.num_envs = num_envs
        self.render_mode = checked_render_mode(render_mode)
        self.metadata = self._native.metadata(termination) | {"autoreset_mode": self.autoreset_mode}
        self.single_observation_space = self._native.observation_space
        self.single_action_space = self._native.action_space
        self.observation_space = self._native.batch_space()
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        """Start new lives: in every world, or in those that ``options["reset_mask"]`` picks.

        World ``i`` takes ``seed + i``, or ``seed[i]`` from a list.
        """
        if unknown := sorted((options or {}).keys() - {"reset_mask"}):
            raise ValueError(f"a batch has no reset option {unknown[0]!r}, only 'reset_mask'")
        given: Sequence[int | None]
        if seed is None:
            given = [None] * self.num_envs
        elif isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            given = range(int(seed), int(seed) + self.num_envs)
        else:
            given = seed
        mask = np.array((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        if len(given) != self.num_envs:
            raise ValueError(f"expected one seed or a list of {self.num_envs}, not {len(given)}")
        if mask.dtype != bool or mask.shape != (self.num_envs,):
            raise ValueError(f"reset_mask must hold {self.num_envs} booleans, not {mask!r}")
        seeds = [life_seed(each, self.np_random, self._seeded) for each in given]
        views = self._native.new_views()
        self._native.batch.reset(seeds, mask.tolist(), views)
        self._seeded = True
        return self._native.observation(views, slice(None)), self._info(views, mask)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        """Take one action in each world. If any is wrong, no world moves."""
        native, views = self._native, self._native.new_views()
        finals = native.new_views() if self.autoreset_mode is AutoresetMode.SAME_STEP else None
        actions = native.actions(actions, (self.num_envs,))
        rewards, terminated, truncated = native.batch.step(actions, views, finals)
        info = self._info(views, self._everyone.copy())
        if finals is not None and (ended := terminated | truncated).any():
            info |= self._final_info(finals, ended)
        return native.observation(views, slice(None)), rewards, terminated, truncated, info

    def render(self) -> Any:
        """Each world's picture, if ``render_mode`` is set."""
        return tuple(self._native.batch.render()) if self.render_mode else None

    def _info(self, views: Views, mask: NDArray[np.bool_]) -> dict[str, Any]:
        return self._native.info.fill([*views.senses.T, *views.measures.T], mask)

    def _final_info(self, finals: Views, ended: NDArray[np.bool_]) -> dict[str, Any]:
        observations = np.full(self.num_envs, None, object)
        for row in np.flatnonzero(ended).tolist():
            # A copy, so that keeping one observation does not keep the whole batch's array.
            observations[row] = deepcopy(self._native.observation(finals, row))
        finals.senses[~ended] = 0
        finals.measures[~ended] = 0
        return {
            "final_obs": observations,
            "_final_obs": ended,
            "final_info": self._info(finals, ended),
            "_final_info": ended,
        }
