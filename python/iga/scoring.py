"""Try wants on a recorded log, with no environment."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from iga._core import drive as _native
from iga.wrapper.options import Wants, wants_text
from iga.wrapper.records import Audit

__all__ = ["Score", "score"]


@dataclass(frozen=True, repr=False, eq=False)
class Score:
    """What wants would have paid for a log. It prints as a short table."""

    rewards: NDArray[np.float64]
    """Each row's pay. The first row of a life is its reset, and pays nothing."""
    returns: NDArray[np.float64]
    """Each life's pay, the unfinished last one included."""
    pay: dict[str, float]
    """Each want's share of the total."""
    in_range: dict[str, float]
    """For each ``keep``, ``via`` and ``never``, the share of steps on which it was not due."""
    audit: Audit

    @property
    def total(self) -> float:
        """All the pay."""
        return self.audit.total_pay

    def __repr__(self) -> str:
        width = max(map(len, ["total", *self.pay]))
        lines = [f"{'want':<{width}}  {'pay':>10}  in range"]
        for want, pay in self.pay.items():
            share = f"  {self.in_range[want]:>8.1%}" if want in self.in_range else ""
            lines.append(f"{want:<{width}}  {pay:>10.6g}{share}")
        return "\n".join([*lines, f"{'total':<{width}}  {self.total:>10.6g}"])


def score(
    wants: Wants,
    log: Any,
    *,
    terminated: ArrayLike | None = None,
    truncated: ArrayLike | None = None,
    success: ArrayLike | None = None,
) -> Score:
    """Pay ``log``, a mapping of arrays or a data frame with a row for each reading.

    The first row, and each row after one that ends a life, is a reset. Each of
    the three keywords is a flag for each row or a column's name; ``success`` may
    also be one bool. Columns called ``terminated``, ``truncated`` and
    ``is_success`` are used unless you say otherwise.
    """
    text, origin = wants_text(wants)
    fields = _native.score(text, origin, *read_log(log, terminated, truncated, success))
    return Score(**{**fields, "audit": Audit(**fields["audit"])})


def read_log(
    log: Any, terminated: ArrayLike | None, truncated: ArrayLike | None, success: ArrayLike | None
) -> tuple[dict[str, Any], int, dict[str, Any]]:
    """A log's columns as arrays, how many rows they have, and the flags that end its lives."""
    if not hasattr(log, "items"):
        raise TypeError(
            f"the log is a {type(log).__name__}, but must be a data frame or a mapping of "
            'arrays, such as {"battery": [0.9, 0.8, 0.7]}'
        )
    columns = _columns(log)
    lengths = dict(_lengths(columns, ""))
    rows = max(lengths.values(), default=0)
    if rows == 0:
        raise ValueError("the log has no rows")
    if len(columns) == 1 and (joined := re.search("[;\t]", name := next(iter(columns)))):
        raise ValueError(
            f"the log's only column is called {name!r}; "
            f"read the file with its own separator, such as sep={joined[0]!r}"
        )
    for name, length in lengths.items():
        if length != rows:
            longest = max(lengths, key=lambda name: lengths[name])
            raise ValueError(f"column {name!r} has {length} rows, but {longest!r} has {rows}")
    flags = {
        "terminated": _flags("terminated", terminated, columns),
        "truncated": _flags("truncated", truncated, columns),
        "is_success": _flags("is_success", None, columns),
        "success": (
            np.full(rows, success)
            if isinstance(success, bool | np.bool_)
            else None
            if success is None
            else _flags("success", success, columns)
        ),
    }
    for name, column in flags.items():
        if isinstance(column, np.ndarray) and column.dtype.kind == "f" and np.isnan(column).any():
            row = np.argwhere(np.isnan(column))[0, 0]
            raise _native.ReadingError(f"the `{name}` flag in row {row} is masked or NaN")
    return columns, rows, flags


def _columns(log: Any) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    for key, column in log.items():
        name = str(key)
        if name in columns:
            raise ValueError(f"the log has two columns called {name!r}; rename or drop one")
        columns[name] = _columns(column) if isinstance(column, Mapping) else _array(column)
    return columns


def _array(column: Any) -> NDArray[Any]:
    try:
        array = np.asarray(column)
    except ValueError:
        # Rows of unequal shapes stay as they are, and are read one by one.
        return np.fromiter(column, dtype=object)
    if np.ma.is_masked(column):
        # A NaN is refused only if a want reads it, and keeps the column's shape on offer.
        shown = array if array.dtype.kind in "biuf" else array.astype(object)
        return np.where(np.ma.getmaskarray(column), np.nan, shown)
    # One word among numbers makes NumPy turn them all to text, which would hide the bad row.
    return np.asarray(column, dtype=object) if array.dtype.kind in "US" else array


def _lengths(columns: dict[str, Any], prefix: str) -> Iterator[tuple[str, int]]:
    for name, column in columns.items():
        if isinstance(column, dict):
            yield from _lengths(column, f"{prefix}{name}.")
        elif column.ndim > 0:
            yield prefix + name, len(column)


def _flags(name: str, given: ArrayLike | None, columns: dict[str, Any]) -> Any:
    if given is None:
        # Missing a column that a spreadsheet spelled its own way would join the lives silently.
        alike = (it for key, it in columns.items() if key.strip().lower() == name)
        return columns.get(name, next(alike, None))
    if isinstance(given, str):
        if given not in columns:
            raise ValueError(f"the log has no column {given!r}; choose from: {', '.join(columns)}")
        return columns[given]
    if np.ndim(given) == 0:
        raise TypeError(f"{name} is {given!r}, but must be a flag for each row, or a column's name")
    return _array(given)
