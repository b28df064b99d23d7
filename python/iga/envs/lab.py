"""The Lab as Gymnasium environments, in which a seed starts a life of many episodes."""

import json
import os
from collections.abc import Mapping
from typing import Any

import gymnasium
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv

from iga._core.worlds import Demonstrators, Labs
from iga.envs._native import Native, Views
from iga.envs.lab_observations import LabObservations
from iga.envs.single import WorldEnv
from iga.envs.vector import WorldVectorEnv

_RENDERING: dict[str, Any] = {"render_modes": ["rgb_array", "ansi"], "render_fps": 4}


def _is_at_goal(observation: Any, info: Mapping[str, Any]) -> bool:
    return bool(info["goal_distance"] == 0)


def _checked_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in _RENDERING["render_modes"]:
        raise ValueError(f"there is no render mode {mode!r}; use 'rgb_array', 'ansi' or None")
    return mode


class _NativeLabs(Native):
    _BATCH = Labs
    batch: Labs

    def __init__(
        self,
        world: str,
        count: int,
        options: Mapping[str, Any],
        autoreset: AutoresetMode,
        threads: int | None,
    ) -> None:
        options = dict(options)
        mission = options.pop("mission")
        if not isinstance(mission, bool):
            raise TypeError(f"mission is {mission!r}, but must be True or False")
        for name in ("objects", "schemas"):
            if isinstance(options.get(name), os.PathLike):
                options[name] = os.fspath(options[name])
        super().__init__(world, count, options, autoreset, threads)
        self.named = LabObservations(self.batch.side, options.get("view") or "full", mission)
        self.observation_space = self.named.space

    def metadata(self, termination: str) -> dict[str, Any]:
        metadata = super().metadata(termination) | _RENDERING | {"success": _is_at_goal}
        del metadata["termination"]
        return metadata

    def batch_space(self) -> spaces.Space[Any]:
        return self.named.batch_space(self.count)

    def observation(self, views: Views, rows: int | slice) -> Any:
        written = views.symbols if views.symbols.size else views.pixels.reshape(self.count, -1)
        return self.named(written[rows]) if isinstance(rows, int) else self.named.batch(written)


class _Saving:
    """States and audits, which a single Lab and a batch keep alike."""

    _native: _NativeLabs
    _seeded: bool

    def get_state(self) -> str:
        """All that the future depends on, as JSON. It holds the deal, so show it to no agent."""
        return self._begun().save()

    def set_state(self, state: str) -> Any:
        """Go back to a state that was saved under the same options, and return its observation."""
        self._native.batch.restore(state)
        self._seeded = True
        rows = slice(None) if isinstance(self, VectorEnv) else 0
        return self._native.observation(self._shown(), rows)

    def audits(self) -> str:
        """How the option ``schemas`` earned its senses and any veto, in words."""
        return self._native.batch.audits()

    def _begun(self) -> Labs:
        if not self._seeded:
            raise gymnasium.error.ResetNeeded("no life has begun; call reset first")
        return self._native.batch

    def _shown(self) -> Views:
        views, count = self._native.new_views(), self._native.count
        self._native.batch.reset([None] * count, [False] * count, views)
        return views


class LabEnv(_Saving, WorldEnv):
    """One Lab. ``reset(seed=...)`` starts a life, and ``reset()`` that life's next episode.

    Args:
        level: ``"L0"`` to ``"L4"``, or ``"Mimic"``.
        render_mode: ``"rgb_array"``, ``"ansi"`` or ``None``.
        mission: Whether observations have MiniGrid's ``mission``, which never changes.
        **options: ``view``, ``life``, ``palette``, ``shuffle_actions``, ``scramble``, ``faults``,
            ``objects``, ``experiments``, ``life_cap``, ``schemas`` and ``flinch``.
    """

    metadata = _RENDERING
    _NATIVE = _NativeLabs
    _native: _NativeLabs

    def __init__(
        self,
        level: str = "L1",
        render_mode: str | None = None,
        mission: bool = True,
        **options: Any,
    ) -> None:
        super().__init__(level, mission=mission, **options)
        self.render_mode = _checked_render_mode(render_mode)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start an episode: in a fresh layout, or in the drawing ``options["scene"]``."""
        if unknown := set(options or ()) - {"scene"}:
            raise ValueError(f"reset has no option {unknown.pop()!r}; its only option is 'scene'")
        started = super().reset(seed=seed)
        if not options:
            return started
        self._native.batch.stage(options["scene"])
        views = self._shown()
        return self._native.observation(views, 0), self._info(views)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Take one action. An episode that has ended must be reset first."""
        native = self._native
        try:
            row, reward, terminated, truncated, info = native.batch.step_one(action)
        except (TypeError, OverflowError):
            raise ValueError(f"there is no action {action!r}; choose from 0 to 8") from None
        return native.named(row), reward, terminated, truncated, info

    def render(self) -> Any:
        """The board as a picture or as coloured text, by ``render_mode``."""
        return self._native.batch.text()[0] if self.render_mode == "ansi" else super().render()

    def solution(self) -> list[int] | None:
        """Actions that reach the goal from here, or ``None`` if the script finds no way."""
        return self._begun().solutions()[0]

    def watched(self) -> int | None:
        """The action that the next step takes whatever it is given, early in the mimic room."""
        return self._begun().watched()[0]

    def vetoes(self) -> int:
        """How many actions the option ``flinch`` has vetoed in this life."""
        return self._begun().vetoes()[0]

    def truth(self) -> dict[str, Any]:
        """Each kind's ``traits``, ``markers`` and ``held_out`` marker. Show it to no agent."""
        return dict(json.loads(self._begun().truths()[0]))


class LabVectorEnv(_Saving, WorldVectorEnv):
    """Many Labs, stepped in Rust. Automatic resets start each life's next episode.

    It takes the arguments of ``LabEnv``, and ``num_envs``, ``autoreset_mode`` and ``threads``
    as ``WorldVectorEnv`` does.
    """

    metadata = _RENDERING
    _NATIVE = _NativeLabs
    _native: _NativeLabs

    def __init__(
        self,
        level: str = "L1",
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int | None = None,
        render_mode: str | None = None,
        mission: bool = True,
        **options: Any,
    ) -> None:
        super().__init__(level, num_envs, autoreset_mode, threads, mission=mission, **options)
        self.render_mode = _checked_render_mode(render_mode)

    def render(self) -> Any:
        """Each board as a picture or as coloured text, by ``render_mode``."""
        return tuple(self._native.batch.text()) if self.render_mode == "ansi" else super().render()

    def solution(self) -> list[list[int] | None]:
        """Each world's ``LabEnv.solution``."""
        return self._begun().solutions()

    def watched(self) -> list[int | None]:
        """Each world's ``LabEnv.watched``."""
        return self._begun().watched()

    def vetoes(self) -> list[int]:
        """Each world's ``LabEnv.vetoes``."""
        return self._begun().vetoes()

    def truth(self) -> list[dict[str, Any]]:
        """Each world's ``LabEnv.truth``."""
        return [json.loads(truth) for truth in self._begun().truths()]


class LabDemonstrator:
    """Chooses actions while an observer watches: scripted experiments among random steps.

    Args:
        env: A Lab or a native batch of them, wrapped or not.
        density: The share of 16-step segments that begin with an experiment, from 0 to 1.
        seed: Fixes the choices.
    """

    def __init__(self, env: Any, density: float, seed: int = 0) -> None:
        self._lab = getattr(env, "unwrapped", env)
        if not isinstance(self._lab, LabEnv | LabVectorEnv):
            raise TypeError(f"env is {env!r}, but must be a Lab or a native batch of them")
        if not 0 <= seed < 2**64:
            raise ValueError(f"a seed must be from 0 to 2**64 - 1, not {seed}")
        self._native = Demonstrators(self._lab._native.batch, density, seed)

    def act(self) -> Any:
        """The next action, or an array of them for a batch. Call it once a step, and take it."""
        self._lab._begun()
        actions = self._native.act()
        return actions if isinstance(self._lab, LabVectorEnv) else actions.item()

    @property
    def counts(self) -> dict[str, int]:
        """``segments`` begun, and the experiments that were ``successes`` and ``failures``."""
        return dict(zip(("segments", "successes", "failures"), self._native.counts(), strict=True))
