"""Notice when a channel asks a reset's info for something that it lacks.

``info.get("battery", 0)`` on an empty info would otherwise start the life from
a false reading, and its first step would be paid for the correction.
"""

from collections.abc import Iterator
from typing import Any

_WHOLESALE = frozenset({"copy", "items", "keys", "pop", "setdefault", "values"})


class ResetInfo(dict[str, Any]):
    """A reset's info, as a channel sees it."""

    fell_short = False

    def __missing__(self, key: str) -> Any:
        self.fell_short = True
        raise KeyError(key)

    def __contains__(self, key: object) -> bool:
        found = super().__contains__(key)
        self.fell_short |= not found
        return found

    def get(self, key: str, default: Any = None, /) -> Any:
        """As a dict's, but a missing key is noted."""
        return self[key] if key in self else default  # noqa: SIM401 - this is `get`

    def __len__(self) -> int:
        length = super().__len__()
        self.fell_short |= length == 0
        return length

    def __iter__(self) -> Iterator[str]:
        len(self)
        return super().__iter__()

    def __eq__(self, other: object) -> bool:
        len(self)
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __getattribute__(self, name: str) -> Any:
        if name in _WHOLESALE:
            len(self)
        return super().__getattribute__(name)
