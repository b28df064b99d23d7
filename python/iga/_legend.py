"""Name the categories of a Gymnasium observation, and the actions, for counted senses."""

import sys
from array import array
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from gymnasium import spaces

from iga._core.training import EnvError
from iga._spaces import Actions, Part, Symbols, leaves

_MOST_NAMED = 256
"""A category with more values is spread over several symbols, and gets no field."""
_DIRECTIONS = ["east", "south", "west", "north"]


class Field(NamedTuple):
    """A named part of an observation."""

    name: str
    places: list[int]
    """Among all the observation's categories, in the order that a policy reads them."""
    values: list[str]
    """From the lowest on. An amount has none."""


def is_minigrid(env: Any) -> bool:
    """Whether ``env`` is one of MiniGrid's, under any wrappers."""
    module = sys.modules.get("minigrid.minigrid_env")
    return module is not None and isinstance(env.unwrapped, module.MiniGridEnv)


def action_names(env: Any, actions: Actions) -> list[str]:
    """The environment's own names for its discrete actions if all differ, or else their numbers."""
    names = list(map(str, env.metadata.get("actions", [])))
    if not names and is_minigrid(env):
        names = [action.name for action in env.unwrapped.actions]
    is_named = len(set(names)) == len(names) == len(actions.names) and actions.convert is None
    return names if is_named else actions.names


def legend_of(env: Any, parts: Sequence[Part]) -> list[Field]:
    """The fields in ``env.metadata["legend"]``, or else those that its spaces suggest."""
    if declared := env.metadata.get("legend"):
        return _declared(declared)
    spaces_of = {name: leaf for name, _, leaf in leaves(env.observation_space)}
    fields, first = list[Field](), 0
    for name, _, kind in parts:
        if not isinstance(kind, Symbols):
            continue
        places, space = range(first, first + len(kind.counts)), spaces_of[name]
        first, name = places.stop, name.removeprefix("obs.")
        if isinstance(space, spaces.Box):
            fields += _minigrid_fields(env, places, space.shape[0])
        elif name == "direction" and is_minigrid(env):
            fields.append(Field(name, list(places), _DIRECTIONS))
        else:
            fields += _plain_fields(name, places, kind, len(space.shape))
    return fields


def _declared(legend: Any) -> list[Field]:
    try:
        return [
            Field(str(name), list(array("I", places)), list(map(str, values)))
            for name, (places, values) in legend.items()
        ]
    except (AttributeError, OverflowError, TypeError, ValueError) as error:
        raise EnvError(
            f'cannot read env.metadata["legend"] ({error}); write it as '
            '{"lamp": ([0], ["off", "on"]), "coins": ([1], [])}'
        ) from None


def _plain_fields(name: str, places: range, symbols: Symbols, axes: int) -> Iterator[Field]:
    """One field for a grid whose cells are alike, and otherwise one for each element."""
    ranges = [range(s, s + n) for s, n in zip(symbols.starts, symbols.counts, strict=True)]
    groups = [(f"{name}[{index}]", [place]) for index, place in enumerate(places)]
    if axes != 1 and len(set(ranges)) == 1:
        groups = [(name, list(places))]
    for (label, members), values in zip(groups, ranges, strict=False):
        if len(values) <= _MOST_NAMED:
            yield Field(label, members, list(map(str, values)))


def _minigrid_fields(env: Any, places: range, width: int) -> Iterator[Field]:
    constants = sys.modules["minigrid.core.constants"]
    cells, side = list(places[::3]), env.get_wrapper_attr("agent_view_size")
    groups = {"board": cells}
    if (width, len(cells)) == (side, side * side):
        # The agent's own cell shows what it carries.
        hand = cells.pop(side // 2 * side + side - 1)
        groups = {"hand": [hand], "faced": [hand - 3], "view": cells}
    aspects = [
        ("", 0, list(constants.OBJECT_TO_IDX)),
        # A whole board keeps the agent's direction here, and the last of those is no door's state.
        ("_state", 2, [*constants.STATE_TO_IDX, "3"]),
        ("_colour", 1, list(constants.COLOR_TO_IDX)),
    ]
    for suffix, offset, values in aspects:
        for name, members in groups.items():
            yield Field(name + suffix, [cell + offset for cell in members], values)
