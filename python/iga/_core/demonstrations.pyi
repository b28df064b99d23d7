import os
from collections.abc import Sequence
from typing import Any

from iga.wrapper.options import Channel

_Source = tuple[str, dict[str, Any], int] | str | os.PathLike[str]

def propose(
    good: Sequence[_Source], bad: Sequence[_Source], senses: Sequence[str], ignore: Sequence[str]
) -> tuple[str, list[str]]: ...
def readings(
    obs: Any, info: Any, channels: Sequence[tuple[str, Channel]], step: int
) -> dict[str, float]: ...
