"""Danijar Hafner's ``crafter`` package, behind the same interface as our Crafter."""

from typing import Any

import gymnasium
import numpy as np

from iga._core.worlds import CRAFTER_THINGS, crafter_symbols
from iga.envs._native import RENDERING, checked_render_mode
from iga.envs.single import WorldEnv

_SYMBOLS = {name: symbol for symbol, name in enumerate(CRAFTER_THINGS)}
_DAY = 300
_MAP_SIDES = range(9, 257)
_FACINGS = [(-1, 0), (1, 0), (0, -1), (0, 1)]
_VIEW = [(right, down) for down in range(-3, 4) for right in range(-4, 5)]


class PackageCrafter(gymnasium.Env[Any, Any]):
    """The real package, for checking that what was learned here holds there.

    Spaces and senses are those of ``iga/Crafter-v0``, and so are the info keys
    ``inventory``, ``daylight``, ``achievements`` and ``achievements_total``.
    A seed and the actions fix a life, unless ``render`` is called: drawing the night
    uses the package's dice.

    Args:
        pixels: Show the package's own picture in place of our symbols.
        life_cap: Steps before a life is truncated.
        random_start: Start each life at a random time of day, for calibrating senses.
        deal: Deal every counter at random at each step, for calibrating senses.
        deal_at_start: The share of lives that start with dealt counters. Slow heads need
            them to see the values that random play seldom reaches.
        with_symbols: With ``pixels``, show both, under the keys ``pixels`` and ``symbols``.
            A policy can then play from the symbols while heads read the picture.
        map_side: Cells along each side of the map. Dealt lives are short, and a small map is
            much quicker to make.
        render_mode: ``"rgb_array"`` or ``None``.

    Attributes:
        game: The package's ``Env``.
    """

    metadata = RENDERING

    def __init__(
        self,
        pixels: bool = False,
        life_cap: int = 10_000,
        render_mode: str | None = None,
        *,
        random_start: bool = False,
        deal: bool = False,
        deal_at_start: float = 0.0,
        with_symbols: bool = False,
        map_side: int = 64,
    ) -> None:
        if map_side not in _MAP_SIDES:
            raise ValueError(
                f"map_side is {map_side!r}, but must be from {_MAP_SIDES[0]} to {_MAP_SIDES[-1]}"
            )
        try:
            import crafter  # type: ignore[import-untyped]
        except ModuleNotFoundError as error:
            raise gymnasium.error.DependencyNotInstalled(
                "PackageCrafter needs the crafter package; run `pip install crafter numba`"
            ) from error
        ours = WorldEnv("crafter-pixels" if pixels else "crafter", life_cap=life_cap)
        measures = [name for name in ours.metadata["measures"] if name.startswith("achievements")]
        self.metadata = ours.metadata | {"measures": measures}
        self.observation_space, self.action_space = ours.observation_space, ours.action_space
        self.render_mode = checked_render_mode(render_mode)
        self.game = crafter.Env(area=(map_side, map_side), length=life_cap)
        self._life_cap, self._random_start, self._deal = life_cap, random_start, deal
        self._deal_at_start = deal_at_start
        self._balance, self.game._balance_chunk = self.game._balance_chunk, self._balance_in_order
        if not pixels:
            # Drawing takes most of the package's time, so symbols replace it at the source.
            self.game._obs = self._symbols
        self._shows_both = pixels and with_symbols
        if self._shows_both:
            symbols = WorldEnv("crafter").observation_space
            self.observation_space = gymnasium.spaces.Dict(
                pixels=ours.observation_space, symbols=symbols
            )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start a new life."""
        super().reset(seed=seed)
        self.game._seed, self.game._episode = int(self.np_random.integers(2**31 - 1)), 0
        observation = self.game.reset()
        if self._random_start:
            self.game._step = int(self.np_random.integers(_DAY))
            self.game._length = self.game._step + self._life_cap
            self.game._update_time()
        if self._deal_at_start and self.np_random.random() < self._deal_at_start:
            self._deal_counters(least_health=1)
            self.game._last_health = self.game._player.health
        if self._random_start or self._deal_at_start:
            observation = self.game._obs()
        return self._shown(observation), self._info()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Take one action."""
        if not self.action_space.contains(action):
            raise ValueError(f"there is no action {action!r}; choose from 0 to 16")
        if self._deal:
            self._deal_counters(least_health=0)
        observation, reward, done, info = self.game.step(int(action))
        died = info["discount"] == 0
        return self._shown(observation), reward, died, done and not died, self._info()

    def render(self) -> Any:
        """The package's picture, if ``render_mode`` is set."""
        return self.game.render() if self.render_mode else None

    def _shown(self, observation: Any) -> Any:
        observation = np.ascontiguousarray(observation)
        if self._shows_both:
            return {"pixels": observation, "symbols": self._symbols()}
        return observation

    def _deal_counters(self, least_health: int) -> None:
        inventory = self.game._player.inventory
        for name in inventory:
            inventory[name] = int(self.np_random.integers(least_health * (name == "health"), 10))

    def _balance_in_order(self, chunk: Any, things: Any) -> None:
        # The package picks a creature to remove from a set, whose order follows memory addresses.
        self._balance(chunk, sorted(things, key=lambda thing: tuple(thing.pos)))

    def _symbols(self) -> Any:
        world, player = self.game._world, self.game._player
        x, y = player.pos.tolist()
        view = []
        for right, down in _VIEW:
            material, thing = world[x + right, y + down]
            name = "player" if thing is player else thing.texture if thing else material or "void"
            view.append(_SYMBOLS[name])
        facing, counters = _FACINGS.index(tuple(player.facing)), list(player.inventory.values())
        return crafter_symbols(view, facing, player.sleeping, world.daylight, counters)

    def _info(self) -> dict[str, Any]:
        player = self.game._player
        earned = {name: float(count > 0) for name, count in player.achievements.items()}
        return {
            "inventory": {name: float(count) for name, count in player.inventory.items()},
            "daylight": float(self.game._world.daylight),
            "achievements": earned,
            "achievements_total": sum(earned.values()),
        }
