"""Play a trained policy in any Gymnasium environment."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from iga import _spaces, wrapper
from iga._core.senses import Instruments
from iga._core.training import EnvError, Player, Run, counted_senses
from iga.discovery import Counted
from iga.flinch import Flinch
from iga.wrapper.options import Options, Wants, wants_text

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Policy"]


class Policy:
    """A trained network, with the wants and senses of the run that trained it.

    A policy that saw its agenda needs to see it again: play it in ``policy.wrap(env)``.
    """

    def __init__(self, player: Player, wants: str | None, options: Options) -> None:
        self._player, self._wants, self._options = player, wants, options
        self._layout = player.layout()
        self._flinch: Flinch | None = None
        self._knows_space = False
        self._prepare: Callable[[Any], Any] | None = None
        self._convert: Callable[[Any], Any] | None = None
        # Actions with no names of their own are named by their values.
        names = player.action_names()
        if names and names[0].removeprefix("-").isdecimal() and (start := int(names[0])):
            actions = _spaces.Actions(spaces.Discrete(len(names), start=start))
            self._convert = actions.convert if actions.names == names else None

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, seed: int = 0) -> Policy:
        """Read a finished run's policy, or a policy file. ``seed`` fixes the sampled actions."""
        path = Path(path)
        if not 0 <= seed < 2**64:
            raise ValueError(f"seed is {seed}, but must be from 0 to 2**64 - 1")
        if path.name == "policy.safetensors" and Run.exists(path.parent):
            path = path.parent
        if path.is_file():
            return cls(Player(path, seed), None, {"observe": True})
        run = Run(path)
        recipe = run.recipe()
        options = Options(observe=recipe["observe"], task_reward=recipe["task_reward"])
        if termination := recipe["options"].get("termination"):
            options["success"] = termination == "success"
        if senses := run.senses():
            options["channels"] = Instruments(senses).channels
        policy = cls(run.player(seed), run.summary()["wants"] or None, options)
        if flinch := run.flinch():
            policy._flinch = Flinch(flinch)
        return policy

    @property
    def wants(self) -> str | None:
        """The wants that it was trained on; ``None`` if there were none, or for a bare file."""
        return self._wants

    def wrap(self, env: Any, wants: Wants | None = None, **options: Unpack[Options]) -> Any:
        """Give ``env`` the run's wants and flinch, so that it acts and pays as it did in training.

        It takes whatever :func:`iga.wrap` takes, refuses an environment that the policy does
        not fit, and reads this environment's spaces from now on. A run does not store
        functions, so give ``channels`` or a ``success`` function again after :meth:`load`.
        """
        own_space = _single(env, "observation_space")
        actions = _spaces.Actions(_single(env, "action_space"))
        given = len(actions.names), len(actions.bounds[0]) if actions.bounds else 0
        count, width = len(self._player.action_names()), self._player.action_width()
        if given != (count, width):
            chosen = f"one of {count} actions" if count else f"{width} numbers"
            raise EnvError(
                f"this policy chooses {chosen}, but the action space is "
                f"{_single(env, 'action_space')}; play it in the world that it was trained in"
            )
        wants = wants or self._wants
        if wants and (counted := counted_senses(*wants_text(wants))):
            metadata = getattr(env, "metadata", {})
            offered = [*metadata.get("senses", []), *metadata.get("counted", [])]
            env = env if set(counted) <= set(offered) else Counted(env, wants)
        if self._flinch:
            env = self._flinch.wrap(env)
        if wants:
            merged: Options = {**self._options, **options}
            env = wrapper.wrap(env, wants, **merged)
        space = _single(env, "observation_space")
        self._fit(
            space,
            _spaces.categories(own_space),
            "play it in the world, and with the wants, that it was trained with",
        )
        self._convert = actions.convert
        return env

    def act(self, observation: Any, *, greedy: bool = False) -> Any:
        """The action for one observation: sampled, as in training, or else the likeliest."""
        if not self._knows_space:
            self._guess(observation, 0)
        action = self._act(observation, 1, greedy)[0]
        return action.item() if isinstance(action, np.integer) else action

    def act_batch(self, observations: Any, *, greedy: bool = False) -> NDArray[Any]:
        """An action for each of a vector environment's observations."""
        if not self._knows_space:
            self._guess(observations, 1)
        shapes = (np.shape(leaf) for *_, leaf in _spaces.leaves(observations))
        rows = next((shape[0] for shape in shapes if shape), 0)
        if not rows:
            raise EnvError("there is no batch here; give one observation to act")
        return self._act(observations, rows, greedy)

    def _act(self, observations: Any, rows: int, greedy: bool) -> NDArray[Any]:
        if self._prepare:
            observations = self._prepare(observations)
        actions = self._player.act(observations, rows, greedy)
        return self._convert(actions) if self._convert else actions

    def _fit(self, space: Any, own: _spaces.Symbols | None, advice: str) -> None:
        prepare = None
        # The drive wrapper spells categories out, so that they fit one array with the agenda.
        is_spelled = own and isinstance(space, spaces.Box) and space.dtype == np.float32
        if own and is_spelled and len(space.shape) == 1 and space.shape[0] > sum(own.counts):
            agenda = spaces.Box(0, 1, (space.shape[0] - sum(own.counts),))
            space = spaces.Tuple([spaces.MultiDiscrete(own.counts, start=own.starts), agenda])
            prepare = partial(_from_one_hot, np.cumsum([0, *own.counts]), np.array(own.starts))
        parts = _spaces.parts_of(space, lambda _: self._layout["image"] is None)
        self._player.fit(parts, advice)
        self._knows_space, self._prepare = True, prepare

    def _guess(self, observation: Any, batch_axes: int) -> None:
        """Work out the observation space from one observation and what the policy reads."""
        counts, image = self._layout["symbols"], self._layout["image"]
        picture_size = image and image["height"] * image["width"] * image["channels"]
        unclaimed = iter(counts)
        wholes = 0

        def space_of(value: Any) -> spaces.Space[Any]:
            nonlocal wholes
            if isinstance(value, Mapping):
                return spaces.Dict({key: space_of(value[key]) for key in _spaces.in_order(value)})
            if isinstance(value, tuple):
                return spaces.Tuple(map(space_of, value))
            array = np.asarray(value)
            shape = array.shape[batch_axes:]
            size = math.prod(shape)
            if array.dtype.kind not in "biuf":
                return spaces.Text(1)
            if array.dtype == np.uint8 and size == picture_size:
                return spaces.Box(0, 255, shape, np.uint8)
            if array.dtype.kind != "f" and counts:
                wholes += size
                if wholes <= len(counts):
                    return spaces.MultiDiscrete(list(islice(unclaimed, size)))
            return spaces.Box(-np.inf, np.inf, shape)

        space = space_of(observation)
        sees_agenda = self._wants and self._options["observe"]
        advice = "it also sees its agenda, so " if sees_agenda else ""
        advice += "play it in policy.wrap(env), with act for one observation or act_batch for many"
        if wholes not in (0, len(counts)):
            raise EnvError(f"cannot tell this observation's categories from its numbers; {advice}")
        self._fit(space, _spaces.Symbols(counts, [0] * len(counts)) if counts else None, advice)


def _single(env: Any, name: str) -> Any:
    return getattr(env, f"single_{name}" if hasattr(env, f"single_{name}") else name, None)


def _from_one_hot(edges: NDArray[np.int64], starts: NDArray[np.int64], joined: Any) -> Any:
    rows = np.atleast_2d(joined)
    places = np.nonzero(rows[:, : edges[-1]])[1]
    if places.size != len(rows) * len(starts):
        raise EnvError(
            "this observation did not come from the drive wrapper; "
            "play the policy in policy.wrap(env)"
        )
    return places.reshape(len(rows), -1) - edges[:-1] + starts, rows[:, edges[-1] :]
