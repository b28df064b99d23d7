"""What a user may say when wrapping, and how it reaches the ledger."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypedDict

from iga._core.drive import WantsError, read_wants

Wants = str | os.PathLike[str]
Channel = Callable[[Any, dict[str, Any]], Any]
Imagine = Callable[[str, dict[str, float], dict[str, float]], Mapping[str, float]]


class Options(TypedDict, total=False):
    """The keywords of :func:`iga.wrap` and :class:`iga.DriveWrapper`."""

    channels: Mapping[str, Channel] | None
    """Senses of your own: for each name, a function of one environment's ``(obs, info)``."""
    task_reward: float
    """The weight of the environment's own reward in the reward returned. By default 0."""
    observe: bool
    """Whether to add the agenda to the observation, as two numbers a want."""
    shaping_gamma: float | None
    """The learner's discount, to pay shaping that leaves the task's best policy unchanged."""
    success: bool | Channel | None
    """Whether a termination is a success, or a function of ``(obs, info)`` that says."""
    imagine: Imagine | None
    """A frozen model, ``imagine(want, readings, arrival)``, that corrects ``arrival``."""
    maintain: Mapping[str, tuple[float, float]] | None
    """``{sense: (low, target)}``, short for ``keep sense above low restore to target``."""
    frontier: Sequence[str] | None
    """Senses to ``grow``. Without ``stds``, a random walk picks the size of each rung."""
    stds: Mapping[str, float] | None
    """The rung of each ``frontier`` sense and the scale of each ``maintain`` sense."""
    sample_action: Callable[[], Any] | None
    """One environment's random action, for the walk, where there is no action space."""
    seed: int
    """The walk's seed. By default 0."""


class Callbacks(NamedTuple):
    """The user's functions, apart from the rest because copying them takes care."""

    channels: list[tuple[str, Channel]]
    success: bool | Channel | None
    imagine: Imagine | None


@dataclass(frozen=True)
class Settings:
    """Everything else that makes a ledger."""

    wants: str
    origin: str
    lanes: int
    senses: list[str] | None
    blank: Any
    termination_is_death: bool
    task_reward: float = 0.0
    shaping_gamma: float | None = None
    observe: bool = False


def checked_callbacks(options: Options) -> Callbacks:
    """The functions among ``options``, once every keyword is known to be one of ours."""
    for name in options:
        if name not in Options.__annotations__:
            choices = ", ".join(Options.__annotations__)
            raise TypeError(f"there is no option called {name!r}; choose from: {choices}")
    channels = options.get("channels") or {}
    if not isinstance(channels, Mapping):
        raise TypeError(f"channels is {channels!r}, but must map names to functions")
    for name, channel in channels.items():
        if not isinstance(name, str) or not callable(channel):
            raise TypeError(
                f"channel {name!r} is {channel!r}, but a channel is a name and a function, "
                'such as "battery": lambda obs, info: info["battery"]'
            )
    success, imagine = options.get("success"), options.get("imagine")
    if not callable(success) and success not in (None, True, False):
        raise TypeError(f"success is {success!r}, but must be a bool or a function of (obs, info)")
    if imagine is not None and not callable(imagine):
        raise TypeError(f"imagine is {imagine!r}, but must be a function")
    return Callbacks(list(channels.items()), success, imagine)


def wants_text(wants: Wants) -> tuple[str, str]:
    """The text of ``wants``, and what to call it in errors."""
    if isinstance(wants, os.PathLike):
        return read_wants(wants), os.fspath(wants)
    if not isinstance(wants, str):
        raise TypeError(f"wants is {wants!r}, but must be text with one want a line, or a Path")
    is_file_name = wants.lower().endswith(".wants") and not {"\n", "#"} & set(wants)
    if is_file_name and not wants.lower().startswith("grow "):
        raise WantsError(
            f"{wants!r} is a file's name, but a str is read as wants text\n"
            f"  help: pass pathlib.Path({wants!r})"
        )
    return wants, "wants"
