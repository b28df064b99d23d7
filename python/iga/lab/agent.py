"""What the Lab asks of an agent, and how it asks."""

from __future__ import annotations

import copy
import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from iga.lab.probes import History, Observation, Question, read_observation, read_probe

if TYPE_CHECKING:
    from iga._core.lab import _RawProbe

Task = Literal["explore", "solve"]
Ending = Literal["success", "death", "time_out"]

_ACTIONS = 9
_SIGNATURES = {
    "act": "act(observation, task)",
    "observe": "observe(step)",
    "end_episode": "end_episode(ending)",
    "predict": "predict(history, plan, question)",
}


class Transition(NamedTuple):
    """One step of the agent's body. Copies of an agent share the steps that it has kept.

    Attributes:
        first: Whether ``before`` is an episode's first observation.
        chosen: Whether the agent chose the action. If not, it is watching and was not asked.
    """

    before: Observation
    action: int
    after: Observation
    reward: float
    first: bool
    chosen: bool

    def __deepcopy__(self, memo: object) -> Transition:
        return self


class Agent(Protocol):
    """Any object with these four methods that ``copy.deepcopy`` can copy.

    Each probe goes to a fresh copy. An agent that is slow to copy may add
    ``predict_each(probes)``, which gets all of a checkpoint's probes on one copy, returns their
    probabilities, and must not use one probe to answer another.
    """

    def act(self, observation: Observation, task: Task, /) -> int:
        """The action to take, from 0 to 8. Only copies are asked to ``"solve"``."""

    def observe(self, step: Transition, /) -> None:
        """Take in one step, whoever chose it."""

    def end_episode(self, ending: Ending, /) -> None:
        """Mark the end of an episode."""

    def predict(self, history: History, plan: list[int], question: Question, /) -> float:
        """The probability that ``question`` holds after ``history`` and then ``plan``."""


def require(agent: object, *methods: str) -> None:
    """Refuse an agent that lacks any of ``methods``, before it has spent time on a life."""
    if isinstance(agent, type):
        raise TypeError(f"the agent is a class; pass an instance, such as {agent.__name__}()")
    for method in methods:
        if not callable(getattr(agent, method, None)):
            advice = "add it"
            if method == "predict":
                advice += ", or test a policy with Study.puzzle_success and Study.choice_test"
            name = type(agent).__name__
            raise TypeError(f"{name} has no method {_SIGNATURES[method]}; {advice}")


def _probability(answer: Any) -> float:
    refusal = f"the agent predicted {answer!r}; return one probability from 0 to 1"
    if isinstance(answer, str | bytes):
        raise TypeError(refusal)
    try:
        return float(answer)
    except (TypeError, ValueError, RuntimeError):
        raise TypeError(refusal) from None


class Bridge:
    """An agent as the compiled half calls it: with bytes, and on copies where it must not learn."""

    def __init__(self, agent: Any) -> None:
        self._agent = agent

    def act(self, row: NDArray[np.uint8], task: Task) -> int:
        """The agent's action, checked."""
        action = self._agent.act(read_observation(row), task)
        try:
            number = operator.index(action)
        except TypeError:
            raise TypeError(f"the agent chose {action!r}; return an integer from 0 to 8") from None
        if not 0 <= number < _ACTIONS:
            raise ValueError(f"the agent chose {number}; return an integer from 0 to 8")
        return number

    def observe(
        self,
        before: NDArray[np.uint8],
        action: int,
        after: NDArray[np.uint8],
        reward: float,
        first: bool,
        chosen: bool,
    ) -> None:
        """Show the agent one step."""
        seen = read_observation(before), read_observation(after)
        self._agent.observe(Transition(seen[0], action, seen[1], reward, first, chosen))

    def end_episode(self, ending: Ending) -> None:
        """Tell the agent that an episode is over."""
        self._agent.end_episode(ending)

    def predict_each(self, raws: Sequence[_RawProbe]) -> list[float]:
        """The answers of copies of the agent."""
        probes = [read_probe(raw) for raw in raws]
        if not hasattr(self._agent, "predict_each"):
            return [_probability(self._copy().predict(*probe)) for probe in probes]
        return [_probability(answer) for answer in self._copy().predict_each(probes)]

    def fork(self) -> Bridge:
        """A bridge to a copy of the agent."""
        return Bridge(self._copy())

    def _copy(self) -> Any:
        try:
            return copy.deepcopy(self._agent)
        except Exception as cause:
            raise TypeError(
                f"probes and puzzles go to copies of the agent, and {type(self._agent).__name__} "
                f"cannot be copied ({cause}); give it a __deepcopy__ that shares that part"
            ) from cause
