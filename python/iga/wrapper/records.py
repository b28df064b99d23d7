"""What a drive reports about itself."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, repr=False)
class Audit:
    """A check of all the pay handed out. It prints as a short account, and is true if ``ok``."""

    verdict: Literal["ok", "failed", "inconclusive"]
    steps: int
    lives: int
    open_lives: int
    holds: int
    recurrences: int
    """Returns to an earlier state, at which the totals were compared."""
    deaths: int
    assumed_deaths: int
    """Deaths that were a termination which nothing explained."""
    faults: int
    total_pay: float
    account: str

    @property
    def ok(self) -> bool:
        """Whether steps were paid and every check held."""
        return self.verdict == "ok"

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return self.account


@dataclass(frozen=True, repr=False)
class Event:
    """One entry of the trace. It prints as a sentence."""

    kind: str
    """Such as ``fell_due``, ``arrived``, ``vetoed``, ``edited`` or ``died``."""
    env: int
    life: int
    step: int
    want: str | None
    sentence: str

    def __str__(self) -> str:
        return self.sentence

    def __repr__(self) -> str:
        return repr(self.sentence)
