"""What every wrapped environment can do, whatever its API."""

import copy
import dataclasses
import pickle
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from gymnasium import Space

from iga._core.drive import Ledger, WantsError
from iga.wrapper import copying, drift, keywords
from iga.wrapper.observe import Observer, blank, with_agenda
from iga.wrapper.options import Callbacks, Options, Settings, Wants, checked_callbacks, wants_text
from iga.wrapper.records import Audit, Event

_FORMAT = "iga wrapper state"
_VERSION = 1
# An info may hold anything, and a copy can do without the latest one.
_UNCOPIABLE = (TypeError, RuntimeError, pickle.PicklingError)


class Driven:
    """The agenda, trace, audit, edits and saved state of a wrapped environment."""

    _ledger: Ledger
    _observer: Observer | None
    _settings: Settings
    _callbacks: Callbacks
    _is_normalised = False

    @property
    def wants(self) -> str:
        """The wants in force, as text."""
        return self._ledger.wants

    @property
    def agenda(self) -> str:
        """What is wanted now, a line each. In a batch, that of the first environment."""
        return self._ledger.agendas(1)[0]

    @property
    def agendas(self) -> list[str]:
        """The agenda of each environment."""
        return self._ledger.agendas(self._settings.lanes)

    @property
    def trace(self) -> list[Event]:
        """The last 1,024 events, oldest first."""
        return [Event(**fields) for fields in self._ledger.trace()]

    def audit(self) -> Audit:
        """Check all the pay handed out so far, in open lives too."""
        return Audit(**self._ledger.audit())

    def edit(self, wants: Wants) -> None:
        """Replace the want with the same verb and sense as each line, or else add the line.

        It takes effect at once in every environment, and pays nothing.
        """
        text = wants_text(wants)[0]
        if self._is_normalised:
            # Only the merged wants show each sense's full name.
            trial = self._ledger.copy(self._settings, self._callbacks)
            trial.edit(text)
            drift.refuse_observations(trial.wants)
        self._ledger.edit(text)

    def drop(self, what: str) -> None:
        """Remove wants by sense (``boxes``), verb and sense (``grow boxes``) or whole line."""
        self._ledger.drop(what)

    def state_dict(self) -> dict[str, Any]:
        """The wants and the ledger, as plain values. The environment's state is not included."""
        return {"format": _FORMAT, "version": _VERSION, "ledger": self._ledger.save()}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Go on from :meth:`state_dict`, with the wants that were in force then."""
        is_ours = isinstance(state, Mapping) and state.get("format") == _FORMAT
        if not is_ours or not isinstance(state.get("ledger"), str):
            raise ValueError("cannot load this drive state: it did not come from state_dict()")
        if state.get("version") != _VERSION:
            raise ValueError(
                f"cannot load this drive state: it has version {state.get('version')}, "
                f"and this release reads {_VERSION}; upgrade iga"
            )
        self._ledger.load(state["ledger"])

    def ledger_key(self) -> bytes:
        """All that future pay depends on: equal keys promise equal pay for equal readings."""
        return self._ledger.key()

    def _attach(
        self,
        wants: Wants | None,
        options: Options,
        *,
        lanes: int,
        metadata: Any,
        observations: Any,
        actions: Any,
    ) -> Space[Any] | None:
        """Open the ledger, and return one environment's new observation space if it has one."""
        metadata = metadata if isinstance(metadata, Mapping) else {}
        if options.get("success") is None and callable(metadata.get("success")):
            options = {**options, "success": metadata["success"]}
        self._callbacks = checked_callbacks(options)
        self._observer = None
        text, origin = wants_text("" if wants is None else wants)
        settings = Settings(
            wants=text,
            origin=origin,
            lanes=int(lanes),
            senses=list(metadata["senses"]) if "senses" in metadata else None,
            blank=blank(observations),
            termination_is_death=metadata.get("termination") == "death",
            task_reward=float(options.get("task_reward", 0.0)),
            shaping_gamma=options.get("shaping_gamma"),
            observe=bool(options.get("observe")),
        )
        lines = self._keyword_lines(settings, options, actions)
        if wants is None and not lines:
            raise WantsError(
                "no wants were given\n"
                '  help: pass text such as "keep battery above 0.3", or maintain= or frontier='
            )
        self._settings = dataclasses.replace(
            settings, wants="\n".join(filter(None, [text, *lines]))
        )
        self._ledger = Ledger(self._settings, self._callbacks)
        if self._ledger.width is None:
            return None
        space, self._observer = with_agenda(observations, self._ledger.width)
        return space

    def _keyword_lines(self, settings: Settings, options: Options, actions: Any) -> list[str]:
        frontier, stds = options.get("frontier"), options.get("stds")
        frontier = [] if frontier is None else frontier
        keeps = keywords.keep_lines(options.get("maintain") or {}, stds or {})
        grows = keywords.grow_lines(frontier, stds or {})
        keywords.check_stds(stds or {}, [*(options.get("maintain") or {}), *frontier])
        if not grows or stds is not None:
            return keeps + grows
        # Mistakes are found before the walk moves anything.
        whole = "\n".join(filter(None, [settings.wants, *keeps, *grows]))
        Ledger(dataclasses.replace(settings, wants=whole), self._callbacks)
        seed = options.get("seed", 0)
        sample = options.get("sample_action") or keywords.action_sampler(actions, seed)
        plain = dataclasses.replace(settings, wants="\n".join(grows), observe=False)
        self._ledger = Ledger(plain, self._callbacks._replace(success=True, imagine=None))
        steps = max(keywords.WALK_STEPS // settings.lanes, keywords.LEAST_WALK_STEPS)
        walk = self._walk(sample, seed, steps)
        rows = [row for _ in walk for row in self._ledger.readings()]
        senses = self._ledger.senses
        columns = np.reshape(rows, (-1, len(senses))).T
        rungs = dict(zip(senses, map(keywords.rung, columns), strict=True))
        return keeps + keywords.grow_lines(senses, rungs)

    def _guard_against_drift(self, is_normalised: bool) -> None:
        """Keep senses from being read from observations whose meaning changes in training."""
        self._is_normalised = is_normalised
        if is_normalised:
            drift.refuse_observations(self.wants)
            if self._callbacks.channels:
                warnings.warn(drift.PROBLEM, stacklevel=4)

    def _walk(self, sample: Callable[[], Any], seed: int, steps: int) -> Iterator[None]:
        """Take random steps through this wrapper, yielding after each."""
        raise NotImplementedError

    def __getstate__(self) -> tuple[int, bytes, str]:
        # One pickle holds the environment and the functions, which may refer to it.
        fields = {name: value for name, value in vars(self).items() if name != "_ledger"}
        try:
            pickled = copying.dumps({**fields, "_sights": self._ledger.sights()}, {id(self)})
        except _UNCOPIABLE:
            pickled = copying.dumps(fields, {id(self)})
        return id(self), pickled, self._ledger.save()

    def __setstate__(self, state: tuple[int, bytes, str]) -> None:
        identity, fields, ledger = state
        vars(self).update(copying.loads(fields, {identity: self}))
        self._ledger = Ledger(self._settings, self._callbacks)
        self._ledger.load(ledger)
        self._ledger.set_sights(vars(self).pop("_sights", []))

    def __deepcopy__(self, memo: dict[int, Any]) -> "Driven":
        twin = memo[id(self)] = object.__new__(type(self))
        for name, value in vars(self).items():
            is_kept = name in ("_ledger", "_settings", "_callbacks", "_observer")
            vars(twin)[name] = value if is_kept else copy.deepcopy(value, memo)
        channels, success, imagine = self._callbacks
        if channels or callable(success) or imagine is not None:
            twin._callbacks = copying.loads(copying.dumps(self._callbacks, memo), memo)
        twin._ledger = self._ledger.copy(twin._settings, twin._callbacks)
        with suppress(*_UNCOPIABLE):
            twin._ledger.set_sights(copy.deepcopy(self._ledger.sights(), memo))
        return twin
