"""What scoring returns."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from iga._core.lab import Picture


@dataclass(frozen=True)
class Score:
    """The metrics of one set of answers. An answer above 0.5 counts as yes.

    Attributes:
        j: The mean J of the five core families, or of all if none of those was asked.
        families: Each family's J: the share of true probes answered yes, minus that share of
            false probes. Knowing everything gives 1, and ignoring the markers gives 0.
        kinds: The adjusted Rand index between markers grouped by their answers and by the truth.
        brier: The mean squared error of the probabilities. Answering 0.5 gives 0.25.
        quartets: The share of composition quartets with all four answers right.
    """

    j: float
    families: dict[str, float]
    kinds: float | None
    brier: float
    quartets: float | None


@dataclass(frozen=True)
class Report(Score):
    """The last :class:`Score` of a life, and how it got there. Notebooks show its picture.

    Attributes:
        stability: The mean share of answers that stay on their side of 0.5 between checkpoints.
        n80: The steps at the first of two successive checkpoints with J of at least 0.8.
        puzzles: The share of held-out layouts solved.
        exact_j: The J of an observer that knows the rules and saw the same steps, on L0 to L2.
        checkpoints: The steps and the score at each checkpoint.
        svg: The picture.
    """

    stability: float | None
    n80: int | None
    puzzles: float | None
    exact_j: float | None
    checkpoints: list[tuple[int, Score]] = field(repr=False)
    svg: str = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the picture to a file whose name ends in ``.svg``."""
        if Path(path).suffix.lower() != ".svg":
            raise ValueError(f"the picture is SVG, but the path is {str(path)!r}; end it in .svg")
        Picture(self.svg).save(path)

    def _repr_svg_(self) -> str:
        return self.svg

    def __str__(self) -> str:
        figures = {
            "J": self.j,
            **{f"  {name}": j for name, j in self.families.items()},
            "kinds": self.kinds,
            "stability": self.stability,
            "Brier": self.brier,
            "quartets": self.quartets,
            "puzzles": self.puzzles,
            "exact observer": self.exact_j,
        }
        rows = [f"{name:16}{value:6.2f}" for name, value in figures.items() if value is not None]
        return "\n".join([*rows, f"{'N80':16}{'never' if self.n80 is None else self.n80:>6}"])


class Choices(NamedTuple):
    """The trials in which the first object brought to a barrier was the right one, and so on.

    Attributes:
        j: The share right minus the share wrong. Choosing by position gives 0.
    """

    right: int
    wrong: int
    neither: int
    j: float
