"""Pickle functions so that they keep pointing at the right objects.

A channel such as ``lambda obs, info: robot.battery`` must, in a copy of the
wrapper, read the copy's robot.
"""

import io
import pickle
from collections.abc import Container, Mapping
from typing import Any

import cloudpickle  # type: ignore[import-untyped]


def dumps(value: Any, shared: Container[int]) -> bytes:
    """Pickle ``value``, lambdas too, leaving out each object whose id is in ``shared``."""
    file = io.BytesIO()
    _Pickler(file, shared).dump(value)
    return file.getvalue()


def loads(data: bytes, shared: Mapping[int, Any]) -> Any:
    """Read what :func:`dumps` wrote, with ``shared`` in the place of each id left out."""
    return _Unpickler(io.BytesIO(data), shared).load()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, shared: Container[int]) -> None:
        super().__init__(file)
        self._shared = shared

    def persistent_id(self, value: Any) -> int | None:
        return id(value) if id(value) in self._shared else None


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, shared: Mapping[int, Any]) -> None:
        super().__init__(file)
        self._shared = shared

    def persistent_load(self, identity: int) -> Any:
        return self._shared[identity]
