"""Runs the Lab's cards with your own agent in the scientist's place."""

import importlib
import inspect
import json
import os
import pkgutil
import re
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from iga._core import lab as native
from iga.lab.agent import Agent, require
from iga.lab.study import _whole


class Gate(NamedTuple):
    """How one of a card's gates came out.

    Attributes:
        kind: ``"ability"`` or ``"comparison"``.
        value: ``None`` if a run that it needs failed.
        verdict: ``"pass"``, ``"miss"`` or ``"inconclusive"``.
    """

    name: str
    test: str
    kind: str
    value: float | None
    verdict: str


@dataclass(frozen=True)
class CardRun:
    """What came of :func:`run_card`. Printing it gives the command line's text.

    Attributes:
        card: The card's name, then ``@`` and the agent's.
        seeds: The lives that were run.
        values: Each arm's metrics, with a value for each seed. A life that failed scores 0,
            and leaves its arm without the metrics that are not scores.
        gates: The verdicts. Only a run of all the judged seeds has any.
        failures: A traceback for each run that failed.
        baselines: The arms that kept iga's own agent.
        report: The HTML page. A smoke run has none.
    """

    card: str
    seeds: list[int] = field(repr=False)
    values: dict[str, dict[str, list[float]]] = field(repr=False)
    gates: list[Gate]
    failures: list[str]
    baselines: list[str]
    report: Path | None
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


def run_card(
    card: str | os.PathLike[str],
    agent: str | Callable[..., Agent],
    *,
    mode: Literal["judged", "development", "smoke"] = "judged",
    seeds: int | None = None,
) -> CardRun:
    """Run a Lab card in a new folder under ``runs/cards/``. iga's record is left as it is.

    Args:
        card: A name from ``iga card list``, or a path.
        agent: A class or function that makes a new agent, or its ``"module:name"``. It is given
            ``seed`` if it has a parameter of that name.
        mode: The judged seeds, the development seeds, or a few steps of one seed.
        seeds: Run only this many of them, from the first.
    """
    if isinstance(agent, str):
        name = agent
    elif callable(agent) and (isinstance(agent, type) or not hasattr(agent, "observe")):
        named = agent if hasattr(agent, "__name__") else type(agent)
        name = re.sub(r"[^\w.:]", "", f"{named.__module__}:{named.__name__}")
    else:
        raise TypeError(
            f"each life needs a new agent, and this is one {type(agent).__name__}; "
            "pass its class, or a function that makes one"
        )
    count = None if seeds is None else _whole("seeds", seeds, 1)
    found, text = native.run_card(os.fspath(card), name, agent, mode, count)
    tried = json.loads(found)
    values: dict[str, dict[str, list[float]]] = {}
    for estimate in tried["estimates"]:
        values.setdefault(estimate["arm"], {})[estimate["metric"]] = estimate["values"]
    return CardRun(
        card=tried["card"],
        seeds=tried["seeds"],
        values=values,
        gates=[Gate(*(gate[key] for key in Gate._fields)) for gate in tried["gates"]],
        failures=tried["failures"],
        baselines=tried["baselines"],
        report=None if tried["report"] is None else Path(tried["report"]),
        text=text,
    )


def make_agent(factory: str | Callable[..., Agent], seed: int) -> Agent:
    """A new agent for one life. Names are also looked for in the working folder."""
    if isinstance(factory, str):
        if "" not in sys.path and os.getcwd() not in sys.path:
            sys.path.append(os.getcwd())
        factory = _resolve(factory)
    takes_seed = "seed" in inspect.signature(factory).parameters
    agent = factory(seed=seed) if takes_seed else factory()
    require(agent, "act", "observe", "end_episode", "predict")
    return agent


def _resolve(name: str) -> Callable[..., Agent]:
    found: Callable[..., Agent] = pkgutil.resolve_name(name)
    if not callable(found):
        raise TypeError(f"{name} makes no agents; name a class, or a function that makes one")
    return found


def describe(exception: BaseException) -> str:
    """An exception with the frames of its traceback that are the agent's own."""
    frames = traceback.extract_tb(exception.__traceback__)
    plumbing = (os.path.dirname(__file__), pkgutil.__file__, importlib.__file__, "<frozen")
    kept = [frame for frame in frames if not frame.filename.startswith(plumbing)]
    lines = traceback.format_exception_only(exception) + traceback.format_list(kept)
    return "the agent failed with " + "".join(lines).rstrip()
