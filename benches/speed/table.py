"""Markdown tables whose columns are the sizes of a job, printed as they are measured."""

import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout

Measure = Callable[[int], float]
"""The cost of a job of the given size: seconds, unless the table shows bytes."""
Show = Callable[[float, int], str]
"""Writes a cost, given the size of its job."""


def _scaled(value: float, units: dict[str, float]) -> str:
    fitting = (name for name, unit in units.items() if abs(value) >= 0.9995 * unit)
    name = next(fitting, [*units][-1])
    return f"{float(f'{value / units[name]:.3g}'):g}{name}"


def count(value: float) -> str:
    return _scaled(value, {"G": 1e9, "M": 1e6, "k": 1e3, "": 1})


def total(seconds: float, _size: int) -> str:
    return _scaled(seconds, {" s": 1, " ms": 1e-3, " µs": 1e-6, " ns": 1e-9})


def each(seconds: float, size: int) -> str:
    return total(seconds / size, 1)


def rate(seconds: float, size: int) -> str:
    return count(size / seconds)


def megabytes(used: float, _size: int) -> str:
    return f"{used / 1e6:.0f} MB"


class Table:
    """Its last column says how a row's cost grows with the job, or how far we lead a peer."""

    def __init__(self, title: str, sizes: Sequence[int], show: Show, smoke: int | None) -> None:
        self._is_smoke, self._show = smoke is not None, show
        self._sizes = sizes if smoke is None else [smoke]
        self._costs: dict[str, dict[int, float]] = {}
        headings = (count(size) if size % 1000 == 0 else f"{size:,}" for size in self._sizes)
        print()
        _print_row(title, *headings, "Growth, or our lead")
        print("|---" * (len(self._sizes) + 2) + "|")

    def row(self, label: str, measure: Measure, most: int | None = None) -> None:
        """Measure each size up to ``most``. Growth is the cost of ten times the job, over one's."""
        costs = self._costs[label] = self._measure(measure, 0, most)
        large = max(costs)
        tenths = (size for size in costs if 9 <= large / size <= 11)
        growths = (costs[large] / costs[small] * 10 * small / large for small in tenths)
        self._print(label, costs, next((f"×{growth:.1f}" for growth in growths), ""))

    def peer(
        self, label: str, measure: Measure, ours: str, least: int = 0, most: int | None = None
    ) -> None:
        """Set a peer beside the row ``ours``: best against best in a table of rates, and
        otherwise at the largest size that both have."""
        if self._is_smoke:
            return
        # Some peers chatter as they load.
        with redirect_stdout(sys.stderr):
            costs, own = self._measure(measure, least, most), self._costs[ours]
        if self._show is rate:
            theirs, mine = (min(cost / size for size, cost in it.items()) for it in (costs, own))
        else:
            size = max(costs.keys() & own.keys())
            theirs, mine = costs[size], own[size]
        self._print(label, costs, f"we lead by {count(theirs / mine)}")

    def _measure(self, measure: Measure, least: int, most: int | None) -> dict[int, float]:
        return {size: measure(size) for size in self._sizes if least <= size <= (most or size)}

    def _print(self, label: str, costs: dict[int, float], remark: str) -> None:
        cells = (self._show(costs[size], size) if size in costs else "" for size in self._sizes)
        _print_row(label, *cells, remark)


def _print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
