"""Make Gymnasium environments for the learner, and say what they offer."""

import copy
import importlib
import os
import sys
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from iga._core.training import EnvError
from iga._legend import action_names, is_minigrid, legend_of
from iga._spaces import Actions, Shape, parts_of
from iga.wrapper.observe import blank

Env = gymnasium.Env[Any, Any]

_ACHIEVEMENTS = "achievements"
_PACKAGES = {
    "ALE/": "ale_py",
    "BabyAI-": "minigrid",
    "MiniGrid-": "minigrid",
    "MiniWorld-": "miniworld",
    "dm_control/": "shimmy",
}
"""The module that registers the ids that start in each way."""


def make(recipe: str | Callable[..., Any], keywords: Mapping[str, Any]) -> Env:
    """A new environment, from a Gymnasium id or a function."""
    env = _make_by_id(recipe, keywords) if isinstance(recipe, str) else recipe(**keywords)
    if not isinstance(env, gymnasium.Env):
        raise EnvError(f"the function returned {env!r}, but must return one gymnasium.Env")
    return env


def _make_by_id(name: str, keywords: Mapping[str, Any]) -> Env:
    module, _, id = name.rpartition(":")
    if module and os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    if not module and id not in gymnasium.registry:
        module = next((it for start, it in _PACKAGES.items() if id.startswith(start)), "")
    try:
        if module:
            importlib.import_module(module)
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise
        raise EnvError(
            f"`{id}` needs the module `{module}`, which is neither installed nor in this folder"
        ) from None
    try:
        return gymnasium.make(id, **keywords)
    except (gymnasium.error.UnregisteredEnv, gymnasium.error.DeprecatedEnv) as error:
        hint = "" if module else f" If a module of yours registers it, write gym:MODULE:{id}"
        raise EnvError(f"cannot make `{id}`: {error}{hint}") from None
    except gymnasium.error.Error as error:
        raise EnvError(f"cannot make `{id}`: {error}") from None


class Outline:
    """What an environment says of itself before it is played."""

    def __init__(self, env: Env) -> None:
        metadata, is_grid = env.metadata, partial(_is_minigrid_view, env)
        self.parts = parts_of(env.observation_space, is_grid, metadata.get("tile"))
        self.legend = legend_of(env, self.parts)
        self.blank = blank(env.observation_space)

        actions = Actions(env.action_space)
        self.action_names = action_names(env, actions)
        self.action_bounds, self.convert_action = actions.bounds, actions.convert
        space = copy.deepcopy(env.action_space)
        space.seed(0)
        self.any_action = space.sample()

        self.senses = list(metadata["senses"]) if "senses" in metadata else None
        self.lists_measures = "measures" in metadata
        self.termination_is_death = metadata.get("termination") == "death"


def _is_minigrid_view(env: Any, shape: Shape) -> bool:
    if not is_minigrid(env):
        return False
    core, side = env.unwrapped, env.get_wrapper_attr("agent_view_size")
    return shape[:2] in ((side, side), (core.width, core.height))


def measures(env: Env, info: Any) -> list[tuple[str, str]]:
    """Each measure's name and its path in an info. ``info`` is any step's, if one was taken."""
    names = list(env.metadata.get("measures", []))
    if isinstance(info, Mapping) and isinstance(earned := info.get(_ACHIEVEMENTS), Mapping):
        names += [_ACHIEVEMENTS, *(f"{_ACHIEVEMENTS}.{name}" for name in earned)]
    groups = {name.partition(".")[0] for name in names if "." in name}
    return [(name, f"{name}_total" if name in groups else name) for name in dict.fromkeys(names)]


def picture(env: Env) -> NDArray[np.uint8] | None:
    """The environment's RGB picture of this moment, if it can draw one."""
    if env.render_mode is None and "rgb_array" in env.metadata.get("render_modes", ()):
        # Asked for only now, so that training never opens a renderer.
        env.unwrapped.render_mode = "rgb_array"
    frame: Any = env.render() if env.render_mode == "rgb_array" else None
    return np.asarray(frame, np.uint8) if np.shape(frame)[2:] == (3,) else None
