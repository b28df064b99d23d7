"""Any native world as a Gymnasium environment."""

from typing import Any

import gymnasium
from gymnasium.vector import AutoresetMode

from iga.envs._native import RENDERING, Native, Views, checked_render_mode, life_seed


class WorldEnv(gymnasium.Env[Any, Any]):
    """One world, by the name that the command line uses.

    Every sense and measure is in ``info`` at its dotted path, at reset too. A
    seed fixes the life that it starts and those of later unseeded resets. The
    environment can be pickled or copied in mid-life.

    Args:
        world: A name such as ``"crafter"``.
        render_mode: ``"rgb_array"`` or ``None``.
        termination: What a termination means in this world, for the drive wrapper.
        **options: The world's own options, such as ``pool`` or ``life_cap``.
    """

    metadata = RENDERING
    _NATIVE = Native

    def __init__(
        self,
        world: str,
        render_mode: str | None = None,
        termination: str = "death",
        **options: Any,
    ) -> None:
        self._native = self._NATIVE(world, 1, options, AutoresetMode.DISABLED, 1)
        self._seeded = False
        self.render_mode = checked_render_mode(render_mode)
        self.metadata = self._native.metadata(termination)
        self.observation_space = self._native.observation_space
        self.action_space = self._native.action_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start a new life."""
        super().reset(seed=seed)
        views = self._native.new_views()
        self._native.batch.reset([life_seed(seed, self.np_random, self._seeded)], [True], views)
        self._seeded = True
        return self._native.observation(views, 0), self._info(views)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Take one action. A life that has ended must be reset first."""
        native, views = self._native, self._native.new_views()
        reward, terminated, truncated = native.batch.step(native.actions(action, ()), views, None)
        observation, info = native.observation(views, 0), self._info(views)
        return observation, reward.item(), terminated.item(), truncated.item(), info

    def render(self) -> Any:
        """The world's picture, if ``render_mode`` is set and the world can draw itself."""
        return next(iter(self._native.batch.render()), None) if self.render_mode else None

    def _info(self, views: Views) -> dict[str, Any]:
        return self._native.info.fill(views.senses.tolist()[0] + views.measures.tolist()[0])
